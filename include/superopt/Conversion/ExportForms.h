//===- ExportForms.h - Pure values as a function of their own -------------===//

#ifndef SUPEROPT_CONVERSION_EXPORTFORMS_H
#define SUPEROPT_CONVERSION_EXPORTFORMS_H

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::superopt {

/// A function, outside any module, that returns `forms` and computes them as
/// `convert-rvsdg-to-scf` would write them. It holds the value ops behind them
/// that `follow` admits, and takes what those read as its arguments, tensors
/// that are or fold to constants included. The `func`, `linalg` and `tensor`
/// dialects must be loaded.
OwningOpRef<func::FuncOp> exportForms(ValueRange forms,
                                      function_ref<bool(Operation *)> follow);

} // namespace mlir::superopt

#endif // SUPEROPT_CONVERSION_EXPORTFORMS_H
