//===- Combiner.h - Reductions that can be taken in parts -----------------===//

#ifndef SUPEROPT_LIB_SCHEDULE_COMBINER_H
#define SUPEROPT_LIB_SCHEDULE_COMBINER_H

#include "Selection.h"

namespace mlir::superopt {

/// What is known of some elements of a reduction. Its values are all scalars or
/// all vectors of one shape, and only the combiner gives them a meaning.
using Partial = SmallVector<Value, 2>;

/// The part of a reduction's body that depends on the accumulators, where it is
/// known to be associative. The elements may be dealt out in any way, and the
/// partial results merged in any order.
class Combiner {
public:
  /// Each result must be a sum, a product, an extremum or a bitwise reduction,
  /// or come from the element that has the best key, as in an argmax.
  static std::optional<Combiner> match(linalg::GenericOp op);

  /// The values that the body hands to the combiner at each point. None depends
  /// on an accumulator, and some may be defined outside the body.
  ArrayRef<Value> getElements() const { return elements.getArrayRef(); }

  /// Whether ties go by position. If so, `accumulate` needs the point's
  /// row-major position in the reduced loops, rising from call to call.
  bool needsPosition() const;

  /// The scalar types of a partial result.
  SmallVector<Type> getTypes(Type positionType) const;

  /// The partial result of no elements. `initial` has the values of the `outs`.
  Partial begin(ImplicitLocOpBuilder &builder, ValueRange initial,
                Type positionType) const;
  Partial accumulate(ImplicitLocOpBuilder &builder, const Partial &partial,
                     ValueRange values, Value position) const;
  Partial merge(ImplicitLocOpBuilder &builder, const Partial &lhs,
                const Partial &rhs) const;
  /// The results, in which the initial values count once.
  SmallVector<Value> finish(ImplicitLocOpBuilder &builder, ValueRange initial,
                            const Partial &partial) const;

  /// The operation that alone makes a result, if there is one.
  std::optional<arith::AtomicRMWKind> getKind(unsigned result) const {
    return kinds[result];
  }

private:
  /// A partial result has a value for each result, and then a position for each
  /// selection with a payload. These are the places of one selection's.
  SmallVector<unsigned> getPlaces(unsigned selection) const;
  // An op is a handle, whose accessors are not const.
  mutable linalg::GenericOp op;
  SetVector<Value> elements;
  SmallVector<std::optional<arith::AtomicRMWKind>> kinds;
  SmallVector<Selection, 1> selections;
};

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_SCHEDULE_COMBINER_H
