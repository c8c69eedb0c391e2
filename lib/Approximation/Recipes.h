//===- Recipes.h - The families of approximations -------------------------===//
//
// A family gives a few formulas on f32 or f64, with only the clamps and special
// cases that the range needs. Whether subnormals matter is left to validation.
//
//===----------------------------------------------------------------------===//

#ifndef SUPEROPT_LIB_APPROXIMATION_RECIPES_H
#define SUPEROPT_LIB_APPROXIMATION_RECIPES_H

#include "superopt/Approximation/Approximation.h"
#include "superopt/Math/Pieces.h"

namespace mlir::superopt {

using Formula = std::function<Expr(Expr)>;

struct Recipe {
  std::string name;
  /// The share of the leeway that it is expected to take.
  double share;
  Formula build;
};

using Recipes = std::vector<Recipe>;

/// Two errors, either of which keeps the leeway everywhere.
struct Slack {
  static Slack get(ArrayRef<numerics::Leeway> leeway);
  static Slack get(const Demand &demand) { return get(demand.leeway); }

  /// As a tolerance for a fit.
  double operator()(double, double y) const {
    return std::fmax(absolute, relative * std::abs(y));
  }
  double getShare(double relativeError, double absoluteError = 0) const {
    return (relativeError ? relativeError / relative : 0) +
           (absoluteError ? absoluteError / absolute : 0);
  }

  double absolute = INFINITY, relative = INFINITY;
};

inline unsigned getWidth(const Demand &demand) {
  return demand.type.isF64() ? 64 : 32;
}

/// The greatest relative error of one rounding.
inline double getRoundoff(const Demand &demand) {
  return demand.type.isF64() ? 0x1p-53 : 0x1p-24;
}

bool hasEstimate(const Demand &demand, StringRef instruction);

/// Adds `after * instruction(before * x)` for each instruction of the target.
void addEstimates(Recipes &recipes, const Demand &demand,
                  ArrayRef<StringRef> instructions, double before = 1,
                  double after = 1);

/// Clamps to [lo, hi] on the sides where `range` goes beyond it.
Formula getClamp(const Demand &demand, const numerics::FloatRange &range,
                 double lo, double hi);

/// 1 / x, or 1 / sqrt(x).
Recipes getReciprocals(const Demand &demand, bool ofRoot);
Recipes getSquareRoots(const Demand &demand);
/// The same two roots where there is no estimate.
Recipes getRootsFromBits(const Demand &demand, bool isReciprocal);

/// 2^(x * scale), or one less.
Recipes getExponentials(const Demand &demand, numerics::Wide scale,
                        bool minusOne = false);
Recipes getTanh(const Demand &demand);
Recipes getErf(const Demand &demand);

/// The logarithm of x or of 1 + x, to the base in which that of 2 is `ofTwo`.
Recipes getLogarithms(const Demand &demand, double ofTwo, bool plusOne = false);

Recipes getSines(const Demand &demand, bool isCosine);
Recipes getArctangents(const Demand &demand);
Recipes getArcsines(const Demand &demand, bool isCosine);

constexpr numerics::Wide wideLog2e = {0x1.71547652b82fep0,
                                      0x1.777d0ffda0d24p-56};

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_APPROXIMATION_RECIPES_H
