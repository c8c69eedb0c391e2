//===- Proposals.h - The cheapest forms of a graph ------------------------===//

#ifndef SUPEROPT_LIB_CONVERSION_EQSATTORVSDG_PROPOSALS_H
#define SUPEROPT_LIB_CONVERSION_EQSATTORVSDG_PROPOSALS_H

#include "Graph.h"

#include "superopt/EGraph/Extraction.h"
#include "superopt/Target/Target.h"

namespace mlir::superopt {

/// Choices of nodes, as indices into a `Graph`.
struct Proposals {
  /// Computes every strict root.
  egraph::Extraction strict;
  /// What the source of those roots costs, in the same units.
  double sourceCost = 0;
  /// Each computes every relaxed root. They differ in structure, so that one
  /// that fails validation does not take the others with it.
  SmallVector<egraph::Extraction, 0> relaxed;
};

Proposals propose(const Graph &graph, const Skeleton &skeleton,
                  const Target &target);

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_CONVERSION_EQSATTORVSDG_PROPOSALS_H
