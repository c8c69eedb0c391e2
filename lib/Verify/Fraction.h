//===- Fraction.h - Exact fractions as bit-vectors ------------------------===//
//
// Every number knows its range and is as wide as that needs, so nothing wraps.
// The solver is far better at this than at mixing bits with unbounded integers.
//
//===----------------------------------------------------------------------===//

#ifndef SUPEROPT_LIB_VERIFY_FRACTION_H
#define SUPEROPT_LIB_VERIFY_FRACTION_H

#include "Encoder.h"

namespace mlir::superopt::verify {

/// An integer in [lo, hi].
struct Bounded {
  /// `bits` is read as signed, and may have any width.
  Bounded(const z3::expr &bits, const Rational &lo, const Rational &hi);
  Bounded(z3::context &context, const Rational &integer);
  static Bounded read(const z3::expr &bits, bool isSigned);

  z3::expr getAs(unsigned width) const {
    return resize(bits, width, /*isSigned=*/true);
  }

  z3::expr bits;
  Rational lo, hi;
};

Bounded operator-(const Bounded &a);
Bounded operator+(const Bounded &a, const Bounded &b);
Bounded operator*(const Bounded &a, const Bounded &b);
Bounded select(const z3::expr &condition, const Bounded &a, const Bounded &b);
Bounded combineBits(const Bounded &a, const Bounded &b, bool isAnd);
/// Of a positive `a`, rounded down.
Bounded log2(const Bounded &a);
/// 1 for a negative exponent.
Bounded pow2(const Bounded &exponent);

/// Not in lowest terms. The denominator is positive.
struct Fraction {
  Fraction(const Bounded &numerator, const Bounded &denominator)
      : numerator(numerator), denominator(denominator) {}
  Fraction(const Bounded &integer)
      : numerator(integer), denominator(integer.bits.ctx(), 1) {}
  Fraction(z3::context &context, const Rational &number);
  /// The value of a finite float.
  static Fraction read(const z3::expr &bits, FloatType type);

  Bounded floor() const;
  z3::expr isInteger() const;

  Bounded numerator, denominator;
};

Fraction operator-(const Fraction &a);
Fraction operator+(const Fraction &a, const Fraction &b);
Fraction operator*(const Fraction &a, const Fraction &b);
/// `b` is not zero.
Fraction operator/(const Fraction &a, const Fraction &b);
z3::expr operator==(const Fraction &a, const Fraction &b);
z3::expr operator<(const Fraction &a, const Fraction &b);
Fraction select(const z3::expr &condition, const Fraction &a,
                const Fraction &b);

} // namespace mlir::superopt::verify

#endif // SUPEROPT_LIB_VERIFY_FRACTION_H
