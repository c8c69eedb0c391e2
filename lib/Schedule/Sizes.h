//===- Sizes.h - Dynamic sizes and where they come from -------------------===//

#ifndef SUPEROPT_LIB_SCHEDULE_SIZES_H
#define SUPEROPT_LIB_SCHEDULE_SIZES_H

#include "Int.h"
#include "superopt/Dialect/Superopt/IR/Superopt.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/IRMapping.h"

namespace mlir::superopt {

/// A size of a ranked tensor or memref, as an index.
Int createSize(ImplicitLocOpBuilder &builder, Value shaped, int64_t dim);

/// A size of a tensor, from the op that set it. Where none did, it is what
/// `query` gives for the tensor that the size came from.
OpFoldResult traceSize(Value tensor, int64_t dim,
                       function_ref<Value(Value, int64_t)> query);

/// Creates a `superopt.require`, unless `condition` is known to hold.
void require(ImplicitLocOpBuilder &builder, Int condition,
             Status status = Status::ShapeMismatch);

/// Requires two ranked tensors or memrefs to have one shape.
void requireSameSizes(ImplicitLocOpBuilder &builder, Value lhs, Value rhs);

/// Replaces each query of a size with the value that the size came from, and
/// removes the requirements that earlier ones imply.
void foldSizes(func::FuncOp function);

/// Erases the ops under `root` that have neither uses nor effects.
void eraseDeadOps(Operation *root);

/// The ops that compute `value` from constants, scalar arguments and the sizes
/// of other arguments, in order; or failure if it needs more than that.
FailureOr<SmallVector<Operation *>> getSizeSlice(Value value,
                                                 func::FuncOp function);

/// Computes such a value again at `builder`. `mapping` holds the arguments, and
/// what has been cloned already.
Int cloneSizeSlice(ImplicitLocOpBuilder &builder, Value value,
                   func::FuncOp function, IRMapping &mapping);

/// Adds a function after `entry` with its true arguments and an empty block,
/// and maps those arguments. Its name has `role` in the place of "entry".
func::FuncOp createCompanion(func::FuncOp entry, StringRef role,
                             unsigned numResults, IRMapping &mapping);

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_SCHEDULE_SIZES_H
