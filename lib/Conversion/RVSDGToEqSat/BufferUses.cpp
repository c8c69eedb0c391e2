//===- BufferUses.cpp - Which buffers ops read and write ------------------===//

#include "BufferUses.h"

#include "superopt/Dialect/RVSDG/IR/Skeleton.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Interfaces/ViewLikeInterface.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::rvsdg;

Value rvsdg::getLoadedBuffer(Operation *op) {
  if (auto read = dyn_cast<ReadOp>(op))
    return read.getBuffer();
  if (auto load = dyn_cast<vector::LoadOp>(op))
    return load.getBase();
  std::optional<Access> access = Access::get(op);
  return access && !access->isStore ? access->buffer : nullptr;
}

Value rvsdg::getStoredBuffer(OpOperand &use) {
  if (auto write = dyn_cast<WriteOp>(use.getOwner()))
    return write.getBuffers()[use.getOperandNumber() - 1];
  if (auto store = dyn_cast<vector::StoreOp>(use.getOwner()))
    return store.getBase();
  std::optional<Access> access = Access::get(use.getOwner());
  return access ? access->buffer : nullptr;
}

bool rvsdg::isOwnBuffer(Value buffer) {
  Value base = getBase(buffer);
  return isArgument(base) || isa_and_present<memref::AllocOp, memref::AllocaOp>(
                                 getDefiningPayload(base));
}

void BufferSet::collect(Operation *root, Touch touch) {
  root->walk([&](Operation *op) {
    bool isLoad = static_cast<bool>(getLoadedBuffer(op));
    bool isStore =
        !isLoad && (isa<WriteOp, vector::StoreOp>(op) || Access::get(op));
    bool returns = isa<YieldOp>(op) &&
                   isa<FunctionOpInterface>(op->getParentOp()->getParentOp());
    if (isa<ViewLikeOpInterface, memref::DimOp, memref::DeallocOp>(op) ||
        returns || (touch == Touch::Read ? isStore : isLoad))
      return;
    for (Value operand : op->getOperands()) {
      if (!isa<BaseMemRefType>(operand.getType()))
        continue;
      Value base = getBase(operand);
      bases.insert(base);
      hasUnknown |=
          !isArgument(base) &&
          !isa_and_present<memref::AllocOp, memref::AllocaOp,
                           memref::GetGlobalOp>(getDefiningPayload(base));
    }
  });
}
