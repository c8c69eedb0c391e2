//===- Decompose.h - Ops that the back end takes apart first --------------===//

#ifndef SUPEROPT_LIB_SCHEDULE_DECOMPOSE_H
#define SUPEROPT_LIB_SCHEDULE_DECOMPOSE_H

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::superopt {

/// Expands softmax, pack, unpack, clone and casts of unranked tensors under
/// `root`.
void decomposeOps(Operation *root);

/// Copies each `to_tensor` whose buffer may change while the tensor is needed.
void copyUnstableViews(func::FuncOp function);

/// Affine loops and branches cannot be bufferized, so where one has a tensor
/// result they all become `scf`.
LogicalResult lowerAffineOnTensors(func::FuncOp function);

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_SCHEDULE_DECOMPOSE_H
