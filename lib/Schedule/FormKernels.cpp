//===- FormKernels.cpp - From linalg ops to kernels or loops --------------===//

#include "Buffers.h"
#include "Maps.h"
#include "superopt/Schedule/Passes.h"

#include "mlir/Dialect/Linalg/Transforms/Transforms.h"

namespace mlir::superopt {
#define GEN_PASS_DEF_SUPEROPTFORMKERNELS
#include "superopt/Schedule/Passes.h.inc"
} // namespace mlir::superopt

using namespace mlir;
using namespace mlir::superopt;

static LogicalResult checkDeviceOp(Operation *op) {
  if (isa<CallOpInterface>(op))
    return emitError(op->getLoc(), "a GPU kernel cannot make a call that is "
                                   "external, indirect or recursive");
  if (isa<memref::AllocOp>(op))
    return emitError(op->getLoc(), "a GPU kernel cannot allocate");
  for (Value operand : op->getOperands()) {
    if (!isa<BaseMemRefType>(operand.getType()) || !isOnHost(operand))
      continue;
    Operation *origin = getRoot(operand).getDefiningOp();
    if (!origin->getParentOfType<KernelOp>() ||
        (isa<memref::GetGlobalOp>(origin) && !isConstant(operand)))
      return emitError(op->getLoc(),
                       "a GPU kernel cannot use a mutable global, a stack "
                       "buffer or a call's result, which are in host memory");
  }
  return success();
}

static LogicalResult checkHostOp(Operation *op) {
  // Whatever comes out of control flow is taken to be in GPU memory.
  if (passesOperandsOn(op))
    for (Value operand : op->getOperands())
      if (isa<BaseMemRefType>(operand.getType()) && isOnHost(operand))
        return emitError(op->getLoc())
               << "for a GPU, '" << op->getName()
               << "' cannot pass on a buffer in host memory";
  OperandRange accessed = op->getOperands();
  if (isa<memref::ReshapeOp>(op))
    accessed = accessed.drop_front();
  else if (op->getNumRegions() > 0 || isMemoryEffectFree(op) ||
           passesOperandsOn(op) || isa<memref::DeallocOp>(op))
    return success();
  for (Value operand : accessed)
    if (isa<BaseMemRefType>(operand.getType()) && !isOnHost(operand))
      return emitError(op->getLoc())
             << "'" << op->getName()
             << "' runs on the host and cannot access GPU memory";
  return success();
}

static LogicalResult explainNoKernel(linalg::LinalgOp op) {
  InFlightDiagnostic error = emitError(op.getLoc());
  error << "'" << op->getName() << "' cannot run on a GPU: ";
  if (op.getNumReductionLoops() > 0)
    return error << "reductions and contractions are not supported";
  if (isMap(op))
    return error << "it is in a recursive function or another linalg op";
  return error << "it is not a map of integers or floats whose subscripts are "
                  "loops or 0";
}

namespace {
struct FormKernels : superopt::impl::SuperoptFormKernelsBase<FormKernels> {
  using Base::Base;

  void runOnOperation() override {
    func::FuncOp function = getOperation();
    FailureOr<Target> target =
        Target::get(targetName, [&] { return emitError(function.getLoc()); });
    if (failed(target))
      return signalPassFailure();

    bool isEntry = function->hasAttr(entryAttrName);
    WalkResult result = function.walk([&](linalg::LinalgOp op) -> WalkResult {
      if (isa<KernelOp>(op->getParentOp()))
        return success();
      IRRewriter rewriter(op);
      if (isEntry && isa<linalg::GenericOp>(op) && isMap(op) &&
          !op->getParentOfType<linalg::LinalgOp>()) {
        auto kernel = KernelOp::create(rewriter, op.getLoc(), ScheduleAttr());
        Block &body = kernel.getRegion().emplaceBlock();
        op->moveBefore(&body, body.end());
        return success();
      }
      if (target->isGpu())
        return explainNoKernel(op);
      if (!op.hasPureBufferSemantics() ||
          failed(linalg::linalgOpToLoops(rewriter, op)))
        return emitError(op.getLoc(), "cannot turn this op into loops");
      op.erase();
      return success();
    });
    if (!result.wasInterrupted() && isEntry && target->isGpu())
      result = function.walk([](Operation *op) -> WalkResult {
        return op->getParentOfType<KernelOp>() ? checkDeviceOp(op)
                                               : checkHostOp(op);
      });
    if (result.wasInterrupted())
      signalPassFailure();
  }
};
} // namespace
