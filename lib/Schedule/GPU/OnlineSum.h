//===- OnlineSum.h - A maximum and a sum of exponentials in one pass ------===//

#ifndef SUPEROPT_LIB_SCHEDULE_GPU_ONLINESUM_H
#define SUPEROPT_LIB_SCHEDULE_GPU_ONLINESUM_H

#include "../Reduction.h"

namespace mlir::superopt {

/// A pass that only finds `m = max x`, and a next one that only sums
/// `exp(c * (x - m))`. The sum can be taken against the maximum so far, if it
/// is scaled whenever that grows.
struct OnlineSum {
  static std::optional<OnlineSum> match(const Reduction &reduction);

  /// What to subtract for a maximum so far. It is never -inf, so that a term of
  /// -inf adds 0 until a finite one comes.
  static Value createReference(ImplicitLocOpBuilder &builder, Value maximum);

  /// Turns a sum against the reference `from` into one against `to`.
  Value rescale(ImplicitLocOpBuilder &builder, Value sum, Value from,
                Value to) const;

  /// With this many elements and threads, a term is rounded and scaled fewer
  /// times than it is rounded in a sum in order.
  static constexpr int64_t minLength = 256, minThreads = 32;

  /// That of the maximum.
  unsigned pass;
  unsigned maximumStage, sumStage;
  double factor;
  bool isBaseTwo;
};

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_SCHEDULE_GPU_ONLINESUM_H
