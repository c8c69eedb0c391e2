//===- Grid.h - The floats of a type, for inner loops ---------------------===//

#ifndef SUPEROPT_LIB_NUMERICS_GRID_H
#define SUPEROPT_LIB_NUMERICS_GRID_H

#include "superopt/Numerics/Program.h"

#include <bit>
#include <cmath>

namespace mlir::superopt::numerics {

/// Rounds and steps among the floats of a type, without a call.
class Grid {
public:
  explicit Grid(Scalar type)
      : width(type.width), largest(type.getLargest()),
        smallestNormal(type.getSmallestNormal()),
        epsilon(std::ldexp(1.0, 1 - type.getPrecision())) {}

  double getSmallestNormal() const { return smallestNormal; }

  /// The spacing around `value`, which is finite.
  double getUlp(double value) const {
    constexpr uint64_t exponent = uint64_t(0x7ff) << 52;
    double power =
        std::bit_cast<double>(std::bit_cast<uint64_t>(value) & exponent);
    return std::max(power, smallestNormal) * epsilon;
  }

  /// The nearest float, ties to even.
  double round(double value) const {
    if (width == 64)
      return value;
    if (width == 32)
      return float(value);
    // A double of this size has the same spacing, so a sum does the rounding.
    double shift = getUlp(std::min(largest, std::abs(value))) * 0x1.8p52;
    double rounded = (std::abs(value) + shift) - shift;
    return std::copysign(rounded > largest ? INFINITY : rounded, value);
  }

  /// The float next to `value`, which is a finite one, in `direction`.
  double getNext(double value, int direction) const {
    double inner = direction * value < 0 ? value * (1 - 0x1p-53) : value;
    return round(value + direction * getUlp(inner));
  }

private:
  unsigned width;
  double largest, smallestNormal, epsilon;
};

} // namespace mlir::superopt::numerics

#endif // SUPEROPT_LIB_NUMERICS_GRID_H
