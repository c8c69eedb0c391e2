//===- Loops.h - Loops and branches over `Int`s ---------------------------===//

#ifndef SUPEROPT_LIB_SCHEDULE_LOOPS_H
#define SUPEROPT_LIB_SCHEDULE_LOOPS_H

#include "Int.h"

namespace mlir::superopt {

/// The coordinates of a point, given its row-major position among `sizes`.
SmallVector<Value> delinearize(Int position, ArrayRef<Value> sizes);

/// Builds `then` under `condition`, and `otherwise`, if given, under its
/// negation. A constant condition leaves no branch.
void buildIf(ImplicitLocOpBuilder &builder, Int condition,
             function_ref<void()> then, function_ref<void()> otherwise = {});

/// Builds a loop from `begin` up to `end`.
void buildFor(ImplicitLocOpBuilder &builder, Int begin, Int end, int64_t step,
              function_ref<void(Int)> body);

/// Builds a loop from `begin` up to `end` that carries values. If it is known
/// to have at most one trip, that leaves no loop.
SmallVector<Value>
buildFold(ImplicitLocOpBuilder &builder, Int begin, Int end, int64_t step,
          ValueRange initial,
          function_ref<SmallVector<Value>(Int, ValueRange)> body);

/// The values of `then` under `condition`, and else those of `otherwise`. A
/// constant condition leaves no branch.
SmallVector<Value> buildBranch(ImplicitLocOpBuilder &builder, Int condition,
                               function_ref<SmallVector<Value>()> then,
                               function_ref<SmallVector<Value>()> otherwise);

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_SCHEDULE_LOOPS_H
