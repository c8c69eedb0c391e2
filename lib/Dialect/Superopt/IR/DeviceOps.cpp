//===- DeviceOps.cpp - What host code asks of a GPU -----------------------===//

#include "superopt/Dialect/Superopt/IR/DeviceOps.h"

#include "mlir/IR/Builders.h"

using namespace mlir;
using namespace mlir::superopt;

#include "superopt/Dialect/Superopt/IR/DeviceEnums.cpp.inc"

#define GET_OP_CLASSES
#include "superopt/Dialect/Superopt/IR/DeviceOps.cpp.inc"

LogicalResult TensorMapOp::verify() {
  size_t rank = getSizes().size();
  if (rank < 1 || rank > 5)
    return emitOpError("must have from 1 to 5 dimensions");
  if (getStrides().size() != rank - 1 || getBox().size() != rank)
    return emitOpError("must have a box size for each dimension, and a stride "
                       "for each but the first");
  if (!getElement().isIntOrFloat() ||
      !llvm::is_contained({8u, 16u, 32u, 64u},
                          getElement().getIntOrFloatBitWidth()))
    return emitOpError("must have elements of 8, 16, 32 or 64 bits");
  if (!llvm::is_contained({0u, 32u, 64u, 128u}, getSwizzle()))
    return emitOpError("must have a swizzle of 0, 32, 64 or 128 bytes");
  return success();
}

LogicalResult CublasOp::verify() {
  for (ValueRange list : {getSizes(), getLhs(), getRhs(), getOut()})
    if (list.size() != 4)
      return emitOpError("must have four sizes, and four numbers for a matrix");
  for (Type type : {getFactorType(), getOutType()})
    if (!isa<Float16Type, BFloat16Type, FloatTF32Type, Float32Type,
             Float64Type>(type))
      return emitOpError("cannot have elements of type ") << type;
  return success();
}
