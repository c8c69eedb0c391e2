//===- Conversion.cpp - What the conversions of host and GPU code share ---===//

#include "Conversion.h"
#include "superopt/Lowering/Passes.h"
#include "superopt/Support/Rewriting.h"

#include "mlir/Conversion/ArithToLLVM/ArithToLLVM.h"
#include "mlir/Conversion/ControlFlowToLLVM/ControlFlowToLLVM.h"
#include "mlir/Conversion/FuncToLLVM/ConvertFuncToLLVM.h"
#include "mlir/Conversion/IndexToLLVM/IndexToLLVM.h"
#include "mlir/Conversion/MathToLLVM/MathToLLVM.h"
#include "mlir/Conversion/MemRefToLLVM/MemRefToLLVM.h"
#include "mlir/Conversion/UBToLLVM/UBToLLVM.h"
#include "mlir/Conversion/VectorToLLVM/ConvertVectorToLLVM.h"

using namespace mlir;
using namespace mlir::superopt;

void superopt::populateCommonPatterns(const LLVMTypeConverter &converter,
                                      RewritePatternSet &patterns) {
  arith::populateArithToLLVMConversionPatterns(converter, patterns);
  cf::populateControlFlowToLLVMConversionPatterns(converter, patterns);
  populateFuncToLLVMConversionPatterns(converter, patterns);
  index::populateIndexToLLVMConversionPatterns(converter, patterns);
  populateMathToLLVMConversionPatterns(converter, patterns,
                                       /*approximateLog1p=*/false);
  populateFinalizeMemRefToLLVMConversionPatterns(converter, patterns);
  ub::populateUBToLLVMConversionPatterns(converter, patterns);
  populateVectorToLLVMConversionPatterns(converter, patterns);
}

LogicalResult superopt::convertWithoutFolding(Operation *root,
                                              const ConversionTarget &target,
                                              RewritePatternSet &&patterns) {
  ConversionConfig config;
  config.foldingMode = DialectConversionFoldingMode::Never;
  return applyPartialConversion(root, target, std::move(patterns), config);
}

/// Upstream promises LLVM that addresses only grow, but a stride may be
/// negative.
static void allowNegativeStrides(Operation *op) {
  if (auto gep = dyn_cast<LLVM::GEPOp>(op))
    gep.setNoWrapFlags(
        bitEnumClear(gep.getNoWrapFlags(), LLVM::GEPNoWrapFlags::nuw));
  auto clear = [](auto arithmetic) {
    if (arithmetic && arithmetic.getType().isInteger(64))
      arithmetic.setOverflowFlags(bitEnumClear(
          arithmetic.getOverflowFlags(), LLVM::IntegerOverflowFlags::nuw));
  };
  clear(dyn_cast<LLVM::AddOp>(op));
  clear(dyn_cast<LLVM::MulOp>(op));
}

/// LLVM takes a product of sign-extended bits for 0 or 1, which is right only
/// for an even number of them. So this adds a factor of 1.
static void evenOutProduct(LLVM::vector_reduce_mul product) {
  Value factors = product.getIn();
  auto type = cast<VectorType>(factors.getType());
  if (type.getNumElements() % 2 == 0)
    return;
  ImplicitLocOpBuilder builder(product.getLoc(), product);
  Value ones =
      LLVM::ConstantOp::create(builder, type, builder.getOneAttr(type));
  product.getInMutable().assign(LLVM::ShuffleVectorOp::create(
      builder, factors, ones,
      llvm::to_vector(llvm::seq<int32_t>(type.getNumElements() + 1))));
}

LogicalResult superopt::finishConversion(Operation *root) {
  SmallVector<UnrealizedConversionCastOp> casts, remaining;
  WalkResult result =
      root->walk<WalkOrder::PreOrder>([&](Operation *op) -> WalkResult {
        allowNegativeStrides(op);
        if (auto product = dyn_cast<LLVM::vector_reduce_mul>(op))
          evenOutProduct(product);
        if (auto cast = dyn_cast<UnrealizedConversionCastOp>(op))
          casts.push_back(cast);
        else if (op != root && !isa<gpu::BinaryOp>(op) &&
                 !isa_and_nonnull<LLVM::LLVMDialect, NVVM::NVVMDialect>(
                     op->getDialect()))
          return emitCannotCompile(op);
        return success();
      });
  if (result.wasInterrupted())
    return failure();
  reconcileUnrealizedCasts(casts, &remaining);
  if (remaining.empty())
    return success();
  return emitError(remaining.front().getLoc())
         << "the back end cannot convert "
         << remaining.front().getOperandTypes() << " to "
         << remaining.front().getResultTypes();
}
