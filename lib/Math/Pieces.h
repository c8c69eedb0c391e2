//===- Pieces.h - What implementations have in common ---------------------===//

#ifndef SUPEROPT_LIB_MATH_PIECES_H
#define SUPEROPT_LIB_MATH_PIECES_H

#include "superopt/Math/Expr.h"
#include "superopt/Math/Implementation.h"

namespace mlir::superopt {

/// Whether the result of `op` is f32, or is f16 or bf16 and computed in f32.
bool isComputedInF32(Operation *op);

/// An implementation from a formula on f32 or f64. It widens 16-bit operands to
/// f32 and rounds the result once.
Implementation implement(const Twine &name, std::function<Expr(Expr)> formula);
Implementation implement(const Twine &name,
                         std::function<Expr(Expr, Expr)> formula);

/// The number that `value` is, or holds in every element, to 53 bits.
std::optional<double> getConstantNumber(Value value);

/// The polynomial with these coefficients, from the constant term up.
Expr horner(Expr x, ArrayRef<double> coefficients);

/// Clamps that keep NaN and take one instruction a bound. An x86 minimum or
/// maximum is a comparison and a select, and a GPU's is IEEE's.
Expr atMost(Expr x, double hi, bool gpu);
Expr clamp(Expr x, double lo, double hi, bool gpu);

/// An f32 sum with this rounds to an integer, and holds it in its low bits.
constexpr double roundingShift = 0x1.8p23;
constexpr int f32Bias = 127;
constexpr int f32MantissaBits = 23;

/// An f32 argument as `n + fraction`, with an integer n and |fraction| <= 1/2.
struct Split {
  /// Splits `x * scale`, which must be NaN or under 2^22 in magnitude.
  static Split get(Expr x, double scale, int bias);

  /// The float whose exponent field is `n + bias`: 0 for a field of 0, and
  /// infinity for 255.
  Expr getPower() const;
  /// `x * 2^n`, with gradual underflow. The bias must be `2 * f32Bias`.
  Expr scaleInTwoSteps(Expr x) const;

  /// `roundingShift + bias + n`.
  Expr shifted;
  Expr fraction;
};

/// 2^x for |x| <= 1/2, by a polynomial of degree 2 to 6, times `factor`, which
/// is a power of two.
Expr exp2NearZero(Expr x, unsigned degree, double factor = 1);

/// 2^(x * scale) for any x, with subnormal results.
Expr exp2Gradual(Expr x, double scale, unsigned degree, bool gpu);

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_MATH_PIECES_H
