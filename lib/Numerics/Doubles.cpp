//===- Doubles.cpp - Functions of doubles ---------------------------------===//
//
// Nothing here calls a function of the host's libm that is not exact, so every
// machine computes the same values.
//
//===----------------------------------------------------------------------===//

#include "Real.h"
#include "superopt/Numerics/Curve.h"

#include <cmath>
#include <numbers>
#include <utility>

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::numerics;
using std::numbers::ln2;
using std::numbers::log2e;

/// What the nearest doubles leave of ln 2 and of pi / 2.
constexpr double ln2Low = 0x1.abc9e3b39803fp-56;
constexpr double halfPiLow = 0x1.1a62633145c07p-54;

constexpr auto reciprocals = [] {
  std::array<double, 24> table = {};
  for (size_t n = 1; n < table.size(); ++n)
    table[n] = 1.0 / n;
  return table;
}();

/// Taylor's series of e^r - 1, for |r| < 0.35.
static double getSmallExpM1(double r) {
  double sum = 0;
  for (int n = 13; n > 0; --n)
    sum = (sum + 1) * (r * reciprocals[n]);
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

/// log2 x, as an integer and a rest of at most 1/2.
static std::pair<int, double> splitLog2(double x) {
  int exponent;
  double mantissa = std::frexp(x, &exponent);
  if (mantissa < std::numbers::sqrt2 / 2) {
    mantissa *= 2;
    --exponent;
  }
  double s = (mantissa - 1) / (mantissa + 1), sum = 0;
  for (int n = 21; n > 0; n -= 2)
    sum = sum * (s * s) + reciprocals[n];
  return {exponent, 2 * log2e * s * sum};
}

static double getLog2(double x) {
  auto [whole, rest] = splitLog2(x);
  return whole + rest;
}

/// 2^(large + small), where only `small` has been rounded.
static double getExp2(double large, double small = 0) {
  large = std::clamp(large, -2000.0, 2000.0);
  double k = std::nearbyint(large + small);
  return std::ldexp(1 + getSmallExpM1(((large - k) + small) * ln2), k);
}

static std::optional<double> getPower(double x, double y) {
  auto [whole, rest] = splitLog2(std::abs(x));
  // A larger product would show the error of the logarithm.
  if (!(std::abs(y) < 0x1p20 && std::abs(y * rest) <= 16))
    return std::nullopt;
  if (x < 0 && y != std::trunc(y))
    return NAN;
  double large = y * whole;
  double magnitude = getExp2(large, std::fma(y, whole, -large) + y * rest);
  return x < 0 && std::fmod(y, 2) != 0 ? -magnitude : magnitude;
}

/// sin(x + quadrant * pi / 2), for a moderate x.
static double getSin(double x, int quadrant) {
  constexpr double halfPi = std::numbers::pi / 2;
  double k = std::nearbyint(x / halfPi);
  double r = std::fma(-k, halfPi, x) - k * halfPiLow, sum = 1;
  quadrant += int(k);
  for (int n = quadrant & 1 ? 18 : 19; n > 1; n -= 2)
    sum = 1 - sum * (r * r * (reciprocals[n] * reciprocals[n - 1]));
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
    sum = reciprocals[n] - sum * (t * t);
  double angle = 4 * t * sum;
  return inverted ? std::copysign(std::numbers::pi / 2, x) - angle : angle;
}

/// By Taylor's series around the nearest eighth.
static double getErf(double x) {
  constexpr int numNodes = 49, numTerms = 13;
  static const auto series = [] {
    std::array<std::array<double, numTerms>, numNodes> table;
    for (auto [index, terms] : llvm::enumerate(table)) {
      double node = double(index) / 8, sum = node, term = node;
      // The terms of the series of e^(x^2) erf(x) have one sign.
      for (int n = 3; term > 0x1p-55 * sum; n += 2)
        sum += term *= 2 * node * node / n;
      terms[1] = 2 * std::numbers::inv_sqrtpi * getExp(-node * node);
      terms[0] = terms[1] * sum;
      for (int n = 0; n + 2 < numTerms; ++n)
        terms[n + 2] = -2 * (node * (n + 1) * terms[n + 1] + n * terms[n]) /
                       ((n + 1) * (n + 2));
    }
    return table;
  }();
  if (std::abs(x) > 6)
    return std::copysign(1.0, x);
  int index = int(std::abs(x) * 8 + 0.5);
  double offset = std::abs(x) - double(index) / 8, sum = 0;
  for (double term : llvm::reverse(series[index]))
    sum = sum * offset + term;
  return std::copysign(std::min(sum, 1.0), x);
}

/// By Laplace's continued fraction, where 1 - erf would cancel.
static double getErfc(double x) {
  if (x < 1.25)
    return 1 - getErf(x);
  double numerator = x, denominator = 1;
  for (int n = 12 + int(170 / (x * x)); n > 0; --n)
    denominator =
        std::exchange(numerator, x * numerator + n * 0.5 * denominator);
  double square = x * x;
  return std::numbers::inv_sqrtpi * (denominator / numerator) *
         (1 - std::fma(x, x, -square)) * getExp(-square);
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
  case Opcode::Exp2:
    return getExp2(x);
  case Opcode::PowF:
  case Opcode::PowI:
    return getPower(x, y);
  case Opcode::Cbrt: {
    auto [whole, rest] = splitLog2(std::abs(x));
    int third = whole / 3;
    return std::copysign(getExp2(third, (whole % 3 + rest) / 3), x);
  }
  case Opcode::Atan2:
    if (y == 0 || !std::isfinite(y))
      return std::nullopt;
    return getAtan(x / y) + (y < 0 ? std::copysign(std::numbers::pi, x) : -0.0);
  case Opcode::Tanh: {
    double t = getExpM1(2 * std::min(std::abs(x), 25.0));
    return std::copysign(t / (t + 2), x);
  }
  case Opcode::Erf:
    return getErf(x);
  case Opcode::Erfc:
    return x < 28 ? getErfc(x) : 0;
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
  case Opcode::Log10:
    return x < 0 ? NAN : getLog2(x) * (ln2 * std::numbers::log10e);
  case Opcode::Cosh:
  case Opcode::Sinh: {
    if (std::abs(x) > 700)
      return std::nullopt;
    double t = getExpM1(std::abs(x));
    return opcode == Opcode::Cosh ? 1 + t * (t / (t + 1)) / 2
                                  : std::copysign((t + t / (t + 1)) / 2, x);
  }
  case Opcode::Tan:
    if (std::abs(x) > 0x1p20)
      return std::nullopt;
    return getSin(x, 0) / getSin(x, 1);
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

static double applyWithMpfr(Opcode opcode, double x, double y, double z) {
  constexpr mpfr_prec_t precision = 53;
  MPFR_DECL_INIT(first, precision);
  MPFR_DECL_INIT(second, precision);
  MPFR_DECL_INIT(third, precision);
  MPFR_DECL_INIT(result, precision);
  mpfr_set_d(first, x, MPFR_RNDN);
  mpfr_set_d(second, y, MPFR_RNDN);
  mpfr_set_d(third, z, MPFR_RNDN);
  mpfr_ptr operands[] = {first, second, third};
  applyReal(opcode, result, operands);
  return mpfr_get_d(result, MPFR_RNDN);
}

double numerics::applyToDoubles(Opcode opcode, double x, double y, double z) {
  // clang-format off
  switch (opcode) {
  case Opcode::AddF: return x + y;
  case Opcode::SubF: return x - y;
  case Opcode::MulF: return x * y;
  case Opcode::Fma: return std::fma(x, y, z);
  case Opcode::NegF: return -x;
  case Opcode::AbsF: return std::abs(x);
  case Opcode::Select: return x != 0 ? y : z;
  case Opcode::ExtF:
  case Opcode::TruncF: return x;
  default: break;
  }
  // clang-format on
  std::optional<double> value = applyQuickly(opcode, x, y);
  return value ? *value : applyWithMpfr(opcode, x, y, z);
}
