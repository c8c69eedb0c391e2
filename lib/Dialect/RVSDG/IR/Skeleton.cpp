//===- Skeleton.cpp - The regions and effects of a function ---------------===//

#include "superopt/Dialect/RVSDG/IR/Skeleton.h"
#include "superopt/Dialect/RVSDG/IR/Values.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::rvsdg;

/// The effect that holds the parallel loop whose body `lambda` is, or null.
static EffectOp getParallelLoop(LambdaOp lambda) {
  Operation *loop = lambda->getParentOp();
  if (!isa<scf::ParallelOp, scf::ForallOp, affine::AffineParallelOp>(loop))
    return nullptr;
  return dyn_cast<EffectOp>(loop->getParentOp());
}

SmallVector<LambdaOp> rvsdg::getOutermostLambdas(FunctionOpInterface function) {
  return llvm::to_vector(function.getFunctionBody().getOps<LambdaOp>());
}

SmallVector<LambdaOp> rvsdg::getUnits(FunctionOpInterface function) {
  SmallVector<LambdaOp> lambdas = collectOps<LambdaOp>(function);
  llvm::erase_if(lambdas, getParallelLoop);
  return lambdas;
}

bool rvsdg::isStructural(Operation *op) {
  return isa<GammaOp, ThetaOp, ForOp>(op);
}

bool rvsdg::isInSkeleton(Operation *op) {
  return isa<LambdaOp>(op->getParentOp()) || isStructural(op->getParentOp());
}

SmallVector<Region *, 2> rvsdg::getSkeletonRegions(Operation *op) {
  if (isStructural(op))
    return llvm::to_vector<2>(llvm::make_pointer_range(op->getRegions()));
  auto effect = dyn_cast<EffectOp>(op);
  if (effect && effect.getPayload()->getNumRegions() == 1)
    for (LambdaOp lambda : effect.getPayload()->getRegion(0).getOps<LambdaOp>())
      if (getParallelLoop(lambda))
        return {&lambda.getBody()};
  return {};
}

Operation *rvsdg::getSkeletonParent(Operation *op) {
  auto lambda = dyn_cast<LambdaOp>(op->getParentOp());
  return lambda ? getParallelLoop(lambda) : op->getParentOp();
}

void rvsdg::walkSkeleton(Region &region,
                         function_ref<void(Operation *)> callback) {
  for (Operation &op : region.front()) {
    callback(&op);
    for (Region *nested : getSkeletonRegions(&op))
      walkSkeleton(*nested, callback);
  }
}

Operation *rvsdg::getPayloadOrSelf(Operation *op) {
  auto effect = dyn_cast<EffectOp>(op);
  return effect ? effect.getPayload() : op;
}

Operation *rvsdg::getDefiningPayload(Value value) {
  Operation *op = value.getDefiningOp();
  return op ? getPayloadOrSelf(op) : nullptr;
}

void rvsdg::eraseFromChain(Operation *op) {
  op->getResult(0).replaceAllUsesWith(op->getOperand(0));
  op->erase();
}

void rvsdg::eraseDeadValues(Region &region) {
  for (Block &block : region) {
    for (Operation &op : llvm::make_early_inc_range(llvm::reverse(block))) {
      if (auto lambda = dyn_cast<LambdaOp>(op)) {
        eraseDeadValues(lambda.getBody());
        continue;
      }
      for (Region *nested : getSkeletonRegions(&op))
        eraseDeadValues(*nested);
      if (isInSkeleton(&op) && op.use_empty() &&
          (wouldOpBeTriviallyDead(&op) || isValueOp(&op)))
        op.erase();
    }
  }
}
