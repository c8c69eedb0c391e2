//===- Bufferize.cpp - From tensors to memrefs ----------------------------===//

#include "Destinations.h"
#include "Maps.h"
#include "Sizes.h"
#include "superopt/Schedule/Passes.h"
#include "superopt/Support/Rewriting.h"

#include "mlir/Dialect/Bufferization/Transforms/OneShotAnalysis.h"
#include "mlir/Dialect/Bufferization/Transforms/OneShotModuleBufferize.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"

namespace mlir::superopt {
#define GEN_PASS_DEF_SUPEROPTBUFFERIZE
#include "superopt/Schedule/Passes.h.inc"
} // namespace mlir::superopt

using namespace mlir;
using namespace mlir::superopt;

static constexpr StringLiteral tensorsAttrName = "superopt.tensors";

static Value stripMemRefCasts(Value memref) {
  while (auto cast = memref.getDefiningOp<memref::CastOp>())
    memref = cast.getSource();
  return memref;
}

/// Notes what One-Shot Bufferize forgets: which buffers the program frees
/// itself, and which values of a loop were tensors.
static void annotate(Operation *op) {
  Builder builder(op->getContext());
  if (isa<memref::AllocOp, memref::DeallocOp>(op))
    op->setAttr(bufferization::BufferizationDialect::kManualDeallocation,
                builder.getUnitAttr());
  if (isa<scf::ForOp>(op))
    op->setAttr(tensorsAttrName,
                builder.getDenseBoolArrayAttr(
                    llvm::map_to_vector(op->getResultTypes(), [](Type type) {
                      return isa<RankedTensorType>(type);
                    })));
}

/// A tensor argument is never written, so it cannot be a destination.
static void spareArgument(bufferization::MaterializeInDestinationOp op) {
  auto argument = dyn_cast<BlockArgument>(op.getDest());
  if (!op.getResult() || !argument ||
      op.getSource().getType() != argument.getType() ||
      !isa<func::FuncOp>(argument.getOwner()->getParentOp()))
    return;
  op.getResult().replaceAllUsesWith(op.getSource());
  op.erase();
}

/// Keeps each tensor that a loop carries in the buffer that it began in, which
/// the loop owns, so that no allocation outlives its trip.
static void carryInPlace(scf::ForOp loop) {
  auto wasTensor =
      dyn_cast_or_null<DenseBoolArrayAttr>(loop->removeAttr(tensorsAttrName));
  if (!wasTensor)
    return;
  Operation *yield = loop.getBody()->getTerminator();
  OpBuilder builder(yield);
  llvm::BitVector dropped(loop.getNumResults());
  SmallVector<Value> inits;
  for (auto [position, init, carried] :
       llvm::enumerate(loop.getInitArgs(), loop.getRegionIterArgs())) {
    if (!wasTensor[position]) {
      inits.push_back(init);
      continue;
    }
    dropped.set(position);
    memref::CopyOp::create(builder, loop.getLoc(), yield->getOperand(position),
                           init);
    carried.replaceAllUsesWith(init);
    loop.getResult(position).replaceAllUsesWith(init);
  }
  if (dropped.none())
    return;

  builder.setInsertionPoint(loop);
  auto rest = scf::ForOp::create(builder, loop.getLoc(), loop.getLowerBound(),
                                 loop.getUpperBound(), loop.getStep(), inits);
  rest->setAttrs(loop->getAttrs());
  yield->eraseOperands(dropped);
  for (unsigned position : llvm::reverse(llvm::seq(dropped.size())))
    if (dropped[position])
      loop.getBody()->eraseArgument(position + loop.getNumInductionVars());
  rest.getRegion().takeBody(loop.getRegion());
  unsigned next = 0;
  for (OpResult result : loop.getResults())
    if (!dropped[result.getResultNumber()])
      result.replaceAllUsesWith(rest.getResult(next++));
  loop.erase();
}

/// One-Shot Bufferize converts only the first edge from a branch to a block, so
/// the others get a block of their own.
static void splitRepeatedEdges(BranchOpInterface branch) {
  SmallPtrSet<Block *, 2> seen;
  for (BlockOperand &edge : branch->getBlockOperands()) {
    Block *target = edge.get();
    if (seen.insert(target).second ||
        llvm::none_of(target->getArgumentTypes(), llvm::IsaPred<TensorType>))
      continue;
    OpBuilder builder(branch);
    Block *relay = builder.createBlock(
        target, target->getArgumentTypes(),
        SmallVector<Location>(target->getNumArguments(), branch.getLoc()));
    cf::BranchOp::create(builder, branch.getLoc(), target,
                         relay->getArguments());
    edge.set(relay);
  }
}

/// One-Shot Bufferize would report such an op without its name.
static WalkResult checkBufferizable(Operation *op) {
  if (isa<bufferization::BufferizableOpInterface>(op) ||
      !bufferization::hasTensorSemantics(op))
    return WalkResult::advance();
  return emitCannotCompile(op);
}

/// One-Shot Bufferize refuses a region with several exits.
static void mergeExits(scf::ExecuteRegionOp op) {
  auto yields = llvm::to_vector(op.getRegion().getOps<scf::YieldOp>());
  if (yields.size() < 2)
    return;
  IRRewriter rewriter(op);
  Block *exit = rewriter.createBlock(
      &op.getRegion(), op.getRegion().end(), op.getResultTypes(),
      SmallVector<Location>(op.getNumResults(), op.getLoc()));
  scf::YieldOp::create(rewriter, op.getLoc(), exit->getArguments());
  for (scf::YieldOp yield : yields) {
    rewriter.setInsertionPoint(yield);
    rewriter.replaceOpWithNewOp<cf::BranchOp>(yield, exit, yield.getOperands());
  }
}

namespace {
struct Bufferize : superopt::impl::SuperoptBufferizeBase<Bufferize> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    // The copy that a write may need cannot go into a `vector.mask`.
    unwrapMaskedAccesses(module);
    module.walk(annotate);
    module.walk(spareArgument);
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

    if (module.walk(checkBufferizable).wasInterrupted())
      return signalPassFailure();
    module.walk(mergeExits);
    module.walk(splitRepeatedEdges);
    bufferization::OneShotBufferizationOptions options;
    options.bufferizeFunctionBoundaries = true;
    options.allowReturnAllocsFromLoops = true;
    options.setFunctionBoundaryTypeConversion(
        bufferization::LayoutMapOption::FullyDynamicLayoutMap);
    bufferization::BufferizationState state;
    if (failed(
            bufferization::runOneShotModuleBufferize(module, options, state)))
      return signalPassFailure();

    module.walk(carryInPlace);
    module.walk([](memref::CopyOp copy) {
      Operation *source = copy.getSource().getDefiningOp();
      Operation *target = copy.getTarget().getDefiningOp();
      // A slice that was updated in place is copied to an equal subview.
      bool isSameView =
          isa_and_nonnull<memref::SubViewOp>(source) && target &&
          OperationEquivalence::isEquivalentTo(
              source, target, OperationEquivalence::exactValueMatch, nullptr,
              OperationEquivalence::IgnoreLocations);
      if (isSameView || stripMemRefCasts(copy.getSource()) ==
                            stripMemRefCasts(copy.getTarget()))
        copy.erase();
    });
    generalizeMaps(module);
    for (auto function : module.getOps<func::FuncOp>())
      foldSizes(function);
  }
};
} // namespace
