//===- NormRule.h - The error that a summed result may have ---------------===//

#ifndef SUPEROPT_LIB_NUMERICS_SUMMED_NORMRULE_H
#define SUPEROPT_LIB_NUMERICS_SUMMED_NORMRULE_H

#include "superopt/Numerics/Judge.h"

namespace mlir::superopt::numerics {

/// One finite element of a result.
struct Outcome {
  long double ref;
  double value;
  /// The source's error: the root mean square and the greatest, over the orders
  /// of its sums that were tried.
  double sourceError, worstSourceError;
};

struct Ruling {
  bool isValid = true;
  /// By norm, as a root mean square, or else of one element.
  Observation worst;
  bool isByNorm = true;
  /// By norm, if both the form and the source are over the budget.
  std::optional<Observation> shortfall;
};

/// Applies the rule for the norm of all `rows`, and the rule for each element.
/// The observations have no input.
Ruling applyNormRule(ArrayRef<std::vector<Outcome>> rows, Scalar type,
                     const std::optional<Budget> &budget);

} // namespace mlir::superopt::numerics

#endif // SUPEROPT_LIB_NUMERICS_SUMMED_NORMRULE_H
