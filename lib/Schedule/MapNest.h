//===- MapNest.h - The loops and addresses of a map -----------------------===//

#ifndef SUPEROPT_LIB_SCHEDULE_MAPNEST_H
#define SUPEROPT_LIB_SCHEDULE_MAPNEST_H

#include "Int.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::superopt {

/// How a map goes through one of its memrefs.
struct Stream {
  OpOperand *operand;
  /// The address of the first element, as an integer and as a pointer.
  Value address, pointer;
  /// The elements between neighbours along each loop of the nest.
  SmallVector<Value> strides;
};

/// A map as at least one loop over pointers, with the loop that moves least in
/// the first output innermost. Sizes and strides are `i64`.
struct MapNest {
  linalg::GenericOp op;
  SmallVector<Value> sizes;
  /// For each loop of `op`, its loop here, or none if it has one trip. Loops
  /// are merged only if the body has no `linalg.index`.
  SmallVector<std::optional<unsigned>> positions;
  /// The memrefs that are read or written.
  SmallVector<Stream> streams;
  /// The number of points.
  Value count;
  /// Whether the strides that the nest assumes are the true ones.
  Value isValid;
};

/// With `assumeContiguous`, a memref whose type leaves strides open is taken to
/// be row-major, which lets loops merge and vectors move as a whole.
MapNest buildNest(ImplicitLocOpBuilder &builder, linalg::GenericOp op,
                  bool assumeContiguous, unsigned addressSpace);

/// The coordinates of a point, given its row-major position among `sizes`.
SmallVector<Value> delinearize(Int position, ArrayRef<Value> sizes);

/// Builds `then` under `condition`, and `otherwise`, if given, under its
/// negation. A constant condition leaves no branch.
void buildIf(ImplicitLocOpBuilder &builder, Int condition,
             function_ref<void()> then, function_ref<void()> otherwise = {});

/// Builds a loop from `begin` up to `end`.
void buildFor(ImplicitLocOpBuilder &builder, Int begin, Int end, int64_t step,
              function_ref<void(Int)> body);

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_SCHEDULE_MAPNEST_H
