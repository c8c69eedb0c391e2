//===- BufferViews.h - Tensors that are views of buffers ------------------===//

#ifndef SUPEROPT_DIALECT_RVSDG_IR_BUFFERVIEWS_H
#define SUPEROPT_DIALECT_RVSDG_IR_BUFFERVIEWS_H

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"

namespace mlir::superopt::rvsdg {

/// The tensors under `root`, from a `to_tensor` or from a call that takes
/// buffers or may use a global, whose buffers may be written or freed while
/// something that depends on the tensor is still to be used. Bufferization
/// gives such a tensor the buffer's own memory, so its readers cannot be
/// delayed as those of any other value can.
SmallVector<Value> findUnstableViews(Operation *root);

/// The buffer that `op` writes although its destination is a tensor, or null.
Value getBufferBehind(bufferization::MaterializeInDestinationOp op);

/// Whether there is an unstable view or such a write under `root`.
bool mixesTensorsWithBuffers(Operation *root);

} // namespace mlir::superopt::rvsdg

#endif // SUPEROPT_DIALECT_RVSDG_IR_BUFFERVIEWS_H
