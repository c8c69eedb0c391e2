//===- Buffers.h - Questions about memrefs --------------------------------===//

#ifndef SUPEROPT_LIB_SCHEDULE_BUFFERS_H
#define SUPEROPT_LIB_SCHEDULE_BUFFERS_H

#include "Int.h"

namespace mlir::superopt {

/// The memref of which `memref` is a view, or itself.
Value getRoot(Value memref);

/// Whether the memrefs may share memory. Arguments may.
bool mayAlias(Value lhs, Value rhs);

/// `memref` and its views.
SmallVector<Value> getViews(Value memref);

/// Whether the buffer may get a name that `getViews` does not find.
bool escapes(Value memref);

/// Whether a kernel uses `memref` or one of its views.
bool isUsedByKernel(Value memref);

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
