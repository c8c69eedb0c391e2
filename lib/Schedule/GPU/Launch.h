//===- Launch.h - GPU kernels and their launches --------------------------===//

#ifndef SUPEROPT_LIB_SCHEDULE_GPU_LAUNCH_H
#define SUPEROPT_LIB_SCHEDULE_GPU_LAUNCH_H

#include "../Int.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace mlir::superopt {

constexpr unsigned globalAddressSpace = 1, sharedAddressSpace = 3;
constexpr int64_t warpSize = 32;

struct NestValues;

/// A launch of a grid in one dimension.
struct Launch {
  StringRef name;
  /// An `i64` of at least 1, and a multiple of the cluster size.
  Value blocks;
  int64_t threads;
  int64_t dynamicSharedBytes = 0;
  int64_t clusterSize = 1;
  /// If not 0, the assembler leaves registers for this many blocks at once.
  int64_t residentBlocks = 0;
};

struct LaunchedKernel {
  gpu::GPUFuncOp function;
  gpu::LaunchFuncOp launch;
};

/// Builds a kernel and its launch. `buildThread` runs with `builder` inside the
/// kernel; the host's values that it uses become parameters. Each kernel has a
/// module of its own, so that only the variants that run are loaded.
LaunchedKernel emitLaunch(ImplicitLocOpBuilder &builder, SymbolTable &symbols,
                          const Launch &launch,
                          function_ref<void()> buildThread);

/// Makes all sizes and strides `i32` if they are constants, and positions and
/// offsets fit with room to spare. Returns whether it did.
bool narrowIfStatic(ImplicitLocOpBuilder &builder, NestValues &values);

/// The number of this thread in its block, and of the block in the grid.
Int createThreadId(ImplicitLocOpBuilder &builder, Type type);
Int createBlockId(ImplicitLocOpBuilder &builder, Type type);

/// A pointer to the launch's dynamic shared memory.
Value getDynamicShared(ImplicitLocOpBuilder &builder, unsigned alignment = 16);

/// Waits for all threads of the block, and orders their accesses.
void createBarrier(ImplicitLocOpBuilder &builder);

/// The scalar `value` of the lane whose number differs in the bits of `mask`.
/// The whole warp must take part.
Value shuffleXor(ImplicitLocOpBuilder &builder, Value value, unsigned mask);

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_SCHEDULE_GPU_LAUNCH_H
