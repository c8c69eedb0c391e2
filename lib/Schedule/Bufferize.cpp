//===- Bufferize.cpp - From tensors to memrefs ----------------------------===//

#include "Maps.h"
#include "Sizes.h"
#include "superopt/Schedule/Passes.h"

#include "mlir/Dialect/Bufferization/Transforms/OneShotAnalysis.h"
#include "mlir/Dialect/Bufferization/Transforms/OneShotModuleBufferize.h"

namespace mlir::superopt {
#define GEN_PASS_DEF_SUPEROPTBUFFERIZE
#include "superopt/Schedule/Passes.h.inc"
} // namespace mlir::superopt

using namespace mlir;
using namespace mlir::superopt;

/// The use of a `tensor.empty` in `block` that `tensor` is computed into.
static OpOperand *findDestination(Value tensor, Block *block) {
  while (auto result = dyn_cast<OpResult>(tensor)) {
    OpOperand *init = nullptr;
    if (auto op = dyn_cast<DestinationStyleOpInterface>(result.getOwner()))
      init = op.getTiedOpOperand(result);
    else if (auto loop = dyn_cast<scf::ForOp>(result.getOwner()))
      init = loop.getTiedLoopInit(result);
    if (!init || result.getParentBlock() != block)
      break;
    tensor = init->get();
    if (tensor.getDefiningOp<tensor::EmptyOp>())
      return init;
  }
  return nullptr;
}

/// Chooses destinations that save a copy. One-Shot Bufferize still allocates
/// where one of them would overwrite what is needed later.
static void aimAtDestinations(func::FuncOp function) {
  function.walk([](scf::ForOp loop) {
    for (auto [carried, next] :
         llvm::zip(loop.getRegionIterArgs(), loop.getYieldedValues()))
      if (OpOperand *init = findDestination(next, loop.getBody()))
        init->set(carried);
  });
  for (auto op :
       function.front().getOps<bufferization::MaterializeInDestinationOp>()) {
    auto buffer = dyn_cast<BlockArgument>(op.getDest());
    if (!buffer || !function.getArgAttr(buffer.getArgNumber(), resultAttrName))
      continue;
    OpOperand *init = findDestination(op.getSource(), op->getBlock());
    if (!init)
      continue;
    OpBuilder builder(init->getOwner());
    init->set(bufferization::ToTensorOp::create(
        builder, op.getLoc(), init->get().getType(), buffer, /*restrict=*/true,
        /*writable=*/true));
    op.setRestrict(false);
  }
}

/// Looks through the casts and loops that hand a buffer on unchanged.
static Value getOrigin(Value memref) {
  while (auto result = dyn_cast<OpResult>(memref)) {
    auto loop = dyn_cast<scf::ForOp>(result.getOwner());
    if (auto cast = dyn_cast<memref::CastOp>(result.getOwner()))
      memref = cast.getSource();
    else if (loop && loop.getYieldedValues()[result.getResultNumber()] ==
                         loop.getRegionIterArg(result.getResultNumber()))
      memref = loop.getTiedLoopInit(result)->get();
    else
      break;
  }
  return memref;
}

/// Names buffers by their origins where a loop only carries them along.
static void bypassLoops(Operation *root) {
  root->walk([](scf::ForOp loop) {
    for (auto [init, carried, next, result] :
         llvm::zip(loop.getInitArgs(), loop.getRegionIterArgs(),
                   loop.getYieldedValues(), loop.getResults())) {
      if (!isa<MemRefType>(init.getType()) || getOrigin(next) != carried)
        continue;
      carried.replaceAllUsesWith(init);
      result.replaceAllUsesWith(init);
    }
  });
}

namespace {
struct Bufferize : superopt::impl::SuperoptBufferizeBase<Bufferize> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    for (auto function : module.getOps<func::FuncOp>()) {
      if (function.isExternal())
        continue;
      aimAtDestinations(function);
      eraseDeadOps(function);
      for (auto [position, type] : llvm::enumerate(function.getArgumentTypes()))
        if (isa<TensorType>(type))
          function.setArgAttr(
              position, bufferization::BufferizationDialect::kWritableAttrName,
              BoolAttr::get(&getContext(), false));
    }

    bufferization::OneShotBufferizationOptions options;
    options.bufferizeFunctionBoundaries = true;
    options.allowReturnAllocsFromLoops = true;
    options.setFunctionBoundaryTypeConversion(
        bufferization::LayoutMapOption::FullyDynamicLayoutMap);
    bufferization::BufferizationState state;
    if (failed(
            bufferization::runOneShotModuleBufferize(module, options, state)))
      return signalPassFailure();

    bypassLoops(module);
    module.walk([](memref::CopyOp copy) {
      Operation *source = copy.getSource().getDefiningOp();
      Operation *target = copy.getTarget().getDefiningOp();
      // A slice that was updated in place is copied to an equal subview.
      bool isSameView =
          isa_and_nonnull<memref::SubViewOp>(source) && target &&
          OperationEquivalence::isEquivalentTo(
              source, target, OperationEquivalence::exactValueMatch, nullptr,
              OperationEquivalence::IgnoreLocations);
      if (isSameView ||
          getOrigin(copy.getSource()) == getOrigin(copy.getTarget()))
        copy.erase();
    });
    generalizeMaps(module);
    for (auto function : module.getOps<func::FuncOp>())
      foldSizes(function);
  }
};
} // namespace
