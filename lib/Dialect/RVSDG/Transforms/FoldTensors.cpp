//===- FoldTensors.cpp - Work on constant tensors, done now ---------------===//

#include "superopt/Dialect/RVSDG/IR/Skeleton.h"
#include "superopt/Dialect/RVSDG/IR/Values.h"
#include "superopt/Dialect/RVSDG/IR/Work.h"
#include "superopt/Dialect/RVSDG/Transforms/Passes.h"
#include "superopt/Rules/ScalarOps.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::superopt::rvsdg {
#define GEN_PASS_DEF_FOLDTENSORSPASS
#include "superopt/Dialect/RVSDG/Transforms/Passes.h.inc"
} // namespace mlir::superopt::rvsdg

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::rvsdg;

/// The bits of each element, in row-major order.
using Elements = std::vector<uint64_t>;
using Strides = SmallVector<int64_t>;

static uint64_t getBits(Attribute number) {
  auto real = dyn_cast<FloatAttr>(number);
  return (real ? real.getValue().bitcastToAPInt()
               : cast<IntegerAttr>(number).getValue())
      .getZExtValue();
}

static APInt getInteger(uint64_t bits, Type type) {
  return {type.getIntOrFloatBitWidth(), bits, /*isSigned=*/false,
          /*implicitTrunc=*/true};
}

static APFloat getFloat(uint64_t bits, Type type) {
  return {cast<FloatType>(type).getFloatSemantics(), getInteger(bits, type)};
}

static Constant getNumber(uint64_t bits, Type type) {
  if (isa<FloatType>(type))
    return Constant(FloatAttr::get(type, getFloat(bits, type)));
  return Constant(IntegerAttr::get(type, getInteger(bits, type)));
}

static ArrayRef<int64_t> getShape(Value value) {
  auto tensor = dyn_cast<RankedTensorType>(value.getType());
  return tensor ? tensor.getShape() : ArrayRef<int64_t>();
}

static size_t getCount(Value value) {
  return ShapedType::getNumElements(getShape(value));
}

static Elements readConstant(arith::ConstantOp op) {
  Elements elements(getCount(op));
  if (TypedAttr splat = getSplatConstant(op)) {
    llvm::fill(elements, getBits(splat));
  } else if (auto resource =
                 dyn_cast<DenseResourceElementsAttr>(op.getValue())) {
    ArrayRef<char> data = resource.getData();
    size_t bytes = data.size() / elements.size();
    for (auto [index, bits] : llvm::enumerate(elements))
      std::memcpy(&bits, &data[index * bytes], bytes);
  } else {
    auto dense = cast<DenseElementsAttr>(op.getValue());
    Type integer = IntegerType::get(
        op.getContext(), dense.getElementType().getIntOrFloatBitWidth());
    llvm::transform(dense.bitcast(integer).getValues<APInt>(), elements.begin(),
                    [](const APInt &bits) { return bits.getZExtValue(); });
  }
  return elements;
}

static TypedAttr writeConstant(const Elements &elements, ShapedType type) {
  Type element = type.getElementType();
  Type integer =
      IntegerType::get(type.getContext(), element.getIntOrFloatBitWidth());
  SmallVector<APInt> numbers = llvm::map_to_vector(
      elements, [&](uint64_t bits) { return getInteger(bits, integer); });
  return DenseElementsAttr::get(type.clone(integer), numbers).bitcast(element);
}

/// How far each loop moves in `value`, which `map` indexes. A scalar stays put.
static Strides getStrides(Value value, AffineMap map) {
  Strides strides(map.getNumDims());
  for (auto [expr, stride] :
       llvm::zip(map.getResults(), computeSuffixProduct(getShape(value))))
    if (auto loop = dyn_cast<AffineDimExpr>(expr))
      strides[loop.getPosition()] = stride;
  return strides;
}

/// Visits the points of a loop nest, as offsets by each of `strides`.
template <size_t N, typename Visitor>
static void walk(ArrayRef<int64_t> sizes, const std::array<Strides, N> &strides,
                 std::array<int64_t, N> offsets, const Visitor &visit,
                 size_t loop = 0) {
  if (loop == sizes.size())
    return visit(offsets);
  for (int64_t count = sizes[loop]; count != 0; --count) {
    walk(sizes, strides, offsets, visit, loop + 1);
    for (size_t index = 0; index != N; ++index)
      offsets[index] += strides[index][loop];
  }
}

namespace {
class Evaluator {
public:
  /// Computes the result of `op` from those of its operands, if it can.
  void evaluate(Operation *op);
  /// Null unless `value` is a constant or has been evaluated.
  const Elements *find(Value value);

private:
  const Elements &get(Value value) { return *find(value); }
  std::vector<double> getDoubles(Value value, size_t count);
  Elements gather(Value source, Strides strides, int64_t offset,
                  ArrayRef<int64_t> shape);
  Elements slice(tensor::ExtractSliceOp op);
  Elements concatenate(tensor::ConcatOp op);
  std::optional<Elements> reduce(ReduceOp op);
  Elements contract(ContractOp op);
  std::optional<Elements> map(Operation *op);

  DenseMap<Value, std::unique_ptr<Elements>> known;
};
} // namespace

const Elements *Evaluator::find(Value value) {
  std::unique_ptr<Elements> &elements = known[value];
  if (auto constant = value.getDefiningOp<arith::ConstantOp>();
      constant && !elements)
    elements = std::make_unique<Elements>(readConstant(constant));
  return elements.get();
}

/// A scalar is repeated `count` times.
std::vector<double> Evaluator::getDoubles(Value value, size_t count = 0) {
  std::vector<double> numbers;
  for (uint64_t bits : get(value))
    numbers.push_back(FloatAttr::getValueAsDouble(
        getFloat(bits, getElementTypeOrSelf(value))));
  numbers.resize(std::max(count, numbers.size()), numbers.front());
  return numbers;
}

static Elements roundAll(ArrayRef<double> numbers, Value like) {
  auto type = cast<FloatType>(getElementTypeOrSelf(like));
  Elements elements;
  for (double number : numbers) {
    APFloat rounded(number);
    bool isInexact;
    rounded.convert(type.getFloatSemantics(), APFloat::rmNearestTiesToEven,
                    &isInexact);
    elements.push_back(rounded.bitcastToAPInt().getZExtValue());
  }
  return elements;
}

Elements Evaluator::gather(Value source, Strides strides, int64_t offset,
                           ArrayRef<int64_t> shape) {
  const Elements &from = get(source);
  Elements result;
  walk<1>(shape, {strides}, {offset},
          [&](auto at) { result.push_back(from[at[0]]); });
  return result;
}

Elements Evaluator::slice(tensor::ExtractSliceOp op) {
  Strides strides = computeSuffixProduct(getShape(op.getSource()));
  return gather(op.getSource(),
                computeElementwiseMul(strides, op.getStaticStrides()),
                linearize(op.getStaticOffsets(), strides), op.getStaticSizes());
}

Elements Evaluator::concatenate(tensor::ConcatOp op) {
  size_t rows =
      ShapedType::getNumElements(getShape(op).take_front(op.getDim()));
  Elements result;
  for (size_t row = 0; row != rows; ++row)
    for (Value input : op.getInputs())
      llvm::append_range(result, ArrayRef(get(input))
                                     .slice(getCount(input) / rows * row,
                                            getCount(input) / rows));
  return result;
}

std::optional<Elements> Evaluator::reduce(ReduceOp op) {
  ArrayRef<int64_t> sizes = getShape(op.getSource());
  std::array strides{computeSuffixProduct(sizes),
                     getStrides(op, op.getResultMap())};
  if (op.getCombiner() == arith::AddFOp::getOperationName()) {
    std::vector<double> terms = getDoubles(op.getSource());
    std::vector<double> sums = getDoubles(op.getInit(), getCount(op));
    walk<2>(sizes, strides, {}, [&](auto at) { sums[at[1]] += terms[at[0]]; });
    return roundAll(sums, op);
  }

  const Elements &terms = get(op.getSource());
  Elements result = get(op.getInit());
  result.resize(getCount(op), result.front());
  Type type = op.getType().getElementType();
  const ScalarOp &combiner = *ScalarOp::lookup(op.getCombiner());
  bool isDefined = true;
  walk<2>(sizes, strides, {}, [&](auto at) {
    Constant term = getNumber(terms[at[0]], type);
    Constant partial = getNumber(result[at[1]], type);
    if (auto next = fold(combiner, {&term, &partial}, nullptr, type))
      result[at[1]] = getBits(next->bits);
    else
      isDefined = false;
  });
  return isDefined ? std::optional(result) : std::nullopt;
}

Elements Evaluator::contract(ContractOp op) {
  SmallVector<int64_t> sizes(getShape(op));
  for (auto [dim, size] : llvm::enumerate(getShape(op.getLhs())))
    if (op.getLhsMap().getDimPosition(dim) >= op.getType().getRank())
      sizes.push_back(size);
  std::vector<double> lhs = getDoubles(op.getLhs());
  std::vector<double> rhs = getDoubles(op.getRhs());
  std::vector<double> sums = getDoubles(op.getInit(), getCount(op));
  walk<3>(sizes,
          {getStrides(op.getLhs(), op.getLhsMap()),
           getStrides(op.getRhs(), op.getRhsMap()),
           getStrides(op, op.getResultMap())},
          {}, [&](auto at) { sums[at[2]] += lhs[at[0]] * rhs[at[1]]; });
  return roundAll(sums, op);
}

std::optional<Elements> Evaluator::map(Operation *op) {
  const ScalarOp *scalarOp = ScalarOp::lookup(op->getName().getStringRef());
  if (!scalarOp || !isElementwiseOnTensors(op))
    return std::nullopt;
  auto properties =
      dyn_cast_if_present<DictionaryAttr>(op->getPropertiesAsAttribute());
  Elements result(getCount(op->getResult(0)));
  for (auto [index, bits] : llvm::enumerate(result)) {
    SmallVector<Constant, 3> operands;
    for (Value operand : op->getOperands())
      operands.push_back(
          getNumber(get(operand)[index], getElementTypeOrSelf(operand)));
    std::optional<Constant> value =
        fold(*scalarOp,
             llvm::to_vector_of<const Constant *>(
                 llvm::make_pointer_range(operands)),
             properties, getElementTypeOrSelf(op->getResult(0)));
    if (!value)
      return std::nullopt;
    bits = getBits(value->bits);
  }
  return result;
}

void Evaluator::evaluate(Operation *op) {
  if (!llvm::all_of(op->getOperands(),
                    [&](Value value) { return find(value); }))
    return;
  auto result = TypeSwitch<Operation *, std::optional<Elements>>(op)
                    .Case([&](ViewOp view) {
                      return gather(view.getSource(),
                                    getStrides(view.getSource(), view.getMap()),
                                    /*offset=*/0, getShape(view));
                    })
                    .Case<tensor::CollapseShapeOp, tensor::ExpandShapeOp>(
                        [&](auto reshape) { return get(reshape.getSrc()); })
                    .Case([&](tensor::ExtractSliceOp op) { return slice(op); })
                    .Case([&](tensor::ConcatOp op) { return concatenate(op); })
                    .Case([&](ReduceOp op) { return reduce(op); })
                    .Case([&](ContractOp op) { return contract(op); })
                    .Default([&](Operation *op) { return map(op); });
  if (result)
    known[op->getResult(0)] = std::make_unique<Elements>(std::move(*result));
}

/// Whether `op` takes time to run. A view does only if its user needs a copy.
static bool takesTime(Operation *op) {
  Work::Kind kind = Work::get(op).kind;
  if (kind == Work::Broadcast || kind == Work::Alias)
    return false;
  return !isa<ViewOp>(op) || llvm::any_of(op->getUsers(), [](Operation *user) {
    return !isa<ViewOp, ReduceOp>(user) && !isElementwiseOnTensors(user);
  });
}

static bool foldTensors(LambdaOp unit) {
  FoldedSizes sizes;
  SmallVector<Operation *> foldable;
  walkSkeleton(unit.getBody(), [&](Operation *op) {
    if (sizes.add(op) && !isa<arith::ConstantOp>(op))
      foldable.push_back(op);
  });
  DenseSet<Operation *> needed;
  for (Operation *op : llvm::reverse(foldable)) {
    if (takesTime(op))
      needed.insert(op);
    if (needed.contains(op))
      for (Value operand : op->getOperands())
        needed.insert(operand.getDefiningOp());
  }

  Evaluator evaluator;
  for (Operation *op : foldable)
    if (needed.contains(op))
      evaluator.evaluate(op);
  bool changed = false;
  for (Operation *op : llvm::reverse(foldable)) {
    Value result = op->getResult(0);
    if (!result.use_empty() && takesTime(op) && evaluator.find(result)) {
      OpBuilder builder(op);
      result.replaceAllUsesWith(arith::ConstantOp::create(
          builder, op->getLoc(),
          writeConstant(*evaluator.find(result),
                        cast<ShapedType>(result.getType()))));
      changed = true;
    }
    if (changed && result.use_empty())
      op->erase();
  }
  if (changed) {
    eraseDeadValues(unit.getBody());
    unit.markImproved();
  }
  return changed;
}

namespace {
struct FoldTensorsPass : rvsdg::impl::FoldTensorsPassBase<FoldTensorsPass> {
  LogicalResult runOnFunction(FunctionOpInterface function) override {
    bool changed = false;
    for (LambdaOp unit : getUnits(function))
      changed |= foldTensors(unit);
    return changed ? success() : unchanged();
  }
};
} // namespace
