//===- Skeleton.h - The regions and effects of a function -----------------===//
//
// A function in rvsdg form has one lambda, or one for each block that could not
// be structured. The blocks of an op that is not modelled have lambdas too.
// Each lambda is a unit with a skeleton and an e-graph of its own, so nothing
// moves in or out of it. The body of a parallel loop is the exception: it
// belongs to the unit around it.
//
//===----------------------------------------------------------------------===//

#ifndef SUPEROPT_DIALECT_RVSDG_IR_SKELETON_H
#define SUPEROPT_DIALECT_RVSDG_IR_SKELETON_H

#include "superopt/Dialect/RVSDG/IR/RVSDG.h"

#include "mlir/Interfaces/FunctionInterfaces.h"

namespace mlir::superopt::rvsdg {

/// The lambdas of `function` that no other lambda holds.
SmallVector<LambdaOp> getOutermostLambdas(FunctionOpInterface function);

/// The ops of type `OpT` in the lambdas of `function`, and those lambdas if
/// they are of that type, each after the ops that it holds.
template <typename OpT>
SmallVector<OpT> collectOps(FunctionOpInterface function) {
  SmallVector<OpT> ops;
  for (LambdaOp lambda : getOutermostLambdas(function)) {
    lambda.getBody().walk([&](OpT op) { ops.push_back(op); });
    if constexpr (std::is_same_v<OpT, LambdaOp>)
      ops.push_back(lambda);
  }
  return ops;
}

/// The lambda of each unit of `function`, inner ones first.
SmallVector<LambdaOp> getUnits(FunctionOpInterface function);

/// Whether `op` is a gamma, a theta or a counted loop.
bool isStructural(Operation *op);

/// Whether `op` stands directly in a lambda or a structural op.
bool isInSkeleton(Operation *op);

/// The regions of the same unit that the skeleton's `op` holds.
SmallVector<Region *, 2> getSkeletonRegions(Operation *op);

/// The op of the same unit that holds the skeleton's `op`; null at the top.
Operation *getSkeletonParent(Operation *op);

/// Calls `callback` on the ops of `region` and of its skeleton regions, in
/// program order, each before the ops that it holds.
void walkSkeleton(Region &region, function_ref<void(Operation *)> callback);

/// The op that an effect holds, or else `op`.
Operation *getPayloadOrSelf(Operation *op);

/// The op that defines `value`, looking into effects.
Operation *getDefiningPayload(Value value);

/// Erases an op of the state chain whose other results are not used.
void eraseFromChain(Operation *op);

/// Erases the ops without an effect or a use from the skeleton that `region`
/// is, or from those of the lambdas in it.
void eraseDeadValues(Region &region);

} // namespace mlir::superopt::rvsdg

#endif // SUPEROPT_DIALECT_RVSDG_IR_SKELETON_H
