//===- OnlineSum.cpp - A maximum and a sum of exponentials in one pass ----===//

#include "OnlineSum.h"
#include "superopt/Dialect/RVSDG/IR/Values.h"
#include "superopt/Target/Target.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::superopt;

/// Bounds the comparison of two expressions, which may share operands.
static constexpr unsigned maxSteps = 1024;

namespace {
/// A value of a stage's body. One that a map hands on is the map's own.
struct Term {
  Term(const Reduction &reduction, unsigned reader, Value read)
      : reduction(&reduction), stage(&reduction.graph.stages[reader]),
        value(read) {
    while (std::optional<unsigned> operand = getOperandNumber()) {
      source = stage->sources[*operand];
      if (!source ||
          reduction.stages[source->stage].role == Reduction::Role::Reduce)
        return;
      stage = &reduction.graph.stages[source->stage];
      value = stage->op.getBody()->getTerminator()->getOperand(source->result);
      source.reset();
    }
  }

  std::optional<unsigned> getOperandNumber() const {
    auto argument = dyn_cast<BlockArgument>(value);
    if (argument && argument.getOwner() == stage->op.getBody())
      return argument.getArgNumber();
    return std::nullopt;
  }

  /// The op of the body that computes it, or null.
  Operation *getOp() const {
    Operation *op = value.getDefiningOp();
    return op && op->getBlock() == stage->op.getBody() &&
                   !op->hasAttr(rvsdg::keepAttrName)
               ? op
               : nullptr;
  }

  Term operator[](unsigned operand) const {
    return {*reduction, unsigned(stage - reduction->graph.stages.data()),
            getOp()->getOperand(operand)};
  }

  const Reduction *reduction;
  const Stage *stage;
  Value value;
  /// The reduction whose result it is, if any.
  std::optional<StageResult> source;
};
} // namespace

static bool isSame(const Term &lhs, const Term &rhs, unsigned &steps) {
  if (lhs.source || rhs.source)
    return lhs.source && rhs.source && lhs.source->stage == rhs.source->stage &&
           lhs.source->result == rhs.source->result;
  if (lhs.stage == rhs.stage && lhs.value == rhs.value)
    return true;
  std::optional<unsigned> left = lhs.getOperandNumber();
  if (std::optional<unsigned> right = rhs.getOperandNumber(); left || right)
    return left && right &&
           lhs.stage->op->getOperand(*left) ==
               rhs.stage->op->getOperand(*right) &&
           lhs.stage->getSubscripts(*left) == rhs.stage->getSubscripts(*right);
  if (Attribute first, second; matchPattern(lhs.value, m_Constant(&first)) &&
                               matchPattern(rhs.value, m_Constant(&second)))
    return first == second;
  Operation *first = lhs.getOp(), *second = rhs.getOp();
  if (!first || !second)
    return lhs.value == rhs.value;
  if (++steps > maxSteps || first->getName() != second->getName() ||
      first->getNumRegions() > 0 || first->getNumResults() > 1 ||
      lhs.value.getType() != rhs.value.getType() ||
      first->getNumOperands() != second->getNumOperands())
    return false;
  if (auto index = dyn_cast<linalg::IndexOp>(first))
    return lhs.stage->loops[index.getDim()] ==
           rhs.stage->loops[cast<linalg::IndexOp>(second).getDim()];
  return first->getAttrDictionary() == second->getAttrDictionary() &&
         llvm::all_of(llvm::seq(first->getNumOperands()),
                      [&](unsigned operand) {
                        return isSame(lhs[operand], rhs[operand], steps);
                      });
}

/// The `x` of a pass whose one reduction is `Op(accumulator, x)`.
template <typename... Ops>
static std::optional<Term> getElement(const Reduction &reduction,
                                      unsigned pass) {
  SmallVector<unsigned> stages = reduction.getReductions(pass);
  if (stages.size() != 1 || !reduction.stages[stages[0]].combiner)
    return std::nullopt;
  linalg::GenericOp op = reduction.graph.stages[stages[0]].op;
  Value accumulator = op.getRegionOutputArgs()[0];
  Operation *step =
      op.getBody()->getTerminator()->getOperand(0).getDefiningOp();
  if (op.getNumDpsInits() != 1 || !isa_and_nonnull<Ops...>(step) ||
      !isa<Float32Type, Float64Type>(accumulator.getType()) ||
      !llvm::is_contained(step->getOperands(), accumulator))
    return std::nullopt;
  return Term(reduction, stages[0],
              step->getOperand(step->getOperand(0) == accumulator));
}

static bool isPowerOfTwo(Operation *op) {
  auto estimate = dyn_cast_or_null<ApproxOp>(op);
  return isa_and_nonnull<math::Exp2Op>(op) ||
         (estimate && lookupInstruction(estimate.getInstruction())->function ==
                          math::Exp2Op::getOperationName());
}

static std::optional<OnlineSum> matchPass(const Reduction &reduction,
                                          unsigned pass) {
  std::optional<Term> element =
      getElement<arith::MaximumFOp, arith::MaxNumFOp>(reduction, pass);
  std::optional<Term> power = getElement<arith::AddFOp>(reduction, pass + 1);
  if (!element || !power)
    return std::nullopt;
  OnlineSum online{pass, reduction.getReductions(pass)[0],
                   reduction.getReductions(pass + 1)[0], /*factor=*/1,
                   isPowerOfTwo(power->getOp())};
  if (!online.isBaseTwo && !isa_and_nonnull<math::ExpOp>(power->getOp()))
    return std::nullopt;

  // With any other form than a difference, rounding would depend on the
  // reference.
  Term difference = (*power)[0];
  if (isa_and_nonnull<arith::MulFOp>(difference.getOp()))
    for (unsigned side : {0, 1})
      if (FloatAttr factor;
          matchPattern(difference[side].value, m_Constant(&factor))) {
        online.factor = factor.getValueAsDouble();
        difference = difference[1 - side];
        break;
      }
  unsigned steps = 0;
  if (!(online.factor > 0) || std::isinf(online.factor) ||
      !isa_and_nonnull<arith::SubFOp>(difference.getOp()) ||
      !difference[1].source ||
      difference[1].source->stage != online.maximumStage ||
      !isSame(difference[0], *element, steps))
    return std::nullopt;
  return online;
}

std::optional<OnlineSum> OnlineSum::match(const Reduction &reduction) {
  // A pass that stores must see the true maximum.
  unsigned end = reduction.numPasses - !reduction.fullStores.empty();
  for (unsigned pass = 0; pass + 1 < end; ++pass)
    if (std::optional<OnlineSum> online = matchPass(reduction, pass))
      return online;
  return std::nullopt;
}

static Value createConstant(ImplicitLocOpBuilder &builder, Value model,
                            double value) {
  TypedAttr constant = builder.getFloatAttr(getElementTypeOrSelf(model), value);
  if (auto vector = dyn_cast<VectorType>(model.getType()))
    constant = DenseElementsAttr::get(vector, Attribute(constant));
  return arith::ConstantOp::create(builder, constant);
}

Value OnlineSum::createReference(ImplicitLocOpBuilder &builder, Value maximum) {
  double lowest = getElementTypeOrSelf(maximum).isF32()
                      ? std::numeric_limits<float>::lowest()
                      : std::numeric_limits<double>::lowest();
  return arith::MaxNumFOp::create(builder, maximum,
                                  createConstant(builder, maximum, lowest));
}

Value OnlineSum::rescale(ImplicitLocOpBuilder &builder, Value sum, Value from,
                         Value to) const {
  Value exponent = arith::SubFOp::create(builder, from, to);
  if (factor != 1)
    exponent = arith::MulFOp::create(builder, exponent,
                                     createConstant(builder, sum, factor));
  Value scale = isBaseTwo ? Value(math::Exp2Op::create(builder, exponent))
                          : math::ExpOp::create(builder, exponent);
  return arith::MulFOp::create(builder, sum, scale);
}
