//===- TensorMap.h - A product's operand as the copy engine sees it -------===//

#ifndef SUPEROPT_LIB_SCHEDULE_GPU_TENSORMAP_H
#define SUPEROPT_LIB_SCHEDULE_GPU_TENSORMAP_H

#include "Launch.h"
#include "ProductTiles.h"

namespace mlir::superopt {

/// A stream as a batch of matrices, which are copied in boxes of swizzled rows.
class TensorMap {
public:
  /// What the address and the strides must be multiples of.
  static constexpr int64_t alignment = 16;
  static constexpr size_t maxBatchLoops = 3;

  /// Rows run along `across`, or along `down` if `isTransposed`. Adds to
  /// `holds` that a map can describe them.
  TensorMap(const ProductCall &call, unsigned stream, Contraction::Group down,
            Contraction::Group across, Value isTransposed, int64_t boxRows,
            Int &holds);

  /// Builds the map on the host, where the condition holds.
  void encode();
  Value getValue() const { return map; }
  Type getElementType() const;

  /// Those of a box, given an `i32` for both groups and an `i64` for the batch.
  SmallVector<Value> getCoordinates(Value down, Value across,
                                    Value batch) const;

  Value isTransposed;

private:
  /// The two values with the inner one first.
  SmallVector<Value> order(Value down, Value across) const;
  bool hasBatch() const {
    return call->product.nest.getCount(Contraction::Batch) != 1;
  }

  const ProductCall *call;
  unsigned stream;
  int64_t boxRows;
  SmallVector<Value> sizes, strides;
  Value map;
};

/// Makes a kernel take its tensor maps by value.
void passByValue(LaunchedKernel kernel);

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_SCHEDULE_GPU_TENSORMAP_H
