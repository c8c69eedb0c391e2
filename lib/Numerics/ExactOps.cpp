//===- ExactOps.cpp - The ops that are specified to the bit ---------------===//

#include "ExactOps.h"
#include "Grid.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

#include <bit>
#include <cmath>

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::numerics;

static double getNarrowFma(double a, double b, double c) {
  // The product is exact. Rounding the sum to odd makes the second rounding
  // give what a single one would.
  double product = a * b, sum = product + c, part = sum - product;
  double lost = (product - (sum - part)) + (c - part);
  if (std::isfinite(sum) && lost != 0 && !(std::bit_cast<uint64_t>(sum) & 1))
    sum = std::nextafter(sum, lost * INFINITY);
  return sum;
}

static double getMinimum(double a, double b) {
  if (std::isnan(a) || std::isnan(b))
    return NAN;
  return a < b || (a == b && std::signbit(a)) ? a : b;
}

static double getMinNum(double a, double b) {
  return std::isnan(a) ? b : std::isnan(b) ? a : getMinimum(a, b);
}

static bool compare(arith::CmpFPredicate predicate, double a, double b) {
  using enum arith::CmpFPredicate;
  // clang-format off
  switch (predicate) {
  case AlwaysFalse: return false;
  case OEQ: return a == b;
  case OGT: return a > b;
  case OGE: return a >= b;
  case OLT: return a < b;
  case OLE: return a <= b;
  case ONE: return a < b || a > b;
  case ORD: return !std::isunordered(a, b);
  case UEQ: return !(a < b || a > b);
  case UGT: return !(a <= b);
  case UGE: return !(a < b);
  case ULT: return !(a >= b);
  case ULE: return !(a > b);
  case UNE: return a != b;
  case UNO: return std::isunordered(a, b);
  case AlwaysTrue: return true;
  }
  // clang-format on
  llvm_unreachable("unknown predicate");
}

static double convert(uint64_t bits, bool isSigned, Scalar type) {
  if (bits + (1 << 24) <= 1 << 25 && isSigned && type.width >= 32)
    return double(int64_t(bits));
  APFloat result(*type.format);
  result.convertFromAPInt(APInt(64, bits), isSigned,
                          APFloat::rmNearestTiesToEven);
  return result.convertToDouble();
}

[[gnu::always_inline]] static inline void
applyToLanes(const Step &step, Scalar from, const Cell *const *operands,
             Cell *__restrict result, unsigned size) {
  const Cell *a = operands[0], *b = operands[1], *c = operands[2];
  Scalar type = step.type;
  uint64_t mask = llvm::maskTrailingOnes<uint64_t>(from.width);
  unsigned spare = 64 - type.width;

#define X a[i].real
#define Y b[i].real
#define SX a[i].integer
#define SY b[i].integer
#define UX (uint64_t(SX) & mask)
#define UY (uint64_t(SY) & mask)
#define EACH(statement)                                                        \
  for (unsigned i = 0; i < size; ++i)                                          \
    statement;                                                                 \
  return
#define REAL(value) EACH(result[i].real = (value))
#define ROUNDED(value)                                                         \
  if (type.width == 64) {                                                      \
    REAL(value);                                                               \
  }                                                                            \
  if (type.width == 32) {                                                      \
    REAL(float(value));                                                        \
  }                                                                            \
  {                                                                            \
    Grid grid(type);                                                           \
    REAL(grid.round(value));                                                   \
  }
#define INTEGER(value)                                                         \
  EACH(result[i].integer = int64_t(uint64_t(value) << spare) >> spare)

  // A double has more than twice the bits of a narrower float, so rounding a
  // sum, product, quotient or root twice does no harm.
  // clang-format off
  switch (step.opcode) {
  case Opcode::AddF: ROUNDED(X + Y);
  case Opcode::SubF: ROUNDED(X - Y);
  case Opcode::MulF: ROUNDED(X * Y);
  case Opcode::DivF: ROUNDED(X / Y);
  case Opcode::Sqrt: ROUNDED(std::sqrt(X));
  case Opcode::Fma:
    if (type.width == 32) {
      REAL(std::fma(float(X), float(Y), float(c[i].real)));
    }
    ROUNDED(type.width == 64 ? std::fma(X, Y, c[i].real)
                             : getNarrowFma(X, Y, c[i].real));
  case Opcode::NegF: REAL(-X);
  case Opcode::AbsF: REAL(std::abs(X));
  case Opcode::CopySign: REAL(std::copysign(X, Y));
  case Opcode::Minimum: REAL(getMinimum(X, Y));
  case Opcode::Maximum: REAL(-getMinimum(-X, -Y));
  case Opcode::MinNum: REAL(getMinNum(X, Y));
  case Opcode::MaxNum: REAL(-getMinNum(-X, -Y));
  case Opcode::ExtF:
  case Opcode::TruncF: ROUNDED(X);
  case Opcode::SIToFP: REAL(convert(SX, /*isSigned=*/true, type));
  case Opcode::UIToFP: REAL(convert(UX, /*isSigned=*/false, type));
  case Opcode::Select: EACH(result[i] = SX ? b[i] : c[i]);

  case Opcode::RemF: REAL(std::fmod(X, Y));
  case Opcode::Ceil: REAL(std::ceil(X));
  case Opcode::Floor: REAL(std::floor(X));
  case Opcode::Round: REAL(std::round(X));
  case Opcode::RoundEven: REAL(std::nearbyint(X));
  case Opcode::Trunc: REAL(std::trunc(X));
  case Opcode::FPToSI: INTEGER(std::abs(X) < 0x1p63 ? int64_t(X) : INT64_MIN);
  case Opcode::FPToUI: INTEGER(X > -1 && X < 0x1p64 ? uint64_t(X) : 0);
  case Opcode::IsFinite: INTEGER(std::isfinite(X));
  case Opcode::IsInf: INTEGER(std::isinf(X));
  case Opcode::IsNaN: INTEGER(std::isnan(X));
  case Opcode::IsNormal:
    INTEGER(std::isfinite(X) && std::abs(X) >= from.getSmallestNormal());
  case Opcode::CmpF:
    INTEGER(compare(arith::CmpFPredicate(step.immediate.integer), X, Y));
  case Opcode::Bitcast:
    if (type.width == 64) {
      EACH(result[i] = a[i]);
    }
    if (type.width == 32 && type.format && !from.format) {
      REAL(std::bit_cast<float>(int32_t(SX)));
    }
    if (type.width == 32 && !type.format && from.format) {
      INTEGER(std::bit_cast<int32_t>(float(X)));
    }
    if (type.format) {
      REAL(type.fromBits(from.format ? from.toBits(X) : SX));
    }
    INTEGER(from.format ? from.toBits(X) : SX);

  case Opcode::AddI: INTEGER(UX + UY);
  case Opcode::SubI: INTEGER(UX - UY);
  case Opcode::MulI: INTEGER(UX * UY);
  case Opcode::DivSI: INTEGER(SY == 0 || SY == -1 ? -UX : uint64_t(SX / SY));
  case Opcode::DivUI: INTEGER(UY ? UX / UY : 0);
  case Opcode::RemSI: INTEGER(SY == 0 || SY == -1 ? 0 : SX % SY);
  case Opcode::RemUI: INTEGER(UY ? UX % UY : 0);
  case Opcode::AndI: INTEGER(UX & UY);
  case Opcode::OrI: INTEGER(UX | UY);
  case Opcode::XOrI: INTEGER(UX ^ UY);
  case Opcode::ShLI: INTEGER(UX << UY % 64);
  case Opcode::ShRSI: INTEGER(SX >> UY % 64);
  case Opcode::ShRUI: INTEGER(UX >> UY % 64);
  case Opcode::MinSI: INTEGER(std::min(SX, SY));
  case Opcode::MinUI: INTEGER(std::min(UX, UY));
  case Opcode::MaxSI: INTEGER(std::max(SX, SY));
  case Opcode::MaxUI: INTEGER(std::max(UX, UY));
  case Opcode::AbsI: INTEGER(SX < 0 ? -UX : UX);
  case Opcode::CountLeadingZeros: INTEGER(std::countl_zero(UX) - spare);
  case Opcode::ExtSI:
  case Opcode::TruncI:
  case Opcode::IndexCast: INTEGER(SX);
  case Opcode::ExtUI:
  case Opcode::IndexCastUI: INTEGER(UX);
  case Opcode::CmpI:
    INTEGER(arith::applyCmpPredicate(
        arith::CmpIPredicate(step.immediate.integer), APInt(from.width, UX),
        APInt(from.width, UY)));
  default: llvm_unreachable("not an exactly specified op");
  }
  // clang-format on
}

#ifdef __x86_64__
/// Here the loops become vector code, and an fma is no call. The results are
/// the same.
[[gnu::target("avx2,fma")]] static void
applyWithAVX2(const Step &step, Scalar from, const Cell *const *operands,
              Cell *result, unsigned size) {
  applyToLanes(step, from, operands, result, size);
}
#endif

void numerics::applyExactly(const Step &step, Scalar from,
                            const Cell *const *operands, Cell *result,
                            unsigned size) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
    return applyWithAVX2(step, from, operands, result, size);
#endif
  applyToLanes(step, from, operands, result, size);
}
