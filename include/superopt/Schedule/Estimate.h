//===- Estimate.h - What tensor code costs once it is fused ---------------===//

#ifndef SUPEROPT_SCHEDULE_ESTIMATE_H
#define SUPEROPT_SCHEDULE_ESTIMATE_H

#include "superopt/Target/Target.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::superopt {

/// A dynamic size counts as a typical one.
struct Estimate {
  /// In f32 additions. A multiply-add of a product is one.
  double operations = 0;
  double microseconds = 0;
};

/// Fuses `scratch` as the back end would, and prices the kernels of its entry
/// block. It holds `linalg` and `tensor` ops on tensors, and is of no use
/// afterwards.
Estimate estimateFused(func::FuncOp scratch, const Target &target);

} // namespace mlir::superopt

#endif // SUPEROPT_SCHEDULE_ESTIMATE_H
