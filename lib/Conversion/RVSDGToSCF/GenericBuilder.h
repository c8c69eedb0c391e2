//===- GenericBuilder.h - Elementwise work as one linalg.generic ----------===//

#ifndef SUPEROPT_LIB_CONVERSION_RVSDGTOSCF_GENERICBUILDER_H
#define SUPEROPT_LIB_CONVERSION_RVSDGTOSCF_GENERICBUILDER_H

#include "superopt/Dialect/RVSDG/IR/RVSDG.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::superopt {

/// Whether `op`, which may be null, can move into the body of a generic.
bool isTensorArithmetic(Operation *op);

/// Applies the combiner of `reduce` to two elements.
Value createCombiner(OpBuilder &builder, rvsdg::ReduceOp reduce, Value element,
                     Value partial);

/// Builds one generic from everything that is elementwise behind some tensors.
class GenericBuilder {
public:
  GenericBuilder(Operation *before, bool fuseArithmetic)
      : outside(before), inside(before->getContext()), loc(before->getLoc()),
        fuseArithmetic(fuseArithmetic) {
    inside.setInsertionPointToEnd(body.get());
  }

  /// Computes `values` into `outputs`, which are all tensors or all memrefs.
  linalg::GenericOp build(ValueRange values, ValueRange outputs);
  /// Computes `reduce` into the tensor `init`.
  linalg::GenericOp build(rvsdg::ReduceOp reduce, Value init);

  ArrayRef<rvsdg::ReadOp> getReads() const { return reads; }

private:
  /// A tensor, and where the generic's index points into it.
  using Access = std::pair<Value, AffineMap>;

  Value getElement(Access root);
  /// What the element is computed from; nothing for an input.
  SmallVector<Access> getOperands(Access access) const;
  void emit(Access access, ArrayRef<Access> operands);
  Value getInput(Access access);
  linalg::GenericOp finish(ValueRange yielded, ValueRange outputs,
                           AffineMap outputMap);

  std::unique_ptr<Block> body = std::make_unique<Block>();
  OpBuilder outside, inside;
  Location loc;
  bool fuseArithmetic;
  SmallVector<Value> inputs;
  SmallVector<AffineMap> maps;
  SmallVector<rvsdg::ReadOp> reads;
  DenseMap<Access, Value> elements, arguments;
};

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_CONVERSION_RVSDGTOSCF_GENERICBUILDER_H
