//===- ImportLinalg.h - Linalg ops and reshapes as tensor values ----------===//
//
// Each function leaves the op alone unless it loses nothing by becoming plain
// values.
//
//===----------------------------------------------------------------------===//

#ifndef SUPEROPT_LIB_CONVERSION_TORVSDG_IMPORTLINALG_H
#define SUPEROPT_LIB_CONVERSION_TORVSDG_IMPORTLINALG_H

#include "superopt/Dialect/RVSDG/IR/Values.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::superopt {

/// Replaces an elementwise op with its body's ops on whole tensors. `state`
/// becomes the one that follows its reads and its write.
LogicalResult importElementwise(linalg::LinalgOp op, Value &state,
                                rvsdg::SizeSources &known);

/// Replaces a cast, or a reshape that only adds and drops sizes of 1, with a
/// view.
LogicalResult importReshape(Operation *op, rvsdg::SizeSources &known);

/// Replaces a reduction or a contraction of tensors with a `rvsdg.reduce` or a
/// `rvsdg.contract` for each result that is used.
LogicalResult importReduction(linalg::LinalgOp op, rvsdg::SizeSources &known);

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_CONVERSION_TORVSDG_IMPORTLINALG_H
