//===- Ladder.h - Fits of rising degree, ready to be built ----------------===//

#ifndef SUPEROPT_LIB_APPROXIMATION_LADDER_H
#define SUPEROPT_LIB_APPROXIMATION_LADDER_H

#include "Newton.h"

namespace mlir::superopt {

/// What is known of a function: with t = x - anchor, it is
/// `t^(power - 1) * (offset + t * R)`, or just R if the power is 0. Only R is
/// fitted, as a function of t or of its square.
struct Shape {
  unsigned power = 0;
  bool isInSquare = false;
  double offset = 0, anchor = 0;
};

constexpr Shape oddShape = {.power = 1, .isInSquare = true};

/// A polynomial or a quotient of two, with coefficients of the machine.
struct Approximant {
  /// `square` is that of `x`, if it is at hand.
  Expr build(Expr x, Value square = {}) const;
  /// Such as "polynomial-5" or "rational-3-4", by the degrees in x.
  std::string getName() const;
  /// This times a power of two.
  Approximant times(double factor) const;

  Shape shape;
  /// What is subtracted from t or its square, so that terms do not cancel.
  double center = 0;
  /// From the constant term up. A polynomial has no `q`.
  SmallVector<double> p, q;
  Divider divider;
  Pipeline pipeline;
  double share;
};

/// The error that is allowed in the value `y` at `x`.
using ToleranceFn = function_ref<double(double x, double y)>;

enum class Kinds { Polynomials, AlsoRationals };

/// The approximants of `curve` on [lo, hi] that `demand` asks for. With a shape
/// in the square, `lo` must not be negative.
std::vector<Approximant> fitLadder(const numerics::Curve &curve,
                                   const Shape &shape, double lo, double hi,
                                   ToleranceFn tolerance, const Demand &demand,
                                   Kinds kinds = Kinds::Polynomials);

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_APPROXIMATION_LADDER_H
