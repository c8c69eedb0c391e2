//===- Contraction.h - Kernels around one matrix product ------------------===//

#ifndef SUPEROPT_LIB_SCHEDULE_CONTRACTION_H
#define SUPEROPT_LIB_SCHEDULE_CONTRACTION_H

#include "Point.h"

namespace mlir::superopt {

/// A kernel that computes `epilogue(initial + sum over k of lhs * rhs)`, where
/// each factor is a cast of a memref's element or of a prologue's result.
class Contraction {
public:
  /// The groups of its nests. The left factor does not move along N, nor the
  /// right one along M. The factors are named so that the output's innermost
  /// loop is not in M.
  enum Group : uint8_t { Batch, M, N, K };
  enum Side : uint8_t { Lhs, Rhs };

  static std::optional<Contraction> match(KernelOp kernel);

  /// The nest refers to this object, which must stay where it is.
  Nest getNest(bool assumeContiguous) const {
    return {graph, groups, assumeContiguous};
  }
  const Stage &getProduct() const { return graph.stages[graph.anchor]; }

  /// The product's operand, and its element type before the casts.
  unsigned getOperand(Side side) const { return operands[side]; }
  Type getOperandType(Side side) const;
  /// Whether the casts, if any, only extend a float.
  bool onlyExtends(Side side) const;
  /// The product's `outs`, and its element type.
  unsigned getOutputOperand() const {
    return getProduct().op.getNumDpsInputs();
  }
  Type getOutputType() const;
  /// The same, or f32 for a 16-bit float.
  Type getAccumulatorType() const;

  bool hasPrologue(Side side) const {
    return getProduct().sources[operands[side]].has_value();
  }
  /// The initial value, if a stage sets it to a constant.
  TypedAttr getConstantInitial() const;
  bool hasEpilogue() const { return !epilogue.empty(); }
  /// Whether all stages are, so that a point may have idle lanes.
  bool isVectorizable() const;

  /// The stream of a factor that has no prologue.
  std::optional<unsigned> findStream(const Nest &nest, Side side) const {
    return nest.findStream(graph.anchor, operands[side]);
  }
  /// The stream of the product's `outs`, unless that is an intermediate or the
  /// epilogue overwrites a value that a stage initialized.
  std::optional<unsigned> findOutputStream(const Nest &nest) const {
    return nest.findStream(graph.anchor, getOutputOperand());
  }

  /// A factor after its prologue, in its operand type. Idle lanes hold 0.
  Value getOperandValue(Point &point, Side side) const;
  /// Such a value in the accumulator's type.
  Value cast(const Lanes &lanes, Side side, Value value) const;
  /// The initial value in the accumulator's type.
  Value getInitial(Point &point) const;
  /// Tells `point` the total, which includes the initial value. Afterwards it
  /// can give the results of the epilogue.
  void setTotal(Point &point, Value total) const;
  /// Sets the total, runs the epilogue and writes all outputs.
  void finish(Point &point, Value total) const;

  struct Parts {
    bool lhs = true, rhs = true, initial = true, epilogue = true;
  };
  /// Builds in front of the kernel a copy of it in which each op of `parts` is
  /// a kernel of its own, with scratch buffers between them. Returns the kernel
  /// that holds the product. None has a schedule.
  KernelOp splitOff(Parts parts) const;

  KernelOp kernel;
  StageGraph graph;
  /// The stages that need the product, in order.
  SmallVector<unsigned> epilogue;

private:
  SmallVector<unsigned> groups[4];
  unsigned operands[2] = {0, 1};
  /// From the operand to the multiplication.
  SmallVector<Operation *, 1> casts[2];
};

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_SCHEDULE_CONTRACTION_H
