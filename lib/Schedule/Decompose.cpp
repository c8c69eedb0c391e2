//===- Decompose.cpp - Ops that the back end takes apart first ------------===//

#include "Decompose.h"

#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Transforms/DialectConversion.h"

using namespace mlir;
using namespace mlir::superopt;

/// Upstream expands a softmax only on tensors.
static linalg::SoftmaxOp moveToTensors(linalg::SoftmaxOp op) {
  ImplicitLocOpBuilder builder(op.getLoc(), op);
  Type type = memref::getTensorTypeFromMemRefType(op.getInput().getType());
  Value input = bufferization::ToTensorOp::create(builder, type, op.getInput(),
                                                  /*restrict=*/true);
  auto onTensors = linalg::SoftmaxOp::create(
      builder, type, input,
      tensor::EmptyOp::create(
          builder, tensor::getMixedSizes(builder, op.getLoc(), input),
          op.getInputOperandType().getElementType()),
      op.getDimension());
  bufferization::MaterializeInDestinationOp::create(
      builder, Type(), onTensors->getResult(0), op.getOutput(),
      /*restrict=*/false, /*writable=*/true);
  op.erase();
  return onTensors;
}

static void decomposeSoftmax(linalg::SoftmaxOp op) {
  if (op.hasPureBufferSemantics())
    op = moveToTensors(op);
  IRRewriter rewriter(op);
  FailureOr<SmallVector<Value>> results = op.decomposeOperation(rewriter);
  if (succeeded(results))
    rewriter.replaceOp(op, *results);
}

void superopt::decomposeLinalg(Operation *root) {
  root->walk([](Operation *op) {
    IRRewriter rewriter(op);
    // What cannot be expanded is reported when it cannot be bufferized.
    if (auto softmax = dyn_cast<linalg::SoftmaxOp>(op))
      decomposeSoftmax(softmax);
    else if (auto pack = dyn_cast<linalg::PackOp>(op);
             pack && pack.hasPureTensorSemantics())
      (void)linalg::lowerPack(rewriter, pack,
                              /*lowerPadLikeWithInsertSlice=*/false);
    else if (auto unpack = dyn_cast<linalg::UnPackOp>(op);
             unpack && unpack.hasPureTensorSemantics())
      (void)linalg::lowerUnPack(rewriter, unpack,
                                /*lowerUnpadLikeWithExtractSlice=*/false);
  });
}

LogicalResult superopt::lowerAffineOnTensors(func::FuncOp function) {
  WalkResult search = function.walk([](Operation *op) {
    return isa<affine::AffineForOp, affine::AffineIfOp>(op) &&
                   llvm::any_of(op->getResultTypes(), llvm::IsaPred<TensorType>)
               ? WalkResult::interrupt()
               : WalkResult::advance();
  });
  if (!search.wasInterrupted())
    return success();
  RewritePatternSet patterns(function.getContext());
  populateAffineToStdConversionPatterns(patterns);
  ConversionTarget target(*function.getContext());
  target.markUnknownOpDynamicallyLegal([](Operation *op) {
    return !isa_and_nonnull<affine::AffineDialect>(op->getDialect());
  });
  return applyPartialConversion(function, target, std::move(patterns));
}
