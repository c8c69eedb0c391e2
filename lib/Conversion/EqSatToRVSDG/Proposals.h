//===- Proposals.h - The cheapest forms of a graph ------------------------===//

#ifndef SUPEROPT_LIB_CONVERSION_EQSATTORVSDG_PROPOSALS_H
#define SUPEROPT_LIB_CONVERSION_EQSATTORVSDG_PROPOSALS_H

#include "Graph.h"

#include "superopt/Conversion/Passes.h"
#include "superopt/EGraph/Extraction.h"
#include "superopt/Target/Target.h"

namespace mlir::superopt {

/// Choices of nodes, as indices into a `Graph`.
struct Proposals {
  /// Computes every strict root.
  egraph::Extraction strict;
  /// Each computes every relaxed root. They differ in structure, so that one
  /// that fails validation does not take the others with it.
  SmallVector<egraph::Extraction, 0> relaxed;

  bool isOptimal() const {
    return strict.optimal && (relaxed.empty() || relaxed.front().optimal);
  }
};

/// With `exact`, the solver must have been loaded.
Proposals propose(const Graph &graph, const Target &target, bool exact,
                  Stress stress, unsigned seed);

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_CONVERSION_EQSATTORVSDG_PROPOSALS_H
