//===- Trigonometry.cpp - Sines, cosines and their inverses ---------------===//

#include "Ladder.h"

#include "mlir/Dialect/Math/IR/Math.h"

#include <numbers>

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::numerics;
using std::numbers::pi;

/// Floats whose sum is within `error` of pi, but no more than three.
static SmallVector<double> splitPi(Scalar type, double error) {
  constexpr double third = -0x1.f1976b7ed8fbcp-109;
  Wide rest = {pi, 0x1.1a62633145c07p-53};
  SmallVector<double> terms;
  do {
    terms.push_back(type.round(rest.high));
    rest = rest - Wide{terms.back()} + Wide{terms.size() == 1 ? 0 : third};
  } while (terms.size() < 3 && std::abs(rest.high) > error);
  return terms;
}

/// x - multiple * factor * pi, by Cody and Waite's method.
static Expr reduce(Expr x, Expr multiple, double factor,
                   ArrayRef<double> terms) {
  for (double term : terms)
    x = multiple.fma(-factor * term, x);
  return x;
}

Recipes superopt::getSines(const Demand &demand, bool isCosine) {
  // Larger arguments take hundreds of digits of pi, which the libraries have.
  FloatLayout layout = FloatLayout::get(demand.type);
  double greatest = demand.range.getGreatestMagnitude();
  if (!(greatest <= std::ldexp(1.0, layout.mantissaBits - 6)))
    return {};
  Slack slack = Slack::get(demand);
  double shift = layout.getRoundingShift();
  SmallVector<double> terms =
      splitPi(*Scalar::get(demand.type),
              slack.absolute * demand.leastShare / (greatest / pi + 1));

  Recipes recipes;
  StringRef instruction =
      isCosine ? "cos.approx.ftz.f32" : "sin.approx.ftz.f32";
  addEstimates(recipes, demand, instruction);
  if (greatest > lookupInstruction(instruction)->reach)
    for (Recipe &recipe : recipes)
      recipe = {"reduced-" + recipe.name, recipe.share,
                [=, build = recipe.build](Expr x) {
                  return build(
                      reduce(x, x.fma(0.5 / pi, shift) - shift, 2, terms));
                }};

  // cos x = sin(x + pi / 2), and each multiple of pi flips the sign.
  double reach = pi / 2 + 4 * getRoundoff(demand) * (greatest + 1);
  for (const Approximant &fit :
       fitLadder(Curve().then(Opcode::Sin), oddShape, 0, reach, slack, demand))
    recipes.push_back(
        {"reduced-" + fit.getName(), fit.share, [=](Expr x) {
           Expr shifted =
               isCosine ? x.fma(1 / pi, 0.5) + shift : x.fma(1 / pi, shift);
           Expr multiple = shifted - shift;
           if (isCosine)
             multiple = multiple - 0.5;
           Expr sine = fit.build(reduce(x, multiple, 1, terms));
           Expr sign = shifted.toBits() << (x.getWidth() - 1);
           return sine.toBits().apply<arith::XOrIOp>(sign).bitsToFloat();
         }});
  return recipes;
}

Recipes superopt::getArctangents(const Demand &demand) {
  FloatRange range = abs(demand.range);
  if (range.hi <= 1)
    return {};
  Slack slack = Slack::get(demand);
  Divider divider = Divider::get(demand, slack(0, 0.5) * demand.leastShare);
  // Newton's method needs a finite reciprocal.
  Formula clamp =
      getClamp(demand, range, 0, divider.iteration ? 0x1p60 : double(INFINITY));
  Recipes recipes;
  for (const Approximant &fit :
       fitLadder(Curve().then(Opcode::Atan), oddShape, 0, 1, slack, demand,
                 Kinds::AlsoRationals))
    recipes.push_back({"reduced-" + fit.getName(), fit.share, [=](Expr x) {
                         // atan x = pi / 2 - atan(1 / x).
                         Expr magnitude = x.abs();
                         Expr isLarge = magnitude > 1;
                         Expr one = x.constant(1);
                         Expr angle = fit.build(magnitude.unless(
                             isLarge, divider.divide(one, clamp(magnitude))));
                         return angle
                             .unless(isLarge, x.constant(pi / 2) - angle)
                             .apply<math::CopySignOp>(x);
                       }});
  return recipes;
}

Recipes superopt::getArcsines(const Demand &demand, bool isCosine) {
  if (demand.range.getGreatestMagnitude() <= 0.5)
    return {};
  Slack slack = Slack::get(demand);
  Formula root = getSquareRoot(demand, slack(0, 0.5) * demand.leastShare);
  bool mayBeNegative = demand.range.lo < 0;
  auto getMagnitude = [=](Expr x) { return mayBeNegative ? x.abs() : x; };
  // From the angle of |x| to that of x.
  auto reflect = [=](Expr angle, Expr x) {
    if (!mayBeNegative)
      return angle;
    if (!isCosine)
      return angle.apply<math::CopySignOp>(x);
    Expr isNegative = x < 0;
    return angle.unless(isNegative, x.constant(pi) - angle);
  };

  // acos |x| = 2 asin(sqrt((1 - |x|) / 2)), from which asin cancels near 0.
  Recipes recipes;
  Curve curve = Curve().then(Opcode::Asin).then(Opcode::MulF, 2);
  double noise = isCosine ? 0 : slack.getShare(0, 2 * getRoundoff(demand));
  if (noise <= demand.greatestShare)
    for (const Approximant &fit :
         fitLadder(curve, oddShape, 0, std::numbers::sqrt2 / 2,
                   isCosine ? slack : Slack{slack.absolute, 0}, demand))
      recipes.push_back(
          {"halved-" + fit.getName(), fit.share + noise, [=](Expr x) {
             Expr square = getMagnitude(x).fma(-0.5, 0.5);
             Expr angle = fit.build(root(square), square);
             return reflect(isCosine ? angle : x.constant(pi / 2) - angle, x);
           }});

  // Up to 1/2 there is no need for that.
  for (const Approximant &fit :
       fitLadder(curve, oddShape, 0, 0.5,
                 Slack{slack.absolute, slack.relative / 2}, demand))
    recipes.push_back(
        {"split-" + fit.getName(), fit.share, [=](Expr x) {
           Expr magnitude = getMagnitude(x);
           Expr isLarge = magnitude > 0.5;
           Expr angle = fit.times(0.5).build(
               magnitude.unless(isLarge, root(magnitude.fma(-0.5, 0.5))));
           Expr small = isCosine ? x.constant(pi / 2) - angle : angle;
           Expr large = isCosine ? angle + angle : angle.fma(-2, pi / 2);
           return reflect(small.unless(isLarge, large), x);
         }});
  return recipes;
}
