//===- Judge.h - Compares a form with the reference -----------------------===//

#ifndef SUPEROPT_NUMERICS_JUDGE_H
#define SUPEROPT_NUMERICS_JUDGE_H

#include "superopt/Numerics/Reference.h"

namespace mlir::superopt::numerics {

/// What a form gave at one input.
struct Observation {
  SmallVector<Cell> input;
  double value = 0;
  /// The reference, or the source's result where that is what counts.
  double expected = 0;
  /// Absolute. It is infinite for a wrong NaN or infinity.
  double error = 0;
  double allowance = 0;

  /// The share of the allowance that the error takes.
  double getShare() const;
};

/// From the weakest to the strongest.
enum class Evidence : uint8_t { Sampled, Bounded, Exhaustive };

/// What is known about a form after some inputs.
struct Findings {
  /// Whether every input kept its allowance, and the margin.
  bool isValid = true;
  /// The input that failed, or else the one with the greatest share.
  Observation worst;
  /// The finite input where the form is furthest over the budget, which it may
  /// be where the source is too. Its allowance is the budget's.
  std::optional<Observation> shortfall;
  /// What a valid form rests on.
  Evidence evidence = Evidence::Sampled;
};

/// Applies the rules of a policy to one form.
class Judge {
public:
  /// `margin` is the factor by which a rounding error may exceed the greatest
  /// that the inputs show: 1 if they are all there are.
  Judge(const Program &form, const std::optional<Budget> &budget, double margin)
      : form(form), budget(budget), margin(margin) {}

  /// Runs the form on `samples`, with the worst errors that its uncertain steps
  /// may have, and returns whether it is still valid. Stops at a failure.
  bool examine(const Samples &samples, ArrayRef<Reference> references);

  const Findings &getFindings() const { return findings; }

  /// The `count` inputs so far whose neighbours are the likeliest to fail.
  Samples getSuspects(unsigned count);

private:
  /// Judges the form's correctly rounded value and its others at one input.
  void judge(ArrayRef<Cell> input, const Reference &reference,
             ArrayRef<double> values);

  const Program &form;
  std::optional<Budget> budget;
  double margin;
  Findings findings;
  /// Every input that has an error, and how close to failing it is.
  std::optional<Samples> examined;
  std::vector<std::pair<double, size_t>> suspicion;
};

} // namespace mlir::superopt::numerics

#endif // SUPEROPT_NUMERICS_JUDGE_H
