//===- WrapBlock.h - The ops of a block in a lambda -----------------------===//

#ifndef SUPEROPT_LIB_CONVERSION_TORVSDG_WRAPBLOCK_H
#define SUPEROPT_LIB_CONVERSION_TORVSDG_WRAPBLOCK_H

#include "superopt/Dialect/RVSDG/IR/RVSDG.h"

namespace mlir::superopt {

/// Moves the ops of each block of `region`, but its terminator, into a lambda
/// that has no state yet. The lambda yields the terminator's operands, and then
/// whatever else is used outside it. Blocks that are not in program order stay
/// as they are.
SmallVector<rvsdg::LambdaOp> wrapBlocks(Region &region);

/// Does so for the regions of `op`, unless it or an op in them objects.
SmallVector<rvsdg::LambdaOp> wrapBlocksOf(Operation *op);

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_CONVERSION_TORVSDG_WRAPBLOCK_H
