//===- Exponentials.cpp - exp, and the functions that saturate with it ----===//

#include "Ladder.h"

#include "mlir/Dialect/Math/IR/Math.h"

#include <numbers>

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::numerics;
using std::numbers::ln2;

namespace {
/// How 2^n joins 2^fraction.
enum class Scaling {
  /// Results under the least normal float become 0.
  Flushing,
  Gradual,
  /// For 2^x - 1, which has no tiny powers.
  MinusOne,
};
} // namespace

/// 2^(x * (scale + scaleLow)), from `fit` on [-1/2, 1/2].
static Formula getPower(const Demand &demand, double scale, double scaleLow,
                        const Approximant &fit, Scaling scaling) {
  FloatLayout layout = FloatLayout::get(demand.type);
  // Half the power reaches the largest float.
  bool isHalved = demand.range.hi * scale >= layout.bias + 0.49;
  int bias =
      scaling == Scaling::Gradual ? 2 * layout.bias : layout.bias - isHalved;
  // At these ends the result is 0 or -1, and infinity.
  int least = scaling == Scaling::Gradual
                  ? -layout.bias - layout.mantissaBits - 1
                  : -bias;
  double greatest = layout.bias + (scaling == Scaling::MinusOne ? 1.25 : 2);
  Formula clamp =
      getClamp(demand, demand.range, least / scale, greatest / scale);
  return [=](Expr x) {
    x = clamp(x);
    Split split = Split::get(x, scale, bias);
    Expr fraction =
        scaleLow == 0 ? split.fraction : x.fma(scaleLow, split.fraction);
    if (scaling == Scaling::Gradual)
      return split.scaleInTwoSteps(fit.build(fraction));
    Expr power = split.getPower();
    if (scaling == Scaling::Flushing)
      return fit.times(isHalved ? 2 : 1).build(fraction) * power;
    Expr small = fit.build(fraction);
    Expr result = power.fma(small, power - (isHalved ? 0.5 : 1));
    return isHalved ? result + result : result;
  };
}

Recipes superopt::getExponentials(const Demand &demand, Wide scale,
                                  bool minusOne) {
  Recipes recipes;
  Slack slack = Slack::get(demand);
  addEstimates(recipes, demand, {"ex2.approx.ftz.f32", "ex2.approx.f32"},
               scale.high);
  if (minusOne)
    for (Recipe &recipe : recipes)
      recipe = {recipe.name, recipe.share + slack.getShare(0, 0x1p-22),
                [build = recipe.build](Expr x) { return build(x) - 1; }};

  int bias = FloatLayout::get(demand.type).bias;
  SmallVector<Scaling, 2> scalings = {minusOne ? Scaling::MinusOne
                                               : Scaling::Flushing};
  if (!minusOne && demand.range.lo * scale.high < 3 - bias)
    scalings.push_back(Scaling::Gradual);
  // What the rounding of the scale does to the largest results.
  double rounded = Scalar::get(demand.type)->round(scale.high);
  double low = (scale - Wide{rounded}).high;
  double drift = slack.getShare(
      std::abs(low) * ln2 *
      std::min(demand.range.getGreatestMagnitude(), bias / rounded));

  Curve curve = Curve().then(Opcode::Exp2);
  for (const Approximant &fit :
       fitLadder(minusOne ? curve.then(Opcode::SubF, 1) : curve,
                 {.power = 1, .offset = minusOne ? 0.0 : 1.0}, -0.5, 0.5,
                 Slack{0, std::min(slack.relative, 0.25)}, demand)) {
    for (Scaling scaling : scalings) {
      std::string name = "reduced-" + fit.getName() +
                         (scaling == Scaling::Gradual ? "-gradual" : "");
      recipes.push_back({name, fit.share + drift,
                         getPower(demand, rounded, 0, fit, scaling)});
      if (drift > demand.leastShare)
        recipes.push_back({name + "-compensated", fit.share,
                           getPower(demand, rounded, low, fit, scaling)});
    }
  }
  return recipes;
}

/// The demand on an exponential inside a function that tends to 1, on `range`.
/// `getEffect` tells how a relative error in it moves a value of the function.
static Demand getInnerDemand(const Demand &demand, const FloatRange &range,
                             function_ref<double(double)> getEffect) {
  double relative = INFINITY;
  for (const Leeway &point : demand.leeway)
    relative =
        std::fmin(relative, point.error / getEffect(std::abs(point.value)));
  Demand inner = demand;
  inner.range = range;
  inner.leeway = {{0, 1, relative}};
  return inner;
}

// Far out these are exactly -1 and 1, because a caller such as GELU multiplies
// 1 + tanh or 1 + erf by numbers of any size.

Recipes superopt::getTanh(const Demand &demand) {
  Recipes recipes;
  addEstimates(recipes, demand, {"tanh.approx.f32"});
  Slack slack = Slack::get(demand);
  Wide scale = wideLog2e * Wide{2};
  double limit = (FloatLayout::get(demand.type).mantissaBits + 4) / scale.high;
  FloatRange range = abs(demand.range).meet({0, limit});
  if (!range.hasNumbers())
    range = FloatRange::get(limit);
  Formula clamp = getClamp(demand, abs(demand.range), 0, limit);

  // The error of 1 - 2 / (1 + e^2x) is absolute, and shrinks away from 0.
  Divider divider = Divider::get(demand, slack.absolute * demand.leastShare);
  double noise = slack.getShare(0, 2 * getRoundoff(demand));
  if (noise <= 4 * demand.greatestShare) {
    for (Recipe &exp : getExponentials(
             getInnerDemand(demand, range,
                            [](double y) { return (1 - y * y) / 2; }),
             scale)) {
      bool isTotal = StringRef(exp.name).starts_with("ex2");
      recipes.push_back(
          {"logistic-" + exp.name, exp.share + noise, [=](Expr x) {
             Expr magnitude = isTotal ? x.abs() : clamp(x.abs());
             Expr sum = exp.build(magnitude) + 1;
             return divider.divide(x.constant(1), sum)
                 .fma(-2, 1)
                 .apply<math::CopySignOp>(x);
           }});
    }
  }
  if (noise <= demand.leastShare)
    return recipes;

  // e / (e + 2) with e = e^2x - 1 cancels nowhere.
  divider = Divider::get(demand, slack.relative * demand.leastShare);
  for (Recipe &expm1 : getExponentials(
           getInnerDemand(demand, range, [](double y) { return y * (1 - y); }),
           scale, /*minusOne=*/true))
    recipes.push_back(
        {"quotient-" + expm1.name, expm1.share, [=](Expr x) {
           Expr e = expm1.build(clamp(x.abs()));
           return divider.divide(e, e + 2).apply<math::CopySignOp>(x);
         }});
  return recipes;
}

Recipes superopt::getErf(const Demand &demand) {
  // erf |x| = 1 - 2^P(|x|), which rounds to 1 from `limit` on.
  Slack slack = Slack::get(demand);
  double limit = demand.type.isF64() ? 6.04 : 4.09;
  FloatRange range = abs(demand.range);
  if (range.hi < 2)
    return {};
  Formula clamp = getClamp(demand, range, 0, limit);

  // The tails are each within the least leeway from there on.
  std::vector<Leeway> tails = demand.leeway;
  llvm::sort(tails, [](const Leeway &a, const Leeway &b) {
    return std::abs(a.variable) < std::abs(b.variable);
  });
  size_t lookahead = tails.size() / demand.resolution;
  for (size_t index = 1; index < tails.size(); ++index)
    tails[index].error = std::min(tails[index].error, tails[index - 1].error);
  auto getTolerance = [&](double x, double logarithm) {
    size_t index = llvm::partition_point(tails,
                                         [&](const Leeway &point) {
                                           return std::abs(point.variable) < x;
                                         }) -
                   tails.begin();
    double error = x == limit || index + lookahead >= tails.size()
                       ? slack.absolute
                       : tails[index + lookahead].error;
    error = std::max(error, getRoundoff(demand) / 8);
    return applyToDoubles(Opcode::Log2,
                          1 + error / applyToDoubles(Opcode::Exp2, logarithm));
  };

  double noise = slack.getShare(0, getRoundoff(demand));
  Recipes powers = getExponentials(
      getInnerDemand(demand, FloatRange::get(-2.5 * limit * limit, 1),
                     [](double y) { return 1 - y; }),
      {1});
  Recipes recipes;
  for (const Approximant &fit : fitLadder(
           Curve()
               .then(Opcode::Erf)
               .then(Opcode::NegF)
               .then(Opcode::AddF, 1)
               .then(Opcode::Log2),
           {.power = 1}, 0, std::min(range.hi, limit), getTolerance, demand))
    for (const Recipe &power : powers)
      recipes.push_back(
          {power.name + "-of-" + fit.getName(), fit.share + power.share + noise,
           [=](Expr x) {
             Expr tail = power.build(fit.build(clamp(x.abs())));
             return (x.constant(1) - tail).apply<math::CopySignOp>(x);
           }});
  return recipes;
}
