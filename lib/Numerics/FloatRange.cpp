//===- FloatRange.cpp - Intervals and their arithmetic --------------------===//

#include "superopt/Numerics/FloatRange.h"
#include "superopt/Numerics/Tolerance.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::numerics;

/// `<`, but with -0 below +0.
static bool isBelow(double x, double y) {
  return x < y || (x == y && std::signbit(x) && !std::signbit(y));
}

FloatRange FloatRange::get(double value) {
  return std::isnan(value) ? FloatRange{INFINITY, -INFINITY, true}
                           : get(value, value);
}

FloatRange FloatRange::get(const InputRange &declared, Scalar type) {
  FloatRange range = get(declared.lo, declared.hi).round(type);
  // An end beyond the type does not admit an infinity.
  if (std::isfinite(declared.lo))
    range.lo = std::clamp(range.lo, -type.getLargest(), type.getLargest());
  if (std::isfinite(declared.hi))
    range.hi = std::clamp(range.hi, -type.getLargest(), type.getLargest());
  return get(declared.lo == 0 || range.lo == 0 ? -0.0 : range.lo,
             declared.hi == 0 || range.hi == 0 ? 0.0 : range.hi);
}

bool FloatRange::hasNumbers() const { return !isBelow(hi, lo); }

bool FloatRange::contains(double value) const {
  return std::isnan(value) ? mayBeNaN
                           : !isBelow(value, lo) && !isBelow(hi, value);
}

FloatRange FloatRange::join(const FloatRange &other) const {
  return {std::min(lo, other.lo, isBelow), std::max(hi, other.hi, isBelow),
          mayBeNaN || other.mayBeNaN};
}

FloatRange FloatRange::meet(const FloatRange &other) const {
  FloatRange both =
      get(std::max(lo, other.lo, isBelow), std::min(hi, other.hi, isBelow));
  if (!both.hasNumbers())
    both = getEmpty();
  both.mayBeNaN = mayBeNaN && other.mayBeNaN;
  return both;
}

bool FloatRange::operator==(const FloatRange &other) const {
  auto isSame = [](double x, double y) {
    return x == y && std::signbit(x) == std::signbit(y);
  };
  return isSame(lo, other.lo) && isSame(hi, other.hi) &&
         mayBeNaN == other.mayBeNaN;
}

FloatRange FloatRange::round(Scalar type, double ulps) const {
  if (!hasNumbers())
    return *this;
  auto lower = [&](double end) {
    if (ulps == 0 || end == -INFINITY)
      return type.round(end);
    end = std::min(end, type.getLargest());
    // Twice the bound covers a wider ulp next to this one, and the rounding.
    double moved = end - 2 * std::ceil(ulps) * getUlp(end, *type.format);
    return type.round(std::signbit(end) ? moved : std::max(0.0, moved));
  };
  return {lower(lo), -lower(-hi), mayBeNaN};
}

//===----------------------------------------------------------------------===//
// Arithmetic
//===----------------------------------------------------------------------===//

/// Holds a true value, given the `nearest` double and the sign of the `rest`,
/// which is NaN if that is unknown.
static FloatRange enclose(double nearest, double rest) {
  FloatRange range = FloatRange::get(nearest);
  if (!(rest >= 0))
    range.lo = std::nextafter(nearest, -INFINITY);
  if (!(rest <= 0))
    range.hi = std::nextafter(nearest, INFINITY);
  return range;
}

/// As above, for a product or quotient of finite numbers other than 0. Near
/// underflow, `rest` means nothing.
static FloatRange encloseNonzero(double nearest, double rest, double other) {
  constexpr double tiny = 0x1p-960;
  if (nearest == 0 || std::isinf(nearest))
    return enclose(nearest, std::copysign(1.0, nearest) * (nearest ? -1 : 1));
  bool isTiny = std::abs(nearest) < tiny || std::abs(other) < tiny;
  return enclose(nearest, isTiny ? NAN : rest);
}

static bool isRegular(double x) { return x != 0 && std::isfinite(x); }

static FloatRange getSum(double x, double y) {
  double sum = x + y;
  if (std::isnan(sum))
    return FloatRange::get(-INFINITY, INFINITY);
  if (std::isinf(sum))
    return enclose(sum, std::isinf(x) || std::isinf(y) ? 0 : -sum);
  return enclose(sum,
                 std::abs(x) > std::abs(y) ? y - (sum - x) : x - (sum - y));
}

/// Joins `apply` at the four pairs of ends. Where it gives NaN, the values next
/// to that corner reach 0.
template <typename Apply>
static FloatRange joinCorners(const FloatRange &x, const FloatRange &y,
                              Apply apply) {
  FloatRange all = FloatRange::getEmpty();
  if (x.hasNumbers() && y.hasNumbers())
    for (double a : {x.lo, x.hi})
      for (double b : {y.lo, y.hi}) {
        FloatRange corner = apply(a, b);
        if (corner.mayBeNaN)
          corner =
              FloatRange::get(std::signbit(a) == std::signbit(b) ? 0.0 : -0.0);
        all = all.join(corner);
      }
  all.mayBeNaN = x.mayBeNaN || y.mayBeNaN;
  return all;
}

FloatRange numerics::operator-(const FloatRange &x) {
  return {-x.hi, -x.lo, x.mayBeNaN};
}

FloatRange numerics::abs(const FloatRange &x) {
  if (!x.hasNumbers())
    return x;
  return {x.getLeastMagnitude(), std::abs(x.getGreatestMagnitude()),
          x.mayBeNaN};
}

FloatRange numerics::operator+(const FloatRange &x, const FloatRange &y) {
  if (!x.hasNumbers() || !y.hasNumbers())
    return FloatRange::get(NAN);
  return {getSum(x.lo, y.lo).lo, getSum(x.hi, y.hi).hi,
          x.mayBeNaN || y.mayBeNaN || (x.lo == -INFINITY && y.hi == INFINITY) ||
              (x.hi == INFINITY && y.lo == -INFINITY)};
}

FloatRange numerics::operator-(const FloatRange &x, const FloatRange &y) {
  return x + -y;
}

FloatRange numerics::operator*(const FloatRange &x, const FloatRange &y) {
  FloatRange product = joinCorners(x, y, [](double a, double b) {
    double p = a * b;
    return isRegular(a) && isRegular(b)
               ? encloseNonzero(p, std::fma(a, b, -p), p)
               : FloatRange::get(p);
  });
  product.mayBeNaN |= (x.mayBeZero() && y.mayBeInfinite()) ||
                      (x.mayBeInfinite() && y.mayBeZero());
  return product;
}

FloatRange numerics::operator/(const FloatRange &x, const FloatRange &y) {
  auto divide = [](double a, double b) {
    double q = a / b;
    return isRegular(a) && isRegular(b)
               ? encloseNonzero(q, std::fma(-q, b, a) * (b < 0 ? -1 : 1), a)
               : FloatRange::get(q);
  };
  FloatRange quotient =
      joinCorners(x, y.meet({-INFINITY, -0.0}), divide)
          .join(joinCorners(x, y.meet({0.0, INFINITY}), divide));
  quotient.mayBeNaN |= (x.mayBeZero() && y.mayBeZero()) ||
                       (x.mayBeInfinite() && y.mayBeInfinite());
  return quotient;
}
