//===- Temporaries.h - Elementwise chains through local buffers -----------===//

#ifndef SUPEROPT_LIB_DIALECT_RVSDG_TRANSFORMS_TEMPORARIES_H
#define SUPEROPT_LIB_DIALECT_RVSDG_TRANSFORMS_TEMPORARIES_H

#include "mlir/IR/Block.h"

namespace mlir::superopt::rvsdg {

/// Turns each run of elementwise ops in `block` that hand their values on in
/// local buffers into one value. Returns whether there was one.
bool forwardTemporaries(Block &block);

} // namespace mlir::superopt::rvsdg

#endif // SUPEROPT_LIB_DIALECT_RVSDG_TRANSFORMS_TEMPORARIES_H
