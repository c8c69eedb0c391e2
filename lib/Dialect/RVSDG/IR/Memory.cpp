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

static memref::GetGlobalOp getGlobal(Value base) {
  return dyn_cast_if_present<memref::GetGlobalOp>(
      rvsdg::getDefiningPayload(base));
}

bool rvsdg::isFresh(Value buffer) {
  return isa_and_present<memref::AllocOp, memref::AllocaOp>(
      getDefiningPayload(getBase(buffer)));
}

bool rvsdg::haveOneBase(Value a, Value b) {
  a = getBase(a);
  b = getBase(b);
  return a == b || (getGlobal(a) && getGlobal(b) &&
                    getGlobal(a).getName() == getGlobal(b).getName());
}

bool rvsdg::mayAlias(Value a, Value b) {
  a = getBase(a);
  b = getBase(b);
  if (a == b || (getGlobal(a) && getGlobal(b)))
    return haveOneBase(a, b);

  auto isKnown = [&](Value base) {
    return isFresh(base) || isArgument(base) || getGlobal(base);
  };
  return !((isFresh(a) || isFresh(b)) && isKnown(a) && isKnown(b));
}
