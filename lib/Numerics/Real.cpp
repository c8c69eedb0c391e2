//===- Real.cpp - Real numbers and their functions ------------------------===//
//
// Nothing here calls a function of the host's libm that is not exact, so every
// machine computes the same values.
//
//===----------------------------------------------------------------------===//

#include "Real.h"

#include <cmath>
#include <numbers>

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::numerics;

Wide numerics::toWide(mpfr_srcptr value, mpfr_ptr scratch) {
  double high = mpfr_get_d(value, MPFR_RNDN);
  if (!std::isfinite(high))
    return {high, 0};
  mpfr_sub_d(scratch, value, high, MPFR_RNDN);
  return {high, mpfr_get_d(scratch, MPFR_RNDN)};
}

using UnaryFunction = int (*)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);

static UnaryFunction getUnaryFunction(Opcode opcode) {
  // clang-format off
  switch (opcode) {
  case Opcode::NegF: return mpfr_neg;
  case Opcode::AbsF: return mpfr_abs;
  case Opcode::Sqrt: return mpfr_sqrt;
  case Opcode::Acos: return mpfr_acos;
  case Opcode::Acosh: return mpfr_acosh;
  case Opcode::Asin: return mpfr_asin;
  case Opcode::Asinh: return mpfr_asinh;
  case Opcode::Atan: return mpfr_atan;
  case Opcode::Atanh: return mpfr_atanh;
  case Opcode::Cbrt: return mpfr_cbrt;
  case Opcode::Cos: return mpfr_cos;
  case Opcode::Cosh: return mpfr_cosh;
  case Opcode::Erf: return mpfr_erf;
  case Opcode::Erfc: return mpfr_erfc;
  case Opcode::Exp: return mpfr_exp;
  case Opcode::Exp2: return mpfr_exp2;
  case Opcode::ExpM1: return mpfr_expm1;
  case Opcode::Log: return mpfr_log;
  case Opcode::Log10: return mpfr_log10;
  case Opcode::Log1p: return mpfr_log1p;
  case Opcode::Log2: return mpfr_log2;
  case Opcode::Sin: return mpfr_sin;
  case Opcode::Sinh: return mpfr_sinh;
  case Opcode::Tan: return mpfr_tan;
  case Opcode::Tanh: return mpfr_tanh;
  case Opcode::ExtF:
  case Opcode::TruncF:
  case Opcode::SIToFP:
  case Opcode::UIToFP: return mpfr_set;
  default: llvm_unreachable("not a function of one real");
  }
  // clang-format on
}

void numerics::applyReal(Opcode opcode, mpfr_ptr result, const mpfr_ptr *x) {
  constexpr mpfr_rnd_t nearest = MPFR_RNDN;
  switch (opcode) {
  case Opcode::AddF:
    mpfr_add(result, x[0], x[1], nearest);
    return;
  case Opcode::SubF:
    mpfr_sub(result, x[0], x[1], nearest);
    return;
  case Opcode::MulF:
    mpfr_mul(result, x[0], x[1], nearest);
    return;
  case Opcode::DivF:
    mpfr_div(result, x[0], x[1], nearest);
    return;
  case Opcode::Fma:
    mpfr_fma(result, x[0], x[1], x[2], nearest);
    return;
  case Opcode::Reciprocal:
    mpfr_ui_div(result, 1, x[0], nearest);
    return;
  case Opcode::Rsqrt:
    // Unlike mpfr_rec_sqrt, this gives -inf for -0.
    mpfr_sqrt(result, x[0], nearest);
    mpfr_ui_div(result, 1, result, nearest);
    return;
  case Opcode::PowF:
  case Opcode::PowI:
    mpfr_pow(result, x[0], x[1], nearest);
    return;
  case Opcode::Atan2:
    mpfr_atan2(result, x[0], x[1], nearest);
    return;
  case Opcode::CopySign:
    mpfr_copysign(result, x[0], x[1], nearest);
    return;
  case Opcode::Select:
    mpfr_set(result, mpfr_zero_p(x[0]) ? x[2] : x[1], nearest);
    return;
  case Opcode::Minimum:
  case Opcode::Maximum:
    if (mpfr_unordered_p(x[0], x[1]))
      return mpfr_set_nan(result);
    [[fallthrough]];
  case Opcode::MinNum:
  case Opcode::MaxNum:
    if (opcode == Opcode::Minimum || opcode == Opcode::MinNum)
      mpfr_min(result, x[0], x[1], nearest);
    else
      mpfr_max(result, x[0], x[1], nearest);
    return;
  case Opcode::Sin:
  case Opcode::Cos:
  case Opcode::Tan:
    // Reducing an argument far beyond any float would take hours.
    if (mpfr_regular_p(x[0]) && mpfr_get_exp(x[0]) > 4096) {
      mpfr_set_overflow();
      return mpfr_set_nan(result);
    }
    [[fallthrough]];
  default:
    getUnaryFunction(opcode)(result, x[0], nearest);
  }
}

using std::numbers::ln2;
using std::numbers::log2e;

/// What the nearest doubles leave of ln 2 and of pi / 2.
constexpr double ln2Low = 0x1.abc9e3b39803fp-56;
constexpr double halfPiLow = 0x1.1a62633145c07p-54;

/// Taylor's series of e^r - 1, for |r| < 0.35.
static double getSmallExpM1(double r) {
  double sum = 0;
  for (int n = 13; n > 0; --n)
    sum = (sum + 1) * (r / n);
  return sum;
}

static double getExp(double x) {
  x = std::clamp(x, -1000.0, 1000.0);
  double k = std::nearbyint(x * log2e);
  return std::ldexp(1 + getSmallExpM1(std::fma(-k, ln2, x) - k * ln2Low), k);
}

static double getExpM1(double x) {
  return std::abs(x) < 0.35 ? getSmallExpM1(x) : getExp(x) - 1;
}

static double getLog2(double x) {
  int exponent;
  double mantissa = std::frexp(x, &exponent);
  if (mantissa < std::numbers::sqrt2 / 2) {
    mantissa *= 2;
    --exponent;
  }
  double s = (mantissa - 1) / (mantissa + 1), sum = 0;
  for (int n = 21; n > 0; n -= 2)
    sum = sum * (s * s) + 1.0 / n;
  return exponent + 2 * log2e * s * sum;
}

/// sin(x + quadrant * pi / 2), for a moderate x.
static double getSin(double x, int quadrant) {
  constexpr double halfPi = std::numbers::pi / 2;
  double k = std::nearbyint(x / halfPi);
  double r = std::fma(-k, halfPi, x) - k * halfPiLow, sum = 1;
  quadrant += int(k);
  for (int n = quadrant & 1 ? 18 : 19; n > 1; n -= 2)
    sum = 1 - sum * (r * r / (n * (n - 1)));
  return (quadrant & 1 ? sum : sum * r) * (quadrant & 2 ? -1 : 1);
}

static double getAtan(double x) {
  if (std::abs(x) < 0x1p-30)
    return x;
  bool inverted = std::abs(x) > 1;
  double t = inverted ? 1 / x : x, sum = 0;
  // A quarter of the angle is small enough for Taylor's series.
  for (int halvings = 0; halvings < 2; ++halvings)
    t /= 1 + std::sqrt(1 + t * t);
  for (int n = 23; n > 0; n -= 2)
    sum = 1.0 / n - sum * (t * t);
  double angle = 4 * t * sum;
  return inverted ? std::copysign(std::numbers::pi / 2, x) - angle : angle;
}

/// By the series of e^(x^2) erf(x), whose terms have one sign.
static double getErf(double x) {
  if (std::abs(x) > 6)
    return std::copysign(1.0, x);
  double term = x, sum = x;
  for (int n = 3; std::abs(term) > 0x1p-55 * std::abs(sum); n += 2)
    sum += term *= 2 * x * x / n;
  return std::clamp(2 * std::numbers::inv_sqrtpi * getExp(-x * x) * sum, -1.0,
                    1.0);
}

std::optional<double> numerics::applyQuickly(Opcode opcode, double x,
                                             double y) {
  // The special cases are MPFR's.
  if (x == 0 || !std::isfinite(x))
    return std::nullopt;
  switch (opcode) {
  case Opcode::DivF:
    return x / y;
  case Opcode::Reciprocal:
    return 1 / x;
  case Opcode::Sqrt:
    return std::sqrt(x);
  case Opcode::Rsqrt:
    return 1 / std::sqrt(x);
  case Opcode::Exp:
    return getExp(x);
  case Opcode::ExpM1:
    return getExpM1(x);
  case Opcode::Exp2: {
    x = std::clamp(x, -2000.0, 2000.0);
    double k = std::nearbyint(x);
    return std::ldexp(1 + getSmallExpM1((x - k) * ln2), k);
  }
  case Opcode::Tanh: {
    double t = getExpM1(2 * std::min(std::abs(x), 25.0));
    return std::copysign(t / (t + 2), x);
  }
  case Opcode::Erf:
    return getErf(x);
  case Opcode::Atan:
    return getAtan(x);
  case Opcode::Asin:
    return getAtan(x / std::sqrt((1 - x) * (1 + x)));
  case Opcode::Acos:
    return 2 * getAtan(std::sqrt((1 - x) / (1 + x)));
  case Opcode::Log:
  case Opcode::Log2:
    if (x < 0)
      return NAN;
    return getLog2(x) * (opcode == Opcode::Log ? ln2 : 1);
  case Opcode::Log1p: {
    // The quotient makes up for the rounding of 1 + x.
    double sum = 1 + x;
    if (sum <= 0)
      return std::nullopt;
    return sum == 1 ? x : getLog2(sum) * ln2 * (x / (sum - 1));
  }
  case Opcode::Sin:
  case Opcode::Cos:
    if (std::abs(x) > 0x1p20)
      return std::nullopt;
    return getSin(x, opcode == Opcode::Cos);
  default:
    return std::nullopt;
  }
}
