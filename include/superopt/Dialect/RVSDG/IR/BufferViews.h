//===- BufferViews.h - Tensors that are views of buffers ------------------===//

#ifndef SUPEROPT_DIALECT_RVSDG_IR_BUFFERVIEWS_H
#define SUPEROPT_DIALECT_RVSDG_IR_BUFFERVIEWS_H

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"

namespace mlir::superopt::rvsdg {

/// The `to_tensor` ops under `root` whose buffers may be written or freed while
/// something that depends on the tensor is still to be used. Bufferization
/// gives such a tensor the buffer's own memory, so its readers cannot be
/// delayed as those of any other value can.
SmallVector<bufferization::ToTensorOp> findUnstableViews(Operation *root);

} // namespace mlir::superopt::rvsdg

#endif // SUPEROPT_DIALECT_RVSDG_IR_BUFFERVIEWS_H
