//===- BodyImporter.cpp - The body of a linalg op on whole tensors --------===//

#include "BodyImporter.h"

#include "superopt/Dialect/RVSDG/IR/RVSDG.h"
#include "superopt/Dialect/RVSDG/IR/Values.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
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
         !isa<tensor::EmptyOp, linalg::LinalgOp, rvsdg::ViewOp, rvsdg::ReduceOp,
              rvsdg::ContractOp, arith::ConstantOp>(op) &&
         !rvsdg::isElementwiseOnTensors(op);
}

bool superopt::appliesToTensors(Operation &op) {
  return rvsdg::isValueOp(&op) &&
         llvm::all_of(op.getOperandTypes(), isScalar) &&
         llvm::all_of(op.getResultTypes(), isScalar) &&
         (op.hasTrait<OpTrait::ConstantLike>() ||
          OpTrait::hasElementwiseMappableTraits(&op));
}

bool superopt::hasPlainOperands(linalg::LinalgOp op) {
  auto isCache = [](NamedAttribute attr) {
    return attr.getName() ==
           linalg::LinalgDialect::kMemoizedIndexingMapsAttrName;
  };
  auto generic = dyn_cast<linalg::GenericOp>(*op);
  return !(generic && generic.getLibraryCall()) && op.getNumDpsInits() != 0 &&
         (op.hasPureTensorSemantics() || op.hasPureBufferSemantics()) &&
         llvm::all_of(op->getDiscardableAttrs(), isCache) &&
         llvm::all_of(op->getOperandTypes(), isPlainOperand) &&
         llvm::all_of(op.getIndexingMapsArray(), rvsdg::ViewOp::isValidMap) &&
         llvm::all_of(op.getDpsInits(), [](Value init) {
           return isa<ShapedType>(init.getType()) && !namesStorage(init);
         });
}

Value superopt::createView(OpBuilder &builder, Location loc, Value source,
                           AffineMap map, ArrayRef<int64_t> shape,
                           ValueRange sizes) {
  Type type = RankedTensorType::get(shape, getElementTypeOrSelf(source));
  if (map.isIdentity() && source.getType() == type)
    return source;
  return rvsdg::ViewOp::create(builder, loc, type, source, sizes, map);
}

Value BodyImporter::broadcast(Value value) {
  if (isa<TensorType>(value.getType()))
    return value;
  Value &splat = splats[value];
  if (!splat)
    splat = createView(
        builder, op.getLoc(), value,
        AffineMap::get(shape.size(), /*symbolCount=*/0, op.getContext()), shape,
        sizes);
  return splat;
}

Value BodyImporter::getTensor(Value scalar) {
  return broadcast(mapping.lookupOrDefault(scalar));
}

void BodyImporter::importOperand(OpOperand &operand, Value contents) {
  if (isa<TensorType>(contents.getType())) {
    AffineMap map = op.getMatchingIndexingMap(&operand);
    contents =
        createView(builder, op.getLoc(), contents,
                   shape.empty() ? map : map.compose(toLoops), shape, sizes);
  }
  mapping.map(op.getMatchingBlockArgument(&operand), contents);
}

void BodyImporter::importOp(Operation &scalar) {
  Operation *clone = builder.clone(scalar, mapping);
  if (llvm::none_of(clone->getOperandTypes(), llvm::IsaPred<TensorType>))
    return;
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPoint(clone);
  for (OpOperand &operand : clone->getOpOperands())
    operand.set(broadcast(operand.get()));
  for (Value result : clone->getResults())
    result.setType(RankedTensorType::get(shape, result.getType()));
}
