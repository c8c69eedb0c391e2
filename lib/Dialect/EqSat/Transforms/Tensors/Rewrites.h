//===- Rewrites.h - The rewrites of tensors -------------------------------===//

#ifndef SUPEROPT_LIB_DIALECT_EQSAT_TRANSFORMS_TENSORS_REWRITES_H
#define SUPEROPT_LIB_DIALECT_EQSAT_TRANSFORMS_TENSORS_REWRITES_H

#include "../ValueGraph.h"

namespace mlir::superopt::eqsat {

/// The value of the skeleton for each leaf, by the data of its payload.
using Leaves = DenseMap<Attribute, Value>;
Leaves getLeaves(GraphOp op);

// These compute with indexing maps and sizes, which rule files cannot. Each
// takes a rebuilt graph and leaves it rebuilt.

/// Composes views of views, and drops identity views and reshapes that undo one
/// another, by one step.
void simplifyViews(ValueGraph &graph);

/// Moves work from after a view to before it, and lets contractions read
/// through views and extensions.
void moveViews(ValueGraph &graph, const Leaves &leaves);

/// Computes a slice from slices of its operands.
void narrowSlices(ValueGraph &graph);

/// Adds the cheapest way to compute each sum of products over the reals, and
/// the forms that only the fusion planner can judge.
void addProductForms(ValueGraph &graph, const Leaves &leaves);

} // namespace mlir::superopt::eqsat

#endif // SUPEROPT_LIB_DIALECT_EQSAT_TRANSFORMS_TENSORS_REWRITES_H
