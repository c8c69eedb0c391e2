//===- LoopNest.h - Runs one structured op --------------------------------===//

#ifndef SUPEROPT_LIB_CHECK_LOOPNEST_H
#define SUPEROPT_LIB_CHECK_LOOPNEST_H

#include "Deferred.h"
#include "Interpreter.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::superopt::check {

/// How an output combines the iterations that share one of its elements.
enum class Combiner { Sequence, Sum, Product };

struct Operand {
  Slot slot;
  AffineMap map;
  /// The body's argument, if anything uses it.
  std::optional<Slot> argument;
  /// Only for a tensor that is an output.
  std::function<Array(Frame &)> take;
  Combiner combiner = Combiner::Sequence;
};

/// The elements of an operand, by the point in the iteration space.
class Access {
public:
  Access(Array array, AffineMap map);

  /// The position in the storage, or -1 for an element out of bounds.
  int64_t locate(ArrayRef<int64_t> point) const;

  Array array;
  AffineMap map;
  /// The stride of each loop, unless the map is not a plain choice of loops.
  std::optional<Indices> strides;
};

/// Runs one structured op. The outer loops are those that give each iteration
/// its own output elements, so threads can share them.
class LoopNest {
public:
  LoopNest(linalg::LinalgOp op, Interpreter &interpreter);

  LogicalResult operator()(Frame &frame) const;

private:
  LogicalResult runInnerLoops(Frame &frame, ArrayRef<Access> accesses,
                              Indices &point, ArrayRef<int64_t> sizes) const;

  /// The same for a product, without the body.
  void sumProducts(Frame &frame, ArrayRef<Access> accesses, Indices &point,
                   ArrayRef<int64_t> sizes) const;
  /// Whether `sumProducts` can run it.
  bool isExactProduct(ArrayRef<Access> accesses) const;
  /// The work of one iteration.
  double getWork(ArrayRef<Access> accesses) const {
    return isExactProduct(accesses) ? 1.0 / 8 : 1;
  }

  /// Makes the results deferred tensors. `sizes` are those of all loops.
  LogicalResult defer(Frame &frame, SmallVector<Access> accesses,
                      ArrayRef<int64_t> sizes) const;
  Demands getDemands(ArrayRef<Access> accesses, ArrayRef<int64_t> sizes,
                     AffineMap output) const;
  /// The element of an output at `point`, which sets the outer loops.
  Scalar computeElement(Frame &frame, MutableArrayRef<Access> accesses,
                        Indices &point, ArrayRef<int64_t> sizes,
                        size_t output) const;

  Operation *op;
  Interpreter &interpreter;
  /// Whether each element of a result can be computed alone, at any time.
  bool canDefer;
  /// Whether the body adds the product of its two inputs to its output.
  bool isProduct;
  Body body;
  SmallVector<Operand> operands;
  unsigned numInputs;
  Slots results;
  SmallVector<unsigned> outerLoops, innerLoops;
  /// The loop and the slot of each `linalg.index`.
  SmallVector<std::pair<unsigned, Slot>> indices;
};

} // namespace mlir::superopt::check

#endif // SUPEROPT_LIB_CHECK_LOOPNEST_H
