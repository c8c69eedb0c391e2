//===- Expand.cpp - Ops that have no direct conversion to LLVM ------------===//

#include "Conversion.h"
#include "superopt/Lowering/Passes.h"
#include "superopt/Support/Rewriting.h"

#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Dialect/Affine/Transforms/Transforms.h"
#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/MemRef/Transforms/Transforms.h"
#include "mlir/Dialect/SCF/Transforms/Transforms.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace mlir::superopt;

static bool mayNeedExpansion(Operation *op) {
  return isa<memref::SubViewOp, memref::CollapseShapeOp, memref::ReshapeOp,
             affine::AffineDelinearizeIndexOp, affine::AffineLinearizeIndexOp>(
             op) ||
         isa_and_nonnull<vector::VectorDialect>(op->getDialect());
}

/// Upstream ignores the sizes that the op is given, and crashes where a
/// dimension has two dynamic parts.
static void lowerExpansion(memref::ExpandShapeOp op) {
  ImplicitLocOpBuilder builder(op.getLoc(), op);
  MemRefType type = op.getResultType();
  auto source = memref::ExtractStridedMetadataOp::create(builder, op.getSrc());
  SmallVector<Value> sizes = getValueOrCreateConstantIndexOp(
      builder, op.getLoc(), op.getMixedOutputShape());
  // A scalar has no groups, and expands to dimensions of size 1.
  SmallVector<Value> strides = sizes;
  for (auto [group, innermost] :
       llvm::zip(op.getReassociationIndices(), source.getStrides())) {
    strides[group.back()] = innermost;
    for (int64_t dim : llvm::reverse(ArrayRef(group).drop_back()))
      strides[dim] =
          arith::MulIOp::create(builder, strides[dim + 1], sizes[dim + 1]);
  }
  auto mix = [&](ArrayRef<int64_t> known, ValueRange values) {
    SmallVector<OpFoldResult> mixed;
    for (auto [constant, value] : llvm::zip(known, values))
      mixed.push_back(ShapedType::isStatic(constant)
                          ? OpFoldResult(builder.getIndexAttr(constant))
                          : value);
    return mixed;
  };
  auto [knownStrides, knownOffset] = type.getStridesAndOffset();
  op->replaceAllUsesWith(memref::ReinterpretCastOp::create(
      builder, type, source.getBaseBuffer(),
      mix(knownOffset, source.getOffset())[0], mix(type.getShape(), sizes),
      mix(knownStrides, strides)));
  op.erase();
}

/// Runs the expansions that need a greedy driver.
static void expandGreedily(Operation *root) {
  prepareVectorOps(root);
  RewritePatternSet patterns(root->getContext());
  memref::populateExpandOpsPatterns(patterns);
  memref::populateExpandStridedMetadataPatterns(patterns);
  affine::populateAffineExpandIndexOpsPatterns(patterns);
  populateVectorExpansions(patterns);
  applyGreedily(root, std::move(patterns), mayNeedExpansion);
}

/// Upstream passes the address to `free` as it is.
static void freeInDefaultSpace(memref::DeallocOp op) {
  auto type = dyn_cast<MemRefType>(op.getMemref().getType());
  if (!type || !type.getMemorySpace())
    return;
  OpBuilder builder(op);
  op.getMemrefMutable().assign(memref::MemorySpaceCastOp::create(
      builder, op.getLoc(),
      MemRefType(MemRefType::Builder(type).setMemorySpace({})),
      op.getMemref()));
}

static void lowerForall(scf::ForallOp op) {
  IRRewriter rewriter(op);
  if (op.getRank() > 0)
    return (void)scf::forallToForLoop(rewriter, op);
  // Upstream crashes without a loop to make.
  if (op.getNumResults() == 0) {
    rewriter.eraseOp(op.getTerminator());
    rewriter.inlineBlockBefore(op.getBody(), op);
    rewriter.eraseOp(op);
  }
}

/// Upstream's lowering compares only the low 32 bits.
static LogicalResult lowerSwitch(scf::IndexSwitchOp op,
                                 PatternRewriter &rewriter) {
  Location loc = op.getLoc();
  Block *before = op->getBlock();
  Block *rest = rewriter.splitBlock(before, op->getIterator());
  Block *join = rewriter.createBlock(rest, op.getResultTypes(),
                                     SmallVector(op.getNumResults(), loc));
  cf::BranchOp::create(rewriter, loc, rest);
  // The default comes first.
  SmallVector<Block *> arms;
  for (Region &arm : op->getRegions()) {
    Operation *yield = arm.back().getTerminator();
    rewriter.setInsertionPoint(yield);
    rewriter.replaceOpWithNewOp<cf::BranchOp>(yield, join,
                                              yield->getOperands());
    arms.push_back(&arm.front());
    rewriter.inlineRegionBefore(arm, join);
  }
  rewriter.setInsertionPointToEnd(before);
  Value flag = arith::IndexCastOp::create(rewriter, loc, rewriter.getI64Type(),
                                          op.getArg());
  auto cases = llvm::map_to_vector(op.getCases(), [](int64_t value) {
    return APInt(/*numBits=*/64, value, /*isSigned=*/true);
  });
  cf::SwitchOp::create(rewriter, loc, flag, arms[0], ValueRange(), cases,
                       ArrayRef(arms).drop_front(),
                       SmallVector<ValueRange>(cases.size()));
  rewriter.replaceOp(op, join->getArguments());
  return success();
}

LogicalResult superopt::expandToBranches(Operation *root) {
  // Conversions do not visit what cannot be reached.
  IRRewriter rewriter(root->getContext());
  (void)eraseUnreachableBlocks(rewriter, root->getRegions());
  if (failed(refuseUnsupported(root)))
    return failure();
  // The conversion below fails on this op.
  root->walk(lowerForall);
  root->walk(freeInDefaultSpace);
  root->walk(lowerExpansion);
  expandGreedily(root);

  // A parallel loop must be whole before it is lowered again.
  RewritePatternSet affinePatterns(root->getContext());
  populateAffineToStdConversionPatterns(affinePatterns);
  populateAffineToVectorConversionPatterns(affinePatterns);
  ConversionTarget target(*root->getContext());
  target.addIllegalDialect<affine::AffineDialect>();
  target.markUnknownOpDynamicallyLegal([](Operation *) { return true; });
  if (failed(convertWithoutFolding(root, target, std::move(affinePatterns))))
    return failure();

  RewritePatternSet patterns(root->getContext());
  arith::populateCeilFloorDivExpandOpsPatterns(patterns);
  populateSCFToControlFlowConversionPatterns(patterns);
  patterns.add(lowerSwitch, /*benefit=*/2);
  target.addIllegalDialect<scf::SCFDialect>();
  // It goes with its parent. A new loop without results has one from the start.
  target.addLegalOp<scf::YieldOp>();
  target.addIllegalOp<arith::CeilDivSIOp, arith::CeilDivUIOp,
                      arith::FloorDivSIOp>();
  return convertWithoutFolding(root, target, std::move(patterns));
}
