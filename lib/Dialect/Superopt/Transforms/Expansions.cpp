//===- Expansions.cpp - Math ops that are defined by others ---------------===//

#include "MathLowering.h"

#include "superopt/Math/Expr.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::superopt;

constexpr double infinity = std::numeric_limits<double>::infinity();

static Expr withoutIndexType(Expr x) {
  if (!x.getElementType().isIndex())
    return x;
  return x.cast<arith::IndexCastOp>(x.getBuilder().getI64Type());
}

/// Squares and multiplies once for each bit, so that lanes need no branch. LLVM
/// drops the steps that a constant exponent does not take.
static Expr expandIntegerPower(Expr base, Expr exponent) {
  Expr result = base.constant(1);
  Expr square = base;
  for (unsigned bit = 0; bit < exponent.getWidth(); ++bit) {
    if (bit > 0)
      square = square * square;
    Expr isSet = ((exponent >> bit) & 1).differsFrom(0);
    result = result.unless(isSet, result * square);
  }
  // A negative power truncates to 0, except that of 1 or -1.
  Expr isNegative = exponent < 0;
  Expr isNotOne = base.differsFrom(1);
  Expr isFraction = isNegative & isNotOne;
  return result.unless(isFraction & base.differsFrom(-1), 0);
}

/// `math.powf` in a type that holds the exponent exactly. Rounding the exponent
/// would lose its parity, and much accuracy for a base near 1.
static Expr expandFloatPower(Expr base, Expr exponent) {
  auto type = cast<FloatType>(base.getElementType());
  APInt constant;
  unsigned bits = matchPattern(exponent, m_ConstantInt(&constant))
                      ? constant.getSignificantBits()
                      : exponent.getWidth();
  auto power = [&](Expr n) {
    return base.apply<math::PowFOp>(
        n.cast<arith::SIToFPOp>(base.getElementType()));
  };
  if (bits <= type.getFPMantissaWidth())
    return power(exponent);

  FloatType f64 = base.getBuilder().getF64Type();
  if (type != f64)
    base = base.cast<arith::ExtFOp>(f64);
  auto narrow = [&](Expr x) {
    return type == f64 ? x : x.cast<arith::TruncFOp>(type);
  };
  if (bits <= f64.getFPMantissaWidth())
    return narrow(power(exponent));

  // Two exact parts of one sign. Unless the exponent is huge, `low` is 0.
  Expr isHuge = exponent.cast<arith::SIToFPOp>(f64).abs() > 0x1p52;
  Expr remainder = exponent.apply<arith::RemSIOp>(0x1p11);
  Expr low = exponent.constant(0).unless(isHuge, remainder);
  Expr high = power(exponent - low);
  return narrow(high * power(low));
}

void superopt::addShortRemainder(OpBuilder &builder, arith::RemFOp op) {
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointAfter(op);
  Expr dividend(builder, op.getLoc(), op.getLhs());
  Expr x = dividend.abs();
  Expr y = dividend.wrap(op.getRhs()).abs();
  // While floats hold each integer, this is the quotient or one more. Either
  // leaves a multiple of the ulp of `y` that is at most `y`, which is a float.
  Expr quotient = (x / y).apply<math::TruncOp>();
  Expr rest = (-quotient).fma(y, x);
  Expr isOver = rest < 0;
  rest = rest.unless(isOver, rest + y).apply<math::CopySignOp>(dividend);
  unsigned digits = cast<FloatType>(x.getElementType()).getFPMantissaWidth();
  Expr isSmall = quotient < std::ldexp(1.0, int(digits) - 1);
  Expr isExact = isSmall & (y < infinity);
  Value result = dividend.wrap(op).unless(isExact, rest);
  op.getResult().replaceAllUsesExcept(result, result.getDefiningOp());
}

static Expr expandIsNormal(Expr x) {
  const llvm::fltSemantics &semantics =
      cast<FloatType>(x.getElementType()).getFloatSemantics();
  APFloat largestSubnormal = APFloat::getSmallestNormalized(semantics);
  largestSubnormal.next(/*nextDown=*/true);
  Expr magnitude = x.abs();
  Expr isFinite = magnitude < infinity;
  return isFinite & (magnitude > largestSubnormal.convertToDouble());
}

SmallVector<Value> superopt::expandMathOp(OpBuilder &builder, Operation *op) {
  using Results = SmallVector<Value>;
  auto operand = [&](unsigned index) {
    return Expr(builder, op->getLoc(), op->getOperand(index));
  };
  Expr x = operand(0);
  return llvm::TypeSwitch<Operation *, Results>(op)
      .Case([&](math::ClampFOp) {
        return Results{x.apply<arith::MinimumFOp>(operand(2))
                           .apply<arith::MaximumFOp>(operand(1))};
      })
      .Case([&](math::FPowIOp) {
        return Results{expandFloatPower(x, withoutIndexType(operand(1)))};
      })
      .Case([&](math::IPowIOp) {
        Type type = x.getElementType();
        Expr base = withoutIndexType(x);
        Expr power = expandIntegerPower(base, withoutIndexType(operand(1)));
        return Results{type.isIndex() ? power.cast<arith::IndexCastOp>(type)
                                      : power};
      })
      .Case([&](math::IsFiniteOp) { return Results{x.abs() < infinity}; })
      .Case([&](math::IsInfOp) { return Results{x.abs().equals(infinity)}; })
      .Case([&](math::IsNaNOp) { return Results{x.isNaN()}; })
      .Case([&](math::IsNormalOp) { return Results{expandIsNormal(x)}; })
      .Case([&](math::SincosOp) {
        return Results{x.apply<math::SinOp>(), x.apply<math::CosOp>()};
      })
      .Default(Results());
}
