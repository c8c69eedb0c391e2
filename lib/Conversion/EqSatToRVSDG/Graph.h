//===- Graph.h - An eqsat.graph, indexed for extraction -------------------===//

#ifndef SUPEROPT_LIB_CONVERSION_EQSATTORVSDG_GRAPH_H
#define SUPEROPT_LIB_CONVERSION_EQSATTORVSDG_GRAPH_H

#include "Scopes.h"

#include "superopt/Dialect/EqSat/IR/EqSat.h"

#include <vector>

namespace mlir::superopt {

/// The classes of a graph, the nodes that extraction may choose, and the places
/// where the skeleton uses them.
struct Graph {
  struct Class {
    Type type;
    bool real;
    /// The outermost scope in which any of its nodes is available.
    std::optional<Scope> scope;
    /// Whether it has a constant node, which is then its only choice.
    bool constant = false;
    eqsat::ClassOp op;
    /// Whether some user needs it in memory, so that a view would be a copy.
    bool stored = false;
  };
  struct Node {
    Operation *op;
    uint32_t eclass;
    SmallVector<uint32_t, 3> children;
    /// Whether it works on constant tensors, and will be folded.
    bool folds = false;

    /// The op that it applies; empty for leaves, constants and the like.
    StringRef getOpName() const {
      auto node = dyn_cast<eqsat::NodeOp>(op);
      return node ? node.getOpName() : StringRef();
    }
  };
  struct Root {
    eqsat::UseOp use;
    /// Each is set if the class can be computed where it is used.
    std::optional<uint32_t> strict, relaxed;
  };

  /// Fails, with an error, if the graph and the skeleton do not fit together.
  static FailureOr<Graph> load(eqsat::GraphOp op, const Skeleton &skeleton);

  std::vector<Class> classes;
  /// In the order in which they are written, so the source's come first.
  std::vector<Node> nodes;
  std::vector<Root> roots;
  DenseMap<uint32_t, eqsat::BindOp> binds;
};

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_CONVERSION_EQSATTORVSDG_GRAPH_H
