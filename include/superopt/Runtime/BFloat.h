//===- BFloat.h - Rounding to bf16 ----------------------------------------===//

#ifndef SUPEROPT_RUNTIME_BFLOAT_H
#define SUPEROPT_RUNTIME_BFLOAT_H

#include <bit>
#include <cmath>
#include <cstdint>

namespace superopt_rt {

/// The bits of the `bf16` that is nearest to `value`.
inline uint16_t roundToBFloat(double value) {
  float single = static_cast<float>(value);
  auto bits = std::bit_cast<uint32_t>(single);
  if (std::isnan(value))
    return bits >> 16 | 0x40;
  // Rounding to odd on the way keeps the second rounding right.
  if (single != value)
    bits = (bits - (std::abs(single) > std::abs(value))) | 1;
  return (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

/// LLVM calls this where the processor cannot narrow to `bf16`, and libgcc has
/// it only from version 13. The result is the low half of a float register.
template <typename Wide>
float truncateToBFloat(Wide value) {
  return std::bit_cast<float>(uint32_t{roundToBFloat(value)});
}

} // namespace superopt_rt

#endif // SUPEROPT_RUNTIME_BFLOAT_H
