//===- FreeBuffers.cpp - Where the life of each buffer ends ---------------===//

#include "Buffers.h"
#include "Sizes.h"
#include "Workspace.h"
#include "superopt/Schedule/Passes.h"
#include "superopt/Support/TargetPass.h"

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

static bool runsAtMostOnce(Operation *op, func::FuncOp entry) {
  while (isa<scf::IfOp, scf::IndexSwitchOp>(op->getParentOp()))
    op = op->getParentOp();
  return op->getBlock() == &entry.front();
}

/// Whether something under `root` may free a buffer by a name of unknown
/// origin, or keep one for a later call to free.
static bool hasBlindFree(Operation *root) {
  return root
      ->walk([](Operation *op) {
        bool isBlind =
            isa<memref::ReallocOp>(op) || storesMemRef(op) ||
            (isa<memref::DeallocOp>(op) &&
             !getRoot(op->getOperand(0)).getDefiningOp<memref::AllocOp>());
        return isBlind ? WalkResult::interrupt() : WalkResult::advance();
      })
      .wasInterrupted();
}

namespace {
/// The ops of an allocation's block that hold its uses.
struct LocalUses {
  Operation *last;
  SmallVector<Operation *> deallocs = {};
  /// Whether nothing can reach the memory after `last`, as a pointer could.
  bool areComplete = true;
};
} // namespace

/// Nothing if the buffer may outlive its block.
static std::optional<LocalUses> getLocalUses(memref::AllocOp alloc) {
  Block *block = alloc->getBlock();
  if (escapes(alloc) || !block->mightHaveTerminator())
    return std::nullopt;
  LocalUses uses = {alloc};
  for (Value view : getViews(alloc)) {
    for (Operation *user : view.getUsers()) {
      Operation *place = block->findAncestorOpInBlock(*user);
      if (!place || (isa<memref::DeallocOp>(user) && place != user))
        return std::nullopt;
      if (isa<memref::DeallocOp>(user))
        uses.deallocs.push_back(user);
      else if (uses.last->isBeforeInBlock(place))
        uses.last = place;
      uses.areComplete &=
          isa<linalg::LinalgOp, ViewLikeOpInterface, memref::LoadOp,
              memref::StoreOp, memref::DimOp, memref::DeallocOp>(user);
    }
  }
  return uses;
}

namespace {
struct FreeBuffers
    : TargetPass<superopt::impl::SuperoptFreeBuffersBase<FreeBuffers>> {
  using TargetPass::TargetPass;

  /// Marks the allocations that the workspace will not replace.
  LogicalResult markHeap(func::FuncOp entry, bool mayBeFreed) {
    WalkResult result = entry.walk([&](memref::AllocOp alloc) -> WalkResult {
      bool isForHost = target.isGpu() && isOnHost(alloc);
      if (!isForHost && fitsWorkspace(alloc, entry) &&
          (!escapes(alloc) || (!mayBeFreed && runsAtMostOnce(alloc, entry))))
        return success();
      if (target.isGpu() && !isForHost)
        return emitNoPlaceError(alloc);
      alloc->setAttr(heapAttrName, UnitAttr::get(&getContext()));
      return success();
    });
    return failure(result.wasInterrupted());
  }

  /// Returns whether some buffer is left whose end is not known.
  bool placeDeallocs(func::FuncOp function) {
    // New ops would make each later comparison of places renumber the block.
    SmallVector<std::pair<memref::AllocOp, std::optional<LocalUses>>> found;
    function.walk([&](memref::AllocOp alloc) {
      found.emplace_back(alloc, getLocalUses(alloc));
    });
    bool needsOwnership = false;
    auto unit = UnitAttr::get(&getContext());
    for (auto &[alloc, uses] : found) {
      bool isManual = alloc->hasAttr(manualAttrName);
      if (uses && (uses->areComplete || !isManual)) {
        OpBuilder builder(uses->areComplete
                              ? uses->last->getNextNode()
                              : alloc->getBlock()->getTerminator());
        memref::DeallocOp::create(builder, alloc.getLoc(), alloc)
            ->setAttr(manualAttrName, unit);
        for (Operation *dealloc : uses->deallocs)
          dealloc->erase();
      } else if (!isManual && (alloc->hasAttr(heapAttrName) ||
                               !function->hasAttr(entryAttrName))) {
        needsOwnership = true;
        continue;
      }
      alloc->setAttr(manualAttrName, unit);
    }
    return needsOwnership;
  }

  void runOnOperation() override {
    bool mayBeFreed = hasBlindFree(getOperation()), needsOwnership = false;
    for (auto function : getOperation().getOps<func::FuncOp>()) {
      if (function->hasAttr(entryAttrName) &&
          failed(markHeap(function, mayBeFreed)))
        return signalPassFailure();
      needsOwnership |= placeDeallocs(function);
    }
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
      return signalPassFailure();
    // It has added allocations of its own, and frees them.
    getOperation().walk([&](memref::AllocOp alloc) {
      if (!alloc->hasAttr(manualAttrName))
        alloc->setAttr(heapAttrName, UnitAttr::get(&getContext()));
    });
  }
};
} // namespace
