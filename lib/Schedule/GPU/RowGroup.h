//===- RowGroup.h - The threads that share a row --------------------------===//

#ifndef SUPEROPT_LIB_SCHEDULE_GPU_ROWGROUP_H
#define SUPEROPT_LIB_SCHEDULE_GPU_ROWGROUP_H

#include "RowLayout.h"

namespace mlir::superopt {

/// One thread's part of a reduction, for one row of its tile.
struct Share {
  unsigned stage, row;
  Partial partial;
};
using Shares = SmallVector<Share, 0>;

/// Merges the shares of a group's threads: by shuffles within a warp, and then
/// through shared memory. The order is fixed, and all threads get the same
/// result.
class RowGroup {
public:
  /// Must be built at the start of the kernel. `part` numbers the block in its
  /// cluster.
  RowGroup(ImplicitLocOpBuilder &builder, const RowLayout &layout, Int part);

  /// The first half of a merge, in which the whole block or cluster takes part.
  void send(Shares &shares);
  /// The second half, for the whole warps that need the result.
  void receive(Shares &shares);

  /// The start of the memory for the held row.
  Value getHeld() const { return memory; }

  /// The thread's number in its block, its rank among the group's threads in
  /// the block, and the group's number in the block.
  Int thread, rank, number;
  /// Whether this warp, or this thread, is the first of the group.
  Int isFirstWarp, isFirst;

private:
  void shuffle(Shares &shares, int64_t threads);
  /// Calls `visit` with each value of the shares, and where the warp `sender`
  /// leaves it in the memory at `base`. Returns the bytes that all warps take.
  int64_t forEachCell(Shares &shares, Value base, Int sender,
                      function_ref<void(Value &, Value cell)> visit);

  ImplicitLocOpBuilder &builder;
  const RowLayout &layout;
  Int part;
  Value memory;
  /// Where the cells of the last merge begin and end. Cells are never reused,
  /// so one barrier a merge is enough.
  int64_t begin = 0, end;
  bool hasMetPeers = false;
};

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_SCHEDULE_GPU_ROWGROUP_H
