//===- KernelShape.h - Whether linalg ops make a good kernel --------------===//

#ifndef SUPEROPT_LIB_SCHEDULE_KERNELSHAPE_H
#define SUPEROPT_LIB_SCHEDULE_KERNELSHAPE_H

#include "superopt/Target/Target.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::superopt {

/// How an op uses a buffer. A tensor counts as the buffer that it is computed
/// into.
struct BufferUse {
  Value buffer;
  /// What `buffer` is a view of.
  Value root;
  /// Null for a load in the body.
  AffineMap subscripts;
  bool reads, writes;
};

/// An op that may become a stage, and what the planner asks of it often.
struct StageInfo {
  explicit StageInfo(linalg::GenericOp op);

  const BufferUse *find(Value buffer) const;

  // An op is a handle, whose accessors are not const.
  mutable linalg::GenericOp op;
  SmallVector<BufferUse, 4> uses;
  SmallVector<int64_t> trips;
  SmallVector<bool> isReduced;
  bool isMap;
  /// Whether it is a regular reduction with plain subscripts that is no matrix
  /// product. Only those can share a kernel.
  bool reducesRows;
};

struct PlacedStage {
  linalg::GenericOp op;
  /// For each loop of `op`, the loop of the kernel that it runs along.
  SmallVector<unsigned> loops;
};

/// Places `stages`, given in program order, in the loops of one kernel. Fails
/// unless they are a reduction kernel, or one other op with its initial values,
/// prologues and epilogues, and unless that is likely to beat several kernels.
std::optional<SmallVector<PlacedStage>>
shapeKernel(ArrayRef<const StageInfo *> stages, const Target &target);

/// Whether `buffer` is a local one that only `stages` touch.
bool isPrivateTo(Value buffer, ArrayRef<const StageInfo *> stages);

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_SCHEDULE_KERNELSHAPE_H
