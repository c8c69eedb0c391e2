//===- Rounding.cpp - Truncations with a rounding mode --------------------===//
//
// Every mode gives the nearest number or its neighbor, and a step in magnitude
// is a step in the bits, from zero and up to infinity too.
//
//===----------------------------------------------------------------------===//

#include "MathLowering.h"

#include "superopt/Math/Expr.h"

using namespace mlir;
using namespace mlir::superopt;

FailureOr<Value> superopt::lowerRoundingMode(OpBuilder &builder,
                                             arith::TruncFOp op) {
  using arith::RoundingMode;
  RoundingMode mode = *op.getRoundingmode();
  Expr x(builder, op.getLoc(), op.getIn());
  Type narrow = getElementTypeOrSelf(op.getType()), wide = x.getElementType();
  Expr nearest = x.cast<arith::TruncFOp>(narrow);
  if (mode == RoundingMode::to_nearest_even)
    return Value(nearest);
  if (!isa<Float16Type, BFloat16Type, Float32Type, Float64Type>(narrow))
    return op.emitOpError("can round that way only to f16, bf16, f32 and f64");

  Expr bits = nearest.toBits();
  Expr larger = (bits + 1).cast<arith::BitcastOp>(narrow);
  Expr back = nearest.cast<arith::ExtFOp>(wide);
  if (mode == RoundingMode::to_nearest_away) {
    Expr toNearest = x - back;
    Expr toLarger = larger.cast<arith::ExtFOp>(wide) - x;
    return Value(nearest.unless(toNearest.equals(toLarger), larger));
  }
  Expr smaller = (bits - 1).cast<arith::BitcastOp>(narrow);
  Expr isNegative = x < 0;
  Expr below = smaller.unless(isNegative, larger);
  Expr above = larger.unless(isNegative, smaller);
  Expr down = nearest.unless(back > x, below);
  Expr up = nearest.unless(back < x, above);
  if (mode == RoundingMode::toward_zero)
    return Value(down.unless(isNegative, up));
  return Value(mode == RoundingMode::upward ? up : down);
}
