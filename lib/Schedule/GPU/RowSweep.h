//===- RowSweep.h - A thread's loop over its turns ------------------------===//

#ifndef SUPEROPT_LIB_SCHEDULE_GPU_ROWSWEEP_H
#define SUPEROPT_LIB_SCHEDULE_GPU_ROWSWEEP_H

#include "RowGroup.h"

namespace mlir::superopt {

/// One of the indices that a thread takes.
struct Turn {
  /// Always in range.
  Int index;
  /// If not, the thread's own index is past the end.
  Int isActive;
  /// How many turns come before it. Only where the bounds are known.
  std::optional<Int> number;
};

/// Deals the indices below `count` out to `step` threads, of which this is
/// number `first`.
struct Sweep {
  /// Calls `body` on a few turns at a time, and carries `shares` along.
  void build(ImplicitLocOpBuilder &builder, Shares &shares,
             function_ref<void(ArrayRef<Turn>, Shares &)> body) const;

  Int first, step, count;
  /// The turns in a trip.
  int64_t unroll;
  /// The least and the greatest count, if it is not a constant but nearly.
  std::optional<std::pair<int64_t, int64_t>> bounds = {};
};

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_SCHEDULE_GPU_ROWSWEEP_H
