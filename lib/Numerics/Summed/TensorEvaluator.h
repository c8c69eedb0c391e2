//===- TensorEvaluator.h - Runs the nodes of a miniature ------------------===//

#ifndef SUPEROPT_LIB_NUMERICS_SUMMED_TENSOREVALUATOR_H
#define SUPEROPT_LIB_NUMERICS_SUMMED_TENSOREVALUATOR_H

#include "Draws.h"

namespace mlir::superopt::numerics {

/// The stored elements of a node, as a machine computes them.
struct Elements {
  std::vector<Cell> cells;
  bool hasNaN = false, hasInfinity = false;
};

/// How the steps that are only known within a bound err, by all that they may.
enum class Errors {
  None,
  /// Each in one direction.
  Systematic,
  /// Each element in a direction of its own.
  Scattered,
};

/// One of the ways in which a machine may run a cone.
struct Manner {
  Errors errors = Errors::None;
  /// Of the terms of each sum. All but 0 are shuffled, and every other one has
  /// fused multiply-adds.
  unsigned order = 0;
};

/// The values of a cone's nodes on one draw.
class Run {
public:
  /// Evaluates `cone`, but for what `base` has already.
  Run(Miniature &miniature, ArrayRef<NodeId> cone, const Draw &draw,
      Manner manner = {}, const Run *base = nullptr);

  const Elements *lookup(NodeId id) const;

  /// Whether some op made an infinity of finite operands.
  bool overflowed = false;
  /// Whether some sum made a NaN of infinities.
  bool cancelledInfinities = false;

private:
  DenseMap<NodeId, Elements> values;
  const Run *base;
};

/// The last node of `cone` over the reals, with the decisions of `run`.
std::vector<long double>
computeReference(Miniature &miniature, ArrayRef<NodeId> cone, const Run &run);

/// The elements that a rearrangement picks from `operands`.
template <typename T>
std::vector<T> gather(ArrayRef<ArrayRef<T>> operands, const Offsets &offsets) {
  std::vector<T> joined, picked;
  for (ArrayRef<T> operand : operands)
    llvm::append_range(joined, operand);
  picked.reserve(offsets.size());
  for (uint32_t offset : offsets)
    picked.push_back(joined[offset]);
  return picked;
}

} // namespace mlir::superopt::numerics

#endif // SUPEROPT_LIB_NUMERICS_SUMMED_TENSOREVALUATOR_H
