//===- WarpProduct.h - A warp's product of tiles in shared memory ---------===//

#ifndef SUPEROPT_LIB_SCHEDULE_GPU_WARPPRODUCT_H
#define SUPEROPT_LIB_SCHEDULE_GPU_WARPPRODUCT_H

#include "ProductTiles.h"

namespace mlir::superopt {

/// A factor's tile in shared memory. Its lines are rows of the left factor, or
/// columns of the right one.
struct SharedTile {
  /// A pointer to the element `k` of a line, both `i32`.
  Value locate(ImplicitLocOpBuilder &builder, Int line, Int k) const {
    return advance(builder, pointer, element, line * lineStride + k * kStride);
  }

  Value pointer;
  Type element;
  int64_t lineStride, kStride;
};

/// How a warp multiplies a tile of `rows` by `columns`.
class WarpProduct {
public:
  /// With fused multiply-adds on `type`, of 32 or 64 bits. It needs tiles whose
  /// lines are neighbours, and at least 16 rows and 32 columns.
  static std::unique_ptr<WarpProduct> getScalar(ImplicitLocOpBuilder &builder,
                                                Type type, int64_t rows,
                                                int64_t columns);
  /// With `mma.sync` on f16 or bf16, in multiples of 16 along each dimension.
  static std::unique_ptr<WarpProduct>
  getTensorCore(ImplicitLocOpBuilder &builder, Type type, int64_t rows,
                int64_t columns);
  virtual ~WarpProduct() = default;

  /// Where the sums of `lane` lie in the warp's tile.
  virtual Fragments getFragments(Int lane) const = 0;
  /// Adds the products of `depth` steps along K to a vector for each run.
  virtual void multiply(const SharedTile &lhs, const SharedTile &rhs, Int lane,
                        int64_t depth, MutableArrayRef<Value> sums) const = 0;
};

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_SCHEDULE_GPU_WARPPRODUCT_H
