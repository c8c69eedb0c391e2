//===- Conditioning.h - Nodes that magnify rounding errors ----------------===//

#ifndef SUPEROPT_LIB_CONVERSION_EQSATTORVSDG_CONDITIONING_H
#define SUPEROPT_LIB_CONVERSION_EQSATTORVSDG_CONDITIONING_H

#include "Graph.h"

namespace mlir::superopt {

/// Whether the real `node` may turn small relative errors of its operands into
/// a large one, as a sum that cancels or a logarithm near 1 does.
bool isIllConditioned(const Graph &graph, const Graph::Node &node);

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_CONVERSION_EQSATTORVSDG_CONDITIONING_H
