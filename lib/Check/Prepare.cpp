//===- Prepare.cpp - Reduce the source to ops that the reference knows ----===//
//
// Only structure changes here. Upstream's folders miscompile some inputs, so
// no greedy driver runs.
//
//===----------------------------------------------------------------------===//

#include "Interpreter.h"
#include "superopt/Support/Affine.h"

#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/SCF/Transforms/Transforms.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Transforms/DialectConversion.h"

using namespace mlir;
using namespace mlir::superopt;

/// Calls `rewrite` on each op of type `Op`, inner ones first.
template <typename Op, typename Fn>
static void rewriteEach(ModuleOp module, IRRewriter &rewriter, Fn rewrite) {
  SmallVector<Op> ops;
  module.walk([&](Op op) { ops.push_back(op); });
  for (Op op : ops) {
    rewriter.setInsertionPoint(op);
    rewrite(op);
  }
}

/// Replaces `op` by a `linalg.generic` with the same body.
static void expandGenerate(tensor::GenerateOp op, IRRewriter &rewriter) {
  RankedTensorType type = op.getType();
  Value empty = tensor::EmptyOp::create(rewriter, op.getLoc(), type,
                                        op.getDynamicExtents());
  rewriter.replaceOpWithNewOp<linalg::GenericOp>(
      op, type, /*inputs=*/ValueRange(), empty,
      rewriter.getMultiDimIdentityMap(type.getRank()),
      SmallVector<utils::IteratorType>(type.getRank(),
                                       utils::IteratorType::parallel),
      [&](OpBuilder &builder, Location loc, ValueRange) {
        Block &body = op.getBody().front();
        IRMapping mapping;
        for (BlockArgument index : body.getArguments())
          mapping.map(index, linalg::IndexOp::create(builder, loc,
                                                     index.getArgNumber()));
        for (Operation &nested : body.without_terminator())
          builder.clone(nested, mapping);
        linalg::YieldOp::create(
            builder, loc, mapping.lookupOrDefault(body.back().getOperand(0)));
      });
}

/// Replaces `op` by a nest of `scf.for`, which is one of its valid orders.
static void serialize(scf::ParallelOp op, IRRewriter &rewriter) {
  auto buildBody = [&](OpBuilder &builder, Location, ValueRange indices,
                       ValueRange accumulators) {
    IRMapping mapping;
    mapping.map(op.getInductionVars(), indices);
    auto cloneBody = [&](Block &block) {
      for (Operation &nested : block.without_terminator())
        builder.clone(nested, mapping);
      return block.getTerminator();
    };
    Operation *reduce = cloneBody(*op.getBody());
    scf::ValueVector next;
    for (auto [accumulator, term, region] : llvm::zip_equal(
             accumulators, reduce->getOperands(), reduce->getRegions())) {
      mapping.map(region.getArgument(0), accumulator);
      mapping.map(region.getArgument(1), mapping.lookupOrDefault(term));
      next.push_back(
          mapping.lookupOrDefault(cloneBody(region.front())->getOperand(0)));
    }
    return next;
  };
  rewriter.replaceOp(op, scf::buildLoopNest(rewriter, op.getLoc(),
                                            op.getLowerBound(),
                                            op.getUpperBound(), op.getStep(),
                                            op.getInitVals(), buildBody)
                             .results);
}

/// Fuses into `op` the maps that only it reads. This changes no value, and
/// saves the memory of their results.
static void fuseProducers(linalg::GenericOp op, IRRewriter &rewriter) {
  auto isFusable = [&](OpOperand &operand) {
    auto producer = operand.get().getDefiningOp<linalg::GenericOp>();
    return producer && producer->hasOneUse() &&
           producer->getBlock() == op->getBlock() && isPure(producer) &&
           op.getNumReductionLoops() == 0 &&
           op.getMatchingIndexingMap(&operand).isIdentity() &&
           linalg::areElementwiseOpsFusable(&operand);
  };
  while (true) {
    auto *operand = llvm::find_if(op->getOpOperands(), isFusable);
    if (operand == op->getOpOperands().end())
      return;
    Operation *producer = operand->get().getDefiningOp();
    rewriter.setInsertionPoint(op);
    auto fusion = linalg::fuseElementwiseOps(rewriter, operand);
    if (failed(fusion))
      return;
    rewriter.replaceOp(
        op, fusion->fusedOp->getResults().take_back(op.getNumResults()));
    rewriter.eraseOp(producer);
    op = cast<linalg::GenericOp>(fusion->fusedOp);
  }
}

OwningOpRef<ModuleOp> check::prepareModule(ModuleOp source) {
  MLIRContext *context = source.getContext();
  context->loadDialect<affine::AffineDialect, arith::ArithDialect,
                       linalg::LinalgDialect, memref::MemRefDialect,
                       scf::SCFDialect, tensor::TensorDialect>();
  OwningOpRef<ModuleOp> module = source.clone();
  IRRewriter rewriter(context);

  // An op that cannot be rewritten stays, and is reported if it runs.
  rewriteEach<linalg::SoftmaxOp>(*module, rewriter, [&](linalg::SoftmaxOp op) {
    if (!op.hasPureTensorSemantics())
      return;
    if (auto results = op.decomposeOperation(rewriter); succeeded(results))
      rewriter.replaceOp(op, *results);
  });
  rewriteEach<tensor::ConcatOp>(*module, rewriter, [&](tensor::ConcatOp op) {
    if (auto results = op.decomposeOperation(rewriter); succeeded(results))
      rewriter.replaceOp(op, *results);
  });
  rewriteEach<tensor::PadOp>(*module, rewriter, [&](tensor::PadOp op) {
    PatternRewriter patternRewriter(context);
    patternRewriter.setInsertionPoint(op);
    (void)linalg::DecomposePadOpPattern(context).matchAndRewrite(
        op, patternRewriter);
  });
  rewriteEach<tensor::GenerateOp>(
      *module, rewriter, [&](auto op) { expandGenerate(op, rewriter); });
  rewriteEach<scf::ForallOp>(*module, rewriter, [&](scf::ForallOp op) {
    if (op.getOutputs().empty() && op.getRank() > 0)
      (void)scf::forallToForLoop(rewriter, op);
  });
  rewriteEach<linalg::GenericOp>(*module, rewriter,
                                 [&](auto op) { fuseProducers(op, rewriter); });

  if (findAssigningReduction(*module))
    return nullptr;
  RewritePatternSet patterns(context);
  populateAffineToStdConversionPatterns(patterns);
  ConversionTarget target(*context);
  target.addLegalDialect<arith::ArithDialect, memref::MemRefDialect,
                         scf::SCFDialect>();
  ConversionConfig config;
  config.foldingMode = DialectConversionFoldingMode::Never;
  if (failed(
          applyPartialConversion(*module, target, std::move(patterns), config)))
    return nullptr;
  rewriteEach<scf::ParallelOp>(*module, rewriter,
                               [&](auto op) { serialize(op, rewriter); });
  return module;
}
