//===- ImportLinalg.cpp - Elementwise linalg ops as tensor values ---------===//

#include "ImportLinalg.h"

#include "superopt/Dialect/RVSDG/IR/RVSDG.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::superopt;

static bool isScalar(Type type) { return type.isIntOrIndexOrFloat(); }

static bool isPlainOperand(Type type) {
  if (auto tensor = dyn_cast<RankedTensorType>(type))
    return !tensor.getEncoding() && isScalar(tensor.getElementType());
  if (auto buffer = dyn_cast<MemRefType>(type))
    return isScalar(buffer.getElementType());
  return isScalar(type);
}

/// Whether a destination tensor says more than its shape and contents, as a
/// slice that is updated in place or an allocation in some memory space does.
static bool namesStorage(Value init) {
  Operation *op = init.getDefiningOp();
  return op && isa<TensorType>(init.getType()) &&
         !isa<tensor::EmptyOp, linalg::LinalgOp, rvsdg::ViewOp,
              arith::ConstantOp>(op) &&
         !rvsdg::isElementwiseOnTensors(op);
}

static bool appliesToTensors(Operation &op) {
  return rvsdg::isValueOp(&op) &&
         llvm::all_of(op.getOperandTypes(), isScalar) &&
         llvm::all_of(op.getResultTypes(), isScalar) &&
         (op.hasTrait<OpTrait::ConstantLike>() ||
          OpTrait::hasElementwiseMappableTraits(&op));
}

bool superopt::canImport(linalg::LinalgOp op) {
  auto isCache = [](NamedAttribute attr) {
    return attr.getName() ==
           linalg::LinalgDialect::kMemoizedIndexingMapsAttrName;
  };
  if (!op.isAllParallelLoops() || op.getNumDpsInits() == 0 ||
      !(op.hasPureTensorSemantics() || op.hasPureBufferSemantics()) ||
      !llvm::all_of(op->getDiscardableAttrs(), isCache) ||
      !llvm::all_of(op->getOperandTypes(), isPlainOperand) ||
      !llvm::all_of(op.getIndexingMapsArray(), rvsdg::ViewOp::isValidMap) ||
      !llvm::all_of(op.getBlock()->without_terminator(), appliesToTensors))
    return false;
  if (auto generic = dyn_cast<linalg::GenericOp>(*op);
      generic && generic.getLibraryCall())
    return false;

  OpOperand *first = op.getDpsInitOperand(0);
  AffineMap map = op.getMatchingIndexingMap(first);
  return map.isPermutation() &&
         llvm::all_of(op.getDpsInitsMutable(), [&](OpOperand &init) {
           return isa<ShapedType>(init.get().getType()) &&
                  op.getMatchingIndexingMap(&init) == map &&
                  op.getShape(&init) == op.getShape(first) &&
                  !namesStorage(init.get());
         });
}

namespace {
/// Rebuilds a body in the index space of the op's outputs. Work that is the
/// same for every element stays scalar.
class Importer {
public:
  Importer(linalg::LinalgOp op, rvsdg::SizeSources &known)
      : op(op), builder(op), loc(op.getLoc()),
        shape(op.getShape(op.getDpsInitOperand(0))),
        sizes(rvsdg::getDynamicSizes(builder, loc, op.getDpsInits()[0],
                                     &known)) {}

  Value run(Value state) {
    for (OpOperand *operand : op.getOpOperandsMatchingBBargs())
      if (op.payloadUsesValueFromOperand(operand))
        state = importOperand(*operand, state);
    for (Operation &scalar : op.getBlock()->without_terminator())
      importOp(scalar);

    SmallVector<Value> results;
    for (Value yielded : op.getBlock()->back().getOperands())
      results.push_back(getTensor(mapping.lookupOrDefault(yielded)));
    if (op.hasPureBufferSemantics())
      state = rvsdg::WriteOp::create(builder, loc, state.getType(), state,
                                     results, op.getDpsInits());
    else
      op->replaceAllUsesWith(results);
    op.erase();
    return state;
  }

private:
  RankedTensorType getTensorType(Type element) const {
    return RankedTensorType::get(shape, element);
  }

  Value createView(Value source, AffineMap map) {
    Type type = getTensorType(getElementTypeOrSelf(source));
    if (map.isIdentity() && source.getType() == type)
      return source;
    return rvsdg::ViewOp::create(builder, loc, type, source, sizes, map);
  }

  Value getTensor(Value value) {
    if (isa<TensorType>(value.getType()))
      return value;
    Value &splat = splats[value];
    if (!splat)
      splat = createView(value, AffineMap::get(shape.size(), /*symbolCount=*/0,
                                               op.getContext()));
    return splat;
  }

  Value importOperand(OpOperand &operand, Value state) {
    Value value = operand.get();
    if (isa<MemRefType>(value.getType())) {
      Value &contents = reads[value];
      if (!contents) {
        auto read = rvsdg::ReadOp::create(
            builder, loc, state.getType(),
            memref::getTensorTypeFromMemRefType(value.getType()), state, value);
        state = read.getNext();
        contents = read.getValue();
      }
      value = contents;
    }
    if (isa<TensorType>(value.getType())) {
      AffineMap toLoops = inversePermutation(
          op.getMatchingIndexingMap(op.getDpsInitOperand(0)));
      AffineMap map = op.getMatchingIndexingMap(&operand);
      value = createView(value, shape.empty() ? map : map.compose(toLoops));
    }
    mapping.map(op.getMatchingBlockArgument(&operand), value);
    return state;
  }

  void importOp(Operation &scalar) {
    Operation *clone = builder.clone(scalar, mapping);
    if (llvm::none_of(clone->getOperandTypes(), llvm::IsaPred<TensorType>))
      return;
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPoint(clone);
    for (OpOperand &operand : clone->getOpOperands())
      operand.set(getTensor(operand.get()));
    for (Value result : clone->getResults())
      result.setType(getTensorType(result.getType()));
  }

  linalg::LinalgOp op;
  OpBuilder builder;
  Location loc;
  ArrayRef<int64_t> shape;
  SmallVector<Value> sizes;
  IRMapping mapping;
  DenseMap<Value, Value> reads, splats;
};
} // namespace

Value superopt::importLinalg(linalg::LinalgOp op, Value state,
                             rvsdg::SizeSources &known) {
  return Importer(op, known).run(state);
}
