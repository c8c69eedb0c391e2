//===- Rewriting.h - Shared by the passes on rvsdg regions ----------------===//

#ifndef SUPEROPT_LIB_DIALECT_RVSDG_TRANSFORMS_REWRITING_H
#define SUPEROPT_LIB_DIALECT_RVSDG_TRANSFORMS_REWRITING_H

#include "superopt/Dialect/RVSDG/IR/Skeleton.h"
#include "superopt/Dialect/RVSDG/IR/Values.h"

namespace mlir::superopt::rvsdg {

/// Whether the user left nothing on `op` that a rewrite would lose.
inline bool isPlain(Operation *op) {
  return op->getDiscardableAttrDictionary().empty();
}

/// Records, with a remark called `name`, that `op` is about to get better.
void recordGain(Operation *op, StringRef name);

/// The same for a change that may only undo what structuring the source's
/// branches brought in, which is no reason to give up the source.
void recordCleanup(Operation *op, StringRef name);

/// Moves the one block of `region` before `op`, with `arguments` for its own,
/// and returns what it yielded.
SmallVector<Value> inlineRegion(Region &region, Operation *op,
                                ValueRange arguments);

/// Replaces a structural op with a copy that has other operands and results,
/// and moves its regions there. The caller replaces the results and erases it.
Operation *recreate(Operation *op, ValueRange operands, TypeRange resultTypes);

/// Whether `value` is defined outside `op`.
bool isDefinedOutside(Value value, Operation *op);

/// Whether `a` and `b` are one value, or equal constants.
bool isSameValue(Value a, Value b);

} // namespace mlir::superopt::rvsdg

#endif // SUPEROPT_LIB_DIALECT_RVSDG_TRANSFORMS_REWRITING_H
