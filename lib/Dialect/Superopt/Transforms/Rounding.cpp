//===- Rounding.cpp - Truncations with a rounding mode --------------------===//
//
// Every mode gives the nearest number or its neighbor, and a step in magnitude
// is a step in the bits, from zero and up to infinity too.
//
//===----------------------------------------------------------------------===//

#include "Rounding.h"

#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::superopt;

FailureOr<Value> superopt::lowerRoundingMode(OpBuilder &outer,
                                             arith::TruncFOp op) {
  using arith::CmpFPredicate, arith::RoundingMode;
  ImplicitLocOpBuilder builder(op.getLoc(), outer);
  Value x = op.getIn();
  Type narrow = op.getType(), wide = x.getType();
  Type element = getElementTypeOrSelf(narrow);
  RoundingMode mode = *op.getRoundingmode();
  Value nearest = arith::TruncFOp::create(builder, narrow, x);
  if (mode == RoundingMode::to_nearest_even)
    return nearest;
  if (!isa<Float16Type, BFloat16Type, Float32Type, Float64Type>(element))
    return op.emitOpError("can round that way only to f16, bf16, f32 and f64");

  Type integer = builder.getIntegerType(element.getIntOrFloatBitWidth());
  if (auto shaped = dyn_cast<ShapedType>(narrow))
    integer = shaped.clone(integer);
  Value bits = arith::BitcastOp::create(builder, integer, nearest);
  Value one = arith::ConstantOp::create(builder, builder.getOneAttr(integer));
  Value larger = arith::BitcastOp::create(
      builder, narrow, arith::AddIOp::create(builder, bits, one));
  Value smaller = arith::BitcastOp::create(
      builder, narrow, arith::SubIOp::create(builder, bits, one));

  auto widen = [&](Value value) -> Value {
    return arith::ExtFOp::create(builder, wide, value);
  };
  auto compare = [&](CmpFPredicate predicate, Value lhs, Value rhs) -> Value {
    return arith::CmpFOp::create(builder, predicate, lhs, rhs);
  };
  auto choose = [&](Value condition, Value yes, Value no) -> Value {
    return arith::SelectOp::create(builder, condition, yes, no);
  };
  Value back = widen(nearest);
  if (mode == RoundingMode::to_nearest_away) {
    Value isTie =
        compare(CmpFPredicate::OEQ, arith::SubFOp::create(builder, x, back),
                arith::SubFOp::create(builder, widen(larger), x));
    return choose(isTie, larger, nearest);
  }
  Value isNegative =
      compare(CmpFPredicate::OLT, x,
              arith::ConstantOp::create(builder, builder.getZeroAttr(wide)));
  Value down = choose(compare(CmpFPredicate::OGT, back, x),
                      choose(isNegative, larger, smaller), nearest);
  Value up = choose(compare(CmpFPredicate::OLT, back, x),
                    choose(isNegative, smaller, larger), nearest);
  if (mode == RoundingMode::toward_zero)
    return choose(isNegative, up, down);
  return mode == RoundingMode::upward ? up : down;
}
