//===- Rule.h - Rewrite rules as data -------------------------------------===//
//
// docs/rules.md describes the text format.
//
//===----------------------------------------------------------------------===//

#ifndef SUPEROPT_RULES_RULE_H
#define SUPEROPT_RULES_RULE_H

#include "superopt/Rules/ScalarOps.h"

#include "llvm/Support/SourceMgr.h"

namespace mlir::superopt {

/// A number without a type.
struct Literal {
  Rational number;
  bool negativeZero = false;

  bool matches(const Constant &constant) const;
  /// This number in a machine class of element type `type`, if that holds it.
  std::optional<Constant> getAs(Type type) const;
};

struct Term {
  enum class Kind { Variable, Literal, Op };

  Kind kind;
  unsigned variable = 0;
  Literal literal;
  const ScalarOp *op = nullptr;
  std::vector<Term> operands;
};

/// Holds only for a variable that is known to be a constant.
struct Guard {
  enum class Kind {
    Constant,
    Invertible,
    Even,
    Odd,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
  };

  Kind kind;
  unsigned variable;
  /// The right side of a comparison.
  Rational bound;

  bool holds(const Constant &constant) const;
};

struct Rule {
  enum class Kind {
    /// Keeps the bits, so it applies to machine and real classes.
    Exact,
    /// An identity of the reals, which applies to real classes.
    Real,
  };

  Kind kind;
  std::string name;
  /// Variables are numbered in the order of their first use in `pattern`.
  unsigned numVariables = 0;
  Term pattern, replacement;
  std::vector<Guard> guards;

  /// Whether the rule spells out an inexact op in exact ones. The two sides
  /// then need not have the same bits, so in a machine class the replacement
  /// takes the op's place instead of joining it.
  bool supersedes() const;
};

/// Parses a rule file. Reports the first mistake, if there is one.
FailureOr<std::vector<Rule>>
parseRules(llvm::MemoryBufferRef buffer,
           function_ref<void(const llvm::SMDiagnostic &)> report);

/// Reads and parses a rule file, with errors going to `context`.
FailureOr<std::vector<Rule>> loadRules(StringRef path, MLIRContext *context);

/// The rules of lib/Rules/Builtin.
ArrayRef<Rule> getBuiltinRules();

} // namespace mlir::superopt

#endif // SUPEROPT_RULES_RULE_H
