//===- ExpandVectors.cpp - From n-D vector ops to simple ones -------------===//

#include "Conversion.h"
#include "superopt/Lowering/Passes.h"
#include "superopt/Support/Rewriting.h"

#include "mlir/Conversion/VectorToSCF/VectorToSCF.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Dialect/Vector/Transforms/LoweringPatterns.h"
#include "mlir/Dialect/Vector/Transforms/VectorRewritePatterns.h"

using namespace mlir;
using namespace mlir::superopt;

/// That of a mask never settles, and that of a bitcast crashes on an index.
static bool hasSoundFolder(Operation *op) {
  if (auto cast = dyn_cast<vector::BitCastOp>(op))
    return !cast.getSourceVectorType().getElementType().isIndex() &&
           !cast.getResultVectorType().getElementType().isIndex();
  return isa_and_nonnull<vector::VectorDialect>(op->getDialect()) &&
         !isa<vector::MaskOp>(op);
}

namespace {
/// Upstream's patterns count on the vector dialect's folders, which only move
/// elements. For one, a broadcast to its own type would become a splat.
struct FoldVectorOp : RewritePattern {
  explicit FoldVectorOp(MLIRContext *context)
      : RewritePattern(MatchAnyOpTypeTag(), /*benefit=*/100, context) {}

  LogicalResult matchAndRewrite(Operation *op,
                                PatternRewriter &rewriter) const override {
    SmallVector<Value> results;
    if (!hasSoundFolder(op) || failed(rewriter.tryFold(op, results)))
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

/// Upstream confuses the axes of a mask if a transfer skips one of its
/// memref's, so such a transfer moves its elements one by one.
static void scalarizeTransfer(VectorTransferOpInterface op) {
  VectorType type = op.getVectorType();
  AffineMap map = op.getPermutationMap();
  SmallVector<unsigned> permutation;
  if (!op.getMask() || type.getRank() < 2 || type.isScalable() ||
      op.getShapedType().getElementType() != type.getElementType() ||
      map.isPermutationOfMinorIdentityWithBroadcasting(permutation))
    return;

  ImplicitLocOpBuilder builder(op.getLoc(), op);
  auto read = dyn_cast<vector::TransferReadOp>(op.getOperation());
  Value vector =
      read ? vector::BroadcastOp::create(builder, type, read.getPadding())
                 .getResult()
           : op.getVector();
  SmallVector<int64_t> strides = computeStrides(type.getShape());
  for (int64_t lane : llvm::seq(type.getNumElements())) {
    // The mask has the memref's axes that the transfer uses, in their order.
    SmallVector<int64_t> position = delinearize(lane, strides), inMask;
    SmallVector<Value> indices = op.getIndices(), conditions;
    for (auto [dim, index] : llvm::enumerate(indices)) {
      std::optional<unsigned> axis =
          map.getResultPosition(builder.getAffineDimExpr(dim));
      if (!axis)
        continue;
      inMask.push_back(position[*axis]);
      index = arith::AddIOp::create(
          builder, index,
          arith::ConstantIndexOp::create(builder, position[*axis]));
      if (!op.isDimInBounds(*axis))
        conditions.push_back(arith::CmpIOp::create(
            builder, arith::CmpIPredicate::slt, index,
            memref::DimOp::create(builder, op.getBase(), dim)));
    }
    Value isOn = vector::ExtractOp::create(builder, op.getMask(), inMask);
    for (Value condition : conditions)
      isOn = arith::AndIOp::create(builder, isOn, condition);

    auto access = [&](OpBuilder &inner, Location loc) {
      SmallVector<Value> results;
      if (read)
        results.push_back(vector::InsertOp::create(
            inner, loc,
            memref::LoadOp::create(inner, loc, op.getBase(), indices), vector,
            position));
      else
        memref::StoreOp::create(
            inner, loc, vector::ExtractOp::create(inner, loc, vector, position),
            op.getBase(), indices);
      scf::YieldOp::create(inner, loc, results);
    };
    auto skip = [&](OpBuilder &inner, Location loc) {
      scf::YieldOp::create(inner, loc,
                           read ? ValueRange(vector) : ValueRange());
    };
    auto branch = scf::IfOp::create(builder, isOn, access, skip);
    if (read)
      vector = branch.getResult(0);
  }
  if (read)
    read.replaceAllUsesWith(vector);
  op.erase();
}

/// Outer products would not transpose the mask with the result. The other
/// lowering needs operands of the result's type.
static void lowerMaskedContractions(Operation *root) {
  auto isMasked = [](Operation *op) {
    return isa<vector::ContractionOp>(op) &&
           isa<vector::MaskOp>(op->getParentOp());
  };
  root->walk([&](vector::ContractionOp op) {
    if (!isMasked(op))
      return;
    ImplicitLocOpBuilder builder(op.getLoc(), op->getParentOp());
    Type element = getElementTypeOrSelf(op.getAccType());
    for (OpOperand *factor : {&op.getLhsMutable(), &op.getRhsMutable()}) {
      auto type = cast<VectorType>(factor->get().getType());
      if (type.getElementType() == element)
        continue;
      if (isa<FloatType>(element))
        factor->set(
            arith::ExtFOp::create(builder, type.clone(element), factor->get()));
      else
        factor->set(arith::ExtSIOp::create(builder, type.clone(element),
                                           factor->get()));
    }
  });
  RewritePatternSet patterns(root->getContext());
  vector::populateVectorContractLoweringPatterns(
      patterns, vector::VectorContractLowering::Dot);
  applyGreedily(root, std::move(patterns), isMasked);
}

static void unrollReads(Operation *root) {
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

void superopt::prepareVectorOps(Operation *root) {
  bool hasMasks = false, hasWideTransfers = false;
  root->walk([&](Operation *op) {
    hasMasks |= isa<vector::MaskOp>(op);
    if (auto transfer = dyn_cast<VectorTransferOpInterface>(op))
      hasWideTransfers |= transfer.getVectorType().getRank() > 1;
    // The folder of an extraction crashes on this.
    if (auto transpose = dyn_cast<vector::TransposeOp>(op);
        transpose && transpose.getPermutation().empty()) {
      transpose.replaceAllUsesWith(transpose.getVector());
      transpose.erase();
    }
  });
  if (hasMasks) {
    unwrapMaskedAccesses(root);
    lowerMaskedContractions(root);
  }
  if (hasWideTransfers) {
    root->walk(scalarizeTransfer);
    unrollReads(root);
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
