//===- ImportElementwise.cpp - Elementwise ops as tensor values -----------===//

#include "BodyImporter.h"
#include "ImportLinalg.h"

#include "superopt/Dialect/RVSDG/IR/RVSDG.h"
#include "superopt/Dialect/RVSDG/IR/Views.h"
#include "superopt/Support/Payload.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::superopt;

static bool isElementwise(linalg::LinalgOp op) {
  if (!op.isAllParallelLoops() || !hasPlainOperands(op) ||
      !llvm::all_of(op.getBlock()->without_terminator(), appliesToTensors))
    return false;
  OpOperand *first = op.getDpsInitOperand(0);
  AffineMap map = op.getMatchingIndexingMap(first);
  return map.isPermutation() &&
         llvm::all_of(op.getDpsInitsMutable(), [&](OpOperand &init) {
           return op.getMatchingIndexingMap(&init) == map &&
                  op.getShape(&init) == op.getShape(first);
         });
}

LogicalResult superopt::importElementwise(linalg::LinalgOp op, Value &state,
                                          rvsdg::SizeSources &known) {
  if (!isElementwise(op))
    return failure();
  OpBuilder builder(op);
  Location loc = op.getLoc();
  OpOperand *output = op.getDpsInitOperand(0);
  BodyImporter body(
      op, inversePermutation(op.getMatchingIndexingMap(output)),
      op.getShape(output),
      rvsdg::getDynamicSizes(builder, loc, output->get(), &known));

  DenseMap<Value, Value> reads;
  auto getContents = [&](Value value) {
    if (!isa<MemRefType>(value.getType()))
      return value;
    Value &contents = reads[value];
    if (!contents) {
      auto read = rvsdg::ReadOp::create(
          builder, loc, state.getType(),
          memref::getTensorTypeFromMemRefType(value.getType()), state, value);
      state = read.getNext();
      contents = read.getValue();
    }
    return contents;
  };
  for (OpOperand *operand : op.getOpOperandsMatchingBBargs())
    if (isReadByBody(op, *operand))
      body.importOperand(*operand, getContents(operand->get()));
  for (Operation &scalar : op.getBlock()->without_terminator())
    body.importOp(scalar);

  SmallVector<Value> results;
  for (Value yielded : op.getBlock()->back().getOperands())
    results.push_back(body.getTensor(yielded));
  if (op.hasPureBufferSemantics())
    state = rvsdg::WriteOp::create(builder, loc, state.getType(), state,
                                   results, op.getDpsInits());
  else
    op->replaceAllUsesWith(results);
  op.erase();
  return success();
}

LogicalResult superopt::importReshape(Operation *op,
                                      rvsdg::SizeSources &known) {
  if (!isa<tensor::CastOp, tensor::CollapseShapeOp, tensor::ExpandShapeOp>(
          op) ||
      !op->getDiscardableAttrDictionary().empty())
    return failure();
  Value source = op->getOperand(0), result = op->getResult(0);
  if (!rvsdg::isPlainTensor(source.getType()) ||
      !rvsdg::isPlainTensor(result.getType()))
    return failure();
  OpBuilder builder(op);
  auto type = cast<RankedTensorType>(result.getType());
  bool isCast = isa<tensor::CastOp>(op);
  AffineMap map = isCast ? builder.getMultiDimIdentityMap(type.getRank())
                         : rvsdg::getReshapeMap(
                               cast<RankedTensorType>(source.getType()), type);
  if (!map || !type.getElementType().isIntOrIndexOrFloat())
    return failure();
  result.replaceAllUsesWith(
      createView(builder, op->getLoc(), source, map, type.getShape(),
                 rvsdg::getDynamicSizes(builder, op->getLoc(),
                                        isCast ? result : source, &known)));
  op->erase();
  return success();
}
