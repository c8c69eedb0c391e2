//===- Expr.cpp - Builds arithmetic in the notation of formulas -----------===//

#include "superopt/Math/Expr.h"
#include "superopt/Dialect/RVSDG/IR/Values.h"
#include "superopt/Dialect/Superopt/IR/Superopt.h"

#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::superopt;
using arith::CmpFPredicate;
using arith::CmpIPredicate;

Expr Expr::constant(double number) const {
  Type type = getElementType();
  TypedAttr scalar;
  if (isFloat())
    scalar = FloatAttr::get(type, number);
  else
    scalar = IntegerAttr::get(type,
                              APInt(getWidth(), static_cast<int64_t>(number),
                                    /*isSigned=*/true, /*implicitTrunc=*/true));
  return wrap(rvsdg::createSplat(*builder, loc, scalar, value));
}

Value Expr::materialize(Operand operand) const {
  return operand.value ? operand.value : Value(constant(operand.number));
}

Expr Expr::toBits() const {
  return cast<arith::BitcastOp>(builder->getIntegerType(getWidth()));
}

Expr Expr::bitsToFloat() const {
  return cast<arith::BitcastOp>(getWidth() == 64 ? Type(builder->getF64Type())
                                                 : builder->getF32Type());
}

Expr Expr::operator-() const { return apply<arith::NegFOp>(); }

Expr Expr::operator+(Operand rhs) const {
  return isFloat() ? apply<arith::AddFOp>(rhs) : apply<arith::AddIOp>(rhs);
}

Expr Expr::operator-(Operand rhs) const {
  return isFloat() ? apply<arith::SubFOp>(rhs) : apply<arith::SubIOp>(rhs);
}

Expr Expr::operator*(Operand rhs) const {
  return isFloat() ? apply<arith::MulFOp>(rhs) : apply<arith::MulIOp>(rhs);
}

Expr Expr::compare(CmpFPredicate ifFloat, CmpIPredicate ifInteger,
                   Operand rhs) const {
  Value other = materialize(rhs);
  if (isFloat())
    return wrap(arith::CmpFOp::create(*builder, loc, ifFloat, value, other));
  return wrap(arith::CmpIOp::create(*builder, loc, ifInteger, value, other));
}

Expr Expr::operator<(Operand rhs) const {
  return compare(CmpFPredicate::OLT, CmpIPredicate::slt, rhs);
}

Expr Expr::operator>(Operand rhs) const {
  return compare(CmpFPredicate::OGT, CmpIPredicate::sgt, rhs);
}

Expr Expr::equals(Operand rhs) const {
  return compare(CmpFPredicate::OEQ, CmpIPredicate::eq, rhs);
}

Expr Expr::differsFrom(Operand rhs) const {
  return compare(CmpFPredicate::ONE, CmpIPredicate::ne, rhs);
}

Expr Expr::isNaN() const {
  return wrap(
      arith::CmpFOp::create(*builder, loc, CmpFPredicate::UNO, value, value));
}

Expr Expr::abs() const { return apply<math::AbsFOp>(); }

Expr Expr::fma(Operand factor, Operand addend) const {
  return apply<math::FmaOp>(factor, addend);
}

Expr Expr::unless(Expr condition, Operand replacement) const {
  return wrap(arith::SelectOp::create(*builder, loc, condition,
                                      materialize(replacement), value));
}

Expr Expr::estimate(StringRef instruction, ValueRange others) const {
  SmallVector<Value> inputs{value};
  llvm::append_range(inputs, others);
  return wrap(
      ApproxOp::create(*builder, loc, value.getType(), instruction, inputs));
}
