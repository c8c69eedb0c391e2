//===- Values.cpp - Pure values that may be scalars or tensors ------------===//

#include "superopt/Dialect/RVSDG/IR/Values.h"
#include "superopt/Dialect/RVSDG/IR/RVSDG.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::superopt;

TypedAttr rvsdg::getSplatConstant(Value value) {
  while (auto view = value.getDefiningOp<ViewOp>())
    value = view.getSource();
  auto constant = value.getDefiningOp<arith::ConstantOp>();
  if (!constant)
    return {};
  Attribute attr = constant.getValue();
  if (auto splat = dyn_cast<SplatElementsAttr>(attr))
    attr = splat.getSplatValue<Attribute>();
  return isa<IntegerAttr, FloatAttr>(attr) ? cast<TypedAttr>(attr) : nullptr;
}

/// An operand of the same shape as the result of `op`, if it is elementwise.
static Value getOperandOfSameShape(Operation *op) {
  if (!op || !op->hasTrait<OpTrait::Elementwise>())
    return {};
  auto operand = llvm::find_if(op->getOperands(), [](Value value) {
    return isa<RankedTensorType>(value.getType());
  });
  return operand == op->operand_end() ? Value() : *operand;
}

OpFoldResult rvsdg::getSize(OpBuilder &builder, Location loc, Value shaped,
                            unsigned dim) {
  while (Value operand = getOperandOfSameShape(shaped.getDefiningOp()))
    shaped = operand;
  if (auto read = shaped.getDefiningOp<ReadOp>())
    shaped = read.getBuffer();

  auto type = cast<ShapedType>(shaped.getType());
  if (!type.isDynamicDim(dim))
    return builder.getIndexAttr(type.getDimSize(dim));
  if (auto view = shaped.getDefiningOp<ViewOp>())
    return view.getSizes()[type.getDynamicDimIndex(dim)];
  if (auto empty = shaped.getDefiningOp<tensor::EmptyOp>())
    return empty.getDynamicSize(dim);
  if (isa<MemRefType>(type))
    return memref::DimOp::create(builder, loc, shaped, dim).getResult();
  return tensor::DimOp::create(builder, loc, shaped, dim).getResult();
}

SmallVector<Value> rvsdg::getDynamicSizes(OpBuilder &builder, Location loc,
                                          Value shaped) {
  SmallVector<Value> sizes;
  for (auto [dim, size] :
       llvm::enumerate(cast<ShapedType>(shaped.getType()).getShape())) {
    if (ShapedType::isStatic(size))
      continue;
    OpFoldResult known = getSize(builder, loc, shaped, dim);
    if (auto value = dyn_cast<Value>(known))
      sizes.push_back(value);
    else
      sizes.push_back(arith::ConstantOp::create(
          builder, loc, cast<IntegerAttr>(cast<Attribute>(known))));
  }
  return sizes;
}

Value rvsdg::createSplat(OpBuilder &builder, Location loc, TypedAttr scalar,
                         Value like) {
  SmallVector<Value> sizes;
  if (isa<RankedTensorType>(like.getType()))
    sizes = getDynamicSizes(builder, loc, like);
  return createSplat(builder, loc, scalar, like.getType(), sizes);
}

Value rvsdg::createSplat(OpBuilder &builder, Location loc, TypedAttr scalar,
                         Type type, ValueRange sizes) {
  if (auto vector = dyn_cast<VectorType>(type))
    return arith::ConstantOp::create(
        builder, loc,
        DenseElementsAttr::get(vector.clone(scalar.getType()), scalar));
  Value constant = arith::ConstantOp::create(builder, loc, scalar);
  auto tensor = dyn_cast<RankedTensorType>(type);
  if (!tensor)
    return constant;
  return ViewOp::create(
      builder, loc, tensor.clone(scalar.getType()), constant, sizes,
      AffineMap::get(tensor.getRank(), /*symbolCount=*/0, type.getContext()));
}

void rvsdg::eraseDeadValues(Region &region) {
  for (Block &block : region) {
    for (Operation &op : llvm::make_early_inc_range(llvm::reverse(block))) {
      if (isa<LambdaOp>(op))
        eraseDeadValues(cast<LambdaOp>(op).getBody());
      else if (isa<GammaOp, ThetaOp, ForOp>(op))
        llvm::for_each(op.getRegions(), eraseDeadValues);
      else if (isOpTriviallyDead(&op) && !op.hasAttr("superopt.keep"))
        op.erase();
    }
  }
}
