//===- Series.cpp - Enclosures of functions and their derivatives ---------===//
//
// MPFR gives a function's value, and the differential equation that it
// satisfies gives each coefficient from the ones before.
//
//===----------------------------------------------------------------------===//

#include "Series.h"
#include "Real.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::numerics;

using Series = SmallVector<Interval, 12>;

static Interval getConstant(double nearest) {
  return Interval::around(nearest, nearest);
}

static Interval enclosePoint(Opcode opcode, double x) {
  Real operand(53), result(53);
  mpfr_set_d(operand, x, MPFR_RNDN);
  mpfr_ptr operands[] = {operand, operand};
  applyReal(opcode, result, operands);
  double value = mpfr_get_d(result, MPFR_RNDN);
  bool isRoot = value == 0 && (x == 0 || x == 1);
  return isRoot ? Interval(0) : getConstant(value);
}

Interval numerics::encloseFunction(Opcode opcode, Interval x) {
  using enum Opcode;
  if (!x.isFinite() || (opcode == Reciprocal && x.hasZero()))
    return Interval::failure();
  if (opcode == Reciprocal)
    return 1 / x;
  if (opcode == Sin || opcode == Cos)
    return Interval(-1, 1).meet(
        enclosePoint(opcode, x.getMiddle()).widen(x.getRadius()));
  if (opcode == Tan && encloseFunction(Cos, x).hasZero())
    return Interval::failure();
  if (opcode == Cosh)
    x = {x.getMignitude(), x.getMagnitude()};
  // What is left is monotonic.
  Interval first = enclosePoint(opcode, x.lo);
  Interval last = x.lo == x.hi ? first : enclosePoint(opcode, x.hi);
  if (!first.isFinite() || !last.isFinite())
    return Interval::failure();
  return {std::min(first.lo, last.lo), std::max(first.hi, last.hi)};
}

/// The series of q^power, where q = 1 + linear u + quadratic u^2.
static Series expandPower(Interval first, Interval power, Interval linear,
                          Interval quadratic, unsigned count) {
  Series series = {first};
  for (unsigned k = 0; k + 1 < count; ++k) {
    Interval next = (power - k) * linear * series[k];
    if (k > 0)
      next = next + (2 * power - (k - 1)) * quadratic * series[k - 1];
    series.push_back(next / (k + 1));
  }
  return series;
}

/// The series that begins with `value`, and whose derivative is `slope`.
static Series integrate(Interval value, const Series &slope) {
  Series series = {value};
  for (unsigned k = 1; k < slope.size(); ++k)
    series.push_back(slope[k - 1] / k);
  return series;
}

/// For y'' = sign * rate^2 * y, where y' is `rate * companion`.
static Series expandWave(Interval value, Interval companion, Interval rate,
                         int sign, unsigned count) {
  Series series = {value, companion * rate};
  for (unsigned k = 2; k < count; ++k)
    series.push_back(series[k - 2] * rate.square() /
                     (sign * double(k * (k - 1))));
  return series;
}

/// For y' = scale * (1 + sign * y^2).
static Series expandTangent(Interval value, double scale, int sign,
                            unsigned count) {
  Series series = {value, scale * (1 + sign * value.square())};
  for (unsigned k = 1; k + 1 < count; ++k) {
    Interval square;
    for (unsigned i = 0; i <= k; ++i)
      square = square + series[i] * series[k - i];
    series.push_back(square * (sign * scale) / (k + 1));
  }
  return series;
}

/// The series of 2 / sqrt(pi) * exp(-x^2), times `scale`.
static Series expandBell(Interval x, double scale, unsigned count) {
  Series series = {getConstant(1.1283791670955126) * scale *
                   encloseFunction(Opcode::Exp, -x.square())};
  for (unsigned k = 0; k + 1 < count; ++k) {
    Interval before = k > 0 ? series[k - 1] * scale : Interval();
    series.push_back((x * series[k] + before) * (-2 * scale) / (k + 1));
  }
  return series;
}

Series numerics::expandFunction(Opcode opcode, Interval x, double scale,
                                unsigned count) {
  using enum Opcode;
  Interval value = encloseFunction(opcode, x);
  Interval ln2 = getConstant(0.6931471805599453);
  auto power = [&](Interval exponent) {
    return expandPower(value, exponent, scale / x, 0, count);
  };
  auto logarithm = [&](Interval of, Interval base) {
    Interval rate = scale / of;
    return integrate(value, expandPower(rate / base, -1, rate, 0, count));
  };
  // Its derivative is sign * (constant + factor * x^2)^exponent.
  auto inverse = [&](int sign, int constant, int factor, double exponent) {
    Interval q = constant + factor * x.square();
    Interval slope = encloseFunction(exponent == -1 ? Reciprocal : Rsqrt, q);
    Interval rate = (factor * scale) / q;
    return integrate(value, expandPower(slope * (sign * scale), exponent,
                                        2 * x * rate, rate * scale, count));
  };
  switch (opcode) {
  case Reciprocal:
    return power(-1);
  case Sqrt:
    return power(0.5);
  case Rsqrt:
    return power(-0.5);
  case Cbrt:
    return power(getConstant(1.0 / 3));
  case Log:
    return logarithm(x, 1);
  case Log2:
    return logarithm(x, ln2);
  case Log10:
    return logarithm(x, getConstant(2.302585092994046));
  case Log1p:
    return logarithm(1 + x, 1);
  case Exp:
    return expandWave(value, value, scale, 1, count);
  case Exp2:
    return expandWave(value, value, ln2 * scale, 1, count);
  case ExpM1: {
    Series series = expandFunction(Exp, x, scale, count);
    series[0] = value;
    return series;
  }
  case Sinh:
    return expandWave(value, encloseFunction(Cosh, x), scale, 1, count);
  case Cosh:
    return expandWave(value, encloseFunction(Sinh, x), scale, 1, count);
  case Sin:
    return expandWave(value, encloseFunction(Cos, x), scale, -1, count);
  case Cos:
    return expandWave(value, -encloseFunction(Sin, x), scale, -1, count);
  case Tan:
    return expandTangent(value, scale, 1, count);
  case Tanh:
    return expandTangent(value, scale, -1, count);
  case Erf:
    return integrate(value, expandBell(x, scale, count));
  case Erfc:
    return integrate(value, expandBell(-x, -scale, count));
  case Atan:
    return inverse(1, 1, 1, -1);
  case Atanh:
    return inverse(1, 1, -1, -1);
  case Asin:
    return inverse(1, 1, -1, -0.5);
  case Acos:
    return inverse(-1, 1, -1, -0.5);
  case Asinh:
    return inverse(1, 1, 1, -0.5);
  case Acosh:
    return inverse(1, -1, 1, -0.5);
  default:
    llvm_unreachable("not a function of one variable");
  }
}
