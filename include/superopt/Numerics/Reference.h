//===- Reference.h - The source over the reals ----------------------------===//

#ifndef SUPEROPT_NUMERICS_REFERENCE_H
#define SUPEROPT_NUMERICS_REFERENCE_H

#include "superopt/Numerics/Program.h"
#include "superopt/Numerics/Tolerance.h"

namespace mlir::superopt::numerics {

/// What the source says about one input.
struct Reference : Expectation {
  /// What `ref` lost by being rounded to a double.
  double refLow = 0;
  /// Whether no input is a NaN or an infinity.
  bool hasFiniteInputs = true;
  /// Whether an op of the source overflowed its type.
  bool overflowed = false;
  /// Whether the source added two opposite infinities.
  bool cancelledInfinities = false;
  /// Whether a value on the way was too large even for the reference, such as
  /// exp(1e30), so that `ref` is unknown.
  bool isUnknown = false;

  /// `|value - ref|`.
  double getError(double value) const { return std::abs(value - ref - refLow); }

  /// Whether the source misses `budget` where it applies: at finite inputs with
  /// a finite result and no overflow on the way.
  bool misses(const Budget &budget) const {
    return hasFiniteInputs && !overflowed && !isUnknown && std::isfinite(ref) &&
           std::isfinite(source) &&
           getError(source) > getBudgetAllowance(budget, ref);
  }
};

/// Evaluates `source`, whose result is a float, at each of `samples`. Decisions
/// take the machine's outcome. `sourceBound` is left 0 where the source meets
/// `budget`, since no allowance then depends on it.
std::vector<Reference> computeReferences(const Program &source,
                                         const Samples &samples,
                                         const std::optional<Budget> &budget);

/// The same, many times as fast, with each `ref` within `share` of what
/// `budget` allows, or else `fp=relaxed`.
std::vector<Reference> estimateReferences(const Program &source,
                                          const Samples &samples,
                                          const std::optional<Budget> &budget,
                                          double share);

} // namespace mlir::superopt::numerics

#endif // SUPEROPT_NUMERICS_REFERENCE_H
