//===- Buffers.h - Questions about memrefs --------------------------------===//

#ifndef SUPEROPT_LIB_SCHEDULE_BUFFERS_H
#define SUPEROPT_LIB_SCHEDULE_BUFFERS_H

#include "Int.h"

namespace mlir::superopt {

/// The memref of which `memref` is a view, or itself.
Value getRoot(Value memref);

/// Whether `root` is an allocation or the buffer for a result, with which no
/// argument, global or other such buffer shares memory.
bool isDistinct(Value root);

/// Whether the memrefs may share memory. Arguments may.
bool mayAlias(Value lhs, Value rhs);

/// `memref` and its views.
SmallVector<Value> getViews(Value memref);

/// Whether `op` is control flow or a `select`, which give operands new names.
bool passesOperandsOn(Operation *op);

/// Whether such an op takes `memref` or one of its views.
bool isPassedOn(Value memref);

/// Whether `op` writes a memref itself into memory.
bool storesMemRef(Operation *op);

/// Whether the buffer may get a name that `getViews` does not find.
bool escapes(Value memref);

/// Whether `op` is a `linalg` op or in one.
bool isInLinalg(Operation *op);

/// Whether `memref` is in host memory when the target is a GPU. An allocation
/// is there unless a kernel may use it.
bool isOnHost(Value memref);

/// Where a strided memref's elements are, as indices.
struct Placement {
  Placement(ImplicitLocOpBuilder &builder, Value memref);

  /// The address of the first element.
  Int address;
  SmallVector<Int> sizes, strides;
  unsigned elementBytes;
};

/// Whether the address ranges that the two span meet.
Int createOverlapTest(const Placement &lhs, const Placement &rhs);

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_SCHEDULE_BUFFERS_H
