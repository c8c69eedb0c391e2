//===- Selection.h - Reductions that pick one element ---------------------===//

#ifndef SUPEROPT_LIB_SCHEDULE_SELECTION_H
#define SUPEROPT_LIB_SCHEDULE_SELECTION_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::superopt {

/// The kind of a binary op that is associative and commutative.
std::optional<arith::AtomicRMWKind> getMonoid(Operation *op);

/// Results of a reduction that each keep their accumulator or take an offered
/// value, and all follow one order of the elements: a key, then at most one
/// integer, then the position. An argmax is one, however it is spelled.
struct Selection {
  /// `isCarried` tells the values that depend on an accumulator.
  static std::optional<Selection> match(linalg::GenericOp op,
                                        ArrayRef<unsigned> results,
                                        function_ref<bool(Value)> isCarried);

  /// The body's step, on scalars or vectors. Each list has a value for each
  /// member, and then a position if there is a payload.
  SmallVector<Value> apply(ImplicitLocOpBuilder &builder, ValueRange kept,
                           ValueRange offered) const;

  struct Member {
    unsigned result;
    Value accumulator, offer, yielded;
  };
  SmallVector<Member, 2> members;
  /// A member that is not the key. It shows which element was taken.
  std::optional<unsigned> payload;
};

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_SCHEDULE_SELECTION_H
