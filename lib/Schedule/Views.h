//===- Views.h - Fusion through reshapes, slices and concatenations -------===//

#ifndef SUPEROPT_LIB_SCHEDULE_VIEWS_H
#define SUPEROPT_LIB_SCHEDULE_VIEWS_H

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::superopt {

inline bool isStaticallyEmpty(Value value) {
  auto type = dyn_cast<RankedTensorType>(value.getType());
  return type && llvm::is_contained(type.getShape(), 0);
}

/// Applies a map to the pieces of a concatenation, and computes of a map only
/// the slices that are read.
void moveMapsAcrossSlices(func::FuncOp function);

/// Splits loops until the ops on both sides of a reshape can share a tensor.
void absorbReshapes(func::FuncOp function);

/// All that `superopt-fold-views` does.
void foldViews(func::FuncOp function);

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_SCHEDULE_VIEWS_H
