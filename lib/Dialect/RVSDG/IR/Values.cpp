//===- Values.cpp - Pure values that may be scalars or tensors ------------===//

#include "superopt/Dialect/RVSDG/IR/Values.h"
#include "superopt/Dialect/RVSDG/IR/RVSDG.h"
#include "superopt/Dialect/RVSDG/IR/Skeleton.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::superopt;

bool rvsdg::isPlainTensor(Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  return tensor && !tensor.getEncoding();
}

bool rvsdg::isElementwiseOnTensors(Operation *op) {
  return OpTrait::hasElementwiseMappableTraits(op) && op->getNumOperands() &&
         llvm::all_of(op->getOperandTypes(), isPlainTensor) &&
         llvm::all_of(op->getResultTypes(), isPlainTensor);
}

bool rvsdg::isRearrangement(Operation *op) {
  auto isPlain = [](Type type) {
    return type.isIndex() || isPlainTensor(type);
  };
  return isa<ViewOp>(op) ||
         (isa<tensor::CollapseShapeOp, tensor::ExpandShapeOp,
              tensor::ExtractSliceOp, tensor::ConcatOp>(op) &&
          llvm::all_of(op->getOperandTypes(), isPlain) &&
          isPlainTensor(op->getResult(0).getType()));
}

/// Upstream calls some integer divisions safe to speculate, but every one of
/// them traps on a zero, and the signed ones on `min / -1`.
static bool isIntegerDivision(Operation *op) {
  return llvm::is_contained(
      ArrayRef<StringRef>{"divsi", "divui", "remsi", "remui", "ceildivsi",
                          "ceildivui", "floordivsi", "divs", "divu", "rems",
                          "remu", "ceildivs", "ceildivu", "floordivs", "sdiv",
                          "udiv", "srem", "urem"},
      op->getName().stripDialect());
}

static bool neverTraps(Operation *op) {
  // A negative power of zero divides by it.
  if (op->getName().getStringRef() == "math.ipowi") {
    auto exponent = dyn_cast_if_present<IntegerAttr>(
        rvsdg::getSplatConstant(op->getOperand(1)));
    return exponent && !exponent.getValue().isNegative();
  }
  if (!isIntegerDivision(op) || op->getNumOperands() != 2)
    return isSpeculatable(op);
  auto divisor = dyn_cast_if_present<IntegerAttr>(
      rvsdg::getSplatConstant(op->getOperand(1)));
  return divisor && !divisor.getValue().isZero() &&
         !divisor.getValue().isAllOnes();
}

bool rvsdg::isStateless(Operation *op) {
  return !op->hasAttr(keepAttrName) && isMemoryEffectFree(op) && neverTraps(op);
}

bool rvsdg::isSilentOnEffects(Operation *op) {
  StringRef dialect = op->getName().getDialectNamespace();
  return dialect != "rvsdg" && dialect != "eqsat" && !op->getNumRegions() &&
         !op->hasAttr(keepAttrName) && !isa<MemoryEffectOpInterface>(op);
}

bool rvsdg::isData(Type type) {
  return isa<IntegerType, IndexType, FloatType, ComplexType, VectorType>(type);
}

bool rvsdg::isValueOp(Operation *op) {
  // Affine ops constrain where their operands are defined, an empty tensor
  // stands for storage, and a tuple for several results.
  if (op->getNumRegions() || !op->getNumResults() ||
      op->getName().getDialectNamespace() == "affine" ||
      isa<tensor::EmptyOp>(op) ||
      llvm::any_of(op->getResultTypes(), llvm::IsaPred<TupleType>))
    return false;
  if (isa<arith::ConstantOp>(op)) {
    Type type = op->getResult(0).getType();
    if (!getSplatConstant(op->getResult(0)) ||
        !(isData(type) || isPlainTensor(type)))
      return false;
  }
  // Only a declaration in a rule file takes unknown effects off the chain.
  return isStateless(op) ||
         (isSilentOnEffects(op) && op->getParentOp() && isInSkeleton(op));
}

TypedAttr rvsdg::getSplatConstant(Value value) {
  while (auto view = value.getDefiningOp<ViewOp>())
    value = view.getSource();
  auto constant = value.getDefiningOp<arith::ConstantOp>();
  if (!constant)
    return {};
  Attribute attr = constant.getValue();
  if (auto splat = dyn_cast<SplatElementsAttr>(attr))
    attr = splat.getSplatValue<Attribute>();
  return isa<IntegerAttr, FloatAttr>(attr) ? cast<TypedAttr>(attr) : nullptr;
}

/// A dimension of an operand that has the same size, if the op tells of one.
static std::optional<rvsdg::Dimension> getEqualDimension(Value result,
                                                         unsigned dim) {
  Operation *op = result.getDefiningOp();
  if (!op || !cast<ShapedType>(result.getType()).isDynamicDim(dim))
    return std::nullopt;
  if (auto destination = dyn_cast<DestinationStyleOpInterface>(op))
    return {{destination.getTiedOpOperand(cast<OpResult>(result))->get(), dim}};
  if (auto read = dyn_cast<rvsdg::ReadOp>(op))
    return {{read.getBuffer(), dim}};
  if (auto cast = dyn_cast<tensor::CastOp>(op);
      cast && isa<RankedTensorType>(cast.getSource().getType()))
    return {{cast.getSource(), dim}};
  if (auto reduce = dyn_cast<rvsdg::ReduceOp>(op))
    return {{reduce.getSource(), reduce.getResultMap().getDimPosition(dim)}};
  if (auto contract = dyn_cast<rvsdg::ContractOp>(op)) {
    AffineExpr loop = getAffineDimExpr(dim, op->getContext());
    if (std::optional<unsigned> position =
            contract.getLhsMap().getResultPosition(loop))
      return {{contract.getLhs(), *position}};
    return {{contract.getRhs(), *contract.getRhsMap().getResultPosition(loop)}};
  }
  if (auto concat = dyn_cast<tensor::ConcatOp>(op);
      concat && concat.getDim() != dim)
    return {{concat.getInputs().front(), dim}};
  if (op->hasTrait<OpTrait::Elementwise>())
    for (Value operand : op->getOperands())
      if (isa<RankedTensorType>(operand.getType()))
        return {{operand, dim}};
  return std::nullopt;
}

static rvsdg::Dimension findSizeSource(rvsdg::Dimension wanted,
                                       rvsdg::SizeSources *known) {
  rvsdg::Dimension source = wanted;
  while (auto equal = getEqualDimension(source.first, source.second))
    source = known ? known->lookup_or(source, *equal) : *equal;
  if (known)
    (*known)[wanted] = source;
  return source;
}

static Value getAsValue(OpBuilder &builder, Location loc, OpFoldResult size) {
  if (auto value = dyn_cast<Value>(size))
    return value;
  return arith::ConstantOp::create(builder, loc,
                                   cast<IntegerAttr>(cast<Attribute>(size)));
}

OpFoldResult rvsdg::getSize(OpBuilder &builder, Location loc, Value shaped,
                            unsigned dim, SizeSources *known) {
  std::tie(shaped, dim) = findSizeSource({shaped, dim}, known);
  auto type = cast<ShapedType>(shaped.getType());
  if (!type.isDynamicDim(dim))
    return builder.getIndexAttr(type.getDimSize(dim));
  unsigned position = type.getDynamicDimIndex(dim);
  if (auto view = shaped.getDefiningOp<ViewOp>())
    return view.getSizes()[position];
  if (auto empty = shaped.getDefiningOp<tensor::EmptyOp>())
    return empty.getDynamicSize(dim);
  if (auto expand = shaped.getDefiningOp<tensor::ExpandShapeOp>();
      expand && expand.getOutputShape().size() == type.getNumDynamicDims())
    return expand.getOutputShape()[position];
  if (auto slice = shaped.getDefiningOp<tensor::ExtractSliceOp>())
    return slice.getSizes()[position];
  if (auto collapse = shaped.getDefiningOp<tensor::CollapseShapeOp>()) {
    Value product;
    SmallVector<ReassociationIndices> groups =
        collapse.getReassociationIndices();
    for (int64_t part : groups[dim]) {
      Value size = getAsValue(
          builder, loc, getSize(builder, loc, collapse.getSrc(), part, known));
      product =
          product ? arith::MulIOp::create(builder, loc, product, size) : size;
    }
    return product;
  }
  if (isa<MemRefType>(type))
    return memref::DimOp::create(builder, loc, shaped, dim).getResult();
  return tensor::DimOp::create(builder, loc, shaped, dim).getResult();
}

SmallVector<Value> rvsdg::getDynamicSizes(OpBuilder &builder, Location loc,
                                          Value shaped, SizeSources *known) {
  SmallVector<Value> sizes;
  for (auto [dim, size] :
       llvm::enumerate(cast<ShapedType>(shaped.getType()).getShape()))
    if (ShapedType::isDynamic(size))
      sizes.push_back(
          getAsValue(builder, loc, getSize(builder, loc, shaped, dim, known)));
  return sizes;
}

Value rvsdg::createSplat(OpBuilder &builder, Location loc, TypedAttr scalar,
                         Value like) {
  SmallVector<Value> sizes;
  if (isa<RankedTensorType>(like.getType()))
    sizes = getDynamicSizes(builder, loc, like);
  return createSplat(builder, loc, scalar, like.getType(), sizes);
}

Value rvsdg::createSplat(OpBuilder &builder, Location loc, TypedAttr scalar,
                         Type type, ValueRange sizes) {
  if (auto vector = dyn_cast<VectorType>(type))
    return arith::ConstantOp::create(
        builder, loc,
        DenseElementsAttr::get(vector.clone(scalar.getType()), scalar));
  Value constant = arith::ConstantOp::create(builder, loc, scalar);
  auto tensor = dyn_cast<RankedTensorType>(type);
  if (!tensor)
    return constant;
  return ViewOp::create(
      builder, loc, tensor.clone(scalar.getType()), constant, sizes,
      AffineMap::get(tensor.getRank(), /*symbolCount=*/0, type.getContext()));
}
