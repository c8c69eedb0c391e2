//===- NamedOps.cpp - Tensor values as named upstream ops -----------------===//

#include "NamedOps.h"
#include "GenericBuilder.h"

#include "superopt/Dialect/RVSDG/IR/Values.h"
#include "superopt/Dialect/RVSDG/IR/Views.h"
#include "superopt/Target/Precision.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::rvsdg;

Value superopt::createEmptyLike(OpBuilder &builder, Value tensor) {
  return tensor::EmptyOp::create(
      builder, tensor.getLoc(), tensor.getType(),
      getDynamicSizes(builder, tensor.getLoc(), tensor));
}

//===----------------------------------------------------------------------===//
// Products and reductions
//===----------------------------------------------------------------------===//

template <typename OpT>
static Value createNamed(OpBuilder &builder, Location loc, ValueRange inputs,
                         Value init, ArrayRef<AffineMap> maps) {
  auto op = OpT::create(builder, loc, TypeRange(init.getType()), inputs,
                        ValueRange(init));
  if constexpr (requires { op.setIndexingMapsAttr(ArrayAttr()); })
    op.setIndexingMapsAttr(builder.getAffineMapArrayAttr(maps));
  return op.getResult(0);
}

namespace {
struct NamedProduct {
  /// The loops of the operands and the result, with a letter for each.
  StringLiteral subscripts;
  decltype(&createNamed<linalg::DotOp>) create;
};
} // namespace

constexpr NamedProduct namedProducts[] = {
    {"a,a,", createNamed<linalg::DotOp>},
    {"ab,b,a", createNamed<linalg::MatvecOp>},
    {"b,ba,a", createNamed<linalg::VecmatOp>},
    {"ac,cb,ab", createNamed<linalg::MatmulOp>},
    {"ca,cb,ab", createNamed<linalg::MatmulOp>},
    {"ac,bc,ab", createNamed<linalg::MatmulOp>},
    {"ca,bc,ab", createNamed<linalg::MatmulOp>},
    {"abc,ac,ab", createNamed<linalg::BatchMatvecOp>},
    {"ac,acb,ab", createNamed<linalg::BatchVecmatOp>},
    {"abd,adc,abc", createNamed<linalg::BatchMatmulOp>},
    {"adb,adc,abc", createNamed<linalg::BatchMatmulOp>},
    {"abd,acd,abc", createNamed<linalg::BatchMatmulOp>},
    {"adb,acd,abc", createNamed<linalg::BatchMatmulOp>}};

static std::string spellSubscripts(ArrayRef<AffineMap> maps) {
  std::string text;
  for (AffineMap map : maps) {
    for (unsigned dim : llvm::seq(map.getNumResults()))
      text += static_cast<char>('a' + std::min(map.getDimPosition(dim), 25u));
    text += ',';
  }
  text.pop_back();
  return text;
}

/// A named op has no place for an attribute of its multiplication.
static Value createImpreciseProduct(OpBuilder &builder, ContractOp op,
                                    Value init, ArrayRef<AffineMap> maps) {
  SmallVector<utils::IteratorType> kinds(maps.back().getNumResults(),
                                         utils::IteratorType::parallel);
  kinds.resize(maps.back().getNumDims(), utils::IteratorType::reduction);
  auto buildBody = [&](OpBuilder &inside, Location loc, ValueRange elements) {
    auto extend = [&](Value factor) {
      return convertScalarToDtype(inside, loc, factor, elements[2].getType(),
                                  /*isUnsignedCast=*/false);
    };
    Value lhs = extend(elements[0]), rhs = extend(elements[1]);
    auto product = arith::MulFOp::create(inside, loc, lhs, rhs);
    setPrecision(product, *getPrecision(op));
    Value sum = arith::AddFOp::create(inside, loc, elements[2], product);
    linalg::YieldOp::create(inside, loc, sum);
  };
  return linalg::GenericOp::create(builder, op.getLoc(), init.getType(),
                                   ValueRange{op.getLhs(), op.getRhs()}, init,
                                   maps, kinds, buildBody)
      .getResult(0);
}

Value superopt::createProduct(OpBuilder &builder, ContractOp op, Value init) {
  SmallVector<Value> inputs{op.getLhs(), op.getRhs()};
  SmallVector<AffineMap> maps{op.getLhsMap(), op.getRhsMap(),
                              op.getResultMap()};
  if (getPrecision(op))
    return createImpreciseProduct(builder, op, init, maps);
  for ([[maybe_unused]] bool swapped : {false, true}) {
    std::string subscripts = spellSubscripts(maps);
    for (const NamedProduct &named : namedProducts)
      if (named.subscripts == subscripts)
        return named.create(builder, op.getLoc(), inputs, init, maps);
    std::swap(inputs[0], inputs[1]);
    std::swap(maps[0], maps[1]);
  }
  return linalg::ContractOp::create(builder, op.getLoc(),
                                    TypeRange(init.getType()), inputs, init,
                                    builder.getAffineMapArrayAttr(maps))
      .getResult(0);
}

Value superopt::createReduction(OpBuilder &builder, ReduceOp op, Value init) {
  Value source = op.getSource();
  auto buildBody = [&](OpBuilder &inside, Location loc, ValueRange elements) {
    linalg::YieldOp::create(
        inside, loc, createCombiner(inside, op, elements[0], elements[1]));
  };
  return linalg::ReduceOp::create(builder, op.getLoc(), ValueRange(source),
                                  ValueRange(init), op.getDimensions(),
                                  buildBody)
      .getResult(0);
}

//===----------------------------------------------------------------------===//
// Views
//===----------------------------------------------------------------------===//

/// Joins each dimension of size 1 with a longer one, if there is any.
static SmallVector<ReassociationIndices> groupUnits(ArrayRef<int64_t> shape) {
  SmallVector<ReassociationIndices> groups;
  ReassociationIndices pending;
  for (auto [dim, size] : llvm::enumerate(shape)) {
    pending.push_back(dim);
    if (size != 1)
      groups.push_back(std::exchange(pending, {}));
  }
  if (!groups.empty())
    llvm::append_range(groups.back(), pending);
  return groups;
}

static Value createReshape(OpBuilder &builder, Value source, ViewOp view) {
  Location loc = view.getLoc();
  ArrayRef<int64_t> shape = view.getType().getShape();
  if (source.getType() == view.getType())
    return source;
  if (ArrayRef<int64_t> from = cast<ShapedType>(source.getType()).getShape();
      llvm::is_contained(from, 1))
    source =
        tensor::CollapseShapeOp::create(builder, loc, source, groupUnits(from));
  if (!llvm::is_contained(shape, 1))
    return source;
  return tensor::ExpandShapeOp::create(
      builder, loc, view.getType(), source, groupUnits(shape),
      getMixedValues(shape, view.getSizes(), builder));
}

Value superopt::createNamedView(OpBuilder &builder, ViewOp view) {
  Value source = view.getSource();
  AffineMap map = view.getMap();
  while (auto inner = source.getDefiningOp<ViewOp>()) {
    map = inner.getMap().compose(map);
    source = inner.getSource();
  }
  auto type = dyn_cast<RankedTensorType>(source.getType());
  if (!type)
    return {};
  ViewShape shape{map, type, view.getType()};
  if (shape.onlyReshapes())
    return createReshape(builder, source, view);
  if (map.isIdentity() &&
      tensor::CastOp::areCastCompatible(type, view.getType()))
    return tensor::CastOp::create(builder, view.getLoc(), view.getType(),
                                  source);
  if (!map.isProjectedPermutation() || shape.casts())
    return {};

  SmallVector<int64_t> kept, added;
  for (unsigned dim : llvm::seq(map.getNumDims())) {
    if (std::optional<unsigned> position =
            map.getResultPosition(builder.getAffineDimExpr(dim)))
      kept.push_back(*position);
    else
      added.push_back(dim);
  }
  if (added.empty())
    return linalg::TransposeOp::create(builder, view.getLoc(), source,
                                       createEmptyLike(builder, view), kept)
        ->getResult(0);
  if (!llvm::is_sorted(kept))
    return {};
  return linalg::BroadcastOp::create(builder, view.getLoc(), source,
                                     createEmptyLike(builder, view), added)
      ->getResult(0);
}
