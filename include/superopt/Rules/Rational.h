//===- Rational.h - Exact real constants ----------------------------------===//

#ifndef SUPEROPT_RULES_RATIONAL_H
#define SUPEROPT_RULES_RATIONAL_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/APFloat.h"

#include <gmp.h>
#include <optional>
#include <string>

namespace mlir::superopt {

/// A fraction of any size, in lowest terms.
class Rational {
public:
  Rational(int64_t integer = 0);
  /// `finite` is neither infinite nor NaN. Both zeros give 0.
  explicit Rational(const APFloat &finite);
  Rational(const APInt &integer, bool isSigned);
  Rational(const Rational &other);
  Rational &operator=(const Rational &other);
  ~Rational();

  /// Reads `-3`, `1/3`, `0.25` or `1e-3`; an exponent has at most four digits.
  static std::optional<Rational> parse(StringRef text);
  /// An integer or a fraction, as `eqsat.rational` holds it.
  std::string str() const;

  /// The nearest float, ties to even.
  APFloat round(const llvm::fltSemantics &format) const;
  std::optional<int64_t> getInteger() const;
  bool isInteger() const { return mpz_cmp_ui(mpq_denref(value), 1) == 0; }
  /// The low bits of an integer's two's complement.
  APInt wrap(unsigned width) const;
  int getSign() const { return mpq_sgn(value); }
  /// The bits of the numerator and the denominator together.
  size_t getSize() const;

  Rational operator-() const;
  Rational operator+(const Rational &other) const;
  Rational operator-(const Rational &other) const;
  Rational operator*(const Rational &other) const;
  /// `other` is not zero.
  Rational operator/(const Rational &other) const;
  /// Zero has no negative power.
  Rational pow(int exponent) const;
  Rational floor() const;
  /// Of a positive integer, rounded down.
  int64_t log2() const { return mpz_sizeinbase(mpq_numref(value), 2) - 1; }
  /// These take integers.
  Rational operator&(const Rational &other) const;
  Rational operator|(const Rational &other) const;
  bool operator==(const Rational &other) const;
  bool operator<(const Rational &other) const;

private:
  mpq_t value;
};

/// Rounds the text of an `eqsat.rational` to the nearest float, ties to even.
APFloat roundRational(StringRef text, const llvm::fltSemantics &format);

} // namespace mlir::superopt

#endif // SUPEROPT_RULES_RATIONAL_H
