//===- Lanes.h - Values and accesses for neighbouring points --------------===//

#ifndef SUPEROPT_LIB_SCHEDULE_LANES_H
#define SUPEROPT_LIB_SCHEDULE_LANES_H

#include "Int.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::superopt {

/// Whether the body of `op` can run on vectors, with lanes that hold anything.
bool isVectorizable(linalg::GenericOp op);

/// The type in which memory holds `element`.
Type getStorageType(Type element);

/// `pointer` moved on by `offset` elements.
Value advance(ImplicitLocOpBuilder &builder, Value pointer, Type element,
              Value offset);

/// What `linalg.index` gives in the first lane, as an integer, and whether each
/// further lane adds 1. A null value is 0.
struct LaneIndex {
  Value first;
  bool isRising = false;
};

/// Builds code for `count` points at once. A value is a scalar if that is 1,
/// and otherwise a vector.
struct Lanes {
  ImplicitLocOpBuilder &builder;
  unsigned count = 1;
  /// If set, the number of leading lanes that are points. The others touch no
  /// memory, load 0 and compute anything. With one lane it has no effect.
  Value numActive = {};
  /// Whether each contiguous vector is aligned to its size, or to
  /// `maxAlignment`.
  bool isAligned = false;
  /// Whether a stride that is not constant is tested for 1 at each access. If
  /// all lanes are active it is also tested for -1, and any other takes a
  /// scalar access for each lane, which on a CPU is quicker than a gather.
  bool testsStride = false;

  static constexpr unsigned maxAlignment = 16;

  Type widen(Type element) const;
  Value splat(Value scalar) const;
  /// A vector of 0, 1, 2 and so on, as integers of `type`.
  Value createNumbers(Type type) const;
  /// Which lanes are points.
  Value createMask() const;

  /// Accesses elements that are `stride` apart, from the pointer `first` on.
  /// The first lane must be active if the stride is the constant 0.
  Value load(Type element, Value first, Value stride) const;
  void store(Value value, Value first, Value stride) const;

  /// What the body of `op` yields, given a value for each argument that it
  /// reads. A body that is not vectorizable is repeated for each lane, and then
  /// all lanes must be active. If values of the body are `wanted`, they are the
  /// result, and only what they need is built.
  SmallVector<Value> evaluate(linalg::GenericOp op, ArrayRef<Value> arguments,
                              function_ref<LaneIndex(unsigned loop)> getIndex,
                              ValueRange wanted = {}) const;
};

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_SCHEDULE_LANES_H
