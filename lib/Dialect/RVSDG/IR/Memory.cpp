//===- Memory.cpp - Loads, stores and what they may touch -----------------===//

#include "superopt/Dialect/RVSDG/IR/Memory.h"
#include "superopt/Dialect/RVSDG/IR/Skeleton.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Interfaces/ViewLikeInterface.h"

using namespace mlir;
using namespace mlir::superopt;
using rvsdg::Access;

std::optional<Access> Access::get(Operation *op) {
  auto identity = [&](ValueRange indices) {
    return AffineMap::getMultiDimIdentityMap(indices.size(), op->getContext());
  };
  if (auto load = dyn_cast<memref::LoadOp>(op))
    return Access{load.getMemRef(), identity(load.getIndices()),
                  load.getIndices(), load, /*isStore=*/false};
  if (auto store = dyn_cast<memref::StoreOp>(op))
    return Access{store.getMemRef(), identity(store.getIndices()),
                  store.getIndices(), store.getValue(), /*isStore=*/true};
  if (auto load = dyn_cast<affine::AffineLoadOp>(op))
    return Access{load.getMemRef(), load.getMap(), load.getIndices(), load,
                  /*isStore=*/false};
  if (auto store = dyn_cast<affine::AffineStoreOp>(op))
    return Access{store.getMemRef(), store.getMap(), store.getIndices(),
                  store.getValue(), /*isStore=*/true};
  return std::nullopt;
}

Value rvsdg::getBase(Value buffer) {
  while (auto view = dyn_cast_if_present<ViewLikeOpInterface>(
             getDefiningPayload(buffer)))
    buffer = view.getViewSource();
  return buffer;
}

bool rvsdg::isArgument(Value value) {
  Block *block = value.getParentBlock();
  return isa<BlockArgument>(value) && block->isEntryBlock() &&
         isa<FunctionOpInterface>(block->getParentOp());
}

bool rvsdg::mayAlias(Value a, Value b) {
  a = getBase(a);
  b = getBase(b);
  if (a == b)
    return true;
  auto getGlobal = [](Value base) {
    return dyn_cast_if_present<memref::GetGlobalOp>(getDefiningPayload(base));
  };
  if (getGlobal(a) && getGlobal(b))
    return getGlobal(a).getName() == getGlobal(b).getName();

  auto isFresh = [](Value base) {
    return isa_and_present<memref::AllocOp, memref::AllocaOp>(
        getDefiningPayload(base));
  };
  auto isKnown = [&](Value base) {
    return isFresh(base) || isArgument(base) || getGlobal(base);
  };
  return !((isFresh(a) || isFresh(b)) && isKnown(a) && isKnown(b));
}
