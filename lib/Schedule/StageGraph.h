//===- StageGraph.h - The data flow within a kernel -----------------------===//

#ifndef SUPEROPT_LIB_SCHEDULE_STAGEGRAPH_H
#define SUPEROPT_LIB_SCHEDULE_STAGEGRAPH_H

#include "superopt/Dialect/Superopt/IR/Superopt.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::superopt {

/// For each loop or dimension, the loop of the kernel that runs along it; none
/// where the coordinate is 0.
using LoopMap = SmallVector<std::optional<unsigned>, 4>;

/// One result of a stage.
struct StageResult {
  unsigned stage, result;
};

/// An op of a kernel, placed in the kernel's loops. A map that is read in two
/// ways, as in `x @ x`, is two stages.
struct Stage {
  /// The subscripts of an operand.
  LoopMap getSubscripts(unsigned operand) const;
  bool rangesOver(unsigned loop) const {
    return llvm::is_contained(loops, loop);
  }
  /// Whether the body uses the operand's value.
  bool reads(unsigned operand) const;

  // An op is a handle, whose accessors are not const.
  mutable linalg::GenericOp op;
  LoopMap loops;
  /// For each operand that is read, the stage that computes its element; none
  /// if it comes from outside the kernel.
  SmallVector<std::optional<StageResult>> sources;
  /// For each result, whether the stage leaves it in memory that outlives the
  /// kernel.
  SmallVector<bool, 2> isStored;
};

/// The ops of a kernel as functions of a point in one set of loops.
struct StageGraph {
  /// Takes the loops of `anchor`, an op of `kernel`, as the kernel's. Fails
  /// unless all ops are generics whose subscripts are loops or 0, and each
  /// element that one hands to another can be had at the reader's point.
  static std::optional<StageGraph> build(KernelOp kernel,
                                         linalg::GenericOp anchor);

  /// The graph of one map, whose body may hold anything.
  static StageGraph ofMap(linalg::GenericOp op);

  /// The loops of the anchor's first output, in that one's order.
  SmallVector<unsigned> getOutputLoops() const;
  /// The stages that `stage` needs, itself among them, in order.
  SmallVector<unsigned> getSlice(unsigned stage) const;

  /// Sources come before their readers. Dead maps are left out.
  SmallVector<Stage, 0> stages;
  unsigned anchor = 0;
  /// For each loop; `ShapedType::kDynamic` if no type gives it.
  SmallVector<int64_t> sizes;
};

/// Whether `memref` is one of the allocations at the top of a kernel.
bool isIntermediate(Value memref);

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_SCHEDULE_STAGEGRAPH_H
