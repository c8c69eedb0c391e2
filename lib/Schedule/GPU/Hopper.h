//===- Hopper.h - Asynchronous copies, barriers and products --------------===//

#ifndef SUPEROPT_LIB_SCHEDULE_GPU_HOPPER_H
#define SUPEROPT_LIB_SCHEDULE_GPU_HOPPER_H

#include "../Int.h"

namespace mlir::superopt {

/// Tiles in shared memory have rows of this many bytes. The 16-byte pieces of a
/// row are permuted by the row's number, and the pattern repeats after 8 rows.
constexpr int64_t swizzleBytes = 128, swizzlePeriod = 8 * swizzleBytes;

/// Builds a thread's instructions of sm_90. Integers are `i32`, and pointers go
/// to the block's shared memory.
struct Hopper {
  Int createWord(int64_t value) const {
    return {builder, builder.getI32Type(), value};
  }
  Value advanceBytes(Value pointer, Int bytes) const;

  /// The number of the warp, in a form that the assembler knows to be uniform.
  Int getWarp(Int thread) const;
  /// True in one thread of the warp.
  Int elect() const;
  void syncWarp() const;
  /// The halves of a barrier for all threads of the cluster. It orders no
  /// access but the setting up of the barriers below.
  void arriveInCluster() const;
  void waitForCluster() const;
  /// The same place in the shared memory of the cluster's block `rank`.
  Value mapToBlock(Value pointer, Int rank) const;

  /// A barrier takes 8 bytes. A phase ends when `count` threads have arrived
  /// and all expected bytes have been copied.
  void initBarrier(Value barrier, int64_t count) const;
  void arrive(Value barrier) const;
  void arriveAndExpect(Value barrier, int64_t bytes) const;
  /// Waits unless the current phase has the other parity.
  void waitForPhase(Value barrier, Int parity) const;

  /// Starts the copy of a box of a tensor map, to the first `blocks` blocks of
  /// the cluster or else to this one.
  void load(Value destination, Value map, ValueRange coordinates, Value barrier,
            int64_t blocks) const;
  /// Starts the copy of bytes to the same place in the cluster's first block.
  void sendToFirst(Value pointer, int64_t bytes, Value barrier) const;
  /// Starts the copy of a box to global memory, as a group of its own.
  void store(Value source, Value map, ValueRange coordinates) const;
  /// Waits until at most `pending` of those are still reading.
  void waitForStores(unsigned pending) const;
  /// Makes this thread's writes to shared memory visible to copies.
  void fenceForCopies() const;

  /// A factor of `multiply`, in swizzled rows. Either a row runs along K, or
  /// it holds 64 lines and the next 64 are `panelBytes` further on.
  struct Factor {
    Value descriptor;
    bool isAlongK;
  };
  Factor describe(Value pointer, bool isAlongK, int64_t panelBytes) const;
  /// The factor that starts a multiple of 16 `bytes` later.
  Factor advanceBytes(Factor factor, Int bytes) const;

  /// The f32 sums of a thread, in one value. No instruction that computes or
  /// uses them moves across the point where they are packed or unpacked.
  Value pack(ArrayRef<Value> sums) const;
  SmallVector<Value> unpack(Value sums) const;
  /// Starts `sums += lhs * rhs` for 64 rows and a depth
  /// of 16, in a warpgroup.
  Value multiply(Type element, Factor lhs, Factor rhs, Value sums) const;

  ImplicitLocOpBuilder &builder;
};

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_SCHEDULE_GPU_HOPPER_H
