//===- Fraction.cpp - Exact fractions as bit-vectors ----------------------===//

#include "Fraction.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::verify;
using z3::expr;

/// An integer's size counts its denominator, which makes room for the sign.
static unsigned getWidth(const Rational &lo, const Rational &hi) {
  return std::max(lo.getSize(), hi.getSize());
}

static unsigned getCommonWidth(const Bounded &a, const Bounded &b) {
  return std::max(getWidth(a.bits), getWidth(b.bits));
}

static expr getInteger(z3::context &context, const Rational &integer) {
  return getBits(context, APInt(integer.getSize(), integer.str(), 10));
}

Bounded::Bounded(const expr &bits, const Rational &lo, const Rational &hi)
    : bits(lo == hi ? getInteger(bits.ctx(), lo)
                    : resize(bits, ::getWidth(lo, hi), /*isSigned=*/true)),
      lo(lo), hi(hi) {}

Bounded::Bounded(z3::context &context, const Rational &integer)
    : bits(getInteger(context, integer)), lo(integer), hi(integer) {}

Bounded Bounded::read(const expr &bits, bool isSigned) {
  Rational size = Rational(2).pow(getWidth(bits) - isSigned);
  return {resize(bits, getWidth(bits) + 1, isSigned), isSigned ? -size : 0,
          size - 1};
}

Bounded verify::operator-(const Bounded &a) { return {-a.bits, -a.hi, -a.lo}; }

Bounded verify::operator+(const Bounded &a, const Bounded &b) {
  Rational lo = a.lo + b.lo, hi = a.hi + b.hi;
  unsigned width = ::getWidth(lo, hi);
  return {a.getAs(width) + b.getAs(width), lo, hi};
}

Bounded verify::operator*(const Bounded &a, const Bounded &b) {
  if (a.lo == 1 && a.hi == 1)
    return b;
  if (b.lo == 1 && b.hi == 1)
    return a;
  auto [lo, hi] =
      std::minmax({a.lo * b.lo, a.lo * b.hi, a.hi * b.lo, a.hi * b.hi});
  unsigned width = ::getWidth(lo, hi);
  return {a.getAs(width) * b.getAs(width), lo, hi};
}

Bounded verify::select(const expr &condition, const Bounded &a,
                       const Bounded &b) {
  unsigned width = getCommonWidth(a, b);
  return {ite(condition, a.getAs(width), b.getAs(width)), std::min(a.lo, b.lo),
          std::max(a.hi, b.hi)};
}

Bounded verify::combineBits(const Bounded &a, const Bounded &b, bool isAnd) {
  unsigned width = getCommonWidth(a, b);
  expr x = a.getAs(width), y = b.getAs(width);
  return Bounded::read(isAnd ? x & y : x | y, /*isSigned=*/true);
}

Bounded verify::log2(const Bounded &a) {
  z3::context &context = a.bits.ctx();
  unsigned highest = getWidth(a.bits) - 2,
           width = llvm::Log2_32(highest + 1) + 2;
  expr log = context.bv_val(0, width);
  for (unsigned i = 1; i <= highest; ++i)
    log = ite(a.bits.extract(i, i) == 1, context.bv_val(i, width), log);
  return {log, 0, highest};
}

Bounded verify::pow2(const Bounded &exponent) {
  auto raise = [](const Rational &e) {
    return Rational(2).pow(std::max<int64_t>(*e.getInteger(), 0));
  };
  Rational lo = raise(exponent.lo), hi = raise(exponent.hi);
  unsigned width = ::getWidth(lo, hi);
  expr one = exponent.bits.ctx().bv_val(1, width);
  return {ite(exponent.bits < 0, one, shl(one, exponent.getAs(width))), lo, hi};
}

Fraction::Fraction(z3::context &context, const Rational &number)
    : Fraction(Bounded(context, 0)) {
  std::string text = number.str();
  auto [above, below] = StringRef(text).split('/');
  numerator = Bounded(context, *Rational::parse(above));
  if (!below.empty())
    denominator = Bounded(context, *Rational::parse(below));
}

Fraction Fraction::read(const expr &bits, FloatType type) {
  // In units of the least subnormal.
  const llvm::fltSemantics &format = type.getFloatSemantics();
  Rational scale = Rational(1) / Rational(APFloat::getSmallest(format));
  Rational largest = Rational(APFloat::getLargest(format)) * scale;
  unsigned width = largest.getSize();
  FloatBits x(bits, type);
  expr isNormal = x.exponent != 0;
  expr significand = concat(toBit(isNormal), x.fraction);
  expr shift = ite(isNormal, x.exponent - 1, x.exponent);
  expr magnitude = shl(resize(significand, width, /*isSigned=*/false),
                       resize(shift, width, /*isSigned=*/false));
  return {{ite(x.isNegative(), -magnitude, magnitude), -largest, largest},
          {bits.ctx(), scale}};
}

Bounded Fraction::floor() const {
  if (denominator.hi == 1)
    return numerator;
  unsigned width = getCommonWidth(numerator, denominator);
  expr a = numerator.getAs(width), b = denominator.getAs(width);
  if (numerator.lo.getSign() >= 0)
    return {udiv(a, b), 0, numerator.hi};
  // floor(a / b) = ~floor(~a / b).
  expr flip = ashr(a, int(width - 1));
  return {udiv(a ^ flip, b) ^ flip, numerator.lo,
          std::max<Rational>(numerator.hi, 0)};
}

expr Fraction::isInteger() const {
  if (denominator.hi == 1)
    return numerator.bits.ctx().bool_val(true);
  unsigned width = getCommonWidth(numerator, denominator);
  expr a = numerator.getAs(width);
  return urem(ite(a < 0, -a, a), denominator.getAs(width)) == 0;
}

Fraction verify::operator-(const Fraction &a) {
  return {-a.numerator, a.denominator};
}

Fraction verify::operator+(const Fraction &a, const Fraction &b) {
  return {a.numerator * b.denominator + b.numerator * a.denominator,
          a.denominator * b.denominator};
}

Fraction verify::operator*(const Fraction &a, const Fraction &b) {
  return {a.numerator * b.numerator, a.denominator * b.denominator};
}

Fraction verify::operator/(const Fraction &a, const Fraction &b) {
  Bounded above = a.numerator * b.denominator;
  Bounded below = a.denominator * b.numerator;
  if (below.lo.getSign() < 0) {
    expr isNegative = below.bits < 0;
    above = select(isNegative, -above, above);
    below = select(isNegative, -below, below);
  }
  auto positive = [](const Rational &x) { return std::max<Rational>(x, 1); };
  return {above, {below.bits, positive(below.lo), positive(below.hi)}};
}

static expr compare(StringRef predicate, const Fraction &a, const Fraction &b) {
  Bounded x = a.numerator * b.denominator, y = b.numerator * a.denominator;
  unsigned width = getCommonWidth(x, y);
  return compareIntegers(predicate, x.getAs(width), y.getAs(width));
}

expr verify::operator==(const Fraction &a, const Fraction &b) {
  return compare("eq", a, b);
}

expr verify::operator<(const Fraction &a, const Fraction &b) {
  return compare("slt", a, b);
}

Fraction verify::select(const expr &condition, const Fraction &a,
                        const Fraction &b) {
  return {select(condition, a.numerator, b.numerator),
          select(condition, a.denominator, b.denominator)};
}
