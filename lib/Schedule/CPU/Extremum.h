//===- Extremum.h - Quick maxima and minima that keep NaN -----------------===//

#ifndef SUPEROPT_LIB_SCHEDULE_CPU_EXTREMUM_H
#define SUPEROPT_LIB_SCHEDULE_CPU_EXTREMUM_H

#include "../Combiner.h"

namespace mlir::superopt::cpu {

/// A reduction by `maximumf` or `minimumf` alone. On x86 such an op is a chain
/// of five instructions, since the machine's own neither keeps NaN nor orders
/// zeros. A loop can use the machine's, and track NaNs and signs beside it.
class Extremum {
public:
  static std::optional<Extremum> match(linalg::GenericOp op,
                                       const Combiner &combiner);

  static constexpr size_t numValues = 3;

  /// Starts from the combiner's partial result of no elements: a vector of at
  /// least two lanes, all of one row.
  Partial begin(ImplicitLocOpBuilder &builder, const Partial &empty) const;
  Partial accumulate(ImplicitLocOpBuilder &builder, const Partial &partial,
                     Value elements) const;
  /// A partial result of the combiner, with half as many lanes.
  Partial finish(ImplicitLocOpBuilder &builder, const Partial &partial) const;

private:
  explicit Extremum(bool isMaximum) : isMaximum(isMaximum) {}

  Value pick(ImplicitLocOpBuilder &builder, Value offer, Value best) const;
  Value joinSigns(ImplicitLocOpBuilder &builder, Value lhs, Value rhs) const;

  bool isMaximum;
};

} // namespace mlir::superopt::cpu

#endif // SUPEROPT_LIB_SCHEDULE_CPU_EXTREMUM_H
