//===- Expr.h - Builds arithmetic in the notation of formulas -------------===//

#ifndef SUPEROPT_MATH_EXPR_H
#define SUPEROPT_MATH_EXPR_H

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::superopt {

/// A scalar, vector or tensor of floats or signed integers whose operators
/// create ops. Nothing is folded.
///
/// C++ leaves the order of operands open, so at most one operand of a call may
/// itself create ops. Otherwise the output would depend on the C++ compiler.
class Expr {
public:
  /// An expression, or a number that takes the type of the other operand.
  struct Operand {
    Operand(const Expr &expr) : value(expr) {}
    Operand(double number) : number(number) {}

    Value value;
    double number = 0;
  };

  Expr(OpBuilder &builder, Location loc, Value value)
      : builder(&builder), loc(loc), value(value) {}

  operator Value() const { return value; }
  OpBuilder &getBuilder() const { return *builder; }
  Type getElementType() const { return getElementTypeOrSelf(value); }
  unsigned getWidth() const { return getElementType().getIntOrFloatBitWidth(); }

  /// Another value, whose ops are built in the same place.
  Expr wrap(Value other) const { return Expr(*builder, loc, other); }
  /// A constant of this type.
  Expr constant(double number) const;

  /// `OpT` on this and the other operands.
  template <typename OpT, typename... Operands>
  Expr apply(Operands... others) const {
    SmallVector<Value, 3> operands{value, materialize(others)...};
    return wrap(
        OpT::create(*builder, loc, TypeRange(value.getType()), operands));
  }

  /// The cast `OpT` to this shape of `element`.
  template <typename OpT>
  Expr cast(Type element) const {
    auto shaped = dyn_cast<ShapedType>(value.getType());
    Type type = shaped ? shaped.clone(element) : element;
    return wrap(OpT::create(*builder, loc, type, value));
  }

  /// The bits of a float, as an integer.
  Expr toBits() const;
  /// The f32 or f64 that has these bits.
  Expr bitsToFloat() const;

  Expr operator-() const;
  Expr operator+(Operand rhs) const;
  Expr operator-(Operand rhs) const;
  Expr operator*(Operand rhs) const;
  Expr operator/(Operand rhs) const { return apply<arith::DivFOp>(rhs); }
  Expr operator&(Operand rhs) const { return apply<arith::AndIOp>(rhs); }
  Expr operator|(Operand rhs) const { return apply<arith::OrIOp>(rhs); }
  Expr operator<<(Operand rhs) const { return apply<arith::ShLIOp>(rhs); }
  Expr operator>>(Operand rhs) const { return apply<arith::ShRSIOp>(rhs); }

  /// These comparisons are false for NaN.
  Expr operator<(Operand rhs) const;
  Expr operator>(Operand rhs) const;
  Expr equals(Operand rhs) const;
  Expr differsFrom(Operand rhs) const;
  Expr isNaN() const;

  Expr abs() const;
  /// `this * factor + addend`, rounded once.
  Expr fma(Operand factor, Operand addend) const;
  /// `replacement` where `condition` holds, and this elsewhere.
  Expr unless(Expr condition, Operand replacement) const;
  /// The hardware estimate `instruction` of this and the other operands.
  Expr estimate(StringRef instruction, ValueRange others = {}) const;

private:
  Value materialize(Operand operand) const;
  Expr compare(arith::CmpFPredicate ifFloat, arith::CmpIPredicate ifInteger,
               Operand rhs) const;
  bool isFloat() const { return isa<FloatType>(getElementType()); }

  OpBuilder *builder;
  Location loc;
  Value value;
};

} // namespace mlir::superopt

#endif // SUPEROPT_MATH_EXPR_H
