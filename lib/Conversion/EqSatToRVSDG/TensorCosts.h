//===- TensorCosts.h - What the ops on whole tensors cost -----------------===//

#ifndef SUPEROPT_LIB_CONVERSION_EQSATTORVSDG_TENSORCOSTS_H
#define SUPEROPT_LIB_CONVERSION_EQSATTORVSDG_TENSORCOSTS_H

#include "Graph.h"

#include "superopt/Target/Target.h"

namespace mlir::superopt {

/// An op in the IR, or a node.
struct OpShape {
  static OpShape get(Operation *op);
  static OpShape get(const Graph &graph, const Graph::Node &node);

  StringRef name;
  /// Null unless the result is a tensor.
  DictionaryAttr properties;
  SmallVector<Type, 3> operands;
  Type result;
};

/// The cost of an op that leaves no work, which is still more than no op.
constexpr double nominalCost = 1.0 / 64;

/// The cost of a contraction, a reduction or a rearrangement; nothing for
/// another op. A view is addressing, and free unless it `isStored`.
std::optional<double> getTensorCost(const OpShape &op, const Target &target,
                                    bool isStored);

/// Whether `op` is a view of data, and a user in the source needs it in memory.
bool isStoredView(Operation *op);

/// Finds the classes that are stored and the nodes that fold.
void markTensors(Graph &graph);

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_CONVERSION_EQSATTORVSDG_TENSORCOSTS_H
