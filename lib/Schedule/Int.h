//===- Int.h - Integer arithmetic that builds IR --------------------------===//

#ifndef SUPEROPT_LIB_SCHEDULE_INT_H
#define SUPEROPT_LIB_SCHEDULE_INT_H

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

namespace mlir::superopt {

/// An integer or index value whose operators build folded `arith` ops at a
/// builder's insertion point. Division and order are for values of no less
/// than 0, except in `min` and `max`, which are signed.
class Int {
public:
  Int(ImplicitLocOpBuilder &builder, Value value)
      : builder(&builder), value(value) {}
  Int(ImplicitLocOpBuilder &builder, Type type, int64_t constant)
      : Int(builder, arith::ConstantOp::create(
                         builder, builder.getIntegerAttr(type, constant))) {}

  static Int boolean(ImplicitLocOpBuilder &builder, bool constant) {
    return {builder,
            arith::ConstantOp::create(builder, builder.getBoolAttr(constant))};
  }

  operator Value() const { return value; }
  std::optional<int64_t> getConstant() const {
    return getConstantIntValue(value);
  }
  bool isFalse() const { return getConstant() == 0; }
  bool isTrue() const { return getConstant() && !isFalse(); }

  Int operator+(auto other) const { return apply<arith::AddIOp>(other); }
  Int operator-(auto other) const { return apply<arith::SubIOp>(other); }
  Int operator*(auto other) const { return apply<arith::MulIOp>(other); }
  Int operator/(auto other) const { return apply<arith::DivUIOp>(other); }
  Int operator%(auto other) const { return apply<arith::RemUIOp>(other); }
  Int operator&(auto other) const { return apply<arith::AndIOp>(other); }
  Int operator|(auto other) const { return apply<arith::OrIOp>(other); }
  Int operator!() const { return eq(0); }
  Int min(auto other) const { return apply<arith::MinSIOp>(other); }
  Int max(auto other) const { return apply<arith::MaxSIOp>(other); }
  Int ceilDiv(auto other) const { return (*this + other - 1) / other; }

  Int eq(auto other) const { return compare(arith::CmpIPredicate::eq, other); }
  Int lt(auto other) const { return compare(arith::CmpIPredicate::ult, other); }
  Int le(auto other) const { return compare(arith::CmpIPredicate::ule, other); }

private:
  Value lift(Value other) const { return other; }
  Value lift(std::integral auto other) const {
    return Int(*builder, value.getType(), other);
  }
  template <typename Op>
  Int apply(auto other) const {
    return {*builder, builder->createOrFold<Op>(value, lift(other))};
  }
  Int compare(arith::CmpIPredicate predicate, auto other) const {
    return {*builder, builder->createOrFold<arith::CmpIOp>(predicate, value,
                                                           lift(other))};
  }

  ImplicitLocOpBuilder *builder;
  Value value;
};

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_SCHEDULE_INT_H
