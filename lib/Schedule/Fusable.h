//===- Fusable.h - Which ops take part in inlining ------------------------===//

#ifndef SUPEROPT_LIB_SCHEDULE_FUSABLE_H
#define SUPEROPT_LIB_SCHEDULE_FUSABLE_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::superopt {

/// Whether `op` is a map without effects that does not read its outputs.
bool isFusable(Operation *op);

/// Whether `op` is no map, but has no effects and can have maps inlined in it.
bool isConsumer(Operation *op);

/// Whether `memref` is a local buffer that only fusable maps of its own block
/// write, and only those and consumers read.
bool isTemporary(Value memref);

/// The value through which later ops read an output of a map.
Value getOutput(linalg::GenericOp op, unsigned position);

/// Whether `op` widens a float or an integer.
bool isExtension(Operation &op);

/// Whether a product is still one with `op` inlined.
bool onlyMovesOrExtends(linalg::GenericOp op);

/// Whether a factor of `product` with these subscripts is a matrix in memory,
/// or a batch of them: its rows are adjacent dimensions, and so are its
/// columns.
bool isMatrix(linalg::GenericOp product, AffineMap subscripts);

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_SCHEDULE_FUSABLE_H
