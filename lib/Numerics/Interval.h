//===- Interval.h - Real intervals, rounded outwards ----------------------===//

#ifndef SUPEROPT_LIB_NUMERICS_INTERVAL_H
#define SUPEROPT_LIB_NUMERICS_INTERVAL_H

#include <algorithm>
#include <cmath>

namespace mlir::superopt::numerics {

/// The reals from `lo` to `hi`. One that is not finite stands for a failure,
/// and so does all that is computed from it.
struct Interval {
  Interval(double point = 0) : lo(point), hi(point) {}
  Interval(double lo, double hi) : lo(lo), hi(hi) {}
  static Interval failure() { return NAN; }
  /// Holds the numbers that round to nearest to a value from `lo` to `hi`.
  static Interval around(double lo, double hi) {
    return {lo - slack(lo), hi + slack(hi)};
  }

  bool isFinite() const { return std::isfinite(lo) && std::isfinite(hi); }
  bool isZero() const { return lo == 0 && hi == 0; }
  bool hasZero() const { return !(lo > 0 || hi < 0); }
  /// The greatest and the least absolute value.
  double getMagnitude() const {
    return isFinite() ? std::max(-lo, hi) : INFINITY;
  }
  double getMignitude() const { return std::max({lo, -hi, 0.0}); }
  double getMiddle() const { return lo / 2 + hi / 2; }
  /// No less than the distance from the middle to either end.
  double getRadius() const { return (*this - getMiddle()).getMagnitude(); }

  Interval operator-() const { return {-hi, -lo}; }
  friend Interval operator+(Interval a, Interval b) {
    return {addDown(a.lo, b.lo), -addDown(-a.hi, -b.hi)};
  }
  friend Interval operator-(Interval a, Interval b) { return a + -b; }
  friend Interval operator*(Interval a, Interval b) {
    if (!a.isFinite() || !b.isFinite())
      return failure();
    if (a.isZero() || b.isZero())
      return 0;
    auto [lo, hi] =
        std::minmax({a.lo * b.lo, a.lo * b.hi, a.hi * b.lo, a.hi * b.hi});
    return keepSign(around(lo, hi), a, b);
  }
  friend Interval operator/(Interval a, Interval b) {
    if (!a.isFinite() || !b.isFinite() || b.hasZero())
      return failure();
    auto [lo, hi] =
        std::minmax({a.lo / b.lo, a.lo / b.hi, a.hi / b.lo, a.hi / b.hi});
    return keepSign(around(lo, hi), a, b);
  }
  Interval square() const {
    Interval magnitudes(getMignitude(), getMagnitude());
    return magnitudes * magnitudes;
  }
  Interval widen(double radius) const {
    return *this + Interval(-radius, radius);
  }
  /// Both must hold one and the same number, unless `other` is a failure.
  Interval meet(Interval other) const {
    if (!other.isFinite())
      return *this;
    return {std::max(lo, other.lo), std::min(hi, other.hi)};
  }

  /// What rounding takes from `a + b`.
  static double getSumError(double a, double b) {
    double sum = a + b, rounded = sum - a;
    return (a - (sum - rounded)) + (b - rounded);
  }

  double lo, hi;

private:
  /// At least an ulp. It is normal, since subnormal arithmetic is slow.
  static double slack(double value) {
    return std::abs(value) * 0x1p-52 + 0x1p-1000;
  }
  static double addDown(double a, double b) {
    double sum = a + b;
    return getSumError(a, b) >= 0 ? sum : sum - slack(sum);
  }
  /// Undoes the outward rounding of a product or a quotient across zero.
  static Interval keepSign(Interval result, Interval a, Interval b) {
    if ((a.lo >= 0 && b.lo >= 0) || (a.hi <= 0 && b.hi <= 0))
      result.lo = std::max(result.lo, 0.0);
    else if ((a.lo >= 0 && b.hi <= 0) || (a.hi <= 0 && b.lo >= 0))
      result.hi = std::min(result.hi, 0.0);
    return result;
  }
};

} // namespace mlir::superopt::numerics

#endif // SUPEROPT_LIB_NUMERICS_INTERVAL_H
