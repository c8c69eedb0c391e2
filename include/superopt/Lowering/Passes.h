//===- Passes.h - Lowering to LLVM and NVVM -------------------------------===//

#ifndef SUPEROPT_LOWERING_PASSES_H
#define SUPEROPT_LOWERING_PASSES_H

#include "superopt/Dialect/Superopt/IR/Superopt.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Pass/Pass.h"

namespace mlir::superopt {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "superopt/Lowering/Passes.h.inc"

} // namespace mlir::superopt

#endif // SUPEROPT_LOWERING_PASSES_H
