//===- Catalog.h - The substitutions that a form is offered ---------------===//

#ifndef SUPEROPT_LIB_SELECT_CATALOG_H
#define SUPEROPT_LIB_SELECT_CATALOG_H

#include "Substitution.h"
#include "superopt/Approximation/Approximation.h"

#include <deque>

namespace mlir::superopt {

/// One substitution for one op.
struct Offer {
  Operation *op;
  const Substitution *substitution;
  /// The share of the allowance that it is expected to take, if that is known.
  double share = INFINITY;
  /// Whether another result has it already.
  bool isInUse = false;
};

/// Has approximations made for the forms of one function, and owns them.
class Catalog {
public:
  struct Options {
    /// Whether there are any but those of `sources`.
    bool builtin;
    /// Whether x86's estimates may be used, which only our back end vectorizes.
    bool hostEstimates;
    SmallVector<SubstitutionSource> sources;
  };

  Catalog(const numerics::Platform &platform, const Options &options)
      : platform(platform), options(options) {}

  const Options &getOptions() const { return options; }

  /// The offers for `form`, those of one op together. Each ladder ends at a
  /// small part of the leeway, or with `inFull` at the last digit.
  std::vector<Offer> getOffers(Value form, numerics::ResultValidator &validator,
                               const Budget &budget, bool inFull);

  /// Substitutions that turn ops of `form` into ones that have offers.
  Substitutions getDecompositions(Value form);

  /// Offers these again to other results, which may then share the work.
  void recommend(const Substitutions &substitutions);

  numerics::FloatRanges &getRanges() { return ranges; }

private:
  class Order;

  std::vector<Order> getOrders(Value form, ArrayRef<Operation *> ops) const;
  numerics::FloatRange getRange(Value value);

  const numerics::Platform &platform;
  const Options &options;
  std::deque<Substitution> owned;
  DenseMap<Operation *, SmallVector<const Substitution *, 1>> recommended;
  numerics::FloatRanges ranges;
  DenseMap<Value, numerics::FloatRange> tightRanges;
};

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_SELECT_CATALOG_H
