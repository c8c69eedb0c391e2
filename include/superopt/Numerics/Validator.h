//===- Validator.h - Tests the forms of one result ------------------------===//

#ifndef SUPEROPT_NUMERICS_VALIDATOR_H
#define SUPEROPT_NUMERICS_VALIDATOR_H

#include "superopt/Numerics/ResultValidator.h"
#include "superopt/Numerics/Sampler.h"
#include "superopt/Numerics/Tape.h"

namespace mlir::superopt::numerics {

/// Validates the forms of an elementwise result.
class Validator final : public ResultValidator {
public:
  /// Judges by `budget`, or else by the rule of `fp=relaxed`. Fails with the
  /// reason if `source` cannot be evaluated.
  static llvm::Expected<std::unique_ptr<Validator>>
  create(Value source, Value strict, const std::optional<Budget> &budget,
         RangeFn getLeafRange, const Platform &platform);

  llvm::Expected<Findings> validate(Value form, Effort effort) override;
  std::vector<std::vector<Leeway>>
  getLeeway(Value form, ArrayRef<std::pair<Value, Value>> pairs) override;
  std::optional<Observation> findSourceShortfall() override;
  std::optional<Observation> findStrictShortfall(Value strict) override;
  std::string describe(ArrayRef<Cell> input) const override;

private:
  /// Inputs and what the source says about them.
  struct Suite {
    Samples samples;
    std::vector<Reference> references;
  };

  Validator(const Platform &platform, const std::optional<Budget> &budget)
      : tape(platform), budget(budget) {}

  /// Whether the only variable has at most 16 bits.
  bool canEnumerate() const;
  Suite makeSuite(Samples samples, Effort effort = Effort::Search) const;
  /// The inputs that all forms share. The first suite is the screening's.
  ArrayRef<Suite> getSharedSuites();
  Samples getNeighboursOfNearMisses(ArrayRef<Suite> suites) const;
  Samples getDelicateInputs(const Samples &samples) const;
  static bool examine(Judge &judge, ArrayRef<Suite> suites);
  void search(Judge &judge, const Program &form);

  Tape tape;
  std::optional<Budget> budget;
  Program source;
  SmallVector<Domain> domains;
  unsigned numSamples = 0;
  Samples mixed{0};
  SmallVector<Suite, 2> shared;
  std::optional<Suite> exhaustive, counterexamples;
  std::map<std::pair<Slot, Effort>, Findings> known;
};

} // namespace mlir::superopt::numerics

#endif // SUPEROPT_NUMERICS_VALIDATOR_H
