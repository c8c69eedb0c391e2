//===- CublasEpilogue.h - What cuBLASLt can do around a product -----------===//

#ifndef SUPEROPT_LIB_SCHEDULE_GPU_CUBLASEPILOGUE_H
#define SUPEROPT_LIB_SCHEDULE_GPU_CUBLASEPILOGUE_H

#include "GPUProduct.h"
#include "superopt/Dialect/Superopt/IR/DeviceOps.h"

namespace mlir::superopt {

/// `round(activation(sum + bias))`, or `outs + sum`.
struct CublasEpilogue {
  /// Matches the initial value and, if asked, the epilogue of `product`. The
  /// library must compute just what they do, or what their flags allow.
  static std::optional<CublasEpilogue> match(const GPUProduct &product,
                                             bool withEpilogue);

  Type resultType;
  /// A stream of the result's type that moves only along N.
  std::optional<unsigned> bias;
  Activation activation = Activation::None;
  bool accumulates = false;
};

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_SCHEDULE_GPU_CUBLASEPILOGUE_H
