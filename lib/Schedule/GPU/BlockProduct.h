//===- BlockProduct.h - Products whose threads load and multiply in turn --===//

#ifndef SUPEROPT_LIB_SCHEDULE_GPU_BLOCKPRODUCT_H
#define SUPEROPT_LIB_SCHEDULE_GPU_BLOCKPRODUCT_H

#include "ProductTiles.h"

namespace mlir::superopt {

/// The tiles of a block and of a warp. All sizes are powers of two.
struct BlockShape {
  /// Indexed by the side: the rows, then the columns.
  int64_t block[2], warp[2];
  int64_t depth;
  bool usesTensorCores;
  /// If not 0, the blocks that must be able to share a multiprocessor.
  int64_t resident = 0;

  int64_t getThreads() const;
  int64_t getSharedBytes(const GPUProduct &product) const;
  /// About the registers of a thread.
  int64_t getRegisters(const GPUProduct &product) const;
};

/// Whether such kernels can compute `product` without tensor cores.
bool hasBlockProduct(const GPUProduct &product);

/// Launches a kernel with wide accesses where the operands allow that, and
/// otherwise the one below.
void emitBlockProduct(const ProductCall &call, const BlockShape &shape);

/// Launches a small kernel that takes any sizes, strides and addresses.
void emitStridedProduct(const ProductCall &call, bool usesTensorCores);

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_SCHEDULE_GPU_BLOCKPRODUCT_H
