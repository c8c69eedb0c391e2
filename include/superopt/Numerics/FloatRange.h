//===- FloatRange.h - What a float or a real number can be ----------------===//

#ifndef SUPEROPT_NUMERICS_FLOATRANGE_H
#define SUPEROPT_NUMERICS_FLOATRANGE_H

#include "superopt/Numerics/Policy.h"
#include "superopt/Numerics/Program.h"

#include <cmath>

namespace mlir::superopt::numerics {

/// A closed interval of the reals and the infinities, in which -0 is below +0,
/// and perhaps NaN. By default it holds everything.
struct FloatRange {
  double lo = -INFINITY, hi = INFINITY;
  bool mayBeNaN = true;

  /// Just `value`, which may be NaN.
  static FloatRange get(double value);
  /// From `lo` to `hi`, without NaN.
  static FloatRange get(double lo, double hi) { return {lo, hi, false}; }
  /// The floats of `type` that a declared range admits.
  static FloatRange get(const InputRange &declared, Scalar type);
  static FloatRange getEmpty() { return {INFINITY, -INFINITY, false}; }

  /// Whether it holds anything but NaN.
  bool hasNumbers() const;
  bool contains(double value) const;
  bool mayBeZero() const { return lo <= 0 && hi >= 0; }
  bool mayBeInfinite() const { return lo == -INFINITY || hi == INFINITY; }
  bool isFinite() const { return !mayBeNaN && !mayBeInfinite(); }
  /// Whether a number in it has the sign bit set, as -0 has, or clear.
  bool mayBeNegative() const { return std::signbit(lo); }
  bool mayBePositive() const { return !std::signbit(hi); }
  /// The least and the greatest absolute value.
  double getLeastMagnitude() const {
    return mayBeZero() ? 0 : std::min(std::abs(lo), std::abs(hi));
  }
  double getGreatestMagnitude() const { return std::max(-lo, hi); }

  FloatRange join(const FloatRange &other) const;
  FloatRange meet(const FloatRange &other) const;
  bool operator==(const FloatRange &other) const;

  /// What its reals can become as floats of `type`: the nearest, or any of the
  /// same sign within `ulps`.
  FloatRange round(Scalar type, double ulps = 0) const;
};

/// The true values of `opcode` on `operands`, with IEEE 754's special cases.
/// The ends are rounded outwards, and are the same on every machine. An integer
/// operand is given by its values, and an integer result is unknown. `isSquare`
/// says that the two factors of a product or an fma are one value.
FloatRange applyExactly(Opcode opcode, ArrayRef<FloatRange> operands,
                        bool isSquare = false);

/// The same for the op as any target runs it in `type`, unapproximated.
FloatRange applyRounded(Opcode opcode, Scalar type,
                        ArrayRef<FloatRange> operands, bool isSquare = false);

/// Arithmetic on true values.
FloatRange operator-(const FloatRange &x);
FloatRange operator+(const FloatRange &x, const FloatRange &y);
FloatRange operator-(const FloatRange &x, const FloatRange &y);
FloatRange operator*(const FloatRange &x, const FloatRange &y);
FloatRange operator/(const FloatRange &x, const FloatRange &y);
FloatRange abs(const FloatRange &x);

/// The range of a dense constant's elements, or the one declared for the
/// argument whose initial elements `leaf` holds.
std::optional<InputRange> getLeafRange(Value leaf);

/// The ranges of SSA values, or of their elements, given that the arguments
/// keep their declared ranges. Nothing is known of a hardware estimate or an op
/// with fast-math flags.
class FloatRanges {
public:
  FloatRange get(Value value);

private:
  FloatRange compute(Value value) const;

  DenseMap<Value, FloatRange> known;
};

} // namespace mlir::superopt::numerics

#endif // SUPEROPT_NUMERICS_FLOATRANGE_H
