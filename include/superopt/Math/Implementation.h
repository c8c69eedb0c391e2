//===- Implementation.h - The table of math implementations ---------------===//

#ifndef SUPEROPT_MATH_IMPLEMENTATION_H
#define SUPEROPT_MATH_IMPLEMENTATION_H

#include "superopt/Target/Target.h"

#include "mlir/IR/Builders.h"

#include <functional>

namespace mlir::superopt {

/// One way to compute an op.
struct Implementation {
  /// For reports, such as "clamped-rational-9-8".
  std::string name;
  /// Builds it on scalars, vectors or ranked tensors, from `superopt.approx`
  /// and ops that IEEE 754 or two's complement specify exactly, or from other
  /// functions.
  std::function<Value(OpBuilder &, Location, ValueRange operands)> build;
};

/// How the back end for `target` computes `op`, within the op's documented
/// bound and with C's special cases. Nothing if `op` is exactly specified or is
/// left to a library.
std::optional<Implementation> getAccurateImplementation(Operation *op,
                                                        const Target &target);

/// The documented bound of `op` in ulps, by an implementation or a library: 0.5
/// if it is correctly rounded.
double getUlpBound(Operation *op);

} // namespace mlir::superopt

#endif // SUPEROPT_MATH_IMPLEMENTATION_H
