//===- Work.h - How much a tensor op does, and whether it folds -----------===//

#ifndef SUPEROPT_DIALECT_RVSDG_IR_WORK_H
#define SUPEROPT_DIALECT_RVSDG_IR_WORK_H

#include "superopt/Dialect/RVSDG/IR/Views.h"

#include "mlir/IR/Operation.h"

namespace mlir::superopt::rvsdg {

/// The work of an op on tensors, which may be in the IR or a node of a graph.
struct Work {
  enum Kind {
    /// A view that repeats elements.
    Broadcast,
    /// A reshape, a cast or a slice, which needs no copy.
    Alias,
    /// Another view, or a concatenation.
    Move,
    Map,
    /// A contraction or a sum of floats.
    Sum,
    Other,
  };

  static Work get(StringRef name, DictionaryAttr properties, TypeRange operands,
                  Type result);
  static Work get(Operation *op);

  /// Given how many elements the op's operands hold as constants, how many its
  /// result would; nothing if it is too much work to fold, or larger than they.
  std::optional<double> getFoldedSize(double operandSize) const;

  Kind kind;
  /// The points of its loops, and the elements of its result.
  double steps, elements;
};

/// How many elements a constant holds: none if it is a scalar or a splat, and
/// nothing if `value` is no constant whose elements can be read.
std::optional<double> getConstantSize(Value value);

/// The same for the values that can be folded, of ops given in program order.
class FoldedSizes {
public:
  /// Returns whether `op` is a constant or can become one.
  bool add(Operation *op);

private:
  DenseMap<Value, double> sizes;
};

} // namespace mlir::superopt::rvsdg

#endif // SUPEROPT_DIALECT_RVSDG_IR_WORK_H
