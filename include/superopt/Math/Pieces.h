//===- Pieces.h - What implementations have in common ---------------------===//

#ifndef SUPEROPT_MATH_PIECES_H
#define SUPEROPT_MATH_PIECES_H

#include "superopt/Math/Expr.h"
#include "superopt/Math/Implementation.h"

#include <cmath>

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

/// Clamps that keep NaN. A minimum or maximum is a comparison and a select,
/// which x86 takes as one instruction, but for a GPU's f32 it is IEEE's.
Expr atLeast(Expr x, double lo, bool gpu);
Expr atMost(Expr x, double hi, bool gpu);
Expr clamp(Expr x, double lo, double hi, bool gpu);

/// The fields of an f32 or an f64.
struct FloatLayout {
  static FloatLayout get(Type type) {
    return type.isF64() ? FloatLayout{52, 1023} : FloatLayout{23, 127};
  }

  /// A sum with this rounds to an integer, and holds it in its low bits.
  double getRoundingShift() const { return std::ldexp(1.5, mantissaBits); }

  int mantissaBits, bias;
};

/// An argument as `n + fraction`, with an integer n and |fraction| <= 1/2.
struct Split {
  /// Splits `x * scale`, which must be NaN or under 2^22 in magnitude.
  static Split get(Expr x, double scale, int bias);

  /// The float whose exponent field is `n + bias`: 0 for a field of 0, and
  /// infinity for the greatest.
  Expr getPower() const;
  /// `x * 2^n`, with gradual underflow. The bias must be twice the type's.
  Expr scaleInTwoSteps(Expr x) const;

  /// The rounding shift, plus `bias + n`.
  Expr shifted;
  Expr fraction;
};

} // namespace mlir::superopt

#endif // SUPEROPT_MATH_PIECES_H
