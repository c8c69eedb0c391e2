//===- Validator.h - Tests the forms of one result ------------------------===//

#ifndef SUPEROPT_NUMERICS_VALIDATOR_H
#define SUPEROPT_NUMERICS_VALIDATOR_H

#include "superopt/Numerics/Judge.h"
#include "superopt/Numerics/Sampler.h"
#include "superopt/Numerics/Tape.h"

namespace mlir::superopt::numerics {

/// Validates forms against one source. The findings depend only on the source,
/// the form and the effort, and the reference is computed once for all forms.
class Validator {
public:
  enum class Effort {
    /// The inputs that all forms share: enough to compare forms.
    Screen,
    /// Also a search for the form's own worst inputs: `sampled` evidence.
    Search,
    /// Every input: `exhaustive` evidence. Needs `canEnumerate()`.
    Exhaust,
  };

  using RangeFn = function_ref<std::optional<InputRange>(Value leaf)>;

  /// Judges by `budget`, or else by the rule of `fp=relaxed`. Fails with the
  /// reason if `source` cannot be evaluated.
  static llvm::Expected<std::unique_ptr<Validator>>
  create(Value source, Value strict, const std::optional<Budget> &budget,
         RangeFn getLeafRange, const Platform &platform);

  /// Fails with the reason if `form` cannot be evaluated.
  llvm::Expected<Findings> validate(Value form, Effort effort);

  /// Whether the only variable has at most 16 bits.
  bool canEnumerate() const;

  /// An input where the source, with correctly rounded ops, misses the budget.
  std::optional<Observation> findSourceShortfall();

  /// An input where `strict` may miss the budget by the error of its functions,
  /// although the source meets it.
  std::optional<Observation> findStrictShortfall(Value strict);

  /// Such as "-4.5" or "(1, 2.5)".
  std::string describe(ArrayRef<Cell> input) const;

private:
  /// Inputs and what the source says about them.
  struct Suite {
    Samples samples;
    std::vector<Reference> references;
  };

  Validator(const Platform &platform, const std::optional<Budget> &budget)
      : tape(platform), budget(budget) {}

  Suite makeSuite(Samples samples) const;
  const Suite &getSharedSuite();
  void search(Judge &judge, const Program &form);

  Tape tape;
  std::optional<Budget> budget;
  Program source;
  SmallVector<Domain> domains;
  unsigned numSamples = 0;
  std::optional<Suite> shared, exhaustive;
  std::map<std::pair<Slot, Effort>, Findings> known;
};

} // namespace mlir::superopt::numerics

#endif // SUPEROPT_NUMERICS_VALIDATOR_H
