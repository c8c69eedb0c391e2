//===- Generalize.cpp - Work on arrays as linalg.generic ------------------===//

#include "Decompose.h"
#include "Generics.h"
#include "Maps.h"
#include "superopt/Schedule/Passes.h"
#include "superopt/Support/Payload.h"

#include "mlir/IR/IRMapping.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::superopt {
#define GEN_PASS_DEF_SUPEROPTGENERALIZE
#include "superopt/Schedule/Passes.h.inc"
} // namespace mlir::superopt

using namespace mlir;
using namespace mlir::superopt;

using BodyFn = function_ref<SmallVector<Value>(OpBuilder &, ValueRange)>;

/// An empty tensor of `type`, with the dynamic sizes of `model`.
static Value createEmpty(OpBuilder &builder, Location loc, Type type,
                         Value model) {
  auto tensorType = cast<RankedTensorType>(type);
  SmallVector<Value> sizes;
  for (int64_t dim : llvm::seq(tensorType.getRank()))
    if (tensorType.isDynamicDim(dim))
      sizes.push_back(tensor::DimOp::create(builder, loc, model, dim));
  return tensor::EmptyOp::create(builder, loc, tensorType, sizes);
}

static linalg::GenericOp createMap(OpBuilder &builder, Location loc,
                                   ValueRange inputs, ValueRange outputs,
                                   ArrayRef<AffineMap> maps, BodyFn buildBody) {
  SmallVector<utils::IteratorType> iterators(maps.front().getNumDims(),
                                             utils::IteratorType::parallel);
  auto op = linalg::GenericOp::create(
      builder, loc,
      isa<TensorType>(outputs[0].getType()) ? TypeRange(outputs) : TypeRange(),
      inputs, outputs, maps, iterators,
      [&](OpBuilder &nested, Location, ValueRange arguments) {
        linalg::YieldOp::create(nested, loc, buildBody(nested, arguments));
      });
  dropUnitLoops(op);
  return op;
}

static void replaceWithMap(OpBuilder &builder, Operation *op, ValueRange inputs,
                           ValueRange outputs, ArrayRef<AffineMap> maps,
                           BodyFn buildBody) {
  op->replaceAllUsesWith(
      createMap(builder, op->getLoc(), inputs, outputs, maps, buildBody));
  op->erase();
}

static SmallVector<AffineMap> getIdentityMaps(Value shaped, size_t count) {
  return SmallVector<AffineMap>(
      count,
      AffineMap::getMultiDimIdentityMap(
          cast<ShapedType>(shaped.getType()).getRank(), shaped.getContext()));
}

static SmallVector<Value> yieldInput(OpBuilder &, ValueRange arguments) {
  return {arguments.front()};
}

Value superopt::createCopy(ImplicitLocOpBuilder &builder, Value tensor) {
  Value empty =
      createEmpty(builder, builder.getLoc(), tensor.getType(), tensor);
  return createMap(builder, builder.getLoc(), tensor, empty,
                   getIdentityMaps(empty, 2), yieldInput)
      .getResult(0);
}

/// Makes each output a tensor of its own, by a copy into which the initial
/// value's producer can be inlined.
static void copyInitialValues(linalg::GenericOp op) {
  ImplicitLocOpBuilder builder(op.getLoc(), op);
  for (OpOperand &output : op.getDpsInitsMutable()) {
    Value initial = output.get();
    // A loop updates what it carries in place.
    if (!isa<TensorType>(initial.getType()) ||
        (isa<BlockArgument>(initial) &&
         isa<LoopLikeOpInterface>(initial.getParentBlock()->getParentOp())))
      continue;
    Operation *empty = initial.getDefiningOp<tensor::EmptyOp>();
    output.set(empty ? builder.clone(*empty)->getResult(0)
                     : createCopy(builder, initial));
  }
}

/// Turns the outputs that a map reads or replaces into inputs.
static void separateOutputs(OpBuilder &builder, linalg::LinalgOp op) {
  Block *body = op.getBlock();
  SmallVector<Value> inputs, outputs;
  SmallVector<AffineMap> inputMaps, outputMaps;
  SmallVector<BlockArgument> read;
  for (OpOperand &operand : op->getOpOperands()) {
    Value value = operand.get();
    AffineMap map = op.getMatchingIndexingMap(&operand);
    bool isInput = op.isDpsInput(&operand);
    // An output that is replaced stays as an input, so its size is checked.
    bool isReplaced = !isInput && isa<TensorType>(value.getType()) &&
                      !value.getDefiningOp<tensor::EmptyOp>();
    if (isInput || isReplaced || isReadByBody(op, operand)) {
      inputs.push_back(value);
      inputMaps.push_back(map);
      read.push_back(op.getMatchingBlockArgument(&operand));
    }
    if (isInput)
      continue;
    outputs.push_back(
        isReplaced ? createEmpty(builder, op.getLoc(), value.getType(), value)
                   : value);
    outputMaps.push_back(map);
  }
  llvm::append_range(inputMaps, outputMaps);
  replaceWithMap(builder, op, inputs, outputs, inputMaps,
                 [&](OpBuilder &nested, ValueRange arguments) {
                   IRMapping mapping;
                   mapping.map(read, arguments.take_front(read.size()));
                   for (Operation &inner : body->without_terminator())
                     nested.clone(inner, mapping);
                   SmallVector<Value> results;
                   for (Value value : body->getTerminator()->getOperands())
                     results.push_back(mapping.lookupOrDefault(value));
                   return results;
                 });
}

static void generalizeLinalg(OpBuilder &builder, linalg::LinalgOp op) {
  auto generic = dyn_cast<linalg::GenericOp>(op.getOperation());
  if (!generic) {
    generic = linalg::GenericOp::create(
        builder, op.getLoc(), op->getResultTypes(), op.getDpsInputs(),
        op.getDpsInits(), op.getIndexingMapsArray(),
        op.getIteratorTypesArray());
    generic.getRegion().takeBody(op->getRegion(0));
    op->replaceAllUsesWith(generic);
    op.erase();
    builder.setInsertionPoint(generic);
  }
  dropUnitLoops(generic);
  if (isMap(generic) &&
      (generic.hasPureBufferSemantics() ||
       llvm::all_of(generic.getDpsInitsMutable(), [&](OpOperand &output) {
         return coversOutput(generic, output);
       })))
    separateOutputs(builder, generic);
  else
    copyInitialValues(generic);
}

static void generalizeScalarOp(OpBuilder &builder, Operation *op) {
  auto inputs = llvm::filter_to_vector(op->getOperands(), [](Value operand) {
    return isa<RankedTensorType>(operand.getType());
  });
  SmallVector<Value> outputs;
  for (Type type : op->getResultTypes())
    outputs.push_back(createEmpty(builder, op->getLoc(), type, inputs.front()));
  replaceWithMap(
      builder, op, inputs, outputs,
      getIdentityMaps(inputs.front(), inputs.size() + outputs.size()),
      [&](OpBuilder &nested, ValueRange arguments) {
        IRMapping mapping;
        mapping.map(inputs, arguments.take_front(inputs.size()));
        Operation *scalar = nested.clone(*op, mapping);
        for (Value result : scalar->getResults())
          result.setType(getElementTypeOrSelf(result));
        return SmallVector<Value>(scalar->getResults());
      });
}

static void generalizeSplat(OpBuilder &builder, arith::ConstantOp op) {
  auto splat = dyn_cast<SplatElementsAttr>(op.getValue());
  if (!splat || !isa<RankedTensorType>(op.getType()) ||
      !isElementType(splat.getElementType()))
    return;
  Value empty = createEmpty(builder, op.getLoc(), op.getType(), op);
  replaceWithMap(builder, op, {}, empty, getIdentityMaps(empty, 1),
                 [&](OpBuilder &nested, ValueRange) -> SmallVector<Value> {
                   return {arith::ConstantOp::create(
                       nested, op.getLoc(), splat.getSplatValue<TypedAttr>())};
                 });
}

/// The host may need the elements, and could not read those of a GPU.
static bool canBeMap(Operation *op) {
  return isElementType(getElementTypeOrSelf(op->getResult(0))) &&
         llvm::none_of(op->getUsers(),
                       llvm::IsaPred<tensor::ExtractOp, tensor::ReshapeOp>);
}

static void generalizeGenerate(OpBuilder &builder, tensor::GenerateOp op) {
  if (!canBeMap(op))
    return;
  Block &body = op.getBody().front();
  Value empty = tensor::EmptyOp::create(builder, op.getLoc(), op.getType(),
                                        op.getDynamicExtents());
  replaceWithMap(
      builder, op, {}, empty, getIdentityMaps(empty, 1),
      [&](OpBuilder &nested, ValueRange) -> SmallVector<Value> {
        IRMapping mapping;
        for (BlockArgument index : body.getArguments())
          mapping.map(index, linalg::IndexOp::create(nested, op.getLoc(),
                                                     index.getArgNumber()));
        for (Operation &inner : body.without_terminator())
          nested.clone(inner, mapping);
        return {mapping.lookupOrDefault(body.getTerminator()->getOperand(0))};
      });
}

/// For an op whose result is its first operand everywhere.
static void generalizeFill(OpBuilder &builder, Operation *op,
                           ValueRange dynamicSizes) {
  Value scalar = op->getOperand(0);
  if (!canBeMap(op))
    return;
  Value empty = tensor::EmptyOp::create(
      builder, op->getLoc(), op->getResult(0).getType(), dynamicSizes);
  replaceWithMap(
      builder, op, {}, empty, getIdentityMaps(empty, 1),
      [&](OpBuilder &, ValueRange) -> SmallVector<Value> { return {scalar}; });
}

static void generalizeBitcast(OpBuilder &builder, tensor::BitcastOp op) {
  Type from = op.getSource().getType(), to = op.getType();
  if (!isa<RankedTensorType>(from) || !isa<RankedTensorType>(to) ||
      !isElementType(getElementTypeOrSelf(from)) ||
      !isElementType(getElementTypeOrSelf(to)))
    return;
  Value empty = createEmpty(builder, op.getLoc(), to, op.getSource());
  replaceWithMap(
      builder, op, op.getSource(), empty, getIdentityMaps(empty, 2),
      [&](OpBuilder &nested, ValueRange arguments) -> SmallVector<Value> {
        return {arith::BitcastOp::create(
            nested, op.getLoc(), getElementTypeOrSelf(to), arguments.front())};
      });
}

static void generalizeCopy(OpBuilder &builder, memref::CopyOp op) {
  if (!llvm::all_of(op->getOperandTypes(), llvm::IsaPred<MemRefType>))
    return;
  replaceWithMap(builder, op, op.getSource(), op.getTarget(),
                 getIdentityMaps(op.getSource(), 2), yieldInput);
}

void superopt::generalizeMaps(Operation *root) {
  decomposeOps(root);
  root->walk([](Operation *op) {
    OpBuilder builder(op);
    if (auto structured = dyn_cast<linalg::LinalgOp>(op)) {
      if (isStage(structured))
        generalizeLinalg(builder, structured);
    } else if (auto constant = dyn_cast<arith::ConstantOp>(op)) {
      generalizeSplat(builder, constant);
    } else if (auto splat = dyn_cast<tensor::SplatOp>(op)) {
      generalizeFill(builder, op, splat.getDynamicSizes());
    } else if (isa<tensor::FromElementsOp>(op) && op->getNumOperands() == 1) {
      generalizeFill(builder, op, {});
    } else if (auto generate = dyn_cast<tensor::GenerateOp>(op)) {
      generalizeGenerate(builder, generate);
    } else if (auto bitcast = dyn_cast<tensor::BitcastOp>(op)) {
      generalizeBitcast(builder, bitcast);
    } else if (auto copy = dyn_cast<memref::CopyOp>(op)) {
      generalizeCopy(builder, copy);
    } else if (OpTrait::hasElementwiseMappableTraits(op) &&
               op->getNumResults() > 0 && op->getNumOperands() > 0 &&
               isa<RankedTensorType>(op->getResult(0).getType())) {
      generalizeScalarOp(builder, op);
    }
  });
}

namespace {
struct Generalize : superopt::impl::SuperoptGeneralizeBase<Generalize> {
  void runOnOperation() override {
    if (failed(lowerAffineOnTensors(getOperation())) ||
        failed(separateTensorsFromBuffers(getOperation())))
      return signalPassFailure();
    generalizeMaps(getOperation());
  }
};
} // namespace
