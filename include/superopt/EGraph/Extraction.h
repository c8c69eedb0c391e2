//===- Extraction.h - Choosing one node for each class --------------------===//

#ifndef SUPEROPT_EGRAPH_EXTRACTION_H
#define SUPEROPT_EGRAPH_EXTRACTION_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/Error.h"

#include <cstdint>
#include <optional>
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
  /// Whether it is proved that no choice is cheaper.
  bool optimal = false;
};

/// Orders and prices `choices`. Fails if a root that has a choice leads to a
/// cycle or to a class that has none. Every extractor's result has passed this.
std::optional<Extraction> checkChoices(const ExtractionProblem &problem,
                                       llvm::ArrayRef<uint32_t> choices);

/// Chooses greedily, counting shared nodes once, and then improves the choice
/// locally. Of nodes that are equally good, the earlier one wins.
///
/// `initial`, if given, has a node or `none` for each class. The result costs
/// no more than it, provided that it computes the roots.
Extraction extractGreedy(const ExtractionProblem &problem,
                         llvm::ArrayRef<uint32_t> initial = {});

/// Without `seconds`, no clock is read and a search ends alike on every run.
struct SolverLimits {
  std::optional<double> seconds;
  /// A problem that has more nodes after presolving is not given to the solver.
  size_t nodes = SIZE_MAX;
  /// How often the solver is run, and how many branches one run may visit.
  unsigned rounds = ~0u, branches = ~0u;
};

/// Opens CBC: the library that `SUPEROPT_CBC` names, or else the system's.
llvm::Error loadSolver();

/// Searches for the cheapest choice. At a limit it returns the best that it has
/// found, which is no worse than `start`. `loadSolver` must have succeeded.
Extraction extractExact(const ExtractionProblem &problem, Extraction start,
                        const SolverLimits &limits);

} // namespace egraph

#endif // SUPEROPT_EGRAPH_EXTRACTION_H
