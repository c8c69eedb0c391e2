//===- Rounding.h - Truncations with a rounding mode ----------------------===//

#ifndef SUPEROPT_LIB_DIALECT_SUPEROPT_TRANSFORMS_ROUNDING_H
#define SUPEROPT_LIB_DIALECT_SUPEROPT_TRANSFORMS_ROUNDING_H

#include "mlir/Dialect/Arith/IR/Arith.h"

namespace mlir::superopt {

/// Computes `op`, which has a rounding mode, from a truncation that has none.
/// LLVM takes a mode as a promise about the processor's state, and ignores it.
FailureOr<Value> lowerRoundingMode(OpBuilder &builder, arith::TruncFOp op);

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_DIALECT_SUPEROPT_TRANSFORMS_ROUNDING_H
