//===- MapTile.h - The code for neighbouring points of a map --------------===//

#ifndef SUPEROPT_LIB_SCHEDULE_MAPTILE_H
#define SUPEROPT_LIB_SCHEDULE_MAPTILE_H

#include "Lanes.h"
#include "MapNest.h"

namespace mlir::superopt {

/// `lanes` points in a row along the innermost loop of a nest.
struct MapTile {
  ImplicitLocOpBuilder &builder;
  const MapNest &nest;
  /// Those of the first point.
  SmallVector<Value> coordinates;
  unsigned lanes = 1;
  /// If set, the number of leading lanes that are points: at least 1. Only for
  /// a vectorizable body.
  Value numActive = {};
  /// Whether each contiguous vector is aligned to its size, or to
  /// `maxAlignment`.
  bool isAligned = false;

  static constexpr unsigned maxAlignment = Lanes::maxAlignment;

  /// A value for each operand of the map; null if it is not read.
  SmallVector<Value> load() const;
  /// What the body yields for those values.
  SmallVector<Value> compute(ArrayRef<Value> operands) const;
  void store(ArrayRef<Value> results) const;

  void emit() const { store(compute(load())); }
};

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_SCHEDULE_MAPTILE_H
