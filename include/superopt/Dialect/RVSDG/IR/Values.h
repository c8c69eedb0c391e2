//===- Values.h - Pure values that may be scalars or tensors --------------===//

#ifndef SUPEROPT_DIALECT_RVSDG_IR_VALUES_H
#define SUPEROPT_DIALECT_RVSDG_IR_VALUES_H

#include "mlir/IR/Builders.h"

namespace mlir::superopt::rvsdg {

/// On an op that the optimizer must not touch.
constexpr StringLiteral keepAttrName = "superopt.keep";

/// Whether `type` is a ranked tensor with no encoding.
bool isPlainTensor(Type type);

/// Whether `op` computes on whole tensors one element at a time.
bool isElementwiseOnTensors(Operation *op);

/// Whether `op` only moves elements: it is a view, or a reshape, a slice or a
/// concatenation of plain tensors.
bool isRearrangement(Operation *op);

/// Whether `type` is a number or a vector. A pure op on anything else may be
/// safe only under the guards of its region, as a tensor's element in bounds
/// is.
bool isData(Type type);

/// Whether `op` is a plain function of its operands, so that it can be an
/// e-node.
bool isValueOp(Operation *op);

/// Whether `op` says nothing of its effects, so that a user may declare it
/// pure.
bool isSilentOnEffects(Operation *op);

/// Whether `op` needs no place on the state chain.
bool isStateless(Operation *op);

/// The integer or float that `value` is, or holds in every element, or null.
TypedAttr getSplatConstant(Value value);

/// A tensor or memref, and one of its dimensions.
using Dimension = std::pair<Value, unsigned>;

/// For the sizes that were asked for, where each was read. It keeps many
/// questions about one long chain from each walking all of it.
using SizeSources = DenseMap<Dimension, Dimension>;

/// The size of a tensor or memref in dimension `dim`. It is read from the
/// values that a result is made of, so that asking for a size never forces an
/// intermediate tensor to exist.
OpFoldResult getSize(OpBuilder &builder, Location loc, Value shaped,
                     unsigned dim, SizeSources *known = nullptr);

/// The sizes of a tensor or memref in the dimensions that its type leaves open.
SmallVector<Value> getDynamicSizes(OpBuilder &builder, Location loc,
                                   Value shaped, SizeSources *known = nullptr);

/// A constant with the element `scalar` and the shape of `like`, which is a
/// scalar, a vector or a ranked tensor.
Value createSplat(OpBuilder &builder, Location loc, TypedAttr scalar,
                  Value like);

/// As above, for the shape of `type` with the given dynamic sizes.
Value createSplat(OpBuilder &builder, Location loc, TypedAttr scalar, Type type,
                  ValueRange sizes);

} // namespace mlir::superopt::rvsdg

#endif // SUPEROPT_DIALECT_RVSDG_IR_VALUES_H
