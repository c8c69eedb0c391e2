//===- Unsupported.cpp - What must not reach upstream's lowerings ---------===//
//
// They would crash on these, or report them without a place.
//
//===----------------------------------------------------------------------===//

#include "Conversion.h"
#include "superopt/Lowering/Passes.h"
#include "superopt/Support/Affine.h"

#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::superopt;

static LogicalResult checkMemRef(Type type, Location loc) {
  auto memref = dyn_cast<MemRefType>(type);
  if (!memref)
    return success();
  if (!memref.isStrided())
    return emitError(loc) << "the back end needs strided memrefs, not " << type;
  Attribute space = memref.getMemorySpace();
  if (space && !isa<IntegerAttr, gpu::AddressSpaceAttr>(space))
    return emitError(loc) << "the back end does not know the memory space of "
                          << type;
  return success();
}

/// LLVM declares other parameters with a type or a size that is wrong in PTX.
static bool canPassToKernel(Type type) {
  auto integer = dyn_cast<IntegerType>(getElementTypeOrSelf(type));
  if (!integer || isa<BaseMemRefType>(type) || type.isInteger(1))
    return true;
  return integer.getWidth() >= 8 && llvm::isPowerOf2_32(integer.getWidth());
}

static LogicalResult checkOnGpu(Operation *op) {
  if (auto kernel = dyn_cast<gpu::GPUFuncOp>(op))
    for (Type type : kernel.getArgumentTypes())
      if (!canPassToKernel(type))
        return emitError(op->getLoc())
               << "a GPU kernel cannot take " << type << " from the host";
  if (isa<vector::PrintOp>(op))
    return emitError(op->getLoc(), "'vector.print' cannot run on a GPU");
  // These need library functions, which a GPU lacks.
  bool converts =
      isa<arith::FPToSIOp, arith::FPToUIOp, arith::SIToFPOp, arith::UIToFPOp>(
          op);
  for (TypeRange types :
       {TypeRange(op->getOperandTypes()), TypeRange(op->getResultTypes())}) {
    for (Type type : types) {
      type = getElementTypeOrSelf(type);
      if ((isa<FloatType>(type) || (converts && isa<IntegerType>(type))) &&
          type.getIntOrFloatBitWidth() > 64)
        return emitError(op->getLoc())
               << "'" << op->getName() << "' cannot run on a GPU with " << type;
    }
  }
  return success();
}

static LogicalResult checkSupport(Operation *op, bool isGpu) {
  for (Type type : op->getResultTypes())
    if (failed(checkMemRef(type, op->getLoc())))
      return failure();
  if (auto function = dyn_cast<FunctionOpInterface>(op))
    for (Type type : llvm::concat<const Type>(function.getArgumentTypes(),
                                              function.getResultTypes()))
      if (failed(checkMemRef(type, op->getLoc())))
        return failure();
  if (isa<vector::VectorScaleOp>(op))
    return emitError(op->getLoc(), "no target has scalable vectors");
  if (auto atomic = dyn_cast<memref::GenericAtomicRMWOp>(op);
      atomic && !atomic.getType().isIntOrIndex())
    return emitError(
        op->getLoc(),
        "the back end compiles an atomic with a body only on integers");
  if (auto global = dyn_cast<memref::GlobalOp>(op))
    return checkMemRef(global.getType(), op->getLoc());
  return isGpu ? checkOnGpu(op) : success();
}

LogicalResult superopt::refuseUnsupported(Operation *root) {
  if (Operation *loop = findAssigningReduction(root))
    return emitError(loop->getLoc(),
                     "the back end cannot compile the reduction 'assign'");
  bool isGpu = isa<gpu::GPUModuleOp>(root);
  auto visit = [&](Operation *op) {
    return WalkResult(checkSupport(op, isGpu));
  };
  return failure(root->walk(visit).wasInterrupted());
}
