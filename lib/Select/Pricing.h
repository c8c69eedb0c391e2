//===- Pricing.h - What a form adds to the cost of a function -------------===//

#ifndef SUPEROPT_LIB_SELECT_PRICING_H
#define SUPEROPT_LIB_SELECT_PRICING_H

#include "superopt/Numerics/Tape.h"

#include "mlir/Interfaces/FunctionInterfaces.h"

namespace mlir::superopt {

/// The ops of the cone of `root` that `follow` admits, operands first.
SmallVector<Operation *>
getCone(Value root,
        function_ref<bool(Operation *)> follow = numerics::isSummedConeOp);

/// Counts each op once, however many results need it. Costs are per element of
/// a result, where an f32 addition costs 1.
class Pricing {
public:
  /// Differences in cost below this are ties.
  static constexpr double epsilon = 1e-6;

  /// Starts with the ops that the function needs whichever forms are chosen.
  Pricing(FunctionOpInterface function, const numerics::Platform &platform);

  /// The cost of the ops of `form` that nothing else needs. With `approximate`,
  /// each counts as its cheapest plausible implementation.
  double getCost(Value form, bool approximate = false) const;

  struct Price {
    double cost = 0;
    /// For all elements.
    double operations = 0;
  };

  /// The same ops as kernels, by the time of their operations, bytes and
  /// launches once the back end has fused them.
  Price getFusedPrice(Value form);

  /// Records that the function needs `form`, or no longer does.
  void add(Value form) { count(form, 1); }
  void remove(Value form) { count(form, -1); }

private:
  void count(Value form, int change);

  numerics::Platform platform;
  /// The uses of each op by needed ops and results.
  DenseMap<Operation *, unsigned> uses;
  std::map<SmallVector<Operation *>, Price> prices;
};

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_SELECT_PRICING_H
