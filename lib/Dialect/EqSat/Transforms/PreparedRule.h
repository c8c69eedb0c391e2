//===- PreparedRule.h - A rule with its names looked up -------------------===//

#ifndef SUPEROPT_LIB_DIALECT_EQSAT_TRANSFORMS_PREPAREDRULE_H
#define SUPEROPT_LIB_DIALECT_EQSAT_TRANSFORMS_PREPAREDRULE_H

#include "superopt/Rules/Rule.h"

#include "mlir/IR/OperationSupport.h"

namespace mlir::superopt::eqsat {

/// A term as the graph holds it: `a > b` is `b < a`.
struct PreparedTerm {
  const Term *term;
  /// Of an op.
  std::optional<OperationName> name;
  unsigned variant = 0;
  /// Those that differ from their defaults. Null if there are none.
  DictionaryAttr properties;
  /// The property that holds the op's fast-math flags, or null.
  StringAttr fastMathName;
  std::vector<PreparedTerm> operands;
};

/// A rule for one context. It refers to the rule.
struct PreparedRule {
  /// Loads the dialects that `rule` names. Fails, with an error at the rule, on
  /// an op, a type or a property that does not exist.
  static FailureOr<PreparedRule> get(const Rule &rule, bool assumed,
                                     MLIRContext *context);

  Location getLoc(Position position, MLIRContext *context) const;

  const Rule *rule;
  /// It is a user's.
  bool assumed;
  PreparedTerm pattern, replacement;
  /// For each of the rule's types; null unless it is fixed.
  SmallVector<Type> fixedTypes;
  /// For each variable: whether it must be constant, and whether guards read
  /// its facts.
  SmallVector<bool> needsConstant, needsFacts;

  bool requiresFlags, supersedes;
  /// All its ops can occur in real classes.
  bool holdsOverReals;
  /// The replacement lacks a variable that need not be constant.
  bool dropsVariable;
};

} // namespace mlir::superopt::eqsat

#endif // SUPEROPT_LIB_DIALECT_EQSAT_TRANSFORMS_PREPAREDRULE_H
