//===- DeviceOps.h - What host code asks of a GPU -------------------------===//

#ifndef SUPEROPT_DIALECT_SUPEROPT_IR_DEVICEOPS_H
#define SUPEROPT_DIALECT_SUPEROPT_IR_DEVICEOPS_H

#include "superopt/Dialect/Superopt/IR/Superopt.h"

#include "mlir/Dialect/LLVMIR/LLVMTypes.h"

#include "superopt/Dialect/Superopt/IR/DeviceEnums.h.inc"

#define GET_OP_CLASSES
#include "superopt/Dialect/Superopt/IR/DeviceOps.h.inc"

namespace mlir::superopt {

/// The size and the alignment of what `superopt.tensor_map` points to.
constexpr int64_t tensorMapBytes = 128;

} // namespace mlir::superopt

#endif // SUPEROPT_DIALECT_SUPEROPT_IR_DEVICEOPS_H
