//===- KernelPlan.h - Which linalg ops share a kernel ---------------------===//

#ifndef SUPEROPT_LIB_SCHEDULE_KERNELPLAN_H
#define SUPEROPT_LIB_SCHEDULE_KERNELPLAN_H

#include "KernelShape.h"

namespace mlir::superopt {

struct KernelPlan {
  SmallVector<PlacedStage> stages;
  /// The buffers that nothing but these stages touches.
  SmallVector<Value> intermediates;
  /// Pairs of memrefs that must not overlap if the stages are to run together.
  SmallVector<std::pair<Value, Value>> hazards;
};

/// Splits the stages of `block` into runs, within which nothing else touches
/// memory. So all ops of a run can wait until its last one.
SmallVector<SmallVector<linalg::GenericOp>> findRuns(Block &block);

/// Groups the ops of a run, on memrefs or as `superopt-fuse` leaves them on
/// tensors. The kernels come in an order in which they can run.
std::vector<KernelPlan> planKernels(ArrayRef<linalg::GenericOp> run,
                                    const Target &target);

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_SCHEDULE_KERNELPLAN_H
