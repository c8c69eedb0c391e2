//===- Values.h - Pure values that may be scalars or tensors --------------===//

#ifndef SUPEROPT_DIALECT_RVSDG_IR_VALUES_H
#define SUPEROPT_DIALECT_RVSDG_IR_VALUES_H

#include "mlir/IR/Builders.h"

namespace mlir::superopt::rvsdg {

/// The integer or float that `value` is, or holds in every element, or null.
TypedAttr getSplatConstant(Value value);

/// The size of a tensor or memref in dimension `dim`. It is read from the
/// values that an elementwise result is made of, so that asking for a size
/// never forces an intermediate tensor to exist.
OpFoldResult getSize(OpBuilder &builder, Location loc, Value shaped,
                     unsigned dim);

/// The sizes of a tensor or memref in the dimensions that its type leaves open.
SmallVector<Value> getDynamicSizes(OpBuilder &builder, Location loc,
                                   Value shaped);

/// A constant with the element `scalar` and the shape of `like`, which is a
/// scalar, a vector or a ranked tensor.
Value createSplat(OpBuilder &builder, Location loc, TypedAttr scalar,
                  Value like);

/// As above, for the shape of `type` with the given dynamic sizes.
Value createSplat(OpBuilder &builder, Location loc, TypedAttr scalar, Type type,
                  ValueRange sizes);

/// Erases the ops of `region`, at any depth of rvsdg regions, that have no
/// effect and that nothing uses.
void eraseDeadValues(Region &region);

} // namespace mlir::superopt::rvsdg

#endif // SUPEROPT_DIALECT_RVSDG_IR_VALUES_H
