//===- RowTasks.h - How a CPU's threads share a reduction -----------------===//

#ifndef SUPEROPT_LIB_SCHEDULE_CPU_ROWTASKS_H
#define SUPEROPT_LIB_SCHEDULE_CPU_ROWTASKS_H

#include "RowTiles.h"

namespace mlir::superopt::cpu {

/// Builds a kernel in which one thread takes a tile through all its passes.
void emitWholeRows(ImplicitLocOpBuilder &builder, const Reduction &reduction,
                   const NestValues &values, const RowLayout &layout,
                   int64_t grain);

/// How the rows are cut. It does not depend on the number of threads, and so
/// neither do the results.
struct RowSplit {
  /// A task is one of this many parts of each row in `panel` tiles.
  int64_t parts, panel;
  /// It goes over those tiles in turn, `depth` points of a row at a time.
  int64_t depth;
};

/// Builds a kernel whose passes leave partial results in the workspace, which a
/// further step merges in order. All reductions must be associative.
void emitSplitRows(ImplicitLocOpBuilder &builder, const Reduction &reduction,
                   const NestValues &values, const RowLayout &layout,
                   RowSplit split, int64_t grain);

} // namespace mlir::superopt::cpu

#endif // SUPEROPT_LIB_SCHEDULE_CPU_ROWTASKS_H
