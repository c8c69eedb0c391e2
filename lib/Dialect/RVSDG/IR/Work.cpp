//===- Work.cpp - How much a tensor op does, and whether it folds ---------===//

#include "superopt/Dialect/RVSDG/IR/Work.h"
#include "superopt/Dialect/RVSDG/IR/RVSDG.h"
#include "superopt/Dialect/RVSDG/IR/Values.h"
#include "superopt/Target/Elements.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::superopt;
using rvsdg::Work;

/// The most steps that folding one op may take; each is about a tenth of a
/// second.
constexpr double maxMoves = 1 << 22, maxMaps = 1 << 16, maxSums = 1 << 25;

template <typename AttrT>
static AttrT getProperty(DictionaryAttr properties, StringRef name) {
  return properties ? properties.getAs<AttrT>(name) : AttrT();
}

static Work::Kind getViewKind(AffineMapAttr map, Type source,
                              RankedTensorType result) {
  auto tensor = dyn_cast<RankedTensorType>(source);
  if (!map || map.getValue().getNumDims() != result.getRank() ||
      map.getValue().getNumResults() != (tensor ? tensor.getRank() : 0))
    return Work::Other;
  rvsdg::ViewShape shape{map.getValue(), source, result};
  if (!tensor || shape.broadcasts())
    return Work::Broadcast;
  return shape.map.isIdentity() || shape.onlyReshapes() ? Work::Alias
                                                        : Work::Move;
}

/// The points of a contraction's loops. A static size goes before a dynamic
/// one.
static double countLoops(DictionaryAttr properties, TypeRange operands,
                         RankedTensorType result) {
  SmallVector<int64_t> sizes(result.getShape());
  constexpr StringLiteral names[] = {"lhsMap", "rhsMap"};
  for (auto [name, type] : llvm::zip(names, operands)) {
    auto map = getProperty<AffineMapAttr>(properties, name);
    auto tensor = dyn_cast<RankedTensorType>(type);
    if (!map || !tensor)
      continue;
    sizes.resize(map.getValue().getNumDims(), ShapedType::kDynamic);
    for (auto [expr, size] :
         llvm::zip(map.getValue().getResults(), tensor.getShape()))
      if (auto loop = dyn_cast<AffineDimExpr>(expr);
          loop && ShapedType::isStatic(size))
        sizes[loop.getPosition()] = size;
  }
  return countElements(result.clone(sizes));
}

Work Work::get(StringRef name, DictionaryAttr properties, TypeRange operands,
               Type result) {
  double elements = countElements(result);
  Work work{Other, elements, elements};
  auto tensor = dyn_cast<RankedTensorType>(result);
  if (!tensor || operands.empty())
    return work;
  bool isFloat = isa<FloatType>(tensor.getElementType());
  if (name == ViewOp::getOperationName()) {
    work.kind = getViewKind(getProperty<AffineMapAttr>(properties, "map"),
                            operands[0], tensor);
  } else if (name == ReduceOp::getOperationName()) {
    auto combiner = getProperty<StringAttr>(properties, "combiner");
    work.kind = combiner && combiner == "arith.addf" ? Sum : Map;
    work.steps = countElements(operands[0]);
  } else if (name == ContractOp::getOperationName()) {
    work.kind = isFloat ? Sum : Other;
    work.steps = countLoops(properties, operands, tensor);
  } else if (name == tensor::CollapseShapeOp::getOperationName() ||
             name == tensor::ExpandShapeOp::getOperationName() ||
             name == tensor::ExtractSliceOp::getOperationName()) {
    work.kind = Alias;
  } else if (name == tensor::ConcatOp::getOperationName()) {
    work.kind = Move;
  } else if (name.starts_with("arith.") || name.starts_with("math.")) {
    work.kind = Map;
  }
  return work;
}

Work Work::get(Operation *op) {
  return get(
      op->getName().getStringRef(),
      dyn_cast_if_present<DictionaryAttr>(op->getPropertiesAsAttribute()),
      op->getOperandTypes(), op->getResult(0).getType());
}

std::optional<double> Work::getFoldedSize(double operandSize) const {
  if (kind == Other || steps > (kind == Sum   ? maxSums
                                : kind == Map ? maxMaps
                                              : maxMoves))
    return std::nullopt;
  if (kind == Broadcast)
    return operandSize;
  return elements <= operandSize ? std::optional(elements) : std::nullopt;
}

/// Whether `type` is a static tensor of numbers of up to 64 bits.
static bool isFoldableTensor(Type type) {
  Type element = getElementTypeOrSelf(type);
  return rvsdg::isPlainTensor(type) &&
         cast<ShapedType>(type).hasStaticShape() &&
         cast<ShapedType>(type).getNumElements() != 0 &&
         element.isSignlessIntOrFloat() && element.getIntOrFloatBitWidth() &&
         element.getIntOrFloatBitWidth() <= 64;
}

std::optional<double> rvsdg::getConstantSize(Value value) {
  auto constant = value.getDefiningOp<arith::ConstantOp>();
  Type type = value.getType();
  if (!constant || !constant->getDiscardableAttrDictionary().empty() ||
      !(type.isIntOrFloat() || isFoldableTensor(type)))
    return std::nullopt;
  if (getSplatConstant(value))
    return 0;
  double elements = countElements(type);
  auto resource = dyn_cast<DenseResourceElementsAttr>(constant.getValue());
  unsigned bytes =
      llvm::divideCeil(getElementTypeOrSelf(type).getIntOrFloatBitWidth(), 8);
  if (resource ? resource.getData().size() == size_t(elements) * bytes
               : isa<DenseIntOrFPElementsAttr>(constant.getValue()))
    return elements;
  return std::nullopt;
}

bool rvsdg::FoldedSizes::add(Operation *op) {
  if (op->getNumResults() != 1)
    return false;
  Value result = op->getResult(0);
  if (getConstantSize(result))
    return true;
  if (!isFoldableTensor(result.getType()) || !isValueOp(op) ||
      !op->getDiscardableAttrDictionary().empty())
    return false;
  double held = 0;
  for (Value operand : op->getOperands()) {
    auto found = sizes.find(operand);
    std::optional<double> size =
        found == sizes.end() ? getConstantSize(operand) : found->second;
    if (!size)
      return false;
    held += *size;
  }
  std::optional<double> size = Work::get(op).getFoldedSize(held);
  if (size)
    sizes[result] = *size;
  return size.has_value();
}
