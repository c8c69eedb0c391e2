//===- Real.cpp - Real numbers and their functions ------------------------===//

#include "Real.h"

#include <cmath>

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::numerics;

/// MPFR keeps constants for each thread, and would leak them when that ends.
static void freeCachesWithThread() {
  struct Owner {
    ~Owner() { mpfr_free_cache2(MPFR_FREE_LOCAL_CACHE); }
  };
  thread_local Owner owner;
}

Real::Real(mpfr_prec_t precision) {
  freeCachesWithThread();
  mpfr_init2(value, precision);
}

Wide numerics::toWide(mpfr_srcptr value, mpfr_ptr scratch) {
  double high = mpfr_get_d(value, MPFR_RNDN);
  if (!std::isfinite(high))
    return {high, 0};
  mpfr_sub_d(scratch, value, high, MPFR_RNDN);
  return {high, mpfr_get_d(scratch, MPFR_RNDN)};
}

using UnaryFunction = int (*)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);

static UnaryFunction getUnaryFunction(Opcode opcode) {
  // clang-format off
  switch (opcode) {
  case Opcode::NegF: return mpfr_neg;
  case Opcode::AbsF: return mpfr_abs;
  case Opcode::Sqrt: return mpfr_sqrt;
  case Opcode::Acos: return mpfr_acos;
  case Opcode::Acosh: return mpfr_acosh;
  case Opcode::Asin: return mpfr_asin;
  case Opcode::Asinh: return mpfr_asinh;
  case Opcode::Atan: return mpfr_atan;
  case Opcode::Atanh: return mpfr_atanh;
  case Opcode::Cbrt: return mpfr_cbrt;
  case Opcode::Cos: return mpfr_cos;
  case Opcode::Cosh: return mpfr_cosh;
  case Opcode::Erf: return mpfr_erf;
  case Opcode::Erfc: return mpfr_erfc;
  case Opcode::Exp: return mpfr_exp;
  case Opcode::Exp2: return mpfr_exp2;
  case Opcode::ExpM1: return mpfr_expm1;
  case Opcode::Log: return mpfr_log;
  case Opcode::Log10: return mpfr_log10;
  case Opcode::Log1p: return mpfr_log1p;
  case Opcode::Log2: return mpfr_log2;
  case Opcode::Sin: return mpfr_sin;
  case Opcode::Sinh: return mpfr_sinh;
  case Opcode::Tan: return mpfr_tan;
  case Opcode::Tanh: return mpfr_tanh;
  case Opcode::ExtF:
  case Opcode::TruncF:
  case Opcode::SIToFP:
  case Opcode::UIToFP: return mpfr_set;
  default: llvm_unreachable("not a function of one real");
  }
  // clang-format on
}

void numerics::applyReal(Opcode opcode, mpfr_ptr result, const mpfr_ptr *x) {
  freeCachesWithThread();
  constexpr mpfr_rnd_t nearest = MPFR_RNDN;
  switch (opcode) {
  case Opcode::AddF:
    mpfr_add(result, x[0], x[1], nearest);
    return;
  case Opcode::SubF:
    mpfr_sub(result, x[0], x[1], nearest);
    return;
  case Opcode::MulF:
    mpfr_mul(result, x[0], x[1], nearest);
    return;
  case Opcode::DivF:
    mpfr_div(result, x[0], x[1], nearest);
    return;
  case Opcode::Fma:
    mpfr_fma(result, x[0], x[1], x[2], nearest);
    return;
  case Opcode::Reciprocal:
    mpfr_ui_div(result, 1, x[0], nearest);
    return;
  case Opcode::Rsqrt:
    // Unlike mpfr_rec_sqrt, this gives -inf for -0.
    mpfr_sqrt(result, x[0], nearest);
    mpfr_ui_div(result, 1, result, nearest);
    return;
  case Opcode::PowF:
  case Opcode::PowI:
    mpfr_pow(result, x[0], x[1], nearest);
    return;
  case Opcode::Atan2:
    mpfr_atan2(result, x[0], x[1], nearest);
    return;
  case Opcode::CopySign:
    mpfr_copysign(result, x[0], x[1], nearest);
    return;
  case Opcode::Select:
    mpfr_set(result, mpfr_zero_p(x[0]) ? x[2] : x[1], nearest);
    return;
  case Opcode::Minimum:
  case Opcode::Maximum:
    if (mpfr_unordered_p(x[0], x[1]))
      return mpfr_set_nan(result);
    [[fallthrough]];
  case Opcode::MinNum:
  case Opcode::MaxNum:
    if (opcode == Opcode::Minimum || opcode == Opcode::MinNum)
      mpfr_min(result, x[0], x[1], nearest);
    else
      mpfr_max(result, x[0], x[1], nearest);
    return;
  case Opcode::Sin:
  case Opcode::Cos:
  case Opcode::Tan:
    // Reducing an argument far beyond any float would take hours.
    if (mpfr_regular_p(x[0]) && mpfr_get_exp(x[0]) > 4096) {
      mpfr_set_overflow();
      return mpfr_set_nan(result);
    }
    [[fallthrough]];
  default:
    getUnaryFunction(opcode)(result, x[0], nearest);
  }
}
