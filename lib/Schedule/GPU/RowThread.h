//===- RowThread.h - The work of one thread of a GPU reduction ------------===//

#ifndef SUPEROPT_LIB_SCHEDULE_GPU_ROWTHREAD_H
#define SUPEROPT_LIB_SCHEDULE_GPU_ROWTHREAD_H

#include "RowLayout.h"

namespace mlir::superopt {

/// What the threads of all launches get from the host.
struct RowGrid {
  const RowLayout &layout;
  const NestValues &values;
  /// The blocks that cover all rows, and the blocks that share each.
  Int rowBlocks, parts;
  /// For each stage, an array for each value of its partial results.
  std::map<unsigned, SmallVector<Value>> scratch = {};
};

/// For rows that are not split.
void emitAllPasses(ImplicitLocOpBuilder &builder, const RowGrid &grid);

/// For one launch of split rows. That after the last pass stores what belongs
/// to the rows, with one block for each.
void emitSplitPass(ImplicitLocOpBuilder &builder, const RowGrid &grid,
                   unsigned pass);

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_SCHEDULE_GPU_ROWTHREAD_H
