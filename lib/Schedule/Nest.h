//===- Nest.h - The loops and addresses of a kernel -----------------------===//

#ifndef SUPEROPT_LIB_SCHEDULE_NEST_H
#define SUPEROPT_LIB_SCHEDULE_NEST_H

#include "Int.h"
#include "StageGraph.h"

namespace mlir::superopt {

/// A constant times sizes and strides of memrefs. Unlike IR, it can be compared
/// and costs nothing to make.
struct Extent {
  /// The size of one dimension, or the sum of the strides of several.
  struct Term {
    Value memref;
    SmallVector<unsigned, 1> dims;
    bool isStride;
    bool operator==(const Term &) const = default;
  };

  Extent(int64_t factor) : factor(factor) {}
  explicit Extent(Term term) : factor(1), terms{std::move(term)} {}

  Extent operator*(const Extent &other) const;
  bool operator==(const Extent &other) const;

  std::optional<int64_t> getConstant() const {
    return terms.empty() ? std::optional(factor) : std::nullopt;
  }
  /// The value if each unknown were 1024, for heuristics.
  int64_t guess() const;

  int64_t factor;
  SmallVector<Term, 1> terms;
};

/// The loops of a kernel in groups, such as parallel and reduced. Loops of one
/// trip are dropped, neighbours in a group merge where every memref allows it,
/// and a group has at least one loop. It builds no IR.
struct Nest {
  /// How a stage goes through a memref that outlives the kernel.
  struct Stream {
    unsigned stage, operand;
    Value memref;
    /// The elements between neighbours along each loop of the nest.
    SmallVector<Extent> strides;
    /// The first stream with this memref and these strides.
    unsigned twin = 0;
  };

  /// `groups` holds each loop of `graph` once, outermost first. With
  /// `assumeContiguous`, a memref whose type leaves strides open is taken to be
  /// row-major. The nest refers to `graph`.
  Nest(const StageGraph &graph, ArrayRef<SmallVector<unsigned>> groups,
       bool assumeContiguous);

  auto getLoops(unsigned group) const {
    return llvm::seq(groupStarts[group], groupStarts[group + 1]);
  }
  unsigned getInnermost(unsigned group) const {
    return groupStarts[group + 1] - 1;
  }
  /// The product of the sizes of a group.
  Extent getCount(unsigned group) const;
  /// The position in `streams` of an operand that is loaded or stored.
  std::optional<unsigned> findStream(unsigned stage, unsigned operand) const;

  const StageGraph *graph;
  SmallVector<Extent> sizes;
  SmallVector<unsigned> groupStarts;
  /// For each loop of the graph, its loop here, or none if it has one trip. A
  /// loop whose `linalg.index` is used merges with no other.
  LoopMap positions;
  SmallVector<Stream, 0> streams;

  /// The nest holds if each such dimension has size 1 or this stride.
  struct Assumption {
    Value memref;
    unsigned dim;
    Extent stride;
  };
  SmallVector<Assumption, 0> assumptions;
};

/// The numbers of a nest as `i64` values. An emitter may replace all sizes and
/// strides with narrower ones.
struct NestValues {
  NestValues(ImplicitLocOpBuilder &builder, const Nest &nest,
             unsigned addressSpace = 0);

  struct Stream {
    /// The address of the first element, as an integer and as a pointer.
    Value address, pointer;
    SmallVector<Value> strides;
  };

  ArrayRef<Value> getSizes(unsigned group) const {
    return ArrayRef(sizes).slice(nest->groupStarts[group],
                                 nest->getLoops(group).size());
  }

  const Nest *nest;
  SmallVector<Value> sizes;
  /// The points of each group.
  SmallVector<Value> counts;
  /// In the order of the nest's.
  SmallVector<Stream, 0> streams;
  /// Whether the nest's assumptions hold.
  Value isValid;
};

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_SCHEDULE_NEST_H
