//===- Memory.h - Loads, stores and what they may touch -------------------===//

#ifndef SUPEROPT_DIALECT_RVSDG_IR_MEMORY_H
#define SUPEROPT_DIALECT_RVSDG_IR_MEMORY_H

#include "mlir/IR/AffineMap.h"
#include "mlir/IR/Operation.h"

namespace mlir::superopt::rvsdg {

/// A load or a store of one element, by a `memref` or an `affine` op.
struct Access {
  static std::optional<Access> get(Operation *op);

  Value buffer;
  /// From `indices` to the element's position.
  AffineMap map;
  SmallVector<Value, 4> indices;
  /// What is loaded or stored.
  Value value;
  bool isStore;
};

/// The buffer that `buffer` is a view of, or else itself.
Value getBase(Value buffer);

/// Whether `value` is an argument of a function.
bool isArgument(Value value);

/// Whether the base of `buffer` comes from an `alloc` or an `alloca`.
bool isFresh(Value buffer);

/// Whether two buffers are certainly views of the same one.
bool haveOneBase(Value a, Value b);

/// Whether two buffers may share memory. Arguments may, with one another and
/// with globals.
bool mayAlias(Value a, Value b);

} // namespace mlir::superopt::rvsdg

#endif // SUPEROPT_DIALECT_RVSDG_IR_MEMORY_H
