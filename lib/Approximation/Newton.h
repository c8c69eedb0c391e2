//===- Newton.h - Quotients and roots from hardware estimates -------------===//

#ifndef SUPEROPT_LIB_APPROXIMATION_NEWTON_H
#define SUPEROPT_LIB_APPROXIMATION_NEWTON_H

#include "Recipes.h"

namespace mlir::superopt {

/// An estimate of 1 / x or of 1 / sqrt(x), and the steps that refine it.
struct Iteration {
  /// The ladder for "rcp" or "math.rsqrt", from the bare estimate to all the
  /// digits of the type. With `fitsF32`, an f32 estimate may serve an f64.
  static std::vector<Iteration> getAll(StringRef function, const Demand &demand,
                                       bool fitsF32);

  std::string getName() const;
  Expr estimate(Expr x) const;
  /// These give NaN where `seed` is 0 or infinite, if there are steps.
  Expr refineReciprocal(Expr x, Expr seed) const;
  Expr refineRoot(Expr x, Expr seed, bool isReciprocal) const;

  const Instruction *instruction;
  /// The order of convergence of each step: 2 or 3.
  SmallVector<unsigned, 2> orders;
  double relativeError, cost;
};

/// The cheapest way to divide by a number of moderate size.
struct Divider {
  static Divider get(const Demand &demand, double relativeError);

  Expr divide(Expr dividend, Expr divisor) const;

  /// None for the exact division.
  std::optional<Iteration> iteration;
  double cost = 0;
};

/// The cheapest root of 0 or a number of moderate size. A negative one has NaN.
Formula getSquareRoot(const Demand &demand, double relativeError);

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_APPROXIMATION_NEWTON_H
