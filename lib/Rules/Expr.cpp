//===- Expr.cpp - Guards and computed constants ---------------------------===//

#include "superopt/Rules/Expr.h"

using namespace mlir;
using namespace mlir::superopt;

using Kind = RuleExpr::Kind;
using Result = std::optional<Rational>;

/// The largest power of two, and the most bits in any value.
constexpr int64_t maxExponent = 8192;
constexpr size_t maxSize = 8 * maxExponent;

bool RuleExpr::contains(function_ref<bool(const RuleExpr &)> test) const {
  return test(*this) || llvm::any_of(operands, [&](const RuleExpr &operand) {
           return operand.contains(test);
         });
}

static Result readConstant(Kind kind, const Constant *constant) {
  if (!constant || !constant->number)
    return std::nullopt;
  if (kind == Kind::Value)
    return constant->number;
  if (kind == Kind::IsConstant)
    return true;
  if (kind == Kind::Unsigned) {
    auto integer = dyn_cast_if_present<IntegerAttr>(constant->bits);
    return integer ? Rational(integer.getValue(), /*isSigned=*/false)
                   : Result();
  }
  if (!constant->bits)
    return constant->number->getSign() != 0;
  auto real = dyn_cast<FloatAttr>(constant->bits);
  return real && real.getValue().getExactInverse(nullptr);
}

static Result readFacts(Kind kind, const IntegerFacts *facts) {
  if (!facts)
    return std::nullopt;
  switch (kind) {
  case Kind::SignedMin:
    return Rational(facts->range.getSignedMin(), /*isSigned=*/true);
  case Kind::SignedMax:
    return Rational(facts->range.getSignedMax(), /*isSigned=*/true);
  case Kind::UnsignedMin:
    return Rational(facts->range.getUnsignedMin(), /*isSigned=*/false);
  case Kind::UnsignedMax:
    return Rational(facts->range.getUnsignedMax(), /*isSigned=*/false);
  case Kind::MaybeOnes:
    return Rational(~facts->bits.Zero, /*isSigned=*/false);
  default:
    return Rational(facts->bits.One, /*isSigned=*/false);
  }
}

static Result readFloatFacts(Kind kind, const Binding &variable) {
  auto ifTrue = [](bool holds) { return holds ? Result(1) : std::nullopt; };
  auto ifFinite = [](double end) {
    return std::isfinite(end) ? Result(APFloat(end)) : std::nullopt;
  };
  if (!variable.range)
    return std::nullopt;
  const numerics::FloatRange &range = *variable.range;
  switch (kind) {
  case Kind::FloatMin:
    return ifFinite(range.lo);
  case Kind::FloatMax:
    return ifFinite(range.hi);
  case Kind::IsSignClear:
    return ifTrue(!range.mayBeNegative());
  case Kind::IsModerate:
    return ifTrue(
        range.getLeastMagnitude() >= std::ldexp(1.0, -moderateExponent) &&
        range.getGreatestMagnitude() <= std::ldexp(1.0, moderateExponent));
  case Kind::IsNotNaN:
    return ifTrue(!range.mayBeNaN);
  case Kind::IsFinite:
    return ifTrue(range.isFinite());
  default:
    return ifTrue(variable.isBroadcast);
  }
}

static Result readType(Kind kind, Type type) {
  if (!type)
    return std::nullopt;
  switch (kind) {
  case Kind::Width:
    return type.isIntOrIndexOrFloat() ? getBitWidth(type) : Result();
  case Kind::IsInteger:
    return isa<IntegerType>(type);
  case Kind::IsIndex:
    return type.isIndex();
  default:
    return isa<FloatType>(type);
  }
}

static Result applyUnary(Kind kind, const Rational &a) {
  bool isPositiveInteger = a.isInteger() && a.getSign() > 0;
  switch (kind) {
  case Kind::Negate:
    return -a;
  case Kind::Abs:
    return a.getSign() < 0 ? -a : a;
  case Kind::Floor:
    return a.floor();
  case Kind::Ceil:
    return -(-a).floor();
  case Kind::Log2:
    return isPositiveInteger ? a.log2() : Result();
  case Kind::Pow2:
    if (std::optional<int64_t> n = a.getInteger();
        n && -maxExponent <= *n && *n <= maxExponent)
      return Rational(2).pow(*n);
    return std::nullopt;
  case Kind::IsPowerOfTwo:
    return isPositiveInteger && (a & (a - 1)).getSign() == 0;
  default:
    return a.isInteger() && (a & 1).getSign() == (kind == Kind::IsOdd);
  }
}

static Result applyBinary(Kind kind, const Rational &a, const Rational &b) {
  switch (kind) {
  case Kind::Add:
    return a + b;
  case Kind::Subtract:
    return a - b;
  case Kind::Multiply:
    return a * b;
  case Kind::Divide:
    return b.getSign() ? a / b : Result();
  case Kind::Mod:
    return b.getSign() ? a - b * (a / b).floor() : Result();
  case Kind::Min:
    return std::min(a, b);
  case Kind::Max:
    return std::max(a, b);
  case Kind::BitAnd:
    return a.isInteger() && b.isInteger() ? a & b : Result();
  case Kind::BitOr:
    return a.isInteger() && b.isInteger() ? a | b : Result();
  case Kind::Equal:
    return a == b;
  case Kind::NotEqual:
    return a != b;
  case Kind::Less:
    return a < b;
  case Kind::LessEqual:
    return !(b < a);
  case Kind::Greater:
    return b < a;
  default:
    return !(a < b);
  }
}

Result RuleExpr::evaluate(ArrayRef<Binding> variables,
                          ArrayRef<Type> types) const {
  if (kind == Kind::Number)
    return number;
  if (readsConstant())
    return readConstant(kind, variables[index].constant);
  if (readsFloatFacts())
    return readFloatFacts(kind, variables[index]);
  if (readsFacts())
    return readFacts(kind, variables[index].facts);
  if (readsType())
    return readType(kind, types[index]);

  Result a = operands[0].evaluate(variables, types);
  if (!a || a->getSize() > maxSize)
    return std::nullopt;
  if (operands.size() == 1)
    return applyUnary(kind, *a);
  Result b = operands[1].evaluate(variables, types);
  return b && b->getSize() <= maxSize ? applyBinary(kind, *a, *b) : Result();
}
