//===- BodyImporter.h - The body of a linalg op on whole tensors ----------===//

#ifndef SUPEROPT_LIB_CONVERSION_TORVSDG_BODYIMPORTER_H
#define SUPEROPT_LIB_CONVERSION_TORVSDG_BODYIMPORTER_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/IR/IRMapping.h"

namespace mlir::superopt {

/// Whether views can stand for the operands of `op`, and nothing is lost if it
/// becomes plain values.
bool hasPlainOperands(linalg::LinalgOp op);

/// Whether an op of a body can be applied to tensors.
bool appliesToTensors(Operation &op);

/// `source` indexed by `map`, as a tensor of `shape` with the dynamic `sizes`.
Value createView(OpBuilder &builder, Location loc, Value source, AffineMap map,
                 ArrayRef<int64_t> shape, ValueRange sizes);

/// Rebuilds the ops of a body on tensors that span all loops. Work that is the
/// same for every element stays scalar.
class BodyImporter {
public:
  /// `toLoops` leads from the dimensions of those tensors to the loops.
  BodyImporter(linalg::LinalgOp op, AffineMap toLoops, ArrayRef<int64_t> shape,
               ValueRange sizes)
      : op(op), builder(op), toLoops(toLoops), shape(shape), sizes(sizes) {}

  /// Gives the body the elements of `contents` for `operand`.
  void importOperand(OpOperand &operand, Value contents);
  void importOp(Operation &scalar);
  /// The tensor for a value that the body has.
  Value getTensor(Value scalar);

private:
  Value broadcast(Value value);

  linalg::LinalgOp op;
  OpBuilder builder;
  AffineMap toLoops;
  SmallVector<int64_t> shape;
  SmallVector<Value> sizes;
  IRMapping mapping;
  DenseMap<Value, Value> splats;
};

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_CONVERSION_TORVSDG_BODYIMPORTER_H
