//===- EncodeExpr.h - The meaning of guards and computed constants --------===//

#ifndef SUPEROPT_LIB_VERIFY_ENCODEEXPR_H
#define SUPEROPT_LIB_VERIFY_ENCODEEXPR_H

#include "Claim.h"
#include "Fraction.h"

#include <map>

namespace mlir::superopt::verify {

struct ExprScope {
  const Instance &instance;
  z3::context &context;
  ArrayRef<Symbolic> variables;
  /// The bits of an expression that reads facts.
  function_ref<z3::expr(const RuleExpr &)> getFact;
  /// The integer constants, as signed numbers. A guard that bounds one narrows
  /// it for what follows, which matters only where that guard holds.
  std::map<unsigned, Bounded> &integers;
};

struct EncodedExpr {
  /// A constant's value; nothing for a guard.
  std::optional<z3::expr> value;
  /// It has a value, and a guard is true.
  z3::expr holds;
  /// It raises 2 to so large a power that the other two mean nothing.
  z3::expr exceeds;
};

/// Encodes a constant of type `type`, or a guard if that is null. Fails if it
/// mixes reals with bits.
std::optional<EncodedExpr> encodeExpr(const RuleExpr &source, Type type,
                                      const ExprScope &scope);

} // namespace mlir::superopt::verify

#endif // SUPEROPT_LIB_VERIFY_ENCODEEXPR_H
