//===- ImportLinalg.h - Elementwise linalg ops as tensor values -----------===//

#ifndef SUPEROPT_LIB_CONVERSION_TORVSDG_IMPORTLINALG_H
#define SUPEROPT_LIB_CONVERSION_TORVSDG_IMPORTLINALG_H

#include "superopt/Dialect/RVSDG/IR/Values.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::superopt {

/// Whether `op` is elementwise, and loses nothing by becoming plain values.
bool canImport(linalg::LinalgOp op);

/// Replaces such an op with its body's ops on whole tensors. Returns the state
/// that follows its reads and its write.
Value importLinalg(linalg::LinalgOp op, Value state, rvsdg::SizeSources &known);

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_CONVERSION_TORVSDG_IMPORTLINALG_H
