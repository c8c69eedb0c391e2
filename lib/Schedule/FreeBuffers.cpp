//===- FreeBuffers.cpp - Freeing the tensors that live on the heap --------===//

#include "Buffers.h"
#include "Sizes.h"
#include "superopt/Schedule/Passes.h"

#include "mlir/Conversion/BufferizationToMemRef/BufferizationToMemRef.h"
#include "mlir/Dialect/Bufferization/Transforms/Passes.h"
#include "mlir/Pass/PassManager.h"

namespace mlir::superopt {
#define GEN_PASS_DEF_SUPEROPTFREEBUFFERS
#include "superopt/Schedule/Passes.h.inc"
} // namespace mlir::superopt

using namespace mlir;
using namespace mlir::superopt;

static constexpr StringLiteral manualAttrName =
    bufferization::BufferizationDialect::kManualDeallocation;

static bool endsWithItsBlock(memref::AllocOp alloc) {
  for (Value view : getViews(alloc))
    for (Operation *user : view.getUsers())
      if (!alloc->getBlock()->findAncestorOpInBlock(*user))
        return false;
  return !escapes(alloc) && alloc->getBlock()->mightHaveTerminator();
}

namespace {
struct FreeBuffers : superopt::impl::SuperoptFreeBuffersBase<FreeBuffers> {
  void runOnOperation() override {
    bool needsOwnership = false;
    getOperation().walk([&](memref::AllocOp alloc) {
      if (alloc->hasAttr(manualAttrName))
        return;
      if (!endsWithItsBlock(alloc)) {
        needsOwnership = true;
        return;
      }
      OpBuilder builder(alloc->getBlock()->getTerminator());
      memref::DeallocOp::create(builder, alloc.getLoc(), alloc)
          ->setAttr(manualAttrName, builder.getUnitAttr());
      alloc->setAttr(manualAttrName, builder.getUnitAttr());
    });
    // The general algorithm tracks owners at run time and refuses some
    // programs.
    if (!needsOwnership)
      return;
    bufferization::DeallocationOptions options;
    options.privateFuncDynamicOwnership = true;
    SymbolTableCollection symbols;
    for (auto function : getOperation().getOps<func::FuncOp>())
      if (!function.isExternal() &&
          failed(bufferization::deallocateBuffersOwnershipBased(
              function, options, symbols)))
        return signalPassFailure();
    // That leaves unused constants, even in kernels.
    eraseDeadOps(getOperation());
    OpPassManager pipeline(ModuleOp::getOperationName());
    pipeline.addPass(bufferization::createLowerDeallocationsPass());
    pipeline.addPass(createConvertBufferizationToMemRefPass());
    if (failed(runPipeline(pipeline, getOperation())))
      signalPassFailure();
  }
};
} // namespace
