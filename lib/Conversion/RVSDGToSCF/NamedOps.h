//===- NamedOps.h - Tensor values as named upstream ops -------------------===//

#ifndef SUPEROPT_LIB_CONVERSION_RVSDGTOSCF_NAMEDOPS_H
#define SUPEROPT_LIB_CONVERSION_RVSDGTOSCF_NAMEDOPS_H

#include "superopt/Dialect/RVSDG/IR/RVSDG.h"

#include "mlir/IR/Builders.h"

namespace mlir::superopt {

/// A `tensor.empty` with the type and the sizes of `tensor`.
Value createEmptyLike(OpBuilder &builder, Value tensor);

/// Computes `op` into the tensor `init`, by the most specific op that can.
Value createProduct(OpBuilder &builder, rvsdg::ContractOp op, Value init);

/// Computes `op` into the tensor `init`, by a `linalg.reduce`.
Value createReduction(OpBuilder &builder, rvsdg::ReduceOp op, Value init);

/// Computes `view`, with the views behind it, by reshapes, a cast, a transpose
/// or a broadcast. Null if it is none of these.
Value createNamedView(OpBuilder &builder, rvsdg::ViewOp view);

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_CONVERSION_RVSDGTOSCF_NAMEDOPS_H
