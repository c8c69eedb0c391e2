//===- Accurate.cpp - Implementations within an op's own bound ------------===//
//
// All are branch-free, so that they vectorize, and give the same bits on every
// target unless they use a hardware estimate.
//
//===----------------------------------------------------------------------===//

#include "Coefficients.h"
#include "superopt/Math/Pieces.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "llvm/ADT/TypeSwitch.h"

#include <cmath>
#include <limits>
#include <numbers>

using namespace mlir;
using namespace mlir::superopt;
using std::numbers::ln2;
using std::numbers::log10e;
using std::numbers::log2e;

using Limits = std::numeric_limits<float>;

constexpr int f32Bias = 127, f32MantissaBits = 23;
constexpr double roundingShift = 0x1.8p23;

/// Below this, expm1(x) and log1p(x) round to x.
constexpr double negligible = 0x1p-25;

//===----------------------------------------------------------------------===//
// Exponentials
//===----------------------------------------------------------------------===//

/// Splits x into `n ln 2 + fraction`, so that e^x = 2^n e^fraction.
static Split splitByLn2(Expr x, int bias) {
  constexpr double high = static_cast<float>(ln2);
  Expr shift = x.constant(roundingShift + bias);
  Expr shifted = x.fma(log2e, shift);
  Expr n = shifted - shift;
  return {shifted, n.fma(high - ln2, n.fma(-high, x))};
}

static Expr expm1NearZero(Expr x) {
  Expr square = x * x;
  return square.fma(horner(x, coefficients::expm1), x);
}

/// `factor * 2^x`, for a factor of 1 or -1, from a fit of (2^x - 1) / x.
static Expr exp2NearZero(Expr x, ArrayRef<double> fit, double factor) {
  SmallVector<double> series{factor};
  for (double coefficient : fit)
    series.push_back(coefficient * factor);
  return horner(x, series);
}

static Expr buildExp(Expr x, bool gpu) {
  Split split = splitByLn2(clamp(x, -105, 89, gpu), 2 * f32Bias);
  SmallVector<double> series{1, 1};
  llvm::append_range(series, coefficients::expm1);
  return split.scaleInTwoSteps(horner(split.fraction, series));
}

static Expr buildExp2(Expr x, bool gpu) {
  Split split = Split::get(clamp(x, -151, 129, gpu), /*scale=*/1, 2 * f32Bias);
  return split.scaleInTwoSteps(
      exp2NearZero(split.fraction, coefficients::exp2Degree6, /*factor=*/1));
}

static Expr buildExpm1(Expr x, bool gpu) {
  // Half of 2^n is finite even for n = 128.
  Split split = splitByLn2(clamp(x, -18, 89, gpu), f32Bias - 1);
  Expr power = split.getPower();
  Expr small = expm1NearZero(split.fraction);
  Expr half = power.fma(small, power - 0.5);
  Expr result = half + half;
  return result.unless(x.abs() < negligible, x);
}

static Expr buildTanh(Expr x, bool gpu) {
  // tanh x = e / (e + 2) with e = expm1(2x), which nowhere cancels.
  Expr magnitude = atMost(x.abs(), 10, gpu);
  Split split = splitByLn2(magnitude + magnitude, f32Bias);
  Expr power = split.getPower();
  Expr small = expm1NearZero(split.fraction);
  Expr e = power.fma(small, power - 1);
  return (e / (e + 2)).apply<math::CopySignOp>(x);
}

static Expr buildErf(Expr x, bool gpu) {
  Expr small = x.fma(horner(x * x, coefficients::erfSmall), x);
  Expr magnitude = atMost(x.abs(), 4, gpu);
  Split split = Split::get(horner(magnitude - 1, coefficients::erfLarge),
                           /*scale=*/1, f32Bias);
  Expr power = split.getPower();
  Expr large =
      exp2NearZero(split.fraction, coefficients::exp2Degree5, /*factor=*/-1)
          .fma(power, 1)
          .apply<math::CopySignOp>(x);
  return small.unless(magnitude > 1, large);
}

/// For f64. erfc a = e^(-a^2) (1 + p) / (1 + 2a), where p is under 0.3 and
/// smooth in (a - 4) / (a + 4). What the large terms lose to rounding is
/// carried along, and joins the result in its last sum.
static Expr buildWideErfc(Expr x, bool gpu) {
  Expr a = atMost(x.abs(), 28, gpu), one = x.constant(1);
  Expr inverse = one / (a + 4);
  Expr q = inverse.fma(-8, 1);
  Expr residual = (-q).fma(a, (q + 1).fma(-4, a));
  Expr p = horner(residual.fma(inverse, q), coefficients::erfc);

  inverse = one / a.fma(2, 1);
  Expr high = p.fma(inverse, inverse);
  Expr difference = p - high;
  Expr low = (-a).fma(high, 0.5).fma(2, difference) * inverse;

  Expr square = a * a, negated = -square;
  Expr lost = (-a).fma(a, square);
  FloatLayout layout = FloatLayout::get(x.getElementType());
  Expr shift = x.constant(layout.getRoundingShift() + 2 * layout.bias);
  Expr shifted = negated.fma(log2e, shift);
  Expr n = shifted - shift;
  constexpr double ln2Low = 0x1.abc9e3b39803fp-56;
  Split split{shifted, n.fma(-ln2, negated)};
  low = n.fma(-ln2Low, lost).fma(high, low);

  SmallVector<double> taylor = {0.5};
  for (int order = 3; order <= 13; ++order)
    taylor.push_back(taylor.back() / order);
  Expr r = split.fraction, rest = horner(r, taylor);
  Expr expm1 = (r * r).fma(rest, r);
  Expr tail =
      split.scaleInTwoSteps(high.fma(expm1, low.fma(expm1, low)) + high);
  Expr isNegative = x < 0;
  return tail.unless(isNegative, x.constant(2) - tail);
}

//===----------------------------------------------------------------------===//
// Logarithms
//===----------------------------------------------------------------------===//

/// The k that puts x / 2^k in [sqrt(1/2), sqrt(2)), from the bits of a normal
/// x.
static Expr getNearestExponent(Expr bits) {
  constexpr float start = std::numbers::sqrt2_v<float> / 2;
  return (bits - llvm::bit_cast<int32_t>(start)) >> f32MantissaBits;
}

static Expr log1pNearZero(Expr x) {
  Expr square = x * x;
  return square.fma(horner(x, coefficients::log1p), x);
}

/// `logarithm` where x is positive and finite, and C's answer elsewhere.
static Expr addLogSpecialCases(Expr logarithm, Expr x) {
  Expr result = x.unless(x < Limits::infinity(), logarithm);
  result = result.unless(x.equals(0), -Limits::infinity());
  return result.unless(x < 0, Limits::quiet_NaN());
}

/// Writes x as m 2^k, and has `combine` make the result of k and ln m.
static Expr buildLogarithm(Expr x, function_ref<Expr(Expr, Expr)> combine) {
  Expr subnormal = x < Limits::min();
  Expr bits = x.unless(subnormal, x * 0x1p23).toBits();
  Expr exponent = getNearestExponent(bits);
  Expr m = (bits - (exponent << f32MantissaBits)).bitsToFloat();
  Expr k = exponent.cast<arith::SIToFPOp>(x.getElementType());
  k = k.unless(subnormal, k - 23);
  return addLogSpecialCases(combine(k, log1pNearZero(m - 1)), x);
}

static Expr buildLog(Expr x, bool) {
  return buildLogarithm(x, [](Expr k, Expr ln) { return k.fma(ln2, ln); });
}

static Expr buildLog2(Expr x, bool) {
  return buildLogarithm(x, [](Expr k, Expr ln) { return ln.fma(log2e, k); });
}

static Expr buildLog10(Expr x, bool) {
  return buildLogarithm(x, [](Expr k, Expr ln) {
    constexpr double log10Of2 = ln2 * log10e;
    constexpr double high = static_cast<float>(log10Of2);
    return k.fma(high, ln.fma(log10e, k * (log10Of2 - high)));
  });
}

static Expr buildLog1p(Expr x, bool) {
  // The rounded sum only picks k. Then (1 + x) / 2^k - 1 is rounded once. The
  // scale is four times 2^-k, to be normal for every k.
  Expr sum = x + 1;
  Expr exponent = getNearestExponent(sum.toBits());
  Expr field = exponent.constant(f32Bias + 2) - exponent;
  Expr scale = (field << f32MantissaBits).bitsToFloat();
  Expr quarter = x * 0.25;
  Expr ln = log1pNearZero(quarter.fma(scale, scale.fma(0.25, -1)));
  Expr k = exponent.cast<arith::SIToFPOp>(x.getElementType());
  Expr result = addLogSpecialCases(k.fma(ln2, ln), sum);
  return result.unless(x.abs() < negligible, x);
}

//===----------------------------------------------------------------------===//
// Powers
//===----------------------------------------------------------------------===//

/// The greatest magnitude of a constant exponent that is multiplied out.
constexpr int maxProductExponent = 64;

/// x^n by squaring, in the type of x.
static Expr buildProduct(Expr x, int n) {
  if (n == 0)
    return x.constant(1);
  unsigned magnitude = std::abs(n);
  Expr product = x;
  for (unsigned bit = llvm::bit_floor(magnitude) / 2; bit != 0; bit /= 2) {
    product = product * product;
    if (magnitude & bit)
      product = product * x;
  }
  return n < 0 ? x.constant(1) / product : product;
}

/// Constant integer powers as products. Those from -1 to 4 stay within 3 ulp.
/// The others need f64, both for its digits and so that a reciprocal does not
/// overflow on the way to a subnormal.
static std::optional<Implementation> getProduct(Operation *op) {
  std::optional<double> exponent = getConstantNumber(op->getOperand(1));
  if (!exponent || *exponent != std::trunc(*exponent) ||
      std::abs(*exponent) > maxProductExponent)
    return std::nullopt;
  int n = int(*exponent);
  if (n >= -1 && n <= 4)
    return implement("pow.product", [=](Expr x) { return buildProduct(x, n); });
  if (!isComputedInF32(op))
    return std::nullopt;
  return implement("pow.wide-product", [=](Expr x) {
    Expr wide = x.cast<arith::ExtFOp>(x.getBuilder().getF64Type());
    return buildProduct(wide, n).cast<arith::TruncFOp>(x.getElementType());
  });
}

static Expr buildRsqrt(Expr x) {
  Expr root = x.apply<math::SqrtOp>();
  return x.constant(1) / root;
}

//===----------------------------------------------------------------------===//
// The table
//===----------------------------------------------------------------------===//

/// The same op on f64, rounded once.
static Implementation getThroughF64(OperationName name) {
  return {"through-f64",
          [=](OpBuilder &builder, Location loc, ValueRange operands) -> Value {
            OperationState state(loc, name);
            for (Value operand : operands)
              state.addOperands(
                  Value(Expr(builder, loc, operand)
                            .cast<arith::ExtFOp>(builder.getF64Type())));
            state.addTypes(state.operands.front().getType());
            return Expr(builder, loc, builder.create(state)->getResult(0))
                .cast<arith::TruncFOp>(builder.getF32Type());
          }};
}

std::optional<Implementation>
superopt::getAccurateImplementation(Operation *op, const Target &target) {
  // Another compiler lowers what is left for the generic target.
  if (target.getKind() == Target::Kind::Generic ||
      !isa_and_present<math::MathDialect>(op->getDialect()))
    return std::nullopt;
  bool inF32 = isComputedInF32(op);
  if (!inF32 && !getElementTypeOrSelf(op->getResult(0)).isF64())
    return std::nullopt;

  // These two estimates are within 2.5 ulp for all inputs.
  bool gpu = target.isGpu();
  if (gpu && inF32 && isa<math::RsqrtOp, math::Exp2Op>(op)) {
    StringRef name =
        isa<math::RsqrtOp>(op) ? "rsqrt.approx.f32" : "ex2.approx.f32";
    return implement(name, [=](Expr x) { return x.estimate(name); });
  }
  if (isa<math::RsqrtOp>(op))
    return implement("rsqrt.quotient", buildRsqrt);
  if (isa<math::PowFOp, math::FPowIOp>(op))
    if (std::optional<Implementation> product = getProduct(op))
      return product;

  // NVIDIA's bounds for these exceed 4 ulp.
  if (isa<math::ErfcOp>(op) && !inF32 && target.hasFma())
    return implement("erfc.accurate",
                     [=](Expr x) { return buildWideErfc(x, gpu); });
  if (gpu && getElementTypeOrSelf(op->getResult(0)).isF32() &&
      isa<math::AcoshOp, math::ErfcOp, math::PowFOp, math::TanOp>(op))
    return getThroughF64(op->getName());

  using Formula = Expr (*)(Expr, bool gpu);
  Formula formula = llvm::TypeSwitch<Operation *, Formula>(op)
                        .Case([](math::ErfOp) { return buildErf; })
                        .Case([](math::ExpOp) { return buildExp; })
                        .Case([](math::Exp2Op) { return buildExp2; })
                        .Case([](math::ExpM1Op) { return buildExpm1; })
                        .Case([](math::LogOp) { return buildLog; })
                        .Case([](math::Log10Op) { return buildLog10; })
                        .Case([](math::Log1pOp) { return buildLog1p; })
                        .Case([](math::Log2Op) { return buildLog2; })
                        .Case([](math::TanhOp) { return buildTanh; })
                        .Default(nullptr);
  if (!formula || !inF32 || !target.hasFma())
    return std::nullopt;
  return implement(op->getName().stripDialect() + ".accurate",
                   [=](Expr x) { return formula(x, gpu); });
}

double superopt::getUlpBound(Operation *op) {
  if (!isa_and_present<math::MathDialect>(op->getDialect()))
    return 0.5;
  auto type = dyn_cast<FloatType>(getElementTypeOrSelf(op->getResult(0)));
  if (!type || isa<math::AbsFOp, math::CeilOp, math::ClampFOp, math::CopySignOp,
                   math::FloorOp, math::FmaOp, math::RoundEvenOp, math::RoundOp,
                   math::SqrtOp, math::TruncOp>(op))
    return 0.5;

  // A 16-bit result is an f32 one, rounded, except that rules may turn a power
  // into products in its own type.
  bool isPower = isa<math::PowFOp, math::FPowIOp>(op);
  return type.getWidth() == 16 && !isPower ? 0.501 : 4;
}
