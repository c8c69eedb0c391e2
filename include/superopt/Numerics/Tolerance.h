//===- Tolerance.h - The error that one element may have ------------------===//

#ifndef SUPEROPT_NUMERICS_TOLERANCE_H
#define SUPEROPT_NUMERICS_TOLERANCE_H

#include "superopt/Numerics/Policy.h"

#include "llvm/ADT/APFloat.h"

#include <cmath>

namespace mlir::superopt {

/// What is known about one element of a result, at one input.
struct Expectation {
  /// The source over the reals.
  double ref = 0;
  /// The source in its own types, with correctly rounded ops.
  double source = 0;
  /// The first-order bound on the source's rounding error: the sum over its
  /// ops of half an ulp of the op's result times |d ref / d result|.
  double sourceBound = 0;
};

/// The spacing of the floats of `format` around `value`; infinite if that is.
inline double getUlp(double value, const llvm::fltSemantics &format) {
  int exponent = APFloat::semanticsMinExponent(format);
  if (value != 0)
    exponent = std::max(exponent, std::ilogb(value));
  return std::ldexp(1.0,
                    exponent - int(APFloat::semanticsPrecision(format) - 1));
}

/// The error that `budget` allows around `ref`.
inline double getBudgetAllowance(const Budget &budget, double ref) {
  return budget.atol + budget.rtol * std::abs(ref);
}

/// The error that `fp=relaxed` allows.
inline double getRelaxedAllowance(const Expectation &expected,
                                  const llvm::fltSemantics &format) {
  return 4 * std::fmax(getUlp(expected.ref, format), expected.sourceBound);
}

/// The largest `|out - ref|` allowed where `ref` is finite: the budget's if
/// there is one and the source meets it here, else that of `fp=relaxed`, but
/// never less than the budget's.
inline double getAllowance(const Expectation &expected,
                           const llvm::fltSemantics &format,
                           const std::optional<Budget> &budget) {
  double allowed = budget ? getBudgetAllowance(*budget, expected.ref) : 0;
  if (budget && std::abs(expected.source - expected.ref) <= allowed)
    return allowed;
  return std::max(allowed, getRelaxedAllowance(expected, format));
}

/// Whether two results are the same, NaN's payload and zero's sign aside. A
/// result that is the same as the source's is always right.
inline bool isSameResult(double a, double b) {
  return a == b || (std::isnan(a) && std::isnan(b));
}

} // namespace mlir::superopt

#endif // SUPEROPT_NUMERICS_TOLERANCE_H
