//===- Costs.h - What nodes and source ops cost ---------------------------===//

#ifndef SUPEROPT_LIB_CONVERSION_EQSATTORVSDG_COSTS_H
#define SUPEROPT_LIB_CONVERSION_EQSATTORVSDG_COSTS_H

#include "TensorCosts.h"

namespace mlir::superopt {

/// The cost of running `op` once. `isStored` says that its result must exist.
double getOpCost(const OpShape &op, const Target &target, bool approximate,
                 bool isStored = false);

/// The cost of running `node` once. With `approximate`, that of its cheapest
/// plausible implementation.
double getCost(const Graph &graph, const Graph::Node &node,
               const Target &target, bool approximate = false);

/// The cost of having an op that costs `once` in `scope`. Of two programs that
/// do the same work, the shorter is a little cheaper.
double getCostAt(double once, const Scope &scope);

/// The cost of the source of the graph's strict roots.
double getSourceCost(const Graph &graph, const Skeleton &skeleton,
                     const Target &target);

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_CONVERSION_EQSATTORVSDG_COSTS_H
