//===- Common.cpp - What the lowerings of host and GPU code share ---------===//

#include "Common.h"
#include "superopt/Lowering/Passes.h"

#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Conversion/ArithToLLVM/ArithToLLVM.h"
#include "mlir/Conversion/ControlFlowToLLVM/ControlFlowToLLVM.h"
#include "mlir/Conversion/FuncToLLVM/ConvertFuncToLLVM.h"
#include "mlir/Conversion/IndexToLLVM/IndexToLLVM.h"
#include "mlir/Conversion/MathToLLVM/MathToLLVM.h"
#include "mlir/Conversion/MemRefToLLVM/MemRefToLLVM.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Conversion/UBToLLVM/UBToLLVM.h"
#include "mlir/Conversion/VectorToLLVM/ConvertVectorToLLVM.h"
#include "mlir/Dialect/Affine/Transforms/Transforms.h"
#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/MemRef/Transforms/Transforms.h"
#include "mlir/Dialect/SCF/Transforms/Transforms.h"
#include "mlir/Dialect/Vector/Transforms/LoweringPatterns.h"
#include "mlir/Dialect/Vector/Transforms/VectorRewritePatterns.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

using namespace mlir;
using namespace mlir::superopt;

/// Runs the expansions that need a greedy driver, on their own ops alone.
static void expandGreedily(Operation *root) {
  SmallVector<Operation *> ops;
  root->walk([&](Operation *op) {
    if (isa<memref::SubViewOp, memref::ExpandShapeOp, memref::CollapseShapeOp,
            memref::ReshapeOp, affine::AffineDelinearizeIndexOp,
            affine::AffineLinearizeIndexOp>(op) ||
        isa_and_nonnull<vector::VectorDialect>(op->getDialect()))
      ops.push_back(op);
  });
  RewritePatternSet patterns(root->getContext());
  memref::populateExpandOpsPatterns(patterns);
  memref::populateExpandStridedMetadataPatterns(patterns);
  affine::populateAffineExpandIndexOpsPatterns(patterns);
  vector::populateVectorBroadcastLoweringPatterns(patterns);
  vector::populateVectorMaskOpLoweringPatterns(patterns);
  vector::populateVectorMaskMaterializationPatterns(
      patterns, /*force32BitVectorIndices=*/false);
  vector::populateVectorShapeCastLoweringPatterns(patterns);
  vector::populateVectorTransferLoweringPatterns(patterns,
                                                 /*maxTransferRank=*/1);
  (void)applyOpPatternsGreedily(
      ops, std::move(patterns),
      GreedyRewriteConfig()
          .setStrictness(GreedyRewriteStrictness::ExistingAndNewOps)
          .enableFolding(false));
}

LogicalResult superopt::expandToBranches(Operation *root) {
  // The conversion below fails on this op.
  root->walk([](scf::ForallOp op) {
    IRRewriter rewriter(op);
    (void)scf::forallToForLoop(rewriter, op);
  });
  expandGreedily(root);
  RewritePatternSet patterns(root->getContext());
  populateAffineToStdConversionPatterns(patterns);
  populateAffineToVectorConversionPatterns(patterns);
  arith::populateCeilFloorDivExpandOpsPatterns(patterns);
  populateSCFToControlFlowConversionPatterns(patterns);
  ConversionTarget target(*root->getContext());
  target.addIllegalDialect<affine::AffineDialect, scf::SCFDialect>();
  target.addIllegalOp<arith::CeilDivSIOp, arith::CeilDivUIOp,
                      arith::FloorDivSIOp>();
  target.markUnknownOpDynamicallyLegal([](Operation *) { return true; });
  return convertWithoutFolding(root, target, std::move(patterns));
}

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

LogicalResult superopt::finishConversion(Operation *root) {
  SmallVector<UnrealizedConversionCastOp> casts, remaining;
  WalkResult result =
      root->walk<WalkOrder::PreOrder>([&](Operation *op) -> WalkResult {
        allowNegativeStrides(op);
        if (auto cast = dyn_cast<UnrealizedConversionCastOp>(op))
          casts.push_back(cast);
        else if (op != root && !isa<gpu::BinaryOp>(op) &&
                 !isa_and_nonnull<LLVM::LLVMDialect, NVVM::NVVMDialect>(
                     op->getDialect()))
          return emitError(op->getLoc()) << "the back end cannot compile this '"
                                         << op->getName() << "'";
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

Value superopt::castTo(ImplicitLocOpBuilder &builder, Type type, Value value) {
  if (value.getType() == type)
    return value;
  return UnrealizedConversionCastOp::create(builder, type, value).getResult(0);
}

Value superopt::createInteger(ImplicitLocOpBuilder &builder, unsigned width,
                              int64_t value) {
  return LLVM::ConstantOp::create(builder, builder.getIntegerType(width),
                                  value);
}

Value superopt::getField(ImplicitLocOpBuilder &builder, Value pointer,
                         Type type, int32_t index) {
  return LLVM::GEPOp::create(builder, pointer.getType(), type, pointer,
                             ArrayRef<LLVM::GEPArg>{0, index});
}

LLVM::AllocaOp superopt::spill(ImplicitLocOpBuilder &builder,
                               ValueRange values) {
  MLIRContext *context = builder.getContext();
  auto type = LLVM::LLVMStructType::getLiteral(
      context, llvm::to_vector(values.getTypes()));
  Region *body = builder.getBlock()->getParent();
  while (!isa<func::FuncOp>(body->getParentOp()))
    body = body->getParentRegion();
  auto top =
      ImplicitLocOpBuilder::atBlockBegin(builder.getLoc(), &body->front());
  auto slot = LLVM::AllocaOp::create(top, LLVM::LLVMPointerType::get(context),
                                     type, createInteger(top, 64, 1));
  for (auto [index, value] : llvm::enumerate(values))
    LLVM::StoreOp::create(builder, value, getField(builder, slot, type, index));
  return slot;
}
