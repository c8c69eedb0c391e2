//===- RowFacts.h - What the CPU's sketches know of a reduction -----------===//

#ifndef SUPEROPT_LIB_SCHEDULE_CPU_ROWFACTS_H
#define SUPEROPT_LIB_SCHEDULE_CPU_ROWFACTS_H

#include "RowTiles.h"

namespace mlir::superopt::cpu {

struct RowFacts {
  RowFacts(Reduction found, const Target &target);
  RowFacts(const RowFacts &) = delete;

  /// Guesses at the size of a loop, the points of a group, and the bytes that a
  /// stream covers.
  double getSize(unsigned loop) const;
  double getCount(unsigned group) const;
  double getBytes(const Nest::Stream &stream) const;
  static int64_t getElementBytes(const Nest::Stream &stream);

  /// The cost of the arithmetic of all passes, for a register of points.
  double getArithmetic(bool isHolding) const;
  /// For one point.
  int64_t getHeldBytes() const;

  /// The streams that are neither contiguous nor constant along `loop`.
  unsigned countGathers(unsigned loop) const;
  /// The parallel loop along which vectors gather least, and are most full.
  unsigned findLaneLoop() const;
  /// The parallel loop along which most vectors are the same, if any are.
  std::optional<unsigned> findTileLoop(unsigned laneLoop) const;

  Reduction reduction;
  /// For contiguous operands.
  Nest nest;
  const Target &target;
  /// In a register; 1 if a stage is not vectorizable.
  unsigned lanes;
  /// Those that move along the rows, without twins.
  SmallVector<Nest::Stream, 0> streams;
  /// In the order of the stages.
  SmallVector<HeldValue> held;
};

} // namespace mlir::superopt::cpu

#endif // SUPEROPT_LIB_SCHEDULE_CPU_ROWFACTS_H
