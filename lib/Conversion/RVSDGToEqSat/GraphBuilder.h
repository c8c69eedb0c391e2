//===- GraphBuilder.h - Pure values as e-classes --------------------------===//

#ifndef SUPEROPT_LIB_CONVERSION_RVSDGTOEQSAT_GRAPHBUILDER_H
#define SUPEROPT_LIB_CONVERSION_RVSDGTOEQSAT_GRAPHBUILDER_H

#include "superopt/Dialect/RVSDG/IR/RVSDG.h"
#include "superopt/Numerics/Policy.h"

namespace mlir::superopt {

/// Whether `use` takes a tensor, a buffer or the like into a region. The graph
/// is cut there, which keeps work on it under the guards and in the loops of
/// the source.
bool entersRegion(OpOperand &use);

/// Puts the graph of its pure values into `lambda`, with real classes for
/// `islands`, and ties the skeleton to it.
void buildGraph(rvsdg::LambdaOp lambda, const DenseSet<Operation *> &islands,
                std::optional<Budget> budget);

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_CONVERSION_RVSDGTOEQSAT_GRAPHBUILDER_H
