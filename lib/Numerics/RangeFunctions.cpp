//===- RangeFunctions.cpp - The ranges of the results of ops --------------===//

#include "Real.h"
#include "superopt/Numerics/FloatRange.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::numerics;

/// No target's library is further off.
constexpr double libraryUlps = 6;

constexpr FloatRange negatives = {-INFINITY, -0.0}, positives = {0.0, INFINITY};
constexpr FloatRange unitInterval = {-1, 1};

/// Holds the true value of a function at one point.
static FloatRange encloseAt(Opcode opcode, double x, double y = 0) {
  Real a(53), b(53), result(64);
  mpfr_set_d(a, x, MPFR_RNDN);
  mpfr_set_d(b, y, MPFR_RNDN);
  mpfr_ptr operands[] = {a, b};
  mpfr_flags_t flags = mpfr_flags_save();
  mpfr_clear_inexflag();
  applyReal(opcode, result, operands);
  bool isExact = !mpfr_inexflag_p();
  double lo = mpfr_get_d(result, MPFR_RNDD), hi = mpfr_get_d(result, MPFR_RNDU);
  mpfr_flags_restore(flags, MPFR_FLAGS_ALL);
  if (isExact || std::isnan(lo))
    return std::isnan(lo) ? FloatRange::get(NAN) : FloatRange::get(lo, hi);
  // Rounding never changes a sign.
  return FloatRange::get(std::nextafter(lo, -INFINITY),
                         std::nextafter(hi, INFINITY))
      .meet(std::signbit(lo) ? negatives : positives);
}

/// For a function that rises or falls throughout its domain, from `least` to
/// `greatest`, and is NaN outside it.
static FloatRange applyMonotonic(Opcode opcode, const FloatRange &x,
                                 double least = -INFINITY,
                                 double greatest = INFINITY) {
  FloatRange valid = x.meet({least, greatest}), result = FloatRange::getEmpty();
  if (valid.hasNumbers())
    result = encloseAt(opcode, valid.lo);
  if (valid.hasNumbers() && !(valid == FloatRange::get(valid.lo)))
    result = result.join(encloseAt(opcode, valid.hi));
  result.mayBeNaN = x.mayBeNaN || x.lo < least || x.hi > greatest;
  return result;
}

static FloatRange applyWave(Opcode opcode, const FloatRange &x) {
  FloatRange all = {-1, 1, !x.isFinite()};
  if (!x.hasNumbers() || !(x.hi - x.lo < 6.3) ||
      (x.lo != x.hi && x.getGreatestMagnitude() > 0x1p40))
    return all;
  auto getSlope = [&](double at) {
    return opcode == Opcode::Sin ? encloseAt(Opcode::Cos, at)
                                 : -encloseAt(Opcode::Sin, at);
  };
  // A piece shorter than pi has at most one peak or trough.
  FloatRange result = encloseAt(opcode, x.lo).join(encloseAt(opcode, x.hi));
  FloatRange slope = getSlope(x.lo);
  for (double from = x.lo; from < x.hi;) {
    from = std::min(from + 3, x.hi);
    FloatRange next = getSlope(from);
    if (slope.hi >= 0 && next.lo <= 0)
      result.hi = 1;
    if (slope.lo <= 0 && next.hi >= 0)
      result.lo = -1;
    slope = next;
  }
  result.mayBeNaN = x.mayBeNaN;
  return result.meet(all);
}

static FloatRange applyPower(const FloatRange &x, const FloatRange &y,
                             bool isInteger) {
  auto raise = [&](const FloatRange &base) {
    FloatRange all = FloatRange::getEmpty();
    if (base.hasNumbers() && y.hasNumbers())
      for (double a : {base.lo, base.hi})
        for (double b : {y.lo, y.hi})
          all = all.join(encloseAt(Opcode::PowF, a, b));
    return all;
  };
  bool isFixed = y.lo == y.hi;
  isInteger |= isFixed && y.lo == std::floor(y.lo);
  bool isOdd = isFixed && std::abs(std::fmod(y.lo, 2)) == 1;
  FloatRange result = raise(x.meet(positives));
  FloatRange mirrored = raise(-x.meet(negatives));
  if (!isOdd)
    result = result.join(mirrored);
  if (isOdd || !isFixed)
    result = result.join(-mirrored);
  // Both NaN ^ 0 and 1 ^ NaN are 1.
  if ((x.mayBeNaN && y.mayBeZero()) || (y.mayBeNaN && x.contains(1)))
    result = result.join(FloatRange::get(1));
  result.mayBeNaN = x.mayBeNaN || y.mayBeNaN || (x.lo < 0 && !isInteger);
  return result;
}

/// The values of `magnitudes`, which are not negative, with the signs of `y`.
static FloatRange applySign(const FloatRange &magnitudes, const FloatRange &y) {
  FloatRange result = FloatRange::getEmpty();
  if (y.mayBeNaN || y.mayBePositive())
    result = magnitudes;
  if (y.mayBeNaN || y.mayBeNegative())
    result = result.join(-magnitudes);
  return result;
}

static FloatRange applyMinimum(const FloatRange &x, const FloatRange &y,
                               bool skipsNaN) {
  FloatRange result = x.join(y);
  if (!x.hasNumbers() || !y.hasNumbers())
    return result;
  result = result.meet({-INFINITY, x.hi}).meet({-INFINITY, y.hi});
  if (!skipsNaN)
    return result;
  if (x.mayBeNaN)
    result = result.join(y);
  if (y.mayBeNaN)
    result = result.join(x);
  // Either of two zeros may be chosen.
  if (result.hi == 0 && x.join(y).mayBePositive())
    result.hi = 0.0;
  result.mayBeNaN = x.mayBeNaN && y.mayBeNaN;
  return result;
}

FloatRange numerics::applyExactly(Opcode opcode, ArrayRef<FloatRange> operands,
                                  bool isSquare) {
  if (operands.empty())
    return {};
  const FloatRange &x = operands.front(), &y = operands[operands.size() > 1];
  auto getProduct = [&] {
    if (!isSquare)
      return x * y;
    FloatRange square = abs(x) * abs(x);
    square.mayBeNaN = x.mayBeNaN;
    return square;
  };
  auto atEnds = [&](double (*function)(double)) {
    return FloatRange{function(x.lo), function(x.hi), x.mayBeNaN};
  };
  switch (opcode) {
  case Opcode::AddF:
    return x + y;
  case Opcode::SubF:
    return x - y;
  case Opcode::MulF:
    return getProduct();
  case Opcode::Fma:
    return getProduct() + operands[2];
  case Opcode::DivF:
    return x / y;
  case Opcode::Reciprocal:
    return FloatRange::get(1) / x;
  case Opcode::NegF:
    return -x;
  case Opcode::AbsF:
    return abs(x);
  case Opcode::CopySign:
    return applySign(abs(x), y);
  case Opcode::Minimum:
  case Opcode::MinNum:
    return applyMinimum(x, y, opcode == Opcode::MinNum);
  case Opcode::Maximum:
  case Opcode::MaxNum:
    return -applyMinimum(-x, -y, opcode == Opcode::MaxNum);
  case Opcode::ExtF:
  case Opcode::TruncF:
  case Opcode::SIToFP:
  case Opcode::UIToFP:
    return x;
  case Opcode::Select:
    return y.join(operands[2]);
  case Opcode::Ceil:
    return atEnds(std::ceil);
  case Opcode::Floor:
    return atEnds(std::floor);
  case Opcode::Round:
    return atEnds(std::round);
  case Opcode::RoundEven:
    return atEnds(std::nearbyint);
  case Opcode::Trunc:
    return atEnds(std::trunc);
  case Opcode::RemF: {
    FloatRange rest = applySign(
        FloatRange::get(0, std::max(0.0, std::min(x.getGreatestMagnitude(),
                                                  y.getGreatestMagnitude()))),
        x);
    rest.mayBeNaN = !x.isFinite() || y.mayBeNaN || y.mayBeZero();
    return rest;
  }
  case Opcode::Asinh:
  case Opcode::Atan:
  case Opcode::Cbrt:
  case Opcode::Exp:
  case Opcode::Exp2:
  case Opcode::Sinh:
    return applyMonotonic(opcode, x);
  case Opcode::ExpM1:
    return applyMonotonic(opcode, x).meet({-1, INFINITY});
  case Opcode::Erf:
  case Opcode::Tanh:
    return applyMonotonic(opcode, x).meet(unitInterval);
  case Opcode::Erfc:
    return applyMonotonic(opcode, x).meet({0, 2});
  case Opcode::Cosh:
    return applyMonotonic(opcode, abs(x)).meet({1, INFINITY});
  case Opcode::Acos:
  case Opcode::Asin:
  case Opcode::Atanh:
    return applyMonotonic(opcode, x, -1, 1);
  case Opcode::Acosh:
    return applyMonotonic(opcode, x, 1);
  case Opcode::Log:
  case Opcode::Log10:
  case Opcode::Log2:
  case Opcode::Sqrt:
    return applyMonotonic(opcode, x, -0.0);
  case Opcode::Log1p:
    return applyMonotonic(opcode, x, -1);
  case Opcode::Rsqrt:
    return FloatRange::get(1) / applyExactly(Opcode::Sqrt, x);
  case Opcode::Sin:
  case Opcode::Cos:
    return applyWave(opcode, x);
  case Opcode::Tan:
    if (applyWave(Opcode::Cos, x).mayBeZero())
      return {-INFINITY, INFINITY, !x.isFinite()};
    return applyMonotonic(opcode, x);
  case Opcode::Atan2: {
    if (y.lo > 0 && y.hi < INFINITY)
      return applyMonotonic(Opcode::Atan, x / y);
    FloatRange angle =
        applySign(FloatRange::get(0, encloseAt(Opcode::Acos, -1).hi), x);
    angle.mayBeNaN = x.mayBeNaN || y.mayBeNaN;
    return angle;
  }
  case Opcode::PowF:
  case Opcode::PowI:
    return applyPower(x, y, opcode == Opcode::PowI);
  default:
    return {};
  }
}

FloatRange numerics::applyRounded(Opcode opcode, Scalar type,
                                  ArrayRef<FloatRange> operands,
                                  bool isSquare) {
  if (!type.format)
    return {};
  return applyExactly(opcode, operands, isSquare)
      .round(type, getKind(opcode) == OpcodeKind::Function ? libraryUlps : 0);
}
