//===- MathLowering.h - The steps of superopt-lower-math ------------------===//
//
// Each step builds what replaces an op, and may use ops that need more steps.
//
//===----------------------------------------------------------------------===//

#ifndef SUPEROPT_LIB_DIALECT_SUPEROPT_TRANSFORMS_MATHLOWERING_H
#define SUPEROPT_LIB_DIALECT_SUPEROPT_TRANSFORMS_MATHLOWERING_H

#include "superopt/Dialect/Superopt/IR/Superopt.h"
#include "superopt/Target/Target.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/SymbolTable.h"

namespace mlir::superopt {

/// The results of `op` in terms of other math ops, or none if it is not one
/// that is defined so.
SmallVector<Value> expandMathOp(OpBuilder &builder, Operation *op);

/// Computes the remainder with an fma where that is exact, so that `op` is
/// selected only for the other lanes.
void addShortRemainder(OpBuilder &builder, arith::RemFOp op);

/// Moves what only one side of a select needs under a branch, if that includes
/// one of `calls`, which have no effects.
void skipUnselectedCalls(Operation *root, const DenseSet<Operation *> &calls);

/// An op on f16 or bf16 in terms of wider floats and integers, or null if it
/// has neither type or `target` can do it as it is.
Value lowerNarrowFloats(OpBuilder &builder, Operation *op,
                        const Target &target);

/// Computes `op`, which has a rounding mode, from a truncation that has none.
/// LLVM takes a mode as a promise about the processor's state, and ignores it.
FailureOr<Value> lowerRoundingMode(OpBuilder &builder, arith::TruncFOp op);

FailureOr<Value> callEstimate(OpBuilder &builder, ApproxOp op,
                              const Target &target);

/// A square root that no later conversion turns into an estimate.
Value callExactSqrt(OpBuilder &builder, Location loc, Value operand);

/// Calls the target's library for an op on f32 or f64, and declares the callee
/// in `symbols`.
FailureOr<Value> callLibrary(OpBuilder &builder, Operation *op,
                             const Target &target, SymbolTable &symbols);

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_DIALECT_SUPEROPT_TRANSFORMS_MATHLOWERING_H
