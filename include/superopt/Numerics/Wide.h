//===- Wide.h - Twice the precision of a double ---------------------------===//

#ifndef SUPEROPT_NUMERICS_WIDE_H
#define SUPEROPT_NUMERICS_WIDE_H

#include <cmath>

namespace mlir::superopt::numerics {

/// The unevaluated sum of two doubles, the first of which is the nearest. The
/// arithmetic is good to about 2^-104 of the operands, if all are finite.
struct Wide {
  double high = 0, low = 0;

  /// Exact, by Knuth's two-sum.
  static Wide sum(double a, double b) {
    double high = a + b, part = high - a;
    return {high, (a - (high - part)) + (b - part)};
  }

  Wide operator-() const { return {-high, -low}; }
  Wide operator+(Wide other) const {
    Wide total = sum(high, other.high);
    return sum(total.high, total.low + (low + other.low));
  }
  Wide operator-(Wide other) const { return *this + -other; }
  Wide operator*(Wide other) const {
    double product = high * other.high;
    double rest = std::fma(high, other.high, -product) +
                  (high * other.low + low * other.high);
    double nearest = product + rest;
    return {nearest, rest - (nearest - product)};
  }
  Wide operator/(Wide other) const {
    double quotient = high / other.high;
    return sum(quotient, (*this - other * Wide{quotient}).high / other.high);
  }
};

} // namespace mlir::superopt::numerics

#endif // SUPEROPT_NUMERICS_WIDE_H
