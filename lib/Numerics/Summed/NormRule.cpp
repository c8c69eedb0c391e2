//===- NormRule.cpp - The error that a summed result may have -------------===//

#include "NormRule.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::numerics;

/// How much larger on other data the error that a form adds may be.
constexpr double samplingMargin = 1.25;

namespace {
/// Root mean squares.
struct Norms {
  Norms(ArrayRef<std::vector<Outcome>> rows, Scalar type) {
    long double squares[4] = {}, count = 0;
    for (const std::vector<Outcome> &row : rows)
      for (const Outcome &outcome : row) {
        long double terms[] = {outcome.ref, getUlp(outcome.ref, *type.format),
                               outcome.sourceError,
                               outcome.value - outcome.ref};
        for (auto [square, term] : llvm::zip_equal(squares, terms))
          square += term * term;
        ++count;
      }
    double *norms[] = {&ref, &ulp, &sourceError, &error};
    for (auto [norm, square] : llvm::zip_equal(norms, squares))
      *norm = std::sqrt(square / std::max(count, 1.0L));
  }

  double ref, ulp, sourceError, error;
};
} // namespace

Ruling numerics::applyNormRule(ArrayRef<std::vector<Outcome>> rows, Scalar type,
                               const std::optional<Budget> &budget) {
  Norms norms(rows, type);
  Ruling ruling;
  double allowance = 4 * std::max(norms.ulp, norms.sourceError);
  double absolute = 0, relative = norms.ref ? allowance / norms.ref : 0;
  double expectedError = norms.error;
  if (budget) {
    double wanted = getBudgetAllowance(*budget, norms.ref);
    absolute = budget->atol;
    if (norms.sourceError <= wanted) {
      allowance = wanted;
      relative = budget->rtol;
      long double own = norms.sourceError, all = norms.error;
      expectedError =
          std::sqrt(all * all + (samplingMargin * samplingMargin - 1) *
                                    std::max(0.0L, all * all - own * own));
    } else if (norms.error > wanted) {
      ruling.shortfall = {{}, 0, 0, norms.error, wanted};
    }
  }
  ruling.isValid = expectedError <= allowance;
  ruling.worst = {{}, 0, 0, norms.error, allowance};

  double greatestError = -1;
  for (const std::vector<Outcome> &row : rows) {
    double scale = 8 * Norms(row, type).ref, sourceError = 0;
    for (const Outcome &outcome : row)
      sourceError = std::max(sourceError, outcome.worstSourceError);
    for (const Outcome &outcome : row) {
      double error = std::abs(outcome.value - outcome.ref);
      double allowed = absolute + relative * (std::abs(outcome.ref) + scale);
      // In a row that has cancelled, the source is the measure.
      allowed = std::max(allowed, 4 * sourceError);
      Observation element = {
          {}, outcome.value, double(outcome.ref), error, allowed};
      ruling.isValid &= error <= allowed;
      if (element.getShare() > ruling.worst.getShare()) {
        ruling.worst = element;
        ruling.isByNorm = false;
      } else if (ruling.isByNorm && error > greatestError) {
        // An example of what the form gives.
        greatestError = error;
        ruling.worst.value = element.value;
        ruling.worst.expected = element.expected;
      }
    }
  }
  return ruling;
}
