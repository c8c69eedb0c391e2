//===- Extraction.h - Choosing one node for each class --------------------===//

#ifndef SUPEROPT_EGRAPH_EXTRACTION_H
#define SUPEROPT_EGRAPH_EXTRACTION_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"

#include <cstdint>
#include <vector>

namespace egraph {

/// An e-graph reduced to what extraction needs. Classes and nodes are indices.
struct ExtractionProblem {
  struct Node {
    uint32_t eclass;
    /// Not negative.
    double cost;
    llvm::SmallVector<uint32_t, 3> children;
  };

  uint32_t numClasses = 0;
  std::vector<Node> nodes;
  std::vector<uint32_t> roots;
};

/// An acyclic choice of nodes.
struct Extraction {
  static constexpr uint32_t none = ~0u;

  /// The node of each class; `none` for a class that no finite term computes.
  std::vector<uint32_t> choices;
  /// The classes that the computable roots need, children first.
  std::vector<uint32_t> order;
  /// The cost of the nodes of those classes, each counted once.
  double cost = 0;
};

/// Chooses greedily, counting shared nodes once, and then improves the choice
/// locally. Of nodes that are equally good, the earlier one wins.
Extraction extractGreedy(const ExtractionProblem &problem);

} // namespace egraph

#endif // SUPEROPT_EGRAPH_EXTRACTION_H
