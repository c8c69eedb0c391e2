//===- TensorMap.cpp - A product's operand as the copy engine sees it -----===//

#include "TensorMap.h"
#include "../Loops.h"
#include "../Maps.h"
#include "Hopper.h"
#include "superopt/Dialect/Superopt/IR/DeviceOps.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::superopt;

TensorMap::TensorMap(const ProductCall &call, unsigned stream,
                     Contraction::Group down, Contraction::Group across,
                     Value isTransposed, int64_t boxRows, Int &holds)
    : isTransposed(isTransposed), call(&call), stream(stream),
      boxRows(boxRows) {
  ImplicitLocOpBuilder &builder = call.builder;
  const NestValues::Stream &values = call.values.streams[stream];
  sizes = order(call.getCount(down), call.getCount(across));
  Value rowStride = call.getStride(stream, down, holds);
  strides = order(rowStride, call.getStride(stream, across, holds));
  holds = (Int(builder, values.address) % alignment).eq(0) &
          Int(builder, strides.front()).eq(1) & holds;
  strides.erase(strides.begin());
  if (hasBatch())
    for (unsigned loop : call.product.nest.getLoops(Contraction::Batch)) {
      sizes.push_back(call.values.sizes[loop]);
      strides.push_back(values.strides[loop]);
    }

  // Coordinates are signed words, and reach a tile past the end.
  constexpr int64_t maxSize = int64_t(1) << 30, maxBytes = int64_t(1) << 39;
  for (Value size : sizes)
    holds = (Int(builder, size) - 1).lt(maxSize) & holds;
  int64_t bytes = getStorageBytes(getElementType());
  for (auto [size, value] : llvm::zip(ArrayRef(sizes).drop_front(), strides)) {
    // A dimension of one element may have any stride, but the map may not.
    value = builder.createOrFold<arith::SelectOp>(
        Int(builder, size).eq(1), Int(builder, builder.getI64Type(), alignment),
        value);
    Int stride(builder, value);
    holds = (stride % (alignment / bytes)).eq(0) &
            (stride - 1).lt(maxBytes / bytes) & holds;
  }
}

SmallVector<Value> TensorMap::order(Value down, Value across) const {
  return {
      call->builder.createOrFold<arith::SelectOp>(isTransposed, down, across),
      call->builder.createOrFold<arith::SelectOp>(isTransposed, across, down)};
}

Type TensorMap::getElementType() const {
  return getElementTypeOrSelf(call->product.nest.streams[stream].memref);
}

void TensorMap::encode() {
  ImplicitLocOpBuilder &builder = call->builder;
  SmallVector<int32_t> box(sizes.size(), 1);
  box[0] = int32_t(swizzleBytes / getStorageBytes(getElementType()));
  box[1] = int32_t(boxRows);
  map = TensorMapOp::create(
      builder, LLVM::LLVMPointerType::get(builder.getContext()),
      call->values.streams[stream].pointer, getElementType(), sizes, strides,
      box, swizzleBytes);
}

SmallVector<Value> TensorMap::getCoordinates(Value down, Value across,
                                             Value batch) const {
  SmallVector<Value> coordinates = order(down, across);
  if (hasBatch())
    for (Value coordinate :
         delinearize(Int(call->builder, batch),
                     call->values.getSizes(Contraction::Batch)))
      coordinates.push_back(call->toWord(coordinate));
  return coordinates;
}

void superopt::passByValue(LaunchedKernel kernel) {
  Builder builder(kernel.function);
  Type type = LLVM::LLVMArrayType::get(builder.getI8Type(), tensorMapBytes);
  for (auto [index, operand] :
       llvm::enumerate(kernel.launch.getKernelOperands())) {
    if (!operand.getDefiningOp<TensorMapOp>())
      continue;
    kernel.function.setArgAttr(index, LLVM::LLVMDialect::getByValAttrName(),
                               TypeAttr::get(type));
    kernel.function.setArgAttr(index, LLVM::LLVMDialect::getAlignAttrName(),
                               builder.getI64IntegerAttr(64));
  }
}
