//===- Fusable.cpp - Which ops take part in inlining ----------------------===//

#include "Fusable.h"
#include "Generics.h"
#include "Maps.h"
#include "superopt/Dialect/Superopt/IR/Superopt.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::superopt;

static bool isPureGeneric(Operation *op) {
  auto generic = dyn_cast<linalg::GenericOp>(op);
  return generic && !isa<KernelOp>(op->getParentOp()) &&
         llvm::all_of(*generic.getBody(), [](Operation &nested) {
           return isMemoryEffectFree(&nested);
         });
}

bool superopt::isFusable(Operation *op) {
  auto generic = dyn_cast<linalg::GenericOp>(op);
  if (!isPureGeneric(op) || !isMap(generic))
    return false;
  return llvm::all_of(generic.getDpsInitsMutable(), [&](OpOperand &output) {
    return !generic.payloadUsesValueFromOperand(&output) &&
           coversOutput(generic, output) &&
           (isa<MemRefType>(output.get().getType()) ||
            output.get().getDefiningOp<tensor::EmptyOp>());
  });
}

bool superopt::isConsumer(Operation *op) {
  auto generic = dyn_cast<linalg::GenericOp>(op);
  return isPureGeneric(op) && isStage(generic) && !isMap(generic);
}

bool superopt::isTemporary(Value memref) {
  return isa_and_nonnull<memref::AllocOp, memref::AllocaOp>(
             memref.getDefiningOp()) &&
         llvm::all_of(memref.getUses(), [&](OpOperand &use) {
           Operation *user = use.getOwner();
           return user->getBlock() == memref.getParentBlock() &&
                  (isa<memref::DeallocOp>(user) || isFusable(user) ||
                   (isConsumer(user) &&
                    cast<linalg::GenericOp>(user).isDpsInput(&use)));
         });
}

Value superopt::getOutput(linalg::GenericOp op, unsigned position) {
  return op.getNumResults() ? op.getResult(position)
                            : op.getOutputs()[position];
}

bool superopt::isExtension(Operation &op) {
  return isa<arith::ExtFOp, arith::ExtSIOp, arith::ExtUIOp>(op);
}

bool superopt::onlyMovesOrExtends(linalg::GenericOp op) {
  if (op.getNumDpsInits() != 1)
    return false;
  Value value = op.getBody()->getTerminator()->getOperand(0);
  while (value.getDefiningOp() && isExtension(*value.getDefiningOp()))
    value = value.getDefiningOp()->getOperand(0);
  auto argument = dyn_cast<BlockArgument>(value);
  return argument && argument.getOwner() == op.getBody() &&
         isa<ShapedType>(op.getMatchingOpOperand(argument)->get().getType());
}

bool superopt::isMatrix(linalg::GenericOp product, AffineMap subscripts) {
  SmallVector<AffineMap> maps = product.getIndexingMapsArray();
  enum Role : uint8_t { Batch, Kept, Summed } previous = Batch;
  unsigned runs[3] = {};
  for (AffineExpr subscript : subscripts.getResults()) {
    auto dim = dyn_cast<AffineDimExpr>(subscript);
    if (!dim)
      continue;
    auto hasLoop = [&](AffineMap map) {
      return map.isFunctionOfDim(dim.getPosition());
    };
    Role role = llvm::all_of(maps, hasLoop) ? Batch
                : hasLoop(maps.back())      ? Kept
                                            : Summed;
    runs[role] += role != std::exchange(previous, role);
  }
  return runs[Kept] <= 1 && runs[Summed] <= 1;
}
