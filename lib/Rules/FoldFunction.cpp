//===- FoldFunction.cpp - Correctly rounded math functions ----------------===//

#include "Fold.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/FormatVariadic.h"

#include <deque>
#include <mpfr.h>

using namespace mlir;
using namespace mlir::superopt;

namespace {
/// An MPFR number with room for any float, and some bits to spare.
class BigFloat {
public:
  BigFloat() { mpfr_init2(value, 128); }
  explicit BigFloat(const APFloat &source) : BigFloat() {
    char text[64];
    source.convertToHexString(text, /*HexDigits=*/0, /*UpperCase=*/false,
                              APFloat::rmTowardZero);
    mpfr_set_str(value, text, /*base=*/0, MPFR_RNDZ);
  }
  BigFloat(const BigFloat &) = delete;
  ~BigFloat() { mpfr_clear(value); }

  /// Rounds to nearest. If the value was `truncated`, one more digit stands for
  /// what it lost, so that it is not mistaken for a tie.
  APFloat round(const llvm::fltSemantics &format, bool truncated) const {
    bool negative = mpfr_signbit(value);
    if (mpfr_nan_p(value))
      return APFloat::getNaN(format);
    if (mpfr_inf_p(value))
      return APFloat::getInf(format, negative);
    if (mpfr_zero_p(value))
      return APFloat::getZero(format, negative);
    char digits[40];
    mpfr_exp_t exponent;
    mpfr_get_str(digits, &exponent, /*base=*/16, /*n=*/34, value, MPFR_RNDZ);
    // Beyond these exponents every format has long overflowed or underflowed.
    std::string text = llvm::formatv(
        "{0}0x0.{1}{2}p{3}", negative ? "-" : "", digits + negative,
        int(truncated), 4 * std::clamp<mpfr_exp_t>(exponent, -5000, 5000));
    return APFloat(format, text);
  }

  mpfr_t value;
};
} // namespace

using UnaryFunction = int (*)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);

static UnaryFunction getUnaryFunction(StringRef name) {
  return llvm::StringSwitch<UnaryFunction>(name)
      .Case("acos", mpfr_acos)
      .Case("acosh", mpfr_acosh)
      .Case("asin", mpfr_asin)
      .Case("asinh", mpfr_asinh)
      .Case("atan", mpfr_atan)
      .Case("atanh", mpfr_atanh)
      .Case("cbrt", mpfr_cbrt)
      .Case("cos", mpfr_cos)
      .Case("cosh", mpfr_cosh)
      .Case("erf", mpfr_erf)
      .Case("erfc", mpfr_erfc)
      .Case("exp", mpfr_exp)
      .Case("exp2", mpfr_exp2)
      .Case("expm1", mpfr_expm1)
      .Case("log", mpfr_log)
      .Case("log10", mpfr_log10)
      .Case("log1p", mpfr_log1p)
      .Case("log2", mpfr_log2)
      .Case("rsqrt", mpfr_rec_sqrt)
      .Case("sin", mpfr_sin)
      .Case("sinh", mpfr_sinh)
      .Case("sqrt", mpfr_sqrt)
      .Case("tan", mpfr_tan)
      .Case("tanh", mpfr_tanh)
      .Default(nullptr);
}

std::optional<APFloat> superopt::evaluateFunction(StringRef name,
                                                  ArrayRef<APFloat> arguments) {
  const llvm::fltSemantics &format = arguments[0].getSemantics();
  // MPFR gives +inf here, where IEEE 754 keeps the sign.
  if (name == "rsqrt" && arguments[0].isNegZero())
    return APFloat::getInf(format, /*Negative=*/true);

  std::deque<BigFloat> x(arguments.begin(), arguments.end());
  BigFloat result;
  int error;
  if (UnaryFunction function = getUnaryFunction(name))
    error = function(result.value, x[0].value, MPFR_RNDZ);
  else if (name == "powf")
    error = mpfr_pow(result.value, x[0].value, x[1].value, MPFR_RNDZ);
  else if (name == "atan2")
    error = mpfr_atan2(result.value, x[0].value, x[1].value, MPFR_RNDZ);
  else if (name == "fma")
    error =
        mpfr_fma(result.value, x[0].value, x[1].value, x[2].value, MPFR_RNDZ);
  else
    return std::nullopt;
  APFloat rounded = result.round(format, /*truncated=*/error != 0);
  // The caches belong to this thread, and nothing frees them when it ends.
  mpfr_free_cache2(MPFR_FREE_LOCAL_CACHE);
  return rounded;
}
