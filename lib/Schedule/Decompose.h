//===- Decompose.h - Ops that the back end takes apart first --------------===//

#ifndef SUPEROPT_LIB_SCHEDULE_DECOMPOSE_H
#define SUPEROPT_LIB_SCHEDULE_DECOMPOSE_H

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::superopt {

/// Expands `linalg.softmax`, `linalg.pack` and `linalg.unpack` under `root`.
void decomposeLinalg(Operation *root);

/// Affine loops and branches cannot be bufferized, so where one has a tensor
/// result they all become `scf`.
LogicalResult lowerAffineOnTensors(func::FuncOp function);

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_SCHEDULE_DECOMPOSE_H
