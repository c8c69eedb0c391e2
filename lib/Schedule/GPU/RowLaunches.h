//===- RowLaunches.h - The host's side of a GPU reduction -----------------===//

#ifndef SUPEROPT_LIB_SCHEDULE_GPU_ROWLAUNCHES_H
#define SUPEROPT_LIB_SCHEDULE_GPU_ROWLAUNCHES_H

#include "RowLayout.h"

namespace mlir::superopt {

constexpr int64_t anySize = INT64_MAX;

/// A plan, and the calls that it is for.
struct RowVariant {
  RowPlan plan;
  bool isStrided = false;
  RowSizes sizes = {};
  int64_t maxRows = anySize, maxLength = anySize;
};

/// Builds the launches of all variants in front of `op`. The host runs the
/// first that suits a call, and the last must suit all.
void emitVariants(KernelOp op, SymbolTable &symbols, const RowKernel &kernel,
                  ArrayRef<RowVariant> variants);

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_SCHEDULE_GPU_ROWLAUNCHES_H
