//===- BufferViews.cpp - Tensors that are views of buffers ----------------===//

#include "superopt/Dialect/RVSDG/IR/BufferViews.h"
#include "superopt/Dialect/RVSDG/IR/Memory.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace mlir::superopt;

/// A null `buffer` stands for any global.
static bool mayBe(Value written, Value buffer) {
  return buffer ? rvsdg::mayAlias(written, buffer) : !rvsdg::isFresh(written);
}

static bool mayChange(Operation *op, Value buffer) {
  // These declare a write only to keep their place.
  if (isa<cf::AssertOp, vector::PrintOp>(op))
    return false;
  // `restrict` promises that no tensor is a view of the destination.
  if (auto write = dyn_cast<bufferization::MaterializeInDestinationOp>(op);
      write && write.getRestrict())
    return buffer ? rvsdg::haveOneBase(write.getDest(), buffer)
                  : mayBe(write.getDest(), buffer);
  if (op->hasTrait<OpTrait::HasRecursiveMemoryEffects>())
    for (Region &region : op->getRegions())
      for (Operation &inner : region.getOps())
        if (mayChange(&inner, buffer))
          return true;

  auto described = dyn_cast<MemoryEffectOpInterface>(op);
  if (!described)
    return !op->hasTrait<OpTrait::HasRecursiveMemoryEffects>() &&
           !isa<bufferization::ToTensorOp, bufferization::AllocTensorOp>(op);
  SmallVector<MemoryEffects::EffectInstance> effects;
  described.getEffects(effects);
  return llvm::any_of(effects, [&](auto &effect) {
    Value value = effect.getValue();
    return isa<MemoryEffects::Write, MemoryEffects::Free>(effect.getEffect()) &&
           (!value ||
            (isa<BaseMemRefType>(value.getType()) && mayBe(value, buffer)));
  });
}

/// The last op of the block of `source` that uses, at any depth, a value that
/// depends on its results. Null if an op of another block does.
static Operation *findLastDependent(Operation *source) {
  Block *block = source->getBlock();
  SetVector<Operation *> dependents;
  dependents.insert(source);
  Operation *last = source;
  for (size_t next = 0; next < dependents.size(); ++next) {
    for (Operation *user : dependents[next]->getUsers()) {
      if (isa<ShapedDimOpInterface>(user))
        continue;
      Operation *place = block->findAncestorOpInBlock(*user);
      if (!place)
        return nullptr;
      if (dependents.insert(place) && last->isBeforeInBlock(place))
        last = place;
    }
  }
  return last;
}

static bool isUnstable(Operation *source, Value buffer) {
  auto changes = [&](Operation &op) { return mayChange(&op, buffer); };
  Operation *last = findLastDependent(source);
  // Branches may lead anywhere in the region.
  if (!last || last->hasSuccessors())
    return llvm::any_of(source->getParentRegion()->getOps(), changes) ||
           !isa<FunctionOpInterface>(source->getParentOp());
  if (last == source)
    return false;
  // A simple op reads before it writes.
  bool isSimple = !last->getNumRegions() && !isa<CallOpInterface>(last);
  if (std::any_of(std::next(source->getIterator()), last->getIterator(),
                  changes) ||
      (!isSimple && changes(*last)))
    return true;
  // The tensor may live on in the parent's results, or in a loop's next trip.
  Operation *parent = source->getParentOp();
  return last->hasTrait<OpTrait::IsTerminator>() &&
         !isa<FunctionOpInterface>(parent) &&
         (changes(*parent) || isUnstable(parent, buffer));
}

/// A callee's body cannot be asked, since another thread may be changing it.
static bool seesMutableGlobal(Operation *op) {
  Operation *table = SymbolTable::getNearestSymbolTable(op);
  return table &&
         llvm::any_of(table->getRegion(0).getOps<memref::GlobalOp>(),
                      [](auto global) { return !global.getConstant(); });
}

SmallVector<Value> rvsdg::findUnstableViews(Operation *root) {
  SmallVector<Value> views;
  std::optional<bool> hasGlobals;
  auto viewsGlobal = [&](Operation *op) {
    if (!isa<CallOpInterface>(op))
      return false;
    if (!hasGlobals)
      hasGlobals = seesMutableGlobal(op);
    return *hasGlobals && isUnstable(op, /*buffer=*/{});
  };
  root->walk([&](Operation *op) {
    if (!isa<bufferization::ToTensorOp, CallOpInterface>(op))
      return;
    auto tensors = llvm::make_filter_range(op->getResults(), [](Value result) {
      return isa<TensorType>(result.getType());
    });
    auto isViewed = [&](Value buffer) {
      return isa<BaseMemRefType>(buffer.getType()) && isUnstable(op, buffer);
    };
    if (!tensors.empty() &&
        (llvm::any_of(op->getOperands(), isViewed) || viewsGlobal(op)))
      llvm::append_range(views, tensors);
  });
  return views;
}

Value rvsdg::getBufferBehind(bufferization::MaterializeInDestinationOp op) {
  auto view = op.getDest().getDefiningOp<bufferization::ToTensorOp>();
  return view && view.getWritable() ? Value(view.getBuffer()) : Value();
}

bool rvsdg::mixesTensorsWithBuffers(Operation *root) {
  auto visit = [](bufferization::MaterializeInDestinationOp op) {
    return getBufferBehind(op) ? WalkResult::interrupt()
                               : WalkResult::advance();
  };
  return root->walk(visit).wasInterrupted() || !findUnstableViews(root).empty();
}
