//===- Maps.h - Elementwise linalg ops ------------------------------------===//

#ifndef SUPEROPT_LIB_SCHEDULE_MAPS_H
#define SUPEROPT_LIB_SCHEDULE_MAPS_H

#include "superopt/Target/Target.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::superopt {

/// Whether buffers of `type` can cross an entry or a kernel's boundary.
bool isElementType(Type type);

/// The bytes that an element of such a type takes.
unsigned getStorageBytes(Type type);

/// Whether `op` is a map: its loops are parallel, it writes each element of its
/// outputs once, and each subscript is a loop or 0.
bool isMap(linalg::LinalgOp op);

/// Whether the points can run at once: calls and stores might race.
bool isThreadSafe(linalg::GenericOp op);

/// Rewrites the structured and elementwise work under `root` as
/// `linalg.generic`.
void generalizeMaps(Operation *root);

/// A map that copies `tensor` into a new one.
Value createCopy(ImplicitLocOpBuilder &builder, Value tensor);

/// The cost of a map's body for one element.
double getBodyCost(linalg::GenericOp op, const Target &target);

/// Whether `op`, leaving its regions aside, can run where the program would not
/// have run it. Upstream says so of some divisions that trap.
bool canSpeculate(Operation *op);

/// Clones the body of `op` on `arguments` and returns what it yields.
SmallVector<Value> cloneBody(OpBuilder &builder, linalg::GenericOp op,
                             ValueRange arguments,
                             function_ref<Value(unsigned loop)> getIndex);

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_SCHEDULE_MAPS_H
