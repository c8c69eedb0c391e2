//===- Functions.cpp - The math functions, by MPFR ------------------------===//

#include "Functions.h"

#include "llvm/ADT/STLExtras.h"

using namespace mlir;
using namespace mlir::superopt::verify;

/// Unlike MPFR's, this keeps the sign of a zero, as IEEE 754 does.
static int reciprocalRoot(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding) {
  return mpfr_zero_p(x) ? mpfr_ui_div(result, 1, x, rounding)
                        : mpfr_rec_sqrt(result, x, rounding);
}

const Function *Function::lookup(StringRef name) {
  static constexpr Function functions[] = {
      {"+", nullptr, mpfr_add},
      {"-", nullptr, mpfr_sub},
      {"*", nullptr, mpfr_mul},
      {"/", nullptr, mpfr_div},
      {"neg", mpfr_neg},
      {"arith.remf", nullptr, mpfr_fmod},
      {"math.acos", mpfr_acos},
      {"math.acosh", mpfr_acosh},
      {"math.asin", mpfr_asin},
      {"math.asinh", mpfr_asinh},
      {"math.atan", mpfr_atan},
      {"math.atan2", nullptr, mpfr_atan2},
      {"math.atanh", mpfr_atanh},
      {"math.cbrt", mpfr_cbrt},
      {"math.ceil", mpfr_rint_ceil},
      {"math.cos", mpfr_cos},
      {"math.cosh", mpfr_cosh},
      {"math.erf", mpfr_erf},
      {"math.erfc", mpfr_erfc},
      {"math.exp", mpfr_exp},
      {"math.exp2", mpfr_exp2},
      {"math.expm1", mpfr_expm1},
      {"math.floor", mpfr_rint_floor},
      {"math.fpowi", nullptr, mpfr_pow},
      {"math.log", mpfr_log},
      {"math.log10", mpfr_log10},
      {"math.log1p", mpfr_log1p},
      {"math.log2", mpfr_log2},
      {"math.powf", nullptr, mpfr_pow},
      {"math.round", mpfr_rint_round},
      {"math.roundeven", mpfr_rint_roundeven},
      {"math.rsqrt", reciprocalRoot},
      {"math.sin", mpfr_sin},
      {"math.sinh", mpfr_sinh},
      {"math.sqrt", mpfr_sqrt},
      {"math.tan", mpfr_tan},
      {"math.tanh", mpfr_tanh},
      {"math.trunc", mpfr_rint_trunc},
  };
  const Function *function = llvm::find_if(
      functions, [&](const Function &entry) { return entry.name == name; });
  return function == std::end(functions) ? nullptr : function;
}

APFloat Function::round(const BigFloat &a, const BigFloat &b,
                        const llvm::fltSemantics &format) const {
  // Rounding to odd with two spare bits makes the second rounding harmless.
  mpfr_prec_t precision = APFloat::semanticsPrecision(format) + 2;
  BigFloat odd(precision - 1);
  if (int error = apply(odd, a, b, MPFR_RNDZ)) {
    mpfr_prec_round(odd.value, precision, MPFR_RNDZ);
    (error < 0 ? mpfr_nextabove : mpfr_nextbelow)(odd.value);
  }
  APFloat result(mpfr_get_d(odd.value, MPFR_RNDN));
  bool losesInfo;
  result.convert(format, APFloat::rmNearestTiesToEven, &losesInfo);
  return result;
}

bool Function::admits(const BigFloat &a, const BigFloat &b,
                      const APFloat &result) const {
  BigFloat truth(/*precision=*/128), given(/*precision=*/128);
  bool isExact = apply(truth, a, b, MPFR_RNDN) == 0;
  if (mpfr_nan_p(truth.value) || result.isNaN())
    return mpfr_nan_p(truth.value) && result.isNaN();
  mpfr_set_d(given.value, result.convertToDouble(), MPFR_RNDN);
  bool isSpecial = !mpfr_regular_p(truth.value) || !mpfr_regular_p(a.value) ||
                   !mpfr_regular_p(b.value) || mpfr_cmp_ui(a.value, 1) == 0;
  if (isExact && isSpecial)
    return mpfr_equal_p(truth.value, given.value) &&
           bool(mpfr_signbit(truth.value)) == result.isNegative();

  // Infinity counts as the float after the largest.
  const llvm::fltSemantics &format = result.getSemantics();
  mpfr_exp_t maxExponent = APFloat::semanticsMaxExponent(format);
  for (mpfr_ptr x : {truth.value, given.value})
    if (mpfr_inf_p(x) || (!mpfr_zero_p(x) && mpfr_get_exp(x) > maxExponent + 1))
      mpfr_set_si_2exp(x, mpfr_sgn(x), maxExponent + 1, MPFR_RNDN);
  mpfr_exp_t exponent = APFloat::semanticsMinExponent(format);
  if (!mpfr_zero_p(truth.value))
    exponent = std::clamp(mpfr_get_exp(truth.value) - 1, exponent, maxExponent);
  mpfr_sub(given.value, given.value, truth.value, MPFR_RNDN);
  mpfr_abs(given.value, given.value, MPFR_RNDN);
  mpfr_exp_t ulp = exponent + 1 - APFloat::semanticsPrecision(format);
  return mpfr_cmp_ui_2exp(given.value, maxUlps, ulp) <= 0;
}

/// Whether `x` is so narrow that a function is at its extremes at the ends, up
/// to far less than a rounding error, and cannot have a pole at 0 between them.
static bool isNarrow(const Interval &x) {
  BigFloat width;
  mpfr_sub(width.value, x.hi.value, x.lo.value, MPFR_RNDU);
  if (mpfr_zero_p(width.value))
    return true;
  return !mpfr_zero_p(x.lo.value) &&
         mpfr_get_exp(width.value) + 160 <
             std::min<mpfr_exp_t>(mpfr_get_exp(x.lo.value), 0);
}

bool Interval::enclose(const Function &function, const Interval &a,
                       const Interval &b) {
  bool isArithmetic = !function.name.contains('.');
  if (!isArithmetic) {
    // The time to reduce an angle grows with its exponent.
    auto isHuge = [](const Interval &x) {
      return !mpfr_zero_p(x.lo.value) && mpfr_get_exp(x.lo.value) > 4096;
    };
    if (!isNarrow(a) || !isNarrow(b) || isHuge(a) || isHuge(b))
      return false;
  } else if (function.name == "/" && mpfr_sgn(b.lo.value) <= 0 &&
             mpfr_sgn(b.hi.value) >= 0) {
    return false;
  }

  auto getEnds = [](const Interval &x, bool onlyOne) {
    SmallVector<const BigFloat *, 2> ends = {&x.lo};
    if (!onlyOne && !mpfr_equal_p(x.lo.value, x.hi.value))
      ends.push_back(&x.hi);
    return ends;
  };
  mpfr_set_inf(lo.value, 1);
  mpfr_set_inf(hi.value, -1);
  BigFloat corner;
  for (const BigFloat *x : getEnds(a, /*onlyOne=*/false)) {
    for (const BigFloat *y : getEnds(b, /*onlyOne=*/function.unary)) {
      bool isExact = function.apply(corner, *x, *y, MPFR_RNDD) == 0;
      mpfr_min(lo.value, lo.value, corner.value, MPFR_RNDD);
      if (!isExact)
        mpfr_nextabove(corner.value);
      mpfr_max(hi.value, hi.value, corner.value, MPFR_RNDU);
      if (!mpfr_number_p(corner.value))
        return false;
    }
  }
  // The reals have one zero.
  for (mpfr_ptr end : {lo.value, hi.value})
    if (mpfr_zero_p(end))
      mpfr_set_zero(end, 1);
  return mpfr_number_p(lo.value);
}
