//===- Limits.h - What a machine holds, and how fast it is ----------------===//

#ifndef SUPEROPT_TARGET_LIMITS_H
#define SUPEROPT_TARGET_LIMITS_H

#include "superopt/Target/Target.h"

namespace mlir::superopt {

/// What every machine of a target holds. A schedule must keep to it.
struct Limits {
  static Limits get(const Target &target);

  /// In a block.
  int64_t threads = 1;
  /// 32-bit registers on a GPU, and vector registers on a CPU.
  int64_t registersPerThread = 16;
  int64_t registersPerBlock = 0;
  /// For a block, as dynamic shared memory.
  int64_t sharedBytes = 0;
  /// The blocks in a cluster.
  int64_t clusterSize = 1;
};

/// The speed of a typical machine of a target. It only ranks choices.
struct Throughput {
  static Throughput get(const Target &target);

  /// A launch behind another is under way before that one ends.
  double getLaterLaunchTime() const { return launchTime / 2; }

  /// Multiprocessors, or cores.
  int64_t units;
  /// Per microsecond, over all units: bytes to or from memory, operations that
  /// cost 1 (an f32 addition or fma), and 16-bit multiply-adds of a product.
  double bytes, operations, narrowMultiplyAdds;
  /// The microseconds to launch a kernel, or to wake the thread pool.
  double launchTime;
  /// The first cache of a unit, and the largest that is worth tiling for.
  int64_t innerCacheBytes, outerCacheBytes;
};

} // namespace mlir::superopt

#endif // SUPEROPT_TARGET_LIMITS_H
