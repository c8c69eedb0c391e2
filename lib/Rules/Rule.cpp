//===- Rule.cpp - The meaning of literals and guards ----------------------===//

#include "superopt/Rules/Rule.h"

using namespace mlir;
using namespace mlir::superopt;

bool Literal::matches(const Constant &constant) const {
  if (!constant.number || *constant.number != number)
    return false;
  auto bits = dyn_cast_if_present<FloatAttr>(constant.bits);
  return !bits || bits.getValue().isNegZero() == negativeZero;
}

std::optional<Constant> Literal::getAs(Type type) const {
  std::optional<Constant> constant = getWrappedAs(type);
  return constant && matches(*constant) ? constant : std::nullopt;
}

std::optional<Constant> Literal::getWrappedAs(Type type) const {
  if (auto floatType = dyn_cast<FloatType>(type)) {
    APFloat value = number.round(floatType.getFloatSemantics());
    if (negativeZero && value.isZero())
      value.changeSign();
    Constant constant(FloatAttr::get(type, value));
    return matches(constant) ? std::optional(constant) : std::nullopt;
  }
  if (!number.isInteger() || !type.isSignlessIntOrIndex() ||
      getBitWidth(type) == 0)
    return std::nullopt;
  return Constant(IntegerAttr::get(type, number.wrap(getBitWidth(type))));
}

bool TypeVariable::admits(Type element) const {
  if (kind == Kind::Integer)
    return element.isSignlessIntOrIndex() && getBitWidth(element) != 0;
  return kind == Kind::Any || isa<FloatType>(element);
}

bool Term::contains(function_ref<bool(const Term &)> test) const {
  return test(*this) || llvm::any_of(operands, [&](const Term &operand) {
           return operand.contains(test);
         });
}

unsigned Term::countOps() const {
  unsigned count = kind == Kind::Op;
  for (const Term &operand : operands)
    count += operand.countOps();
  return count;
}

bool Guard::holds(ArrayRef<Binding> variables, ArrayRef<Type> types) const {
  std::optional<Rational> truth = condition.evaluate(variables, types);
  return truth && truth->getSign() != 0;
}

bool Rule::supersedes() const {
  auto isInexact = [](const Term &term) {
    return term.op && term.op->trait == ScalarOp::Inexact;
  };
  // With a flat pattern the replacement needs only what the op needed, so the
  // class stays computable without the op.
  return isInexact(pattern) && pattern.countOps() == 1 &&
         !replacement.contains(isInexact);
}

bool Rule::requiresFlags() const {
  return pattern.contains(
      [](const Term &term) { return term.flags != Flags::None; });
}
