//===- Recipes.cpp - Which family serves which op -------------------------===//

#include "Recipes.h"

#include "superopt/Dialect/RVSDG/IR/Values.h"
#include "superopt/Numerics/Tape.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/TypeUtilities.h"

#include <numbers>

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::numerics;
using std::numbers::ln2;
using std::numbers::log10e;
using std::numbers::log2e;

Slack Slack::get(ArrayRef<Leeway> leeway) {
  Slack slack;
  for (const Leeway &point : leeway) {
    slack.absolute = std::min(slack.absolute, point.error);
    if (point.value != 0)
      slack.relative =
          std::min(slack.relative, point.error / std::abs(point.value));
  }
  return slack;
}

bool superopt::hasEstimate(const Demand &demand, StringRef instruction) {
  return demand.allowsEstimates && demand.target->hasInstruction(instruction) &&
         lookupInstruction(instruction)->width == getWidth(demand);
}

void superopt::addEstimates(Recipes &recipes, const Demand &demand,
                            ArrayRef<StringRef> instructions, double before,
                            double after) {
  for (StringRef name : instructions) {
    if (!hasEstimate(demand, name))
      continue;
    const Instruction *instruction = lookupInstruction(name);
    // A subnormal error is left to validation, as flushing is.
    double absolute =
        instruction->absolute < 0x1p-126 ? 0 : instruction->absolute;
    recipes.push_back(
        {name.str(),
         Slack::get(demand).getShare(instruction->relative, absolute * after),
         [=](Expr x) {
           Expr y = (before == 1 ? x : x * before).estimate(instruction->name);
           return after == 1 ? y : y * after;
         }});
  }
}

Formula superopt::getClamp(const Demand &demand, const FloatRange &range,
                           double lo, double hi) {
  bool below = range.lo<lo, above = range.hi> hi;
  bool gpu = demand.target->isGpu();
  // A GPU has no minimum of f64, but takes a magnitude for free.
  if (gpu && demand.type.isF64() && below && above && lo == -hi)
    return [=](Expr x) {
      Expr bound = x.constant(hi);
      Expr isBeyond = x.abs() > bound;
      return x.unless(isBeyond, bound.apply<math::CopySignOp>(x));
    };
  return [=](Expr x) {
    x = below ? atLeast(x, lo, gpu) : x;
    return above ? atMost(x, hi, gpu) : x;
  };
}

/// Whether `value` times a number is the same ops with other constants.
static bool absorbsFactor(Value value, unsigned depth = 4) {
  if (getConstantNumber(value))
    return true;
  Operation *op = value.getDefiningOp();
  if (!depth || !isa_and_present<arith::MulFOp, math::FmaOp>(op))
    return false;
  auto absorbs = [&](unsigned index) {
    return absorbsFactor(op->getOperand(index), depth - 1);
  };
  return (absorbs(0) || absorbs(1)) && (isa<arith::MulFOp>(op) || absorbs(2));
}

/// Builds that product.
static Value absorbFactor(OpBuilder &builder, Value value, double factor) {
  if (std::optional<double> number = getConstantNumber(value))
    return rvsdg::createSplat(
        builder, value.getLoc(),
        builder.getFloatAttr(getElementTypeOrSelf(value), *number * factor),
        value);
  Operation *op = value.getDefiningOp();
  SmallVector<Value> operands(op->getOperands());
  Value &scaled = operands[absorbsFactor(operands[1]) ? 1 : 0];
  scaled = absorbFactor(builder, scaled, factor);
  if (isa<math::FmaOp>(op))
    operands[2] = absorbFactor(builder, operands[2], factor);
  Operation *copy = builder.clone(*op);
  copy->setOperands(operands);
  return copy->getResult(0);
}

static Recipes getNaturalExponentials(Value operand, const Demand &demand) {
  Recipes recipes = getExponentials(demand, wideLog2e);
  if (!absorbsFactor(operand))
    return recipes;
  // The constants of a polynomial take the change of base for free.
  Demand scaled = demand;
  scaled.range = demand.range * FloatRange::get(log2e);
  for (Recipe &power : getExponentials(scaled, {1}))
    recipes.push_back(
        {power.name + "-of-scaled", power.share, [build = power.build](Expr x) {
           // Widening or an approximation may have hidden the constants.
           return build(absorbsFactor(x)
                            ? x.wrap(absorbFactor(x.getBuilder(), x, log2e))
                            : x * log2e);
         }});
  return recipes;
}

static Recipes getRecipes(Operation *op, const Demand &demand) {
  switch (*getOpcode(op)) {
  case Opcode::Acos:
  case Opcode::Asin:
    return getArcsines(demand, isa<math::AcosOp>(op));
  case Opcode::Atan:
    return getArctangents(demand);
  case Opcode::Cos:
  case Opcode::Sin:
    return getSines(demand, isa<math::CosOp>(op));
  case Opcode::Erf:
    return getErf(demand);
  case Opcode::Exp:
    return getNaturalExponentials(op->getOperand(0), demand);
  case Opcode::Exp2:
    return getExponentials(demand, {1});
  case Opcode::ExpM1:
    return getExponentials(demand, wideLog2e, /*minusOne=*/true);
  case Opcode::Log:
  case Opcode::Log1p:
    return getLogarithms(demand, ln2, isa<math::Log1pOp>(op));
  case Opcode::Log2:
    return getLogarithms(demand, 1);
  case Opcode::Log10:
    return getLogarithms(demand, ln2 * log10e);
  case Opcode::Rsqrt:
  case Opcode::Sqrt: {
    bool isReciprocal = isa<math::RsqrtOp>(op);
    Recipes recipes = isReciprocal ? getReciprocals(demand, /*ofRoot=*/true)
                                   : getSquareRoots(demand);
    return recipes.empty() ? getRootsFromBits(demand, isReciprocal) : recipes;
  }
  case Opcode::Tanh:
    return getTanh(demand);
  default:
    return {};
  }
}

std::vector<Approximation> superopt::approximateOp(Operation *op,
                                                   const Demand &demand) {
  std::vector<Approximation> found;
  auto division = dyn_cast<arith::DivFOp>(op);
  if (!division) {
    for (Recipe &recipe : getRecipes(op, demand))
      found.push_back(
          {implement(recipe.name, std::move(recipe.build)), recipe.share});
    return found;
  }
  bool isReciprocal = getConstantNumber(division.getLhs()) == 1.0;
  for (Recipe &recipe : getReciprocals(demand, /*ofRoot=*/false))
    found.push_back({implement(recipe.name,
                               [=, build = recipe.build](Expr x, Expr y) {
                                 return isReciprocal ? build(y) : x * build(y);
                               }),
                     recipe.share});
  if (constexpr StringLiteral full = "div.full.f32"; hasEstimate(demand, full))
    found.push_back(
        {implement(full,
                   [=](Expr x, Expr y) { return x.estimate(full, Value(y)); }),
         Slack::get(demand).getShare(lookupInstruction(full)->relative)});
  return found;
}

/// The arctangent of |y / x|, moved to the quadrant.
static Implementation decomposeAtan2(const FloatRange &rise,
                                     const FloatRange &run) {
  bool hasZeros = rise.mayBeZero() && run.mayBeZero();
  bool hasInfinities = rise.mayBeInfinite() && run.mayBeInfinite();
  bool mayBeLeft = run.mayBeNegative(), mayBeBelow = rise.mayBeNegative();
  return implement("atan", [=](Expr y, Expr x) {
    Expr height = mayBeBelow ? y.abs() : y, width = mayBeLeft ? x.abs() : x;
    Expr slope = height / width;
    if (hasZeros || hasInfinities) {
      Expr tie = height.equals(width);
      Expr one = x.constant(1);
      slope = slope.unless(tie, one.unless(height.equals(0), 0));
    }
    Expr angle = slope.apply<math::AtanOp>();
    if (mayBeLeft) {
      Expr isLeft = x.toBits() < 0;
      angle = angle.unless(isLeft, x.constant(std::numbers::pi) - angle);
    }
    return mayBeBelow ? angle.apply<math::CopySignOp>(y) : angle;
  });
}

std::optional<Implementation> superopt::decomposeOp(Operation *op,
                                                    FloatRanges &ranges) {
  auto power = [](Expr x, Expr::Operand y) {
    return (x.apply<math::Log2Op>() * y).apply<math::Exp2Op>();
  };
  if (isa<math::CbrtOp>(op))
    return implement("exp2-log2", [=](Expr x) {
      return power(x.abs(), 1.0 / 3).apply<math::CopySignOp>(x);
    });
  if (isa<math::TanOp>(op) && !ranges.get(op->getOperand(0)).mayBeInfinite())
    return implement("sin-over-cos", [](Expr x) {
      Expr sine = x.apply<math::SinOp>();
      return sine / x.apply<math::CosOp>();
    });
  if (isa<math::Atan2Op>(op))
    return decomposeAtan2(ranges.get(op->getOperand(0)),
                          ranges.get(op->getOperand(1)));
  if (!isa<math::PowFOp>(op))
    return std::nullopt;
  FloatRange base = ranges.get(op->getOperand(0));
  FloatRange exponent = ranges.get(op->getOperand(1));
  if (std::optional<double> fixed = getConstantNumber(op->getOperand(1))) {
    if (*fixed == std::trunc(*fixed))
      return std::nullopt;
    // Of the negative bases, only -inf has such a power.
    bool guards = base.lo == -INFINITY;
    return implement("exp2-log2", [=](Expr x, Expr y) {
      return power(guards ? x.unless(x.equals(-INFINITY), INFINITY) : x, y);
    });
  }
  if (base.lo < 0 || (base.mayBeNegative() && exponent.lo < 0))
    return std::nullopt;
  // The product of 0 and an infinity or a NaN stands for 0.
  bool guardsZero =
      exponent.mayBeZero() && (base.mayBeZero() || !base.isFinite());
  bool guardsOne = base.contains(1) && !exponent.isFinite();
  return implement("exp2-log2", [=](Expr x, Expr y) {
    Expr result = power(x, y);
    if (guardsZero)
      result = result.unless(y.equals(0), 1);
    return guardsOne ? result.unless(x.equals(1), 1) : result;
  });
}
