//===- Passes.h - Fusion, buffers and schedules ---------------------------===//

#ifndef SUPEROPT_SCHEDULE_PASSES_H
#define SUPEROPT_SCHEDULE_PASSES_H

#include "superopt/Dialect/Superopt/IR/Superopt.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Pass/Pass.h"

namespace mlir::superopt {

/// On a function whose kernels may be rewritten by real-number algebra.
constexpr StringLiteral relaxedAttrName = "superopt.relaxed";

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "superopt/Schedule/Passes.h.inc"

} // namespace mlir::superopt

#endif // SUPEROPT_SCHEDULE_PASSES_H
