//===- Reduction.h - Kernels that reduce rows -----------------------------===//
//
// Such a kernel has parallel and reduced loops. A point of the parallel loops
// is a row, and rows are independent. An emitter goes over a row in passes: a
// reduction is in the pass after the last one that it depends on.
//
//===----------------------------------------------------------------------===//

#ifndef SUPEROPT_LIB_SCHEDULE_REDUCTION_H
#define SUPEROPT_LIB_SCHEDULE_REDUCTION_H

#include "Combiner.h"
#include "Point.h"

namespace mlir::superopt {

struct Reduction {
  /// The groups of its nests.
  static constexpr unsigned parallel = 0, reduced = 1;

  static std::optional<Reduction> analyze(KernelOp kernel);

  /// The nest refers to `graph`.
  Nest getNest(bool assumeContiguous) const {
    return {graph, groups, assumeContiguous};
  }

  enum class Role : uint8_t {
    /// A map that is the same all along a row.
    RowMap,
    /// A map that ranges over a reduced loop.
    FullMap,
    Reduce
  };
  struct StageInfo {
    Role role;
    /// That of a reduction, or the first in which a map can be computed.
    unsigned pass = 0;
    /// None for a map, and for a reduction that must run in order.
    std::optional<Combiner> combiner;
  };

  /// The reductions of a pass. The last pass may have none.
  SmallVector<unsigned> getReductions(unsigned pass) const;
  /// What a pass computes for each element: its reductions, in the last pass
  /// `fullStores`, and the full maps that they need, in order.
  SmallVector<unsigned> getWork(unsigned pass) const;
  /// Whether every reduction has a combiner.
  bool isAssociative() const;

  /// Gives `element` the values that `row` has in `pass`: those of row maps and
  /// of earlier reductions. Call `prepare` first, outside the loop. A row of
  /// one lane is spread over the lanes of the element.
  void prepare(Point &row, unsigned pass) const;
  void inherit(Point &element, Point &row, unsigned pass) const;

  /// The partial result of no elements, with the lanes of `row`. Without a
  /// combiner it is the accumulators, and must see the whole row in order.
  Partial begin(Point &row, unsigned stage) const;
  /// Takes in the active lanes of `element`. If they lie along the row,
  /// `partial` has a lane for each, or is scalar and takes them in turn.
  /// Without a combiner they must not lie along the row.
  Partial accumulate(Point &element, unsigned stage, Partial partial) const;
  /// Makes the stage's results known to `row`.
  void finish(Point &row, unsigned stage, const Partial &partial) const;

  StageGraph graph;
  /// The parallel loops and the reduced ones. Each group is in the order in
  /// which the largest operand holds it, where the result allows.
  SmallVector<unsigned> groups[2];
  /// For each stage of the graph.
  SmallVector<StageInfo, 0> stages;
  unsigned numPasses = 1;
  /// The stages with stored results. Since an output may be an input, full maps
  /// are stored in the last pass, and the others after it.
  SmallVector<unsigned> fullStores, rowStores;
};

/// Merges the lanes of a partial result down to `lanes`. One lane is a scalar.
Partial mergeLanes(ImplicitLocOpBuilder &builder, const Combiner &combiner,
                   Partial partial, unsigned lanes = 1);

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_SCHEDULE_REDUCTION_H
