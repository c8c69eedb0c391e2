//===- Rule.cpp - The meaning of literals and guards ----------------------===//

#include "superopt/Rules/Rule.h"

#include "Fold.h"

using namespace mlir;
using namespace mlir::superopt;

bool Literal::matches(const Constant &constant) const {
  if (!constant.number || *constant.number != number)
    return false;
  auto bits = dyn_cast_if_present<FloatAttr>(constant.bits);
  return !bits || bits.getValue().isNegZero() == negativeZero;
}

std::optional<Constant> Literal::getAs(Type type) const {
  TypedAttr bits;
  if (auto floatType = dyn_cast<FloatType>(type)) {
    APFloat value = number.round(floatType.getFloatSemantics());
    if (negativeZero && value.isZero())
      value.changeSign();
    bits = FloatAttr::get(type, value);
  } else if (std::optional<int64_t> value = number.getInteger();
             value && type.isSignlessIntOrIndex() && getBitWidth(type) != 0) {
    bits = IntegerAttr::get(
        type,
        APInt(64, *value, /*isSigned=*/true).sextOrTrunc(getBitWidth(type)));
  } else {
    return std::nullopt;
  }
  Constant constant(bits);
  return matches(constant) ? std::optional(constant) : std::nullopt;
}

bool Guard::holds(const Constant &constant) const {
  if (!constant.number)
    return false;
  const Rational &number = *constant.number;
  switch (kind) {
  case Kind::Constant:
    return true;
  case Kind::Invertible:
    if (!constant.bits)
      return number.getSign() != 0;
    return isa<FloatAttr>(constant.bits) &&
           cast<FloatAttr>(constant.bits).getValue().getExactInverse(nullptr);
  case Kind::Even:
  case Kind::Odd:
    return number.getInteger() &&
           (*number.getInteger() % 2 == 0) == (kind == Kind::Even);
  case Kind::Less:
    return number < bound;
  case Kind::LessEqual:
    return !(bound < number);
  case Kind::Greater:
    return bound < number;
  case Kind::GreaterEqual:
    return !(number < bound);
  }
  llvm_unreachable("unknown guard");
}

static bool hasInexactOp(const Term &term) {
  return term.op && (term.op->trait == ScalarOp::Inexact ||
                     llvm::any_of(term.operands, hasInexactOp));
}

bool Rule::supersedes() const {
  // With a flat pattern the replacement needs only what the op needed, so the
  // class stays computable without the op.
  return pattern.op->trait == ScalarOp::Inexact && !hasInexactOp(replacement) &&
         llvm::none_of(pattern.operands,
                       [](const Term &operand) { return operand.op; });
}
