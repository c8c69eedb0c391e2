//===- Judge.h - Compares outputs with what the source gives --------------===//

#ifndef SUPEROPT_LIB_CHECK_JUDGE_H
#define SUPEROPT_LIB_CHECK_JUDGE_H

#include "Array.h"

#include "superopt/Check/Check.h"

namespace mlir::superopt::check {

/// Applies a policy to one output after another, and keeps the verdict.
class Judge {
public:
  /// `inputs` are the arguments as they were before the call. `work` counts
  /// what deferred tensors take.
  Judge(const Policy &policy, ArrayRef<Array> inputs, const double &work)
      : policy(policy), inputs(inputs), work(work) {}

  /// Compares `actual`, which is row-major, with `expected`. A sample
  /// includes the position `suspect`.
  void judge(const Twine &name, const Array &actual, const Array &expected,
             int64_t suspect = 0);

  const Verdict &getVerdict() const { return verdict; }

private:
  /// One comparison.
  struct Measure {
    long double reference = 0;
    double error = 0, allowance = 0;
    /// A wrong sign of zero has no error, and is not kept.
    bool isKept = true;
  };

  /// Compares two row-major arrays. `locate` gives the place in the output of a
  /// position in them.
  void compare(const Twine &name, const Array &actual, const Array &expected,
               ArrayRef<int64_t> outputSizes,
               function_ref<int64_t(int64_t)> locate);

  /// Each gives nothing if the source admits any value.
  std::optional<Measure> measureStrict(double out,
                                       const Scalar &expected) const;
  std::optional<Measure> measureRelaxed(double out, const Scalar &expected,
                                        const Format &format) const;

  /// Applies the rule for the norm of the summed elements, and returns the
  /// relative allowance that it implies.
  double judgeNorm(const Twine &name, const Array &actual,
                   const Array &expected);

  /// Returns the finding to fill in, if `measure` is the worst so far.
  Finding *record(const Twine &name, const Measure &measure);

  const Policy &policy;
  ArrayRef<Array> inputs;
  const double &work;
  Verdict verdict;
  double worstShare = -1;
};

} // namespace mlir::superopt::check

#endif // SUPEROPT_LIB_CHECK_JUDGE_H
