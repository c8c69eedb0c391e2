//===- Logarithms.cpp - Logarithms from a float's exponent and a fit ------===//

#include "Ladder.h"

#include <numbers>

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::numerics;

/// Mantissas run from this to twice as much. It is sqrt(1/2), to 20 bits.
constexpr double leastMantissa = 0x1.6a09ep-1;

/// The bits of `number` as a float of the type of `x`.
static double getBits(Expr x, double number) {
  return double(Scalar::get(x.getElementType())->toBits(number));
}

namespace {
/// A positive normal float as `mantissa * 2^(exponent * unit)`.
struct Parts {
  static Parts get(Expr x) {
    Expr bits = x.toBits();
    double least = getBits(x, leastMantissa);
    if (x.getWidth() == 32) {
      Expr field = (bits - least) & -0x1p23;
      Expr mantissa = (bits - field).bitsToFloat();
      return {mantissa, field.cast<arith::SIToFPOp>(x.getElementType()),
              0x1p-23};
    }
    // AVX2 converts no i64, so the field becomes the low bits of 2^52.
    Expr moved = bits + (getBits(x, 1) - least);
    Expr mantissa = ((moved & (0x1p52 - 1)) + least).bitsToFloat();
    Expr field = moved.apply<arith::ShRUIOp>(52) | getBits(x, 0x1p52);
    return {mantissa, field.bitsToFloat() - (0x1p52 + 1023), 1};
  }

  Expr mantissa, exponent;
  double unit;
};

/// One way to take a logarithm.
struct Logarithm {
  Expr operator()(Expr x) const {
    FloatLayout layout = FloatLayout::get(x.getElementType());
    Expr argument = plusOne ? x + 1 : x, normal = argument;
    std::optional<Expr> isSubnormal;
    if (scalesSubnormals) {
      isSubnormal = argument < std::ldexp(1.0, 1 - layout.bias);
      normal = argument.unless(*isSubnormal,
                               argument * std::ldexp(1.0, layout.mantissaBits));
    }
    Parts parts = Parts::get(normal);
    Expr exponent = parts.exponent;
    if (isSubnormal)
      exponent = exponent.unless(*isSubnormal,
                                 exponent - layout.mantissaBits / parts.unit);

    Expr small =
        plusOne ? getFraction(x, argument, parts.mantissa) : parts.mantissa - 1;
    if (divider)
      small = divider->divide(small, small + 2);
    Expr result = exponent.fma(ofTwo * parts.unit, fit.build(small));

    if (range.mayBeNaN || range.hi == INFINITY)
      result = argument.unless(argument < INFINITY, result);
    if (range.mayBeZero())
      result = result.unless(argument.equals(0), -INFINITY);
    return range.lo < 0 ? result.unless(argument < 0, NAN) : result;
  }

  /// (1 + x) / 2^k - 1, rounded once. The rounded sum only picks k.
  Expr getFraction(Expr x, Expr sum, Expr mantissa) const {
    // Four times 2^-k is normal for every k.
    int bias = FloatLayout::get(x.getElementType()).bias;
    double factor = range.hi < std::ldexp(1.0, bias - 1) ? 1 : 4;
    Expr bits = mantissa.toBits() + getBits(x, factor);
    Expr scale = (bits - sum.toBits()).bitsToFloat();
    if (factor == 1)
      return x.fma(scale, scale - 1);
    Expr quarter = x * 0.25;
    return quarter.fma(scale, scale.fma(0.25, -1));
  }

  /// Of the argument.
  FloatRange range;
  double ofTwo;
  /// Of log(1 + f), or with a divider of log((1 + s) / (1 - s)).
  Approximant fit;
  std::optional<Divider> divider;
  bool plusOne, scalesSubnormals;
};
} // namespace

Recipes superopt::getLogarithms(const Demand &demand, double ofTwo,
                                bool plusOne) {
  Recipes recipes;
  Slack slack = Slack::get(demand);
  FloatRange range = demand.range;
  if (!plusOne) {
    addEstimates(recipes, demand, {"lg2.approx.ftz.f32", "lg2.approx.f32"},
                 /*before=*/1, ofTwo);
  } else {
    range = (range + FloatRange::get(1)).round(*Scalar::get(demand.type));
    // Under an absolute tolerance, the sum may just be rounded.
    Demand ofSum = demand;
    ofSum.range = range;
    double noise = slack.getShare(0, getRoundoff(demand));
    if (noise <= demand.greatestShare)
      for (Recipe &log : getLogarithms(ofSum, ofTwo))
        recipes.push_back({log.name + "-of-sum", log.share + noise,
                           [=](Expr x) { return log.build(x + 1); }});
    if (noise <= demand.leastShare)
      return recipes;
  }

  bool hasSubnormals =
      !plusOne && range.lo < Scalar::get(demand.type)->getSmallestNormal();
  auto add = [&](const Approximant &fit, std::optional<Divider> divider) {
    std::string name = (divider ? "atanh-" : "reduced-") + fit.getName();
    Logarithm logarithm{range, ofTwo, fit, divider, plusOne, false};
    recipes.push_back({name, fit.share, logarithm});
    logarithm.scalesSubnormals = true;
    if (hasSubnormals)
      recipes.push_back({name + "-gradual", fit.share, logarithm});
  };
  double scale = ofTwo / std::numbers::ln2;
  for (const Approximant &fit : fitLadder(
           Curve().then(Opcode::Log1p).then(Opcode::MulF, scale), {.power = 1},
           leastMantissa - 1, 2 * leastMantissa - 1, slack, demand))
    add(fit, std::nullopt);
  // A division makes the function odd and the range less than half as wide.
  if (demand.type.isF64()) {
    Divider divider = Divider::get(demand, slack(0, 0.35) * demand.leastShare);
    for (const Approximant &fit :
         fitLadder(Curve().then(Opcode::Atanh).then(Opcode::MulF, 2 * scale),
                   oddShape, 0, 0.1716, slack, demand))
      add(fit, divider);
  }
  return recipes;
}
