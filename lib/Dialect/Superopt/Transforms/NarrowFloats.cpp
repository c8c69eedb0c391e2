//===- NarrowFloats.cpp - Lowers ops on f16 and bf16 ----------------------===//
//
// For x86, LLVM makes many 16-bit conversions scalar calls into compiler-rt, or
// an AVX-512 instruction that flushes subnormals. These are vector code
// instead.
//
// f32 has over twice the precision of both types, so a sum, product, quotient
// or root that is rounded through it is still correctly rounded. Whatever else
// is rounded twice is first rounded to odd, which has the same effect.
//
//===----------------------------------------------------------------------===//

#include "MathLowering.h"

#include "superopt/Math/Expr.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::superopt;

/// The bits that f32 has beyond f16's mantissa, and the excess of its bias.
constexpr int f16DroppedBits = 13;
constexpr int f16BiasExcess = 112;
constexpr int f16Infinity = 0x7c00;

static bool isNarrow(Type type) {
  return isa<Float16Type, BFloat16Type>(getElementTypeOrSelf(type));
}

/// Turns a float that was rounded to nearest into the one rounded to odd.
static Expr roundToOdd(Expr nearest, Expr isInexact, Expr isTooLarge) {
  Expr bits = nearest.toBits();
  bits = bits.unless(isTooLarge, bits - 1);
  return bits.unless(isInexact, bits | 1)
      .cast<arith::BitcastOp>(nearest.getElementType());
}

static Expr truncateToOddF32(Expr x) {
  Expr nearest = x.cast<arith::TruncFOp>(x.getBuilder().getF32Type());
  Expr rounded = nearest.cast<arith::ExtFOp>(x.getElementType());
  Expr isInexact = rounded.differsFrom(x);
  Expr magnitude = x.abs();
  return roundToOdd(nearest, isInexact, rounded.abs() > magnitude);
}

/// `bits / 2^count`, rounded to nearest even.
static Expr shiftAndRound(Expr bits, int count) {
  Expr parity = (bits >> count) & 1;
  return (bits + parity + ((1 << (count - 1)) - 1)) >> count;
}

static Expr extendToF32(Expr x) {
  Expr bits = x.toBits().cast<arith::ExtUIOp>(x.getBuilder().getI32Type());
  Expr high = bits << 16;
  if (x.getElementType().isBF16())
    return high.bitsToFloat();
  Expr magnitude = bits & 0x7fff;
  Expr aligned = magnitude << f16DroppedBits;
  Expr special = (aligned | 0x7f800000).bitsToFloat();
  Expr finite = aligned.bitsToFloat() * std::ldexp(1, f16BiasExcess);
  Expr result = special.unless(magnitude < f16Infinity, finite);
  return result.apply<math::CopySignOp>(high.bitsToFloat());
}

/// The bits of the f16 that is nearest to the f32 `x`, which is not NaN.
static Expr getF16Bits(Expr x) {
  Expr magnitude = x.abs();
  Expr normal =
      shiftAndRound(magnitude.toBits() - (f16BiasExcess << 23), f16DroppedBits)
          .apply<arith::MinSIOp>(f16Infinity);
  // An ulp of 0.5 is the least subnormal, so the sum does the rounding.
  Expr subnormal = (magnitude + 0.5).toBits() & 0x7ff;
  Expr result = normal.unless(magnitude < 0x1p-14, subnormal);
  return result | ((x.toBits() >> 16) & 0x8000);
}

static Expr truncateF32(Expr x, Type type) {
  // Every bit of this NaN's exponent and first digit is set in both types.
  constexpr int quietNaN = 0x7fc0;
  Expr bits = type.isBF16() ? shiftAndRound(x.toBits(), 16) : getF16Bits(x);
  return bits.unless(x.isNaN(), quietNaN)
      .cast<arith::TruncIOp>(x.getBuilder().getI16Type())
      .cast<arith::BitcastOp>(type);
}

/// Lowers `arith.extf` or `arith.truncf` for x86.
static Value lowerConversion(Expr x, Type to, const Target &target) {
  Type from = x.getElementType();
  Type f32 = x.getBuilder().getF32Type();
  if (from.isF64())
    return truncateToOddF32(x).cast<arith::TruncFOp>(to);
  if (to.isF64())
    return x.cast<arith::ExtFOp>(f32).cast<arith::ExtFOp>(to);
  if ((from.isF16() || to.isF16()) && target.hasFeature("f16c"))
    return {};
  if (from == f32)
    return truncateF32(x, to);
  return to == f32 ? Value(extendToF32(x)) : Value();
}

/// Converts an integer of up to 64 bits to bf16, through f64.
template <typename OpT>
static Expr convertToBF16(Expr x) {
  OpBuilder &builder = x.getBuilder();
  Expr wide = x.cast<OpT>(builder.getF64Type());
  if (x.getWidth() > 53) {
    // One sticky bit stands for the eleven that f64 may not hold.
    Expr odd = (x | ((x & 0x7ff) + 0x7ff)) & ~0x7ff;
    Expr exact = odd.cast<OpT>(builder.getF64Type());
    wide = wide.unless(wide.abs() > 0x1p52, exact);
  }
  return wide.cast<arith::TruncFOp>(builder.getBF16Type());
}

/// The product is exact in f64, and Knuth's two-sum gives the sum's error.
static Expr lowerFma(Expr a, Expr b, Expr c) {
  Type f64 = a.getBuilder().getF64Type();
  Expr factor = a.cast<arith::ExtFOp>(f64);
  Expr product = factor * b.cast<arith::ExtFOp>(f64);
  Expr addend = c.cast<arith::ExtFOp>(f64);
  Expr sum = product + addend;
  Expr added = sum - product;
  Expr lost = product - (sum - added);
  Expr error = lost + (addend - added);
  Expr isInexact = error.differsFrom(0);
  return roundToOdd(sum, isInexact, error * sum < 0)
      .cast<arith::TruncFOp>(a.getElementType());
}

static Value computeInF32(OpBuilder &builder, Operation *op) {
  Type f32 = builder.getF32Type();
  IRMapping mapping;
  for (Value operand : op->getOperands())
    if (isNarrow(operand.getType()) && !mapping.contains(operand))
      mapping.map(
          operand,
          Value(Expr(builder, op->getLoc(), operand).cast<arith::ExtFOp>(f32)));
  Value result = builder.clone(*op, mapping)->getResult(0);
  Type type = result.getType();
  if (!isNarrow(type))
    return result;
  auto shaped = dyn_cast<ShapedType>(type);
  result.setType(shaped ? shaped.clone(f32) : f32);
  return arith::TruncFOp::create(builder, op->getLoc(), type, result);
}

Value superopt::lowerNarrowFloats(OpBuilder &builder, Operation *op,
                                  const Target &target) {
  if (isa<arith::BitcastOp, arith::ConstantOp, arith::SelectOp>(op) ||
      (llvm::none_of(op->getOperandTypes(), isNarrow) &&
       llvm::none_of(op->getResultTypes(), isNarrow)))
    return {};
  auto operand = [&](unsigned index) {
    return Expr(builder, op->getLoc(), op->getOperand(index));
  };
  Expr x = operand(0);
  Type type = getElementTypeOrSelf(op->getResult(0));

  if (isa<math::FmaOp>(op)) {
    if (target.isGpu() && (type.isF16() || target.getComputeCapability() >= 80))
      return {};
    return lowerFma(x, operand(1), operand(2));
  }
  // An integer that f32 would round overflows f16, but not bf16.
  if (isa<arith::SIToFPOp, arith::UIToFPOp>(op) && type.isBF16() &&
      x.getWidth() > 24 && target.getComputeCapability() < 90)
    return isa<arith::SIToFPOp>(op) ? convertToBF16<arith::SIToFPOp>(x)
                                    : convertToBF16<arith::UIToFPOp>(x);
  if (target.isGpu()) {
    bool isNative =
        isa<math::AbsFOp>(op) ||
        (isa<arith::ArithDialect>(op->getDialect()) && !isa<arith::RemFOp>(op));
    return isNative ? Value() : computeInF32(builder, op);
  }

  if (isa<arith::ExtFOp, arith::TruncFOp>(op))
    return lowerConversion(x, type, target);
  if (isa<arith::ScalingExtFOp, arith::ScalingTruncFOp>(op))
    return {};
  return computeInF32(builder, op);
}
