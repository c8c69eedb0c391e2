//===- PlanWorkspace.cpp - Temporaries in the caller's memory -------------===//

#include "Buffers.h"
#include "Generics.h"
#include "Maps.h"
#include "Sizes.h"
#include "Workspace.h"
#include "superopt/Schedule/Passes.h"
#include "superopt/Support/TargetPass.h"

#include <map>

namespace mlir::superopt {
#define GEN_PASS_DEF_SUPEROPTPLANWORKSPACE
#include "superopt/Schedule/Passes.h.inc"
} // namespace mlir::superopt

using namespace mlir;
using namespace mlir::superopt;

bool superopt::fitsWorkspace(memref::AllocOp alloc, func::FuncOp entry) {
  MemRefType type = alloc.getType();
  return type.getLayout().isIdentity() && !type.getMemorySpace() &&
         isElementType(type.getElementType()) &&
         alloc.getAlignment().value_or(1) <= workspaceAlignment &&
         !alloc->getParentOfType<KernelOp>() &&
         !alloc->getParentOfType<ParallelForOp>() &&
         llvm::all_of(alloc.getDynamicSizes(), [&](Value size) {
           return succeeded(getSizeSlice(size, entry));
         });
}

LogicalResult superopt::emitNoPlaceError(memref::AllocOp alloc) {
  return emitError(alloc.getLoc(),
                   "cannot place this buffer in the GPU's workspace: its "
                   "size depends on data, or a loop hands it on");
}

namespace {
/// The places of ops in a walk of the entry.
struct Lifetime {
  memref::AllocOp alloc;
  unsigned order, begin, end;
};

/// Allocations that are never live together.
struct Slot {
  SmallVector<memref::AllocOp> allocs;
  double bytes = 0;
};
} // namespace

/// A buffer lives from its first use to its dealloc. Uses say nothing of the
/// end, since kernels go through pointers. Without a dealloc in its own block
/// it lives throughout.
static SmallVector<Lifetime> getLifetimes(ArrayRef<memref::AllocOp> allocs,
                                          func::FuncOp entry) {
  DenseMap<Operation *, unsigned> places;
  entry.walk<WalkOrder::PreOrder>(
      [&](Operation *op) { places.try_emplace(op, places.size() + 1); });
  SmallVector<Lifetime> lifetimes;
  for (memref::AllocOp alloc : allocs) {
    unsigned begin = UINT_MAX, end = 0;
    bool isBounded = !escapes(alloc);
    for (Value view : getViews(alloc)) {
      for (Operation *user : view.getUsers()) {
        Operation *place = alloc->getBlock()->findAncestorOpInBlock(*user);
        if (!place) {
          isBounded = false;
        } else if (isa<memref::DeallocOp>(user)) {
          isBounded &= place == user;
          end = places[place];
        }
        if (place && !isa<ViewLikeOpInterface>(user))
          begin = std::min(begin, places[place]);
      }
    }
    isBounded &= end != 0;
    lifetimes.push_back({alloc, places[alloc], isBounded ? begin : 0,
                         isBounded ? end : UINT_MAX});
  }
  return lifetimes;
}

/// Gives each buffer the smallest free slot that holds it, else the largest.
static SmallVector<Slot> assignSlots(SmallVector<Lifetime> lifetimes) {
  llvm::sort(lifetimes, [](const Lifetime &lhs, const Lifetime &rhs) {
    return std::tie(lhs.begin, lhs.order) < std::tie(rhs.begin, rhs.order);
  });
  SmallVector<Slot> slots;
  std::multimap<unsigned, unsigned> busyUntil;
  std::multimap<double, unsigned> free;
  for (auto [alloc, order, begin, end] : lifetimes) {
    while (!busyUntil.empty() && busyUntil.begin()->first < begin) {
      unsigned slot = busyUntil.extract(busyUntil.begin()).mapped();
      free.emplace(slots[slot].bytes, slot);
    }
    double bytes = guessBytes(alloc);
    unsigned slot = slots.size();
    if (free.empty()) {
      slots.emplace_back();
    } else {
      auto fit = free.lower_bound(bytes);
      slot = free.extract(fit == free.end() ? std::prev(fit) : fit).mapped();
    }
    slots[slot].allocs.push_back(alloc);
    slots[slot].bytes = std::max(slots[slot].bytes, bytes);
    busyUntil.emplace(end, slot);
  }
  return slots;
}

/// A product of sizes that stops, far beyond any memory, before it overflows.
static Int multiply(Int bytes, Int size, Int limit) {
  // A size may be negative on a path that is not taken.
  size = size.max(0).min(limit);
  return bytes.min(limit / size.max(1) + 1) * size;
}

/// The offset of each slot, and then the total.
static SmallVector<Int> createOffsets(ImplicitLocOpBuilder &builder,
                                      ArrayRef<Slot> slots, func::FuncOp entry,
                                      IRMapping &mapping) {
  auto constant = [&](int64_t value) {
    return Int(builder, builder.getIndexType(), value);
  };
  Int limit = constant(int64_t(1) << 60);
  SmallVector<Int> offsets = {constant(0)};
  for (const Slot &slot : slots) {
    Int most = constant(0);
    for (memref::AllocOp alloc : slot.allocs) {
      Int bytes = constant(getStorageBytes(alloc.getType().getElementType()));
      for (int64_t size : alloc.getType().getShape())
        if (ShapedType::isStatic(size))
          bytes = multiply(bytes, constant(size), limit);
      for (Value size : alloc.getDynamicSizes())
        bytes = multiply(bytes, cloneSizeSlice(builder, size, entry, mapping),
                         limit);
      most = most.max(bytes);
    }
    offsets.push_back(
        (offsets.back() + most.ceilDiv(workspaceAlignment) * workspaceAlignment)
            .min(limit));
  }
  return offsets;
}

static void replaceWithView(memref::AllocOp alloc, Value workspace,
                            Value offset) {
  for (Value view : getViews(alloc))
    for (Operation *user : llvm::make_early_inc_range(view.getUsers()))
      if (isa<memref::DeallocOp>(user))
        user->erase();
  OpBuilder builder(alloc);
  alloc->replaceAllUsesWith(
      memref::ViewOp::create(builder, alloc.getLoc(), alloc.getType(),
                             workspace, offset, alloc.getDynamicSizes()));
  alloc.erase();
}

static LogicalResult plan(func::FuncOp entry, const Target &target) {
  // Sketches take the sizes of their scratch from any buffer.
  foldSizes(entry);
  SmallVector<memref::AllocOp> allocs;
  WalkResult result = entry.walk([&](memref::AllocOp alloc) -> WalkResult {
    if (alloc->removeAttr(heapAttrName))
      return success();
    if (fitsWorkspace(alloc, entry))
      allocs.push_back(alloc);
    else if (target.isGpu())
      return emitNoPlaceError(alloc);
    return success();
  });
  if (result.wasInterrupted())
    return failure();
  SmallVector<Slot> slots = assignSlots(getLifetimes(allocs, entry));

  IRMapping mapping;
  func::FuncOp companion = createCompanion(entry, "workspace", 1, mapping);
  auto builder =
      ImplicitLocOpBuilder::atBlockBegin(entry.getLoc(), &companion.front());
  companion->setAttr(workspaceAttrName, builder.getUnitAttr());
  func::ReturnOp::create(
      builder, Value(createOffsets(builder, slots, entry, mapping).back()));
  eraseDeadOps(companion);
  if (allocs.empty())
    return success();

  // After the checks of sizes, whose failures say more.
  builder.setInsertionPoint(&*llvm::find_if(entry.front(), [](Operation &op) {
    return op.hasTrait<OpTrait::IsTerminator>() || op.getNumRegions() > 0 ||
           (!isa<RequireOp>(op) && !isMemoryEffectFree(&op));
  }));
  mapping.clear();
  SmallVector<Int> offsets = createOffsets(builder, slots, entry, mapping);
  Value workspace = WorkspaceOp::create(
      builder, MemRefType::get(ShapedType::kDynamic, builder.getI8Type()));
  require(builder, offsets.back().le(createSize(builder, workspace, 0)),
          Status::WorkspaceTooSmall);
  for (auto [slot, offset] : llvm::zip(slots, offsets))
    for (memref::AllocOp alloc : slot.allocs)
      replaceWithView(alloc, workspace, offset);
  eraseDeadOps(entry);
  return success();
}

namespace {
struct PlanWorkspace
    : TargetPass<superopt::impl::SuperoptPlanWorkspaceBase<PlanWorkspace>> {
  using TargetPass::TargetPass;

  void runOnOperation() override {
    for (auto function : llvm::to_vector(getOperation().getOps<func::FuncOp>()))
      if (function->hasAttr(entryAttrName) && failed(plan(function, target)))
        return signalPassFailure();
  }
};
} // namespace
