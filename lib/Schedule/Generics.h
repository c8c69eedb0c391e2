//===- Generics.h - The kinds of linalg ops that kernels hold -------------===//

#ifndef SUPEROPT_LIB_SCHEDULE_GENERICS_H
#define SUPEROPT_LIB_SCHEDULE_GENERICS_H

#include "superopt/Target/Precision.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::superopt {

/// Whether a kernel can hold `op`: it has outputs, its operands are integers,
/// floats or strided arrays of them, and its body has no other `linalg` op.
bool isStage(linalg::LinalgOp op);

/// Whether each subscript is a loop or 0.
bool hasPlainSubscripts(AffineMap map);

/// Whether `op` reaches every element of `output`.
bool coversOutput(linalg::LinalgOp op, OpOperand &output);

/// Whether `op` has reduced loops, and each point of its parallel loops has one
/// element of each output to itself.
bool isRegularReduction(linalg::GenericOp op);

/// Whether `op` is a sum of products in which each factor has a parallel loop
/// that the other lacks, so that tiles reuse both.
bool isMatrixProduct(linalg::GenericOp op);

/// How tensor cores may compute such a product in f32.
std::optional<Precision> findPrecision(linalg::GenericOp op);

/// The trips of each loop; `ShapedType::kDynamic` where no type gives them.
SmallVector<int64_t> getStaticTrips(linalg::LinalgOp op);

/// The product of `sizes`, with a guess for each dynamic one.
double guessCount(ArrayRef<int64_t> sizes);

/// A guess at the size of a tensor or memref; 0 for a scalar.
double guessBytes(Value value);

/// Gives `op` new loops. `loops` maps them to the old ones, with 0 for an old
/// loop that goes away.
void replaceLoops(linalg::GenericOp op, AffineMap loops);

/// Takes out the loops that every type gives one trip, so that shapes which
/// differ only in such dimensions have the same loops.
void dropUnitLoops(linalg::GenericOp op);

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_SCHEDULE_GENERICS_H
