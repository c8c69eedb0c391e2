//===- RuleTypes.h - Which terms of a rule have one type ------------------===//

#ifndef SUPEROPT_LIB_RULES_RULETYPES_H
#define SUPEROPT_LIB_RULES_RULETYPES_H

#include "superopt/Rules/Rule.h"

#include "llvm/ADT/IntEqClasses.h"
#include "llvm/ADT/StringMap.h"

namespace mlir::superopt {

/// Infers the types of one rule by unification.
class RuleTypes {
public:
  unsigned add(TypeVariable::Kind kind = TypeVariable::Kind::Any);
  unsigned addFixed(StringRef text, Position position);
  /// These fail if no type can be both.
  LogicalResult unify(unsigned a, unsigned b);
  /// Relates the types of an op and its operands, as far as they are known.
  LogicalResult constrain(const Term &op);

  /// The first op of the replacement whose type nothing tells, or null.
  const Term *findUntyped(const Rule &rule) const;
  /// Gives `rule` its types, and numbers them without gaps.
  void finish(Rule &rule);

  /// The types that the rule names.
  llvm::StringMap<unsigned> names;

private:
  void renumber(Term &term) const;
  void renumber(RuleExpr &expr) const;

  llvm::IntEqClasses classes;
  /// The leader of a class has what is known of it.
  std::vector<TypeVariable> types;
};

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_RULES_RULETYPES_H
