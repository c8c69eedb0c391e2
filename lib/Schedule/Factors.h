//===- Factors.h - What the two sides of a reshape have in common ---------===//

#ifndef SUPEROPT_LIB_SCHEDULE_FACTORS_H
#define SUPEROPT_LIB_SCHEDULE_FACTORS_H

#include "mlir/IR/OpDefinition.h"

namespace mlir::superopt {

/// For each dimension or loop, the sizes that it is the product of, none 1.
using Factors = SmallVector<SmallVector<OpFoldResult, 2>>;

/// A tensor as a reshape of `source`.
struct Reshape {
  Value source;
  Factors ofSource, ofView;
};

/// The operand of the reshape that defines `tensor`, or null.
Value getReshaped(Value tensor);

/// It remembers values, so no op may be erased while it is in use.
class ReshapeTracer {
public:
  /// Looks through as many reshapes as it can.
  std::optional<Reshape> trace(Value view);

  /// The same value for all tensors that took a size from the same place.
  OpFoldResult getSize(Value tensor, int64_t dim);

private:
  /// The dimensions other than static ones of size 1, and their sizes.
  SmallVector<std::pair<unsigned, OpFoldResult>> getSizes(Value tensor);
  /// Finds the common factors, by the sizes alone.
  std::optional<Reshape> align(Value source, Value view);
  /// Reads the factors off one op, where dynamic sizes hide them.
  Reshape readFactors(auto op);

  DenseMap<std::pair<Value, int64_t>, Value> queries;
};

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_SCHEDULE_FACTORS_H
