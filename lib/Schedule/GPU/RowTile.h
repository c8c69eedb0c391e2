//===- RowTile.h - The rows of one GPU thread -----------------------------===//

#ifndef SUPEROPT_LIB_SCHEDULE_GPU_ROWTILE_H
#define SUPEROPT_LIB_SCHEDULE_GPU_ROWTILE_H

#include "RowLayout.h"

namespace mlir::superopt {

/// The groups of threads that it takes to cover all rows.
Int countGroups(ImplicitLocOpBuilder &builder, const RowLayout &layout,
                const NestValues &values);

/// The rows of a tile, at one place along them.
struct Item {
  std::vector<Point> points;
  /// If not, it repeats another item, and must have no effect.
  Int isActive;
  /// How many items the thread takes before it, if it may be held.
  std::optional<Int> turn = {};
};

/// A thread past the last row works on that row again, since its warp needs it
/// for shuffles and barriers.
class RowTile {
public:
  RowTile(ImplicitLocOpBuilder &builder, const RowLayout &layout,
          const NestValues &values, Int group);

  /// The single elements in front of the row's first aligned vector.
  Int createHead() const;

  /// With `lanes` elements along each row, from `position` on.
  Item createItem(Int position, unsigned lanes, Int isActive) const;

  /// Loads a stream for all points, and each element once.
  void load(Item &item, unsigned stream) const;

  /// Stores the results of `stages` at the points that are in rows.
  void store(MutableArrayRef<Point> points, ArrayRef<unsigned> stages,
             Int condition) const;

  std::vector<Point> rows;

private:
  ImplicitLocOpBuilder &builder;
  const RowLayout &layout;
  const NestValues &values;
  /// For each row, where it lies in the tile, and whether it exists.
  SmallVector<SmallVector<int64_t>, 1> offsets;
  SmallVector<Int> isValid;
};

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_SCHEDULE_GPU_ROWTILE_H
