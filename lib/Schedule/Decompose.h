//===- Decompose.h - Ops that the back end takes apart first --------------===//

#ifndef SUPEROPT_LIB_SCHEDULE_DECOMPOSE_H
#define SUPEROPT_LIB_SCHEDULE_DECOMPOSE_H

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::superopt {

/// Expands softmax, pack, unpack, clone and casts of unranked tensors under
/// `root`.
void decomposeOps(Operation *root);

/// Makes each write of a buffer an op on that buffer, and copies each tensor
/// whose buffer may change while the tensor is needed.
LogicalResult separateTensorsFromBuffers(func::FuncOp function);

/// Affine loops and branches cannot be bufferized, so where one has a tensor
/// result they all become `scf`.
LogicalResult lowerAffineOnTensors(func::FuncOp function);

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_SCHEDULE_DECOMPOSE_H
