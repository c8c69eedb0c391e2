//===- Functions.h - The math functions, by MPFR --------------------------===//

#ifndef SUPEROPT_LIB_VERIFY_FUNCTIONS_H
#define SUPEROPT_LIB_VERIFY_FUNCTIONS_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/APFloat.h"

#include <mpfr.h>

namespace mlir::superopt::verify {

/// The error that a `math` op may have.
constexpr unsigned maxUlps = 4;

class BigFloat {
public:
  explicit BigFloat(mpfr_prec_t precision = 256) {
    mpfr_init2(value, precision);
  }
  BigFloat(const BigFloat &other) : BigFloat(mpfr_get_prec(other.value)) {
    *this = other;
  }
  BigFloat &operator=(const BigFloat &other) {
    mpfr_set(value, other.value, MPFR_RNDN);
    return *this;
  }
  ~BigFloat() { mpfr_clear(value); }

  mpfr_t value;
};

/// An op of one or two floats, or a step of real arithmetic.
struct Function {
  StringLiteral name;
  int (*unary)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);
  int (*binary)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t);

  /// Null if there is no such function.
  static const Function *lookup(StringRef name);

  /// Returns the sign of the rounding error. A unary function ignores `b`.
  int apply(BigFloat &result, const BigFloat &a, const BigFloat &b,
            mpfr_rnd_t rounding) const {
    return unary ? unary(result.value, a.value, rounding)
                 : binary(result.value, a.value, b.value, rounding);
  }

  /// The correctly rounded value in `format`, which is no wider than a double.
  APFloat round(const BigFloat &a, const BigFloat &b,
                const llvm::fltSemantics &format) const;

  /// Whether the op may give `result`: C's special cases hold exactly, and
  /// anything else is within `maxUlps` of the true value.
  bool admits(const BigFloat &a, const BigFloat &b,
              const APFloat &result) const;
};

/// The reals in [lo, hi].
struct Interval {
  /// Encloses `function` over two intervals. Fails outside the domain, on
  /// overflow, and where an operand is too uncertain to tell.
  bool enclose(const Function &function, const Interval &a, const Interval &b);

  BigFloat lo, hi;
};

} // namespace mlir::superopt::verify

#endif // SUPEROPT_LIB_VERIFY_FUNCTIONS_H
