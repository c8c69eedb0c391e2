//===- WarpgroupThread.h - What the producer and the consumers share ------===//

#ifndef SUPEROPT_LIB_SCHEDULE_GPU_WARPGROUPTHREAD_H
#define SUPEROPT_LIB_SCHEDULE_GPU_WARPGROUPTHREAD_H

#include "TensorMap.h"
#include "WarpgroupProduct.h"

namespace mlir::superopt {

/// A thread's view of the kernel. A step is a use of a stage; the producer and
/// the consumers count them alike, and start again after two rounds.
struct WarpgroupThread : Hopper {
  /// `maps` holds those of the factors, and then the output's if it is copied.
  WarpgroupThread(const ProductCall &call, const WarpgroupShape &shape,
                  ArrayRef<TensorMap> maps, unsigned outputWidth)
      : Hopper{call.builder}, call(call), shape(shape), maps(maps),
        outputWidth(outputWidth),
        thread(createThreadId(builder, builder.getI32Type())),
        block(createBlockId(builder, builder.getI32Type())),
        warp(getWarp(thread)), lane(thread % warpSize),
        rank(block % shape.getClusterSize()),
        memory(getDynamicShared(builder, swizzlePeriod)) {}

  static constexpr int64_t depth = WarpgroupShape::depth;
  static constexpr int64_t panelBytes = depth * swizzleBytes;

  struct Job {
    ProductTile tile;
    /// The trips along K, and the step of the first.
    Int begin, end, step;
  };

  /// The step after `count` more.
  Int skip(Int step, Int count) const {
    return (step + count) % (2 * shape.stages);
  }
  // A short step has no time for a division.
  Int getNext(Int step) const { return wrap(step + 1, 2 * shape.stages); }
  Int getSlot(Int step) const { return wrap(step, shape.stages); }
  Int wrap(Int value, int64_t limit) const {
    if (llvm::isPowerOf2_64(limit))
      return value % limit;
    return {builder, arith::MinUIOp::create(builder, value, value - limit)};
  }

  Value getStage(Int step) const {
    return advanceBytes(memory, getSlot(step) * shape.getStageBytes());
  }
  /// The barriers that tell when a stage is full, and when it is empty.
  Value getFull(Int step) const {
    return advanceBytes(memory, getSlot(step) * 8 + shape.getBarriersStart());
  }
  Value getEmpty(Int step) const {
    return advanceBytes(getFull(step), createWord(8 * shape.stages));
  }
  Value getPartsBarrier() const {
    return advanceBytes(
        memory, createWord(shape.getBarriersStart() + 16 * shape.stages));
  }
  Int getParity(Int step) const {
    return {builder, arith::ExtUIOp::create(builder, builder.getI32Type(),
                                            !step.lt(shape.stages))};
  }

  /// Builds a consumer's work on a job.
  void consume(const Job &job) const;

  const ProductCall &call;
  const WarpgroupShape &shape;
  ArrayRef<TensorMap> maps;
  unsigned outputWidth;
  Int thread, block, warp, lane, rank;
  Value memory;
};

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_SCHEDULE_GPU_WARPGROUPTHREAD_H
