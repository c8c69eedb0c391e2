//===- Descent.h - Shares a result's budget among its ops -----------------===//

#ifndef SUPEROPT_LIB_SELECT_DESCENT_H
#define SUPEROPT_LIB_SELECT_DESCENT_H

#include "Catalog.h"
#include "Pricing.h"

namespace mlir::superopt {

/// A form with some substitutions, which passed the screening.
struct Variant {
  Value form, origin;
  Substitutions substitutions;
  double cost;
  /// The greatest share of the allowance that it takes.
  double spent;
};

/// Finds ever cheaper variants of the forms of one result. It needs no more of
/// a validator than a verdict and a share.
class Descent {
public:
  /// Is told of a user's rule that failed.
  using RefusalFn =
      std::function<void(StringAttr rule, const numerics::Findings &)>;

  Descent(numerics::ResultValidator &validator, const Pricing &pricing,
          VariantBuilder &builder, RefusalFn onRefusal)
      : validator(validator), pricing(pricing), builder(builder),
        onRefusal(std::move(onRefusal)) {}

  /// The valid variants of `form` on the way down, itself included. The way
  /// ends at `freeCost`, and two shares within `leastError` count as equal.
  std::vector<Variant> run(Value form, ArrayRef<Offer> offers, double freeCost,
                           double leastError);

  /// Refuses variants that miss the budget even where the source does.
  void requireBudget() { needsBudget = true; }
  bool isExhausted() const { return numTrials >= maxTrials; }

private:
  /// The variants that are screened for one result.
  static constexpr unsigned maxTrials = 640;

  /// An offer, and what it does to the variant that the descent starts from.
  struct Step {
    const Offer *offer;
    double saving, error;
  };

  std::optional<Variant> attempt(Value form, const Substitutions &substitutions,
                                 double limit = INFINITY, StringAttr rule = {});
  std::optional<Variant> splitEvenly(Value form, ArrayRef<Offer> offers);
  std::vector<Step> measure(const Variant &start, ArrayRef<Offer> offers,
                            double leastError, std::vector<Variant> &found);

  numerics::ResultValidator &validator;
  const Pricing &pricing;
  VariantBuilder &builder;
  RefusalFn onRefusal;
  bool needsBudget = false;
  unsigned numTrials = 0;
};

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_SELECT_DESCENT_H
