//===- Workspace.h - Which buffers the workspace holds --------------------===//

#ifndef SUPEROPT_LIB_SCHEDULE_WORKSPACE_H
#define SUPEROPT_LIB_SCHEDULE_WORKSPACE_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::superopt {

/// Marks an allocation that must stay one. `superopt-free-buffers` decides that
/// while kernels still show who uses what.
constexpr StringLiteral heapAttrName = "superopt.heap";

/// Whether a view of the workspace can stand for `alloc`, as far as its type,
/// its sizes and its thread go.
bool fitsWorkspace(memref::AllocOp alloc, func::FuncOp entry);

/// Reports a GPU buffer that the workspace cannot hold.
LogicalResult emitNoPlaceError(memref::AllocOp alloc);

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_SCHEDULE_WORKSPACE_H
