//===- ExprParser.h - The text of guards and computed constants -----------===//

#ifndef SUPEROPT_LIB_RULES_EXPRPARSER_H
#define SUPEROPT_LIB_RULES_EXPRPARSER_H

#include "Lexer.h"
#include "RuleTypes.h"

namespace mlir::superopt {

/// Reads one expression over the variables and types of `rule`.
class ExprParser {
public:
  ExprParser(Lexer &lexer, const Rule &rule, const RuleTypes &types)
      : lexer(lexer), rule(rule), types(types) {}

  ParseResult parseGuard(Guard &guard);
  ParseResult parseComputed(RuleExpr &expr);

  /// Finds the variable `name` of the pattern.
  ParseResult resolve(StringRef name, unsigned &variable) const;

private:
  /// Operators from `precedence` up.
  ParseResult parseOperators(RuleExpr &expr, unsigned precedence);
  ParseResult parseFactor(RuleExpr &expr);
  ParseResult parseCall(StringRef name, RuleExpr &expr);

  Lexer &lexer;
  const Rule &rule;
  const RuleTypes &types;
  bool inGuard = false;
  unsigned numFactors = 0;
};

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_RULES_EXPRPARSER_H
