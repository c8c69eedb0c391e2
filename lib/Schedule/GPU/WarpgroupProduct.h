//===- WarpgroupProduct.h - Products with producer and consumer warps -----===//

#ifndef SUPEROPT_LIB_SCHEDULE_GPU_WARPGROUPPRODUCT_H
#define SUPEROPT_LIB_SCHEDULE_GPU_WARPGROUPPRODUCT_H

#include "Hopper.h"
#include "Launch.h"
#include "ProductTiles.h"

namespace mlir::superopt {

struct WarpgroupShape {
  /// A step along K fills a swizzled row with 16-bit elements.
  static constexpr int64_t depth = swizzleBytes / 2;
  /// The rows of a consumer, which is a warpgroup, and of one of its warps.
  static constexpr int64_t groupRows = 64, warpRows = 16;
  /// What a warp hands to one copy of the output. It has two of them.
  static constexpr int64_t stagingBytes = warpRows * swizzleBytes;

  /// Indexed by the side: the rows, then the columns.
  int64_t tile[2];
  int64_t stages;
  /// The blocks of a cluster either lie one below the other and share the right
  /// factor, or share a tile and divide K.
  int64_t multicast, parts;
  /// Whether the output leaves by asynchronous copies.
  bool copiesOutput;
  /// The registers in which a thread adds.
  int64_t sums = 0;
  /// The blocks that share a multiprocessor.
  int64_t resident = 1;

  int64_t getClusterSize() const { return multicast * parts; }
  int64_t getConsumerWarps() const {
    return std::max(tile[0], groupRows) / warpRows;
  }
  /// Those of them whose rows are in the tile.
  int64_t getRowWarps() const { return tile[0] / warpRows; }
  /// Whether the producer is a whole warpgroup, to give its registers away.
  bool movesRegisters() const { return tile[0] > groupRows && sums >= 96; }
  int64_t getThreads() const {
    return (getConsumerWarps() + (movesRegisters() ? 4 : 1)) * warpSize;
  }
  /// The rows of a box of a factor's tensor map.
  int64_t getBoxRows(Contraction::Side side) const {
    return std::min(tile[side], depth) /
           (side == Contraction::Rhs ? multicast : 1);
  }

  // Shared memory holds the stages, the output on its way, the sums of a
  // cluster's parts, two barriers for each stage, and one for those sums.
  int64_t getStageBytes() const { return (tile[0] + tile[1]) * swizzleBytes; }
  int64_t getStagingStart() const { return stages * getStageBytes(); }
  int64_t getPartBytes() const { return tile[0] * tile[1] * 4; }
  int64_t getPartsStart() const {
    return getStagingStart() +
           (copiesOutput ? getRowWarps() * 2 * stagingBytes : 0);
  }
  int64_t getBarriersStart() const {
    return getPartsStart() + (parts > 1 ? parts : 0) * getPartBytes();
  }
  int64_t getSharedBytes() const {
    return getBarriersStart() + stages * 16 + 8;
  }
};

/// Launches such a kernel where the operands allow that, and otherwise the one
/// for any strides. The product has no prologue.
void emitWarpgroupProduct(const ProductCall &call, const WarpgroupShape &shape);

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_SCHEDULE_GPU_WARPGROUPPRODUCT_H
