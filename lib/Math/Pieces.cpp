//===- Pieces.cpp - What implementations have in common -------------------===//

#include "superopt/Math/Pieces.h"

#include "superopt/Dialect/RVSDG/IR/Values.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::superopt;

bool superopt::isComputedInF32(Operation *op) {
  return op->getNumResults() == 1 &&
         isa<Float32Type, Float16Type, BFloat16Type>(
             getElementTypeOrSelf(op->getResult(0)));
}

static Expr widen(OpBuilder &builder, Location loc, Value value) {
  Expr x(builder, loc, value);
  return x.getWidth() < 32 ? x.cast<arith::ExtFOp>(builder.getF32Type()) : x;
}

static Value narrowLike(Expr x, Value like) {
  Type type = getElementTypeOrSelf(like);
  return x.getElementType() == type ? x : x.cast<arith::TruncFOp>(type);
}

Implementation superopt::implement(const Twine &name,
                                   std::function<Expr(Expr)> formula) {
  return {name.str(), [=](OpBuilder &builder, Location loc, ValueRange values) {
            return narrowLike(formula(widen(builder, loc, values[0])),
                              values[0]);
          }};
}

Implementation superopt::implement(const Twine &name,
                                   std::function<Expr(Expr, Expr)> formula) {
  return {name.str(), [=](OpBuilder &builder, Location loc, ValueRange values) {
            Expr lhs = widen(builder, loc, values[0]);
            return narrowLike(formula(lhs, widen(builder, loc, values[1])),
                              values[0]);
          }};
}

std::optional<double> superopt::getConstantNumber(Value value) {
  if (auto broadcast = value.getDefiningOp<vector::BroadcastOp>())
    value = broadcast.getSource();
  TypedAttr constant = rvsdg::getSplatConstant(value);
  if (auto number = dyn_cast_if_present<FloatAttr>(constant))
    return number.getValueAsDouble();
  if (auto number = dyn_cast_if_present<IntegerAttr>(constant))
    return number.getValue().signedRoundToDouble();
  return std::nullopt;
}

Expr superopt::horner(Expr x, ArrayRef<double> coefficients) {
  Expr sum = x.constant(coefficients.back());
  for (double coefficient : llvm::reverse(coefficients.drop_back()))
    sum = sum.fma(x, coefficient);
  return sum;
}

Expr superopt::atLeast(Expr x, double lo, bool gpu) {
  Expr bound = x.constant(lo);
  return gpu && x.getWidth() == 32 ? x.apply<arith::MaximumFOp>(bound)
                                   : x.unless(x < bound, bound);
}

Expr superopt::atMost(Expr x, double hi, bool gpu) {
  Expr bound = x.constant(hi);
  return gpu && x.getWidth() == 32 ? x.apply<arith::MinimumFOp>(bound)
                                   : x.unless(x > bound, bound);
}

Expr superopt::clamp(Expr x, double lo, double hi, bool gpu) {
  return atMost(atLeast(x, lo, gpu), hi, gpu);
}

Split Split::get(Expr x, double scale, int bias) {
  Expr shift = x.constant(
      FloatLayout::get(x.getElementType()).getRoundingShift() + bias);
  Expr shifted = scale == 1 ? x + shift : x.fma(scale, shift);
  Expr negated = shift - shifted;
  return {shifted, scale == 1 ? x + negated : x.fma(scale, negated)};
}

Expr Split::getPower() const {
  int shift = FloatLayout::get(shifted.getElementType()).mantissaBits;
  return (shifted.toBits() << shift).bitsToFloat();
}

Expr Split::scaleInTwoSteps(Expr x) const {
  // Both halves of the field are normal powers, and the first product is exact.
  int shift = FloatLayout::get(shifted.getElementType()).mantissaBits;
  Expr field = shifted.toBits();
  Expr half = field >> 1;
  Expr partial = x * (half << shift).bitsToFloat();
  return partial * ((field - half) << shift).bitsToFloat();
}
