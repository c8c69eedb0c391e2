//===- Rational.cpp - Exact real constants --------------------------------===//

#include "superopt/Rules/Rational.h"

#include "llvm/ADT/APSInt.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Error.h"

#include <cstring>

using namespace mlir;
using namespace mlir::superopt;

static std::string toString(mpz_srcptr integer, int base) {
  std::string text(mpz_sizeinbase(integer, base) + 2, '\0');
  mpz_get_str(text.data(), base, integer);
  text.resize(std::strlen(text.c_str()));
  return text;
}

static bool isDigits(StringRef text) {
  return !text.empty() && llvm::all_of(text, llvm::isDigit);
}

Rational::Rational(int64_t integer) {
  mpq_init(value);
  mpq_set_si(value, integer, 1);
}

Rational::Rational(const APFloat &finite) : Rational() {
  if (finite.isZero())
    return;
  // A narrow format cannot hold its own significand as an integer.
  APFloat wide = abs(finite);
  bool ignored;
  wide.convert(APFloat::IEEEquad(), APFloat::rmTowardZero, &ignored);
  int exponent = ilogb(wide) - 112;
  llvm::APSInt significand(128);
  scalbn(wide, -exponent, APFloat::rmTowardZero)
      .convertToInteger(significand, APFloat::rmTowardZero, &ignored);
  mpz_import(mpq_numref(value), significand.getNumWords(), /*order=*/-1,
             sizeof(uint64_t), /*endian=*/0, /*nails=*/0,
             significand.getRawData());
  (exponent < 0 ? mpq_div_2exp : mpq_mul_2exp)(value, value,
                                               std::abs(exponent));
  if (finite.isNegative())
    mpq_neg(value, value);
}

Rational::Rational(const APInt &integer, bool isSigned) : Rational() {
  bool negative = isSigned && integer.isNegative();
  APInt magnitude = negative ? -integer : integer;
  mpz_import(mpq_numref(value), magnitude.getNumWords(), /*order=*/-1,
             sizeof(uint64_t), /*endian=*/0, /*nails=*/0,
             magnitude.getRawData());
  if (negative)
    mpq_neg(value, value);
}

Rational::Rational(const Rational &other) : Rational() { *this = other; }

Rational &Rational::operator=(const Rational &other) {
  mpq_set(value, other.value);
  return *this;
}

Rational::~Rational() { mpq_clear(value); }

std::optional<Rational> Rational::parse(StringRef text) {
  auto fromDigits = [](const Twine &digits) {
    Rational result;
    mpz_set_str(mpq_numref(result.value), digits.str().c_str(), 10);
    return result;
  };
  auto takeDigits = [&] {
    StringRef digits = text.take_while(llvm::isDigit);
    text = text.drop_front(digits.size());
    return digits;
  };
  Rational sign = text.consume_front("-") ? -1 : 1;
  StringRef whole = takeDigits();
  if (whole.empty())
    return std::nullopt;
  if (text.consume_front("/")) {
    if (!isDigits(text.ltrim('0')))
      return std::nullopt;
    return sign * fromDigits(whole) / fromDigits(text);
  }
  StringRef fraction = text.consume_front(".") ? takeDigits() : "";
  int exponent = 0;
  if (text.consume_front_insensitive("e")) {
    bool negative = !text.consume_front("+") && text.consume_front("-");
    StringRef digits = takeDigits();
    if (digits.size() > 4 || digits.getAsInteger(10, exponent))
      return std::nullopt;
    exponent = negative ? -exponent : exponent;
  }
  if (!text.empty())
    return std::nullopt;
  return sign * fromDigits(whole + fraction) *
         Rational(10).pow(exponent - int(fraction.size()));
}

std::string Rational::str() const {
  std::string text = toString(mpq_numref(value), 10);
  if (mpz_cmp_ui(mpq_denref(value), 1) != 0)
    text += "/" + toString(mpq_denref(value), 10);
  return text;
}

APFloat Rational::round(const llvm::fltSemantics &format) const {
  if ((getSign() < 0 && !APFloat::semanticsHasSignedRepr(format)) ||
      (getSign() == 0 && !APFloat::semanticsHasZero(format)))
    return APFloat::getNaN(format);
  if (getSign() == 0)
    return APFloat::getZero(format);

  // Divide to a few bits more than the format has and make an inexact quotient
  // odd. Rounding that once more is the same as rounding the fraction itself.
  long shift = long(APFloat::semanticsPrecision(format)) + 4 +
               long(mpz_sizeinbase(mpq_denref(value), 2)) -
               long(mpz_sizeinbase(mpq_numref(value), 2));
  Rational scaled;
  mpq_abs(scaled.value, value);
  (shift < 0 ? mpq_div_2exp : mpq_mul_2exp)(scaled.value, scaled.value,
                                            std::abs(shift));
  mpz_ptr quotient = mpq_numref(scaled.value);
  mpz_ptr remainder = mpq_denref(scaled.value);
  mpz_tdiv_qr(quotient, remainder, quotient, remainder);
  if (mpz_sgn(remainder) != 0)
    mpz_setbit(quotient, 0);

  // Beyond these exponents every format has long overflowed or underflowed.
  long exponent = std::clamp(-shift, -20000L, 20000L);
  std::string text = (getSign() < 0 ? "-0x" : "0x") + toString(quotient, 16) +
                     "p" + std::to_string(exponent);
  APFloat result(format);
  llvm::cantFail(result.convertFromString(text, APFloat::rmNearestTiesToEven));
  return result;
}

std::optional<int64_t> Rational::getInteger() const {
  if (mpz_cmp_ui(mpq_denref(value), 1) != 0 ||
      !mpz_fits_slong_p(mpq_numref(value)))
    return std::nullopt;
  return mpz_get_si(mpq_numref(value));
}

size_t Rational::getSize() const {
  return mpz_sizeinbase(mpq_numref(value), 2) +
         mpz_sizeinbase(mpq_denref(value), 2);
}

Rational Rational::operator-() const { return Rational() - *this; }

Rational Rational::operator+(const Rational &other) const {
  Rational result;
  mpq_add(result.value, value, other.value);
  return result;
}

Rational Rational::operator-(const Rational &other) const {
  Rational result;
  mpq_sub(result.value, value, other.value);
  return result;
}

Rational Rational::operator*(const Rational &other) const {
  Rational result;
  mpq_mul(result.value, value, other.value);
  return result;
}

Rational Rational::operator/(const Rational &other) const {
  Rational result;
  mpq_div(result.value, value, other.value);
  return result;
}

Rational Rational::pow(int exponent) const {
  Rational result;
  mpz_pow_ui(mpq_numref(result.value), mpq_numref(value), std::abs(exponent));
  mpz_pow_ui(mpq_denref(result.value), mpq_denref(value), std::abs(exponent));
  return exponent < 0 ? Rational(1) / result : result;
}

APInt Rational::wrap(unsigned width) const {
  Rational low;
  mpz_fdiv_r_2exp(mpq_numref(low.value), mpq_numref(value), width);
  SmallVector<uint64_t> words(width / 64 + 1);
  mpz_export(words.data(), /*countp=*/nullptr, /*order=*/-1, sizeof(uint64_t),
             /*endian=*/0, /*nails=*/0, mpq_numref(low.value));
  return APInt(width, words);
}

Rational Rational::floor() const {
  Rational result;
  mpz_fdiv_q(mpq_numref(result.value), mpq_numref(value), mpq_denref(value));
  return result;
}

Rational Rational::operator&(const Rational &other) const {
  Rational result;
  mpz_and(mpq_numref(result.value), mpq_numref(value), mpq_numref(other.value));
  return result;
}

Rational Rational::operator|(const Rational &other) const {
  Rational result;
  mpz_ior(mpq_numref(result.value), mpq_numref(value), mpq_numref(other.value));
  return result;
}

bool Rational::operator==(const Rational &other) const {
  return mpq_equal(value, other.value);
}

bool Rational::operator<(const Rational &other) const {
  return mpq_cmp(value, other.value) < 0;
}

APFloat superopt::roundRational(StringRef text,
                                const llvm::fltSemantics &format) {
  return Rational::parse(text)->round(format);
}
