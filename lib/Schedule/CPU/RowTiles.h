//===- RowTiles.h - How a CPU goes over the rows of a reduction -----------===//

#ifndef SUPEROPT_LIB_SCHEDULE_CPU_ROWTILES_H
#define SUPEROPT_LIB_SCHEDULE_CPU_ROWTILES_H

#include "../Reduction.h"
#include "Code.h"

namespace mlir::superopt::cpu {

/// A result of a dear map, which a later pass need not compute again.
struct HeldValue {
  StageResult result;
  Type type;
  /// The first that computes it.
  unsigned pass;
};

/// How the points of a nest are dealt to vectors.
struct RowLayout {
  /// The innermost reduced loop, or a parallel one.
  unsigned laneLoop = 0;
  /// Whether it is a parallel one, so that each lane has a row of its own.
  bool isAcross = false;
  unsigned width = 1;
  /// The vectors of one row in a trip, each with a partial result of its own.
  unsigned unroll = 1;
  /// Whether those are joined into one, since the rows are few and narrow.
  bool joinsPoints = false;
  /// A tile is `rows` neighbours along this parallel loop, which share loads.
  /// It must then have one pass and no full stores.
  std::optional<unsigned> tileLoop;
  unsigned rows = 1;
  /// The parallel loops, outermost first.
  SmallVector<unsigned> order;
  /// Whether strides are only known at run time. Then short code comes first.
  bool isStrided = false;
  /// These are kept for the first `capacity` points of a row.
  ArrayRef<HeldValue> held;
  int64_t capacity = 0;

  /// The extent of a tile along a parallel loop.
  unsigned getExtent(unsigned loop) const {
    return loop == laneLoop ? width : loop == tileLoop ? rows : 1;
  }
  unsigned getRowLanes() const { return isAcross ? width : 1; }
  /// The points of a row that a trip takes.
  unsigned getStep() const { return isAcross ? unroll : unroll * width; }
};

/// Builds the passes over the tiles of one nest.
class RowTiles {
public:
  RowTiles(ImplicitLocOpBuilder &builder, const Reduction &reduction,
           const NestValues &values, const RowLayout &layout);

  struct Tile {
    SmallVector<Point, 1> rows;
    /// A row that is past the end repeats the last one, and stores nothing.
    SmallVector<Value, 1> isReal;
  };
  /// The partial results of a pass, with the lanes of a row: for each row, for
  /// each reduction, its values.
  using State = SmallVector<Value>;

  Int getNumTiles() const { return numTiles; }
  /// Makes room for the held values, at the start of a thread's code.
  void allocate();
  /// Builds `body` for a tile; twice, if it may or may not have idle lanes.
  void visit(Int index, function_ref<void(Tile &)> body);

  /// Takes in the points from `begin` up to `end` of each row. `begin` is a
  /// multiple of the layout's step, and so is `end` unless it ends the row. No
  /// range is longer than `maxLength`.
  State sweep(Tile &tile, unsigned pass, Int begin, Int end, int64_t maxLength);
  /// The state of two ranges, of which `early` comes first.
  State merge(unsigned pass, ValueRange early, ValueRange late);
  /// Makes the results of a pass known to the tile.
  void finish(Tile &tile, unsigned pass, ValueRange state);
  void storeRows(Tile &tile);

  /// The element types of a state.
  SmallVector<Type> getTypes(unsigned pass) const;

private:
  class Sweep;

  /// Calls `transform` on each partial result of a state and joins the answers.
  /// It also gets the position of the values in the state.
  State map(unsigned pass, function_ref<Partial(unsigned row, unsigned stage,
                                                size_t first, size_t size)>
                               transform) const;
  SmallVector<Type> getStageTypes(unsigned stage) const;

  ImplicitLocOpBuilder &builder;
  const Reduction &reduction;
  const NestValues &values;
  const RowLayout &layout;
  /// Along each loop of the layout's order.
  SmallVector<Value> tileCounts;
  Int numTiles;
  SmallVector<Scratch> buffers;
};

} // namespace mlir::superopt::cpu

#endif // SUPEROPT_LIB_SCHEDULE_CPU_ROWTILES_H
