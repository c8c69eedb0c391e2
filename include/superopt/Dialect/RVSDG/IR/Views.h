//===- Views.h - What a view does to its source ---------------------------===//

#ifndef SUPEROPT_DIALECT_RVSDG_IR_VIEWS_H
#define SUPEROPT_DIALECT_RVSDG_IR_VIEWS_H

#include "mlir/IR/AffineMap.h"
#include "mlir/IR/BuiltinTypes.h"

namespace mlir::superopt::rvsdg {

/// The map and the types of an `rvsdg.view`, which may be an op or a node.
struct ViewShape {
  AffineMap map;
  /// A scalar or a tensor.
  Type source;
  RankedTensorType result;

  /// Whether it repeats elements.
  bool broadcasts() const;
  /// Whether it leaves elements out, by a 0 that indexes a longer dimension.
  bool selects() const;
  /// Whether some size is static on one side and dynamic on the other.
  bool casts() const;
  /// Whether it only adds and drops dimensions of size 1, and so needs no copy.
  bool onlyReshapes() const;
};

/// The map of the view that is the same as the `tensor.collapse_shape` or
/// `tensor.expand_shape` of `source` to `result`; null if there is none.
AffineMap getReshapeMap(RankedTensorType source, RankedTensorType result);

} // namespace mlir::superopt::rvsdg

#endif // SUPEROPT_DIALECT_RVSDG_IR_VIEWS_H
