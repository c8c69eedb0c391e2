//===- Approximation.h - Implementations made to measure ------------------===//

#ifndef SUPEROPT_APPROXIMATION_APPROXIMATION_H
#define SUPEROPT_APPROXIMATION_APPROXIMATION_H

#include "superopt/Math/Implementation.h"
#include "superopt/Numerics/Curve.h"
#include "superopt/Numerics/FloatRange.h"
#include "superopt/Numerics/ResultValidator.h"

namespace mlir::superopt {

/// How a machine bears a chain of dependent ops. Both are counts of ops.
struct Pipeline {
  /// How many could run in the time that one waits for its operand.
  double latency = 1;
  /// How many from before and after the chain can fill such gaps.
  double lookahead = 0;
};

/// What one use asks of an approximation of a function.
struct Demand {
  const Target *target;
  /// f32 or f64. Sixteen-bit floats are computed in f32.
  FloatType type;
  /// Of the variable; for a division, of the divisor.
  numerics::FloatRange range;
  /// The error that is allowed at some values of the variable, in any order.
  std::vector<numerics::Leeway> leeway;
  /// In how many parts of the range `leeway` is dense enough to be trusted.
  unsigned resolution = 1;
  /// A ladder runs from the first degree that takes at most `greatestShare` of
  /// the leeway to the first that takes at most `leastShare`.
  double leastShare = 1.0 / 8, greatestShare = 1.5;
  /// The cost beyond which a polynomial is of no use.
  double costLimit = INFINITY;
  Pipeline pipeline;
  bool allowsEstimates = true;
};

/// It promises nothing: each use has to be validated.
struct Approximation {
  Implementation implementation;
  /// The share of the leeway that it is expected to take.
  double share;
};

/// Minimax polynomials and rationals for all of the range, or for the part in
/// which `curve` is not flat. They take the variable, and then its square if
/// that is at hand.
std::vector<Approximation> approximateCurve(const numerics::Curve &curve,
                                            const Demand &demand);

/// What there is besides for the function that `op` computes: hardware
/// estimates, Newton's method, and fits after a reduction of the argument. They
/// take the operands of `op`.
std::vector<Approximation> approximateOp(Operation *op, const Demand &demand);

/// `op` in terms of functions that have approximations, if it has none itself
/// and the ranges of its operands spare most special cases.
std::optional<Implementation> decomposeOp(Operation *op,
                                          numerics::FloatRanges &ranges);

} // namespace mlir::superopt

#endif // SUPEROPT_APPROXIMATION_APPROXIMATION_H
