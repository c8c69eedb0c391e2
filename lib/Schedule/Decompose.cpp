//===- Decompose.cpp - Ops that the back end takes apart first ------------===//

#include "Decompose.h"
#include "superopt/Dialect/RVSDG/IR/BufferViews.h"
#include "superopt/Support/Affine.h"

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
  Value input = op.getInput(), output = op.getOutput();
  if (isa<MemRefType>(input.getType()))
    input = bufferization::ToTensorOp::create(
        builder, memref::getTensorTypeFromMemRefType(input.getType()), input,
        /*restrict=*/true);
  if (isa<TensorType>(output.getType())) {
    op.getInputMutable().assign(input);
    return op;
  }
  auto onTensors = linalg::SoftmaxOp::create(
      builder, input.getType(), input,
      tensor::EmptyOp::create(
          builder, tensor::getMixedSizes(builder, op.getLoc(), input),
          op.getInputOperandType().getElementType()),
      op.getDimension());
  bufferization::MaterializeInDestinationOp::create(
      builder, Type(), onTensors->getResult(0), output,
      /*restrict=*/false, /*writable=*/true);
  op.erase();
  return onTensors;
}

static void decomposeSoftmax(linalg::SoftmaxOp op) {
  Type element = op.getInputOperandType().getElementType();
  if (!isa<FloatType>(element) ||
      element != op.getOutputOperandType().getElementType() ||
      op->getNumResults() != isa<TensorType>(op.getOutput().getType()))
    return;
  op = moveToTensors(op);
  IRRewriter rewriter(op);
  FailureOr<SmallVector<Value>> results = op.decomposeOperation(rewriter);
  if (succeeded(results))
    rewriter.replaceOp(op, *results);
}

/// For a pack or an unpack. Upstream fails on a scalar and on an empty result.
static void decomposePacking(auto op) {
  if (!op.hasPureTensorSemantics())
    return;
  IRRewriter rewriter(op);
  ArrayRef<int64_t> shape = op.getDestType().getShape();
  if (shape.empty())
    rewriter.replaceOp(op, op.getSource());
  else if (llvm::is_contained(shape, 0))
    rewriter.replaceOp(op, op.getDest());
  else if constexpr (std::is_same_v<decltype(op), linalg::PackOp>)
    (void)linalg::lowerPack(rewriter, op,
                            /*lowerPadLikeWithInsertSlice=*/false);
  else
    (void)linalg::lowerUnPack(rewriter, op,
                              /*lowerUnpadLikeWithExtractSlice=*/false);
}

static void decomposeClone(bufferization::CloneOp op) {
  auto type = dyn_cast<MemRefType>(op.getType());
  if (!type || !isa<MemRefType>(op.getInput().getType()))
    return;
  MemRefType dense = MemRefType::Builder(type).setLayout({});
  if (!memref::CastOp::areCastCompatible(dense, type))
    return;
  ImplicitLocOpBuilder builder(op.getLoc(), op);
  SmallVector<Value> sizes;
  for (int64_t dim : llvm::seq(type.getRank()))
    if (type.isDynamicDim(dim))
      sizes.push_back(memref::DimOp::create(builder, op.getInput(), dim));
  Value copy = memref::AllocOp::create(builder, dense, sizes);
  memref::CopyOp::create(builder, op.getInput(), copy);
  if (dense != type)
    copy = memref::CastOp::create(builder, type, copy);
  op.replaceAllUsesWith(copy);
  op.erase();
}

/// Sizes cannot be traced through an unranked tensor.
static void skipUnranked(tensor::CastOp op) {
  auto first = op.getSource().getDefiningOp<tensor::CastOp>();
  if (first && isa<UnrankedTensorType>(first.getType()) &&
      tensor::CastOp::areCastCompatible(first.getSource().getType(),
                                        op.getType()))
    op.getSourceMutable().assign(first.getSource());
}

void superopt::decomposeOps(Operation *root) {
  root->walk([](Operation *op) {
    // What cannot be expanded is reported when it cannot be converted.
    if (auto softmax = dyn_cast<linalg::SoftmaxOp>(op))
      decomposeSoftmax(softmax);
    else if (auto pack = dyn_cast<linalg::PackOp>(op))
      decomposePacking(pack);
    else if (auto unpack = dyn_cast<linalg::UnPackOp>(op))
      decomposePacking(unpack);
    else if (auto clone = dyn_cast<bufferization::CloneOp>(op))
      decomposeClone(clone);
    else if (auto cast = dyn_cast<tensor::CastOp>(op))
      skipUnranked(cast);
  });
}

/// Such a write would look dead if nothing used its result.
static void writeToBuffer(bufferization::MaterializeInDestinationOp op) {
  Value buffer = rvsdg::getBufferBehind(op);
  if (!buffer)
    return;
  OpBuilder builder(op);
  bufferization::MaterializeInDestinationOp::create(
      builder, op.getLoc(), Type(), op.getSource(), buffer, /*restrict=*/false,
      /*writable=*/true);
  Value result = op.getSource();
  if (result.getType() != op.getDest().getType())
    result = tensor::CastOp::create(builder, op.getLoc(),
                                    op.getDest().getType(), result);
  op.getResult().replaceAllUsesWith(result);
  op.erase();
}

LogicalResult superopt::separateTensorsFromBuffers(func::FuncOp function) {
  function.walk(writeToBuffer);
  // Bufferization insists on `restrict`, which is true of what is never
  // written.
  function.walk([](bufferization::ToTensorOp view) {
    if (!view.getRestrict()) {
      view.setRestrict(true);
      view.setWritable(false);
    }
  });
  for (Value view : rvsdg::findUnstableViews(function)) {
    auto type = dyn_cast<RankedTensorType>(view.getType());
    if (!type)
      return emitError(view.getLoc(), "the buffer of this tensor may change, "
                                      "and an unranked one cannot be copied");
    OpBuilder builder(view.getDefiningOp()->getNextNode());
    auto copy = bufferization::AllocTensorOp::create(builder, view.getLoc(),
                                                     type, ValueRange(), view);
    view.replaceAllUsesExcept(copy, copy);
  }
  return success();
}

LogicalResult superopt::lowerAffineOnTensors(func::FuncOp function) {
  WalkResult search = function.walk([](Operation *op) {
    return isa<affine::AffineForOp, affine::AffineIfOp>(op) &&
                   llvm::any_of(op->getResultTypes(), llvm::IsaPred<TensorType>)
               ? WalkResult::interrupt()
               : WalkResult::advance();
  });
  if (!search.wasInterrupted() || findAssigningReduction(function))
    return success();
  RewritePatternSet patterns(function.getContext());
  populateAffineToStdConversionPatterns(patterns);
  ConversionTarget target(*function.getContext());
  target.markUnknownOpDynamicallyLegal([](Operation *op) {
    return !isa_and_nonnull<affine::AffineDialect>(op->getDialect());
  });
  return applyPartialConversion(function, target, std::move(patterns));
}
