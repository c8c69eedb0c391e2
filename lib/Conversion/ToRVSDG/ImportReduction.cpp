//===- ImportReduction.cpp - Reductions and contractions as values --------===//
//
// Each result is read on its own, as `out = combiner(out, term)`. So a result
// that nothing uses, such as the index beside a maximum, is no obstacle.
//
//===----------------------------------------------------------------------===//

#include "BodyImporter.h"
#include "ImportLinalg.h"

#include "superopt/Dialect/RVSDG/IR/RVSDG.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::rvsdg;

namespace {
using Loops = SmallVector<unsigned, 4>;

/// How one result accumulates.
struct Accumulation {
  OpOperand *init;
  Operation *combiner;
  /// The values of the body that the term needs, itself first.
  SetVector<Value> cone;
  /// Set if the term is the product of these inputs, as a contraction has it.
  SmallVector<OpOperand *, 2> factors;
};

class Importer {
public:
  Importer(linalg::LinalgOp op, SizeSources &known)
      : op(op), builder(op), loc(op.getLoc()), known(known) {}

  LogicalResult run();

private:
  bool isSummed(unsigned loop) {
    return op.getIteratorTypesArray()[loop] == utils::IteratorType::reduction;
  }
  /// The loops that index `operand`, in its order.
  Loops getLoops(OpOperand *operand);
  SmallVector<int64_t> getShape(ArrayRef<unsigned> loops);
  SmallVector<Value> getSizes(ArrayRef<unsigned> loops);
  /// From tensors that span `order` to the loops; the others are 0.
  AffineMap getMapToLoops(ArrayRef<unsigned> order);

  std::optional<Accumulation> match(OpOperand &init);
  SmallVector<OpOperand *, 2> matchFactors(const Accumulation &sum);

  /// `operand` with a dimension for each of `order`.
  Value arrange(OpOperand *operand, ArrayRef<unsigned> order);
  Value getInit(OpOperand *init, ArrayRef<unsigned> order);
  /// Lays `value`, which spans `order`, out as the result for `init`.
  Value restore(Value value, ArrayRef<unsigned> order, OpOperand *init);
  Value createContraction(const Accumulation &sum);
  Value createReduction(const Accumulation &sum);

  linalg::LinalgOp op;
  OpBuilder builder;
  Location loc;
  SizeSources &known;
  /// Where each loop's size is found; a static one, if there is any.
  SmallVector<Dimension> extents;
};
} // namespace

static int64_t getStaticSize(Dimension dimension) {
  return cast<ShapedType>(dimension.first.getType())
      .getDimSize(dimension.second);
}

Loops Importer::getLoops(OpOperand *operand) {
  Loops loops;
  for (AffineExpr expr : op.getMatchingIndexingMap(operand).getResults())
    if (auto loop = dyn_cast<AffineDimExpr>(expr))
      loops.push_back(loop.getPosition());
  return loops;
}

SmallVector<int64_t> Importer::getShape(ArrayRef<unsigned> loops) {
  return llvm::map_to_vector(
      loops, [&](unsigned loop) { return getStaticSize(extents[loop]); });
}

SmallVector<Value> Importer::getSizes(ArrayRef<unsigned> loops) {
  SmallVector<Value> sizes;
  for (unsigned loop : loops)
    if (auto [tensor, dim] = extents[loop];
        ShapedType::isDynamic(getStaticSize(extents[loop])))
      sizes.push_back(getValueOrCreateConstantIndexOp(
          builder, loc, getSize(builder, loc, tensor, dim, &known)));
  return sizes;
}

AffineMap Importer::getMapToLoops(ArrayRef<unsigned> order) {
  SmallVector<AffineExpr> loops(op.getNumLoops(),
                                builder.getAffineConstantExpr(0));
  for (auto [dim, loop] : llvm::enumerate(order))
    loops[loop] = builder.getAffineDimExpr(dim);
  return AffineMap::get(order.size(), /*symbolCount=*/0, loops,
                        op.getContext());
}

std::optional<Accumulation> Importer::match(OpOperand &init) {
  AffineMap map = op.getMatchingIndexingMap(&init);
  for (unsigned loop : llvm::seq(op.getNumLoops()))
    if (map.isFunctionOfDim(loop) == isSummed(loop))
      return std::nullopt;
  for (auto [expr, size] :
       llvm::zip_equal(map.getResults(), op.getShape(&init)))
    if (expr == 0 && size != 1)
      return std::nullopt;

  Block *body = op.getBlock();
  Value partial = op.getMatchingBlockArgument(&init);
  Operation *combiner = op.getMatchingYieldValue(&init)->get().getDefiningOp();
  if (!combiner || !combiner->getDiscardableAttrDictionary().empty() ||
      !ReduceOp::isCombiner(combiner->getName().getStringRef(),
                            partial.getType()) ||
      !llvm::is_contained(combiner->getOperands(), partial))
    return std::nullopt;

  Accumulation sum{&init, combiner};
  sum.cone.insert(combiner->getOperand(combiner->getOperand(0) == partial));
  for (size_t next = 0; next != sum.cone.size(); ++next) {
    Value value = sum.cone[next];
    if (value.getParentBlock() != body)
      continue;
    Operation *scalar = value.getDefiningOp();
    if (scalar
            ? !appliesToTensors(*scalar)
            : op.isDpsInit(op.getMatchingOpOperand(cast<BlockArgument>(value))))
      return std::nullopt;
    if (scalar)
      sum.cone.insert_range(scalar->getOperands());
  }
  sum.factors = matchFactors(sum);
  return sum;
}

SmallVector<OpOperand *, 2> Importer::matchFactors(const Accumulation &sum) {
  Operation *product = sum.cone.front().getDefiningOp();
  if (!isa<arith::AddFOp, arith::AddIOp>(sum.combiner) ||
      !isa_and_present<arith::MulFOp, arith::MulIOp>(product) ||
      llvm::any_of(sum.cone, [](Value value) {
        Operation *scalar = value.getDefiningOp();
        return scalar && !scalar->getDiscardableAttrDictionary().empty();
      }))
    return {};
  SmallVector<OpOperand *, 2> factors;
  for (Value factor : product->getOperands()) {
    Type wide = factor.getType();
    if (isa_and_present<arith::ExtFOp, arith::ExtSIOp>(factor.getDefiningOp()))
      factor = factor.getDefiningOp()->getOperand(0);
    auto argument = dyn_cast<BlockArgument>(factor);
    if (!argument || argument.getOwner() != op.getBlock() ||
        !ContractOp::canExtend(factor.getType(), wide))
      return {};
    factors.push_back(op.getMatchingOpOperand(argument));
  }

  AffineMap lhs = op.getMatchingIndexingMap(factors[0]);
  AffineMap rhs = op.getMatchingIndexingMap(factors[1]);
  for (unsigned loop : llvm::seq(op.getNumLoops()))
    if (lhs.isFunctionOfDim(loop) + rhs.isFunctionOfDim(loop) <
        (isSummed(loop) ? 2 : 1))
      return {};
  // A sum of squares is better known as a reduction.
  if (isa<linalg::GenericOp>(op) && lhs == rhs &&
      factors[0]->get() == factors[1]->get())
    return {};
  return factors;
}

Value Importer::arrange(OpOperand *operand, ArrayRef<unsigned> order) {
  AffineMap map =
      op.getMatchingIndexingMap(operand).compose(getMapToLoops(order));
  if (map.isIdentity() && !op.isDpsInit(operand))
    return operand->get();
  return createView(builder, loc, operand->get(), map, getShape(order),
                    getSizes(order));
}

Value Importer::getInit(OpOperand *init, ArrayRef<unsigned> order) {
  Value value = init->get();
  if (TypedAttr constant = getSplatConstant(value))
    return arith::ConstantOp::create(builder, loc, constant);
  while (auto view = value.getDefiningOp<ViewOp>())
    value = view.getSource();
  return isa<TensorType>(value.getType()) ? arrange(init, order) : value;
}

Value Importer::restore(Value value, ArrayRef<unsigned> order,
                        OpOperand *init) {
  AffineMap map = op.getMatchingIndexingMap(init);
  SmallVector<unsigned> dims = llvm::map_to_vector(order, [&](unsigned loop) {
    return *map.getResultPosition(builder.getAffineDimExpr(loop));
  });
  return createView(builder, loc, value,
                    AffineMap::getMultiDimMapWithTargets(map.getNumResults(),
                                                         dims, op.getContext()),
                    op.getShape(init),
                    getDynamicSizes(builder, loc, init->get(), &known));
}

Value Importer::createContraction(const Accumulation &sum) {
  Loops kept = getLoops(sum.init), order = kept;
  llvm::copy_if(getLoops(sum.factors[0]), std::back_inserter(order),
                [&](unsigned loop) { return isSummed(loop); });
  SmallVector<Value, 2> operands;
  SmallVector<AffineMap, 2> maps;
  for (OpOperand *factor : sum.factors) {
    Loops loops = getLoops(factor);
    operands.push_back(arrange(factor, loops));
    maps.push_back(AffineMap::getMultiDimMapWithTargets(op.getNumLoops(), loops,
                                                        op.getContext())
                       .compose(getMapToLoops(order)));
  }
  Value init = getInit(sum.init, kept);
  Type type = RankedTensorType::get(getShape(kept), getElementTypeOrSelf(init));
  return restore(ContractOp::create(builder, loc, type, operands[0],
                                    operands[1], init, maps[0], maps[1]),
                 kept, sum.init);
}

Value Importer::createReduction(const Accumulation &sum) {
  // The terms are laid out like an input, so that it needs no transpose.
  Loops order = llvm::to_vector<4>(llvm::seq(op.getNumLoops()));
  for (OpOperand *input : op.getDpsInputOperands()) {
    if (getLoops(input).size() == order.size()) {
      order = getLoops(input);
      break;
    }
  }

  BodyImporter body(op, getMapToLoops(order), getShape(order), getSizes(order));
  for (OpOperand *input : op.getDpsInputOperands())
    if (sum.cone.contains(op.getMatchingBlockArgument(input)))
      body.importOperand(*input, input->get());
  for (Operation &scalar : op.getBlock()->without_terminator())
    if (llvm::any_of(scalar.getResults(),
                     [&](Value value) { return sum.cone.contains(value); }))
      body.importOp(scalar);
  Value terms = body.getTensor(sum.cone.front());

  Loops kept;
  SmallVector<int64_t> dimensions;
  for (auto [dim, loop] : llvm::enumerate(order)) {
    if (isSummed(loop))
      dimensions.push_back(dim);
    else
      kept.push_back(loop);
  }
  Value init = getInit(sum.init, kept);
  Type type = RankedTensorType::get(getShape(kept), getElementTypeOrSelf(init));
  return restore(ReduceOp::create(builder, loc, type, terms, init,
                                  sum.combiner->getName().getStringRef(),
                                  dimensions),
                 kept, sum.init);
}

LogicalResult Importer::run() {
  if (op.isAllParallelLoops() || !op.hasPureTensorSemantics() ||
      !hasPlainOperands(op) ||
      !llvm::all_of(op.getBlock()->without_terminator(),
                    [](Operation &scalar) { return isStateless(&scalar); }))
    return failure();
  SmallVector<Accumulation, 1> sums;
  for (OpOperand &init : op.getDpsInitsMutable()) {
    if (op.getTiedOpResult(&init).use_empty())
      continue;
    std::optional<Accumulation> sum = match(init);
    // A named product keeps its name, even if its casts are not ours.
    if (!sum ||
        (sum->factors.empty() && !isa<linalg::GenericOp, linalg::ReduceOp>(op)))
      return failure();
    sums.push_back(std::move(*sum));
  }

  extents.resize(op.getNumLoops());
  for (OpOperand &operand : op->getOpOperands()) {
    AffineMap map = op.getMatchingIndexingMap(&operand);
    for (unsigned dim : llvm::seq(map.getNumResults())) {
      if (map.getResult(dim) == 0)
        continue;
      Dimension &extent = extents[map.getDimPosition(dim)];
      if (!extent.first || (ShapedType::isDynamic(getStaticSize(extent)) &&
                            ShapedType::isStatic(op.getShape(&operand)[dim])))
        extent = {operand.get(), dim};
    }
  }
  for (const Accumulation &sum : sums)
    op.getTiedOpResult(sum.init).replaceAllUsesWith(
        sum.factors.empty() ? createReduction(sum) : createContraction(sum));
  op.erase();
  return success();
}

LogicalResult superopt::importReduction(linalg::LinalgOp op,
                                        SizeSources &known) {
  return Importer(op, known).run();
}
