//===- PlanWorkspace.cpp - Temporaries in the caller's memory -------------===//

#include "Buffers.h"
#include "Maps.h"
#include "Sizes.h"
#include "superopt/Schedule/Passes.h"

namespace mlir::superopt {
#define GEN_PASS_DEF_SUPEROPTPLANWORKSPACE
#include "superopt/Schedule/Passes.h.inc"
} // namespace mlir::superopt

using namespace mlir;
using namespace mlir::superopt;

static bool runsAtMostOnce(Operation *op, func::FuncOp entry) {
  while (isa<scf::IfOp, scf::IndexSwitchOp>(op->getParentOp()))
    op = op->getParentOp();
  return op->getBlock() == &entry.front();
}

/// Whether something under `root` may free a buffer by a name of unknown
/// origin.
static bool hasBlindFree(Operation *root) {
  return root
      ->walk([](Operation *op) {
        bool isBlind =
            isa<memref::ReallocOp>(op) ||
            (isa<memref::DeallocOp>(op) &&
             !getRoot(op->getOperand(0)).getDefiningOp<memref::AllocOp>());
        return isBlind ? WalkResult::interrupt() : WalkResult::advance();
      })
      .wasInterrupted();
}

static bool fitsWorkspace(memref::AllocOp alloc, func::FuncOp entry,
                          bool mayBeFreed) {
  MemRefType type = alloc.getType();
  if (!type.getLayout().isIdentity() || type.getMemorySpace() ||
      !isElementType(type.getElementType()) ||
      alloc.getAlignment().value_or(1) > workspaceAlignment ||
      alloc->getParentOfType<KernelOp>())
    return false;
  if (escapes(alloc) && (mayBeFreed || !runsAtMostOnce(alloc, entry)))
    return false;
  return llvm::all_of(alloc.getDynamicSizes(), [&](Value size) {
    return succeeded(getSizeSlice(size, entry));
  });
}

/// A product of sizes that stops, far beyond any memory, before it overflows.
static Int multiply(Int bytes, Int size, Int limit) {
  // A size may be negative on a path that is not taken.
  size = size.max(0).min(limit);
  return bytes.min(limit / size.max(1) + 1) * size;
}

/// The offset of each allocation, and then the total.
static SmallVector<Int> createOffsets(ImplicitLocOpBuilder &builder,
                                      ArrayRef<memref::AllocOp> allocs,
                                      func::FuncOp entry, IRMapping &mapping) {
  auto constant = [&](int64_t value) {
    return Int(builder, builder.getIndexType(), value);
  };
  Int limit = constant(int64_t(1) << 60);
  SmallVector<Int> offsets = {constant(0)};
  for (memref::AllocOp alloc : allocs) {
    Int bytes = constant(getStorageBytes(alloc.getType().getElementType()));
    for (int64_t size : alloc.getType().getShape())
      if (ShapedType::isStatic(size))
        bytes = multiply(bytes, constant(size), limit);
    for (Value size : alloc.getDynamicSizes())
      bytes =
          multiply(bytes, cloneSizeSlice(builder, size, entry, mapping), limit);
    offsets.push_back((offsets.back() +
                       bytes.ceilDiv(workspaceAlignment) * workspaceAlignment)
                          .min(limit));
  }
  return offsets;
}

static LogicalResult plan(func::FuncOp entry, const Target &target,
                          bool mayBeFreed) {
  SmallVector<memref::AllocOp> allocs;
  WalkResult result = entry.walk([&](memref::AllocOp alloc) -> WalkResult {
    if (target.isGpu() && isOnHost(alloc))
      return success();
    if (fitsWorkspace(alloc, entry, mayBeFreed))
      allocs.push_back(alloc);
    else if (target.isGpu())
      return emitError(alloc.getLoc(),
                       "cannot place this buffer in the GPU's workspace: its "
                       "size depends on data, or a loop hands it on");
    return success();
  });
  if (result.wasInterrupted())
    return failure();

  IRMapping mapping;
  func::FuncOp companion = createCompanion(entry, "workspace", 1, mapping);
  auto builder =
      ImplicitLocOpBuilder::atBlockBegin(entry.getLoc(), &companion.front());
  companion->setAttr(workspaceAttrName, builder.getUnitAttr());
  func::ReturnOp::create(
      builder, Value(createOffsets(builder, allocs, entry, mapping).back()));
  eraseDeadOps(companion);
  if (allocs.empty())
    return success();

  // After the checks of sizes, whose failures say more.
  builder.setInsertionPoint(&*llvm::find_if(entry.front(), [](Operation &op) {
    return op.hasTrait<OpTrait::IsTerminator>() || op.getNumRegions() > 0 ||
           (!isa<RequireOp>(op) && !isMemoryEffectFree(&op));
  }));
  mapping.clear();
  SmallVector<Int> offsets = createOffsets(builder, allocs, entry, mapping);
  Value workspace = WorkspaceOp::create(
      builder, MemRefType::get(ShapedType::kDynamic, builder.getI8Type()));
  require(builder, offsets.back().le(createSize(builder, workspace, 0)),
          Status::WorkspaceTooSmall);
  for (auto [alloc, offset] : llvm::zip(allocs, offsets)) {
    for (Value view : getViews(alloc))
      for (Operation *user : llvm::make_early_inc_range(view.getUsers()))
        if (isa<memref::DeallocOp>(user))
          user->erase();
    OpBuilder here(alloc);
    alloc->replaceAllUsesWith(
        memref::ViewOp::create(here, alloc.getLoc(), alloc.getType(), workspace,
                               offset, alloc.getDynamicSizes()));
    alloc.erase();
  }
  eraseDeadOps(entry);
  return success();
}

namespace {
struct PlanWorkspace
    : superopt::impl::SuperoptPlanWorkspaceBase<PlanWorkspace> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    FailureOr<Target> target =
        Target::get(targetName, [&] { return emitError(module.getLoc()); });
    if (failed(target))
      return signalPassFailure();
    bool mayBeFreed = hasBlindFree(module);
    for (auto function : llvm::to_vector(module.getOps<func::FuncOp>()))
      if (function->hasAttr(entryAttrName) &&
          failed(plan(function, *target, mayBeFreed)))
        return signalPassFailure();
  }
};
} // namespace
