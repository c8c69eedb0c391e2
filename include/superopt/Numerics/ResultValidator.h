//===- ResultValidator.h - What selection asks of a validator -------------===//

#ifndef SUPEROPT_NUMERICS_RESULTVALIDATOR_H
#define SUPEROPT_NUMERICS_RESULTVALIDATOR_H

#include "superopt/Numerics/Judge.h"

#include "llvm/Support/Error.h"

namespace mlir::superopt::numerics {

/// How far one value of a form may be off at one input, if it had the result's
/// whole allowance to itself.
struct Leeway {
  /// What the value is a function of.
  double variable;
  double value, error;
};

/// Validates forms against one source. The reference is computed once for all
/// forms. But for a screening, the findings depend only on the source, the form
/// and the effort.
class ResultValidator {
public:
  enum class Effort {
    /// Enough inputs to compare forms, and those at which any has failed.
    Screen,
    /// Every input if there are few, and else a search for the form's worst.
    Search,
    /// Every input if there are few, and else a rigorous bound.
    Prove,
  };

  using RangeFn = function_ref<std::optional<InputRange>(Value leaf)>;

  virtual ~ResultValidator() = default;

  /// Whether it applies the rules for summed results, or else for elements.
  virtual bool isSummed() const { return false; }

  /// Fails with the reason if `form` cannot be evaluated, or if a proof is
  /// asked for and none is found. A summed result has none.
  virtual llvm::Expected<Findings> validate(Value form, Effort effort) = 0;

  /// For each pair of a value of `form` and its variable, the leeway at the
  /// inputs of a screening, to first order. Nothing if that is not known.
  virtual std::vector<std::vector<Leeway>>
  getLeeway(Value form, ArrayRef<std::pair<Value, Value>> pairs) {
    return {};
  }

  /// An input where the source, with correctly rounded ops, misses the budget.
  virtual std::optional<Observation> findSourceShortfall() = 0;

  /// An input where `strict` may miss the budget by the error of its functions,
  /// although the source meets it.
  virtual std::optional<Observation> findStrictShortfall(Value strict) = 0;

  /// Names the input of an observation, such as "-4.5" or "(1, 2.5)".
  virtual std::string describe(ArrayRef<Cell> input) const = 0;
};

} // namespace mlir::superopt::numerics

#endif // SUPEROPT_NUMERICS_RESULTVALIDATOR_H
