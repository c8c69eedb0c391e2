//===- ExpandVectors.cpp - From n-D vector ops to simple ones -------------===//

#include "Conversion.h"
#include "superopt/Lowering/Passes.h"

#include "mlir/Conversion/VectorToSCF/VectorToSCF.h"
#include "mlir/Dialect/Vector/Transforms/LoweringPatterns.h"
#include "mlir/Dialect/Vector/Transforms/VectorRewritePatterns.h"

using namespace mlir;
using namespace mlir::superopt;

namespace {
/// Upstream's patterns count on the vector dialect's folders, which only move
/// elements. For one, a broadcast to its own type would become a splat.
struct FoldVectorOp : RewritePattern {
  explicit FoldVectorOp(MLIRContext *context)
      : RewritePattern(MatchAnyOpTypeTag(), /*benefit=*/100, context) {}

  LogicalResult matchAndRewrite(Operation *op,
                                PatternRewriter &rewriter) const override {
    SmallVector<Value> results;
    if (!isa_and_nonnull<vector::VectorDialect>(op->getDialect()) ||
        failed(rewriter.tryFold(op, results)))
      return failure();
    if (results.empty())
      rewriter.modifyOpInPlace(op, [] {});
    else
      rewriter.replaceOp(op, results);
    return success();
  }
};
} // namespace

static void populateTransferUnrolling(RewritePatternSet &patterns) {
  vector::populateVectorTransferPermutationMapLoweringPatterns(patterns);
  populateVectorToSCFConversionPatterns(
      patterns, VectorTransferToSCFOptions().enableFullUnroll());
}

static bool isWideRead(Operation *op) {
  auto read = dyn_cast<vector::TransferReadOp>(op);
  return read && read.getVectorType().getRank() > 1;
}

void superopt::unrollVectorReads(Operation *root) {
  auto visit = [](Operation *op) {
    return WalkResult(failure(isWideRead(op)));
  };
  if (!root->walk(visit).wasInterrupted())
    return;
  RewritePatternSet masks(root->getContext());
  vector::populateVectorMaskLoweringPatternsForSideEffectingOps(masks);
  applyGreedily(root, std::move(masks), llvm::IsaPred<vector::MaskOp>);

  // The unrolling takes a read's only user for an insertion that it has made
  // itself, so a cast hides the users for the while.
  SmallVector<UnrealizedConversionCastOp> casts;
  root->walk([&](vector::TransferReadOp read) {
    if (!isWideRead(read) || read.isMasked() || read->use_empty())
      return;
    OpBuilder builder(read->getNextNode());
    auto cast = UnrealizedConversionCastOp::create(
        builder, read.getLoc(), read.getType(), read.getResult());
    read.getResult().replaceAllUsesExcept(cast.getResult(0), cast);
    casts.push_back(cast);
  });
  RewritePatternSet patterns(root->getContext());
  populateTransferUnrolling(patterns);
  applyGreedily(root, std::move(patterns), isWideRead);
  for (UnrealizedConversionCastOp cast : casts) {
    cast.replaceAllUsesWith(cast.getInputs());
    cast.erase();
  }
}

void superopt::populateVectorExpansions(RewritePatternSet &patterns) {
  patterns.add<FoldVectorOp>(patterns.getContext());
  vector::populateVectorBroadcastLoweringPatterns(patterns);
  vector::populateVectorBitCastLoweringPatterns(patterns);
  vector::populateVectorContractLoweringPatterns(
      patterns, vector::VectorContractLowering::OuterProduct);
  vector::populateVectorGatherLoweringPatterns(patterns);
  vector::populateVectorInsertExtractStridedSliceTransforms(patterns);
  vector::populateVectorInterleaveLoweringPatterns(patterns);
  vector::populateVectorMaskLoweringPatternsForSideEffectingOps(patterns);
  vector::populateVectorMaskOpLoweringPatterns(patterns);
  vector::MaskOp::getCanonicalizationPatterns(patterns, patterns.getContext());
  vector::populateVectorMultiReductionLoweringPatterns(
      patterns, vector::VectorMultiReductionLowering::InnerParallel);
  vector::populateVectorRankReducingFMAPattern(patterns);
  vector::populateVectorScanLoweringPatterns(patterns);
  vector::populateVectorStepLoweringPatterns(patterns);
  vector::populateVectorTransposeLoweringPatterns(
      patterns, vector::VectorTransposeLowering::Shuffle1D);
  vector::populateVectorFromElementsUnrollPatterns(patterns);
  vector::populateVectorToElementsUnrollPatterns(patterns);
  populateTransferUnrolling(patterns);
  vector::populateVectorMaskMaterializationPatterns(
      patterns, /*force32BitVectorIndices=*/false);
  vector::populateVectorShapeCastLoweringPatterns(patterns);
  vector::populateVectorTransferLoweringPatterns(patterns,
                                                 /*maxTransferRank=*/1);
}
