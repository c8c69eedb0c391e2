//===- Affine.h - What upstream's lowering of affine ops lacks ------------===//

#ifndef SUPEROPT_SUPPORT_AFFINE_H
#define SUPEROPT_SUPPORT_AFFINE_H

#include "mlir/Dialect/Affine/IR/AffineOps.h"

namespace mlir::superopt {

/// The first `affine.parallel` under `root` with the reduction "assign", or
/// null. That has no identity, and lowering it aborts.
inline Operation *findAssigningReduction(Operation *root) {
  auto assigns = [](Attribute kind) {
    return cast<IntegerAttr>(kind).getInt() ==
           static_cast<int64_t>(arith::AtomicRMWKind::assign);
  };
  Operation *found = nullptr;
  root->walk([&](affine::AffineParallelOp loop) {
    if (!found && llvm::any_of(loop.getReductions(), assigns))
      found = loop;
  });
  return found;
}

} // namespace mlir::superopt

#endif // SUPEROPT_SUPPORT_AFFINE_H
