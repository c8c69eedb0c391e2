//===- EncodeExpr.cpp - The meaning of guards and computed constants ------===//

#include "EncodeExpr.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::verify;
using Kind = RuleExpr::Kind;
using z3::expr;

/// The largest exponent of `pow2`, of either sign, that gets its bits.
constexpr int maxExponent = 256;

namespace {
/// The ops that fractions and reals have in common. `Derived` has the others.
template <typename Derived, typename Number>
class Arithmetic {
public:
  explicit Arithmetic(const ExprScope &scope)
      : scope(scope), hasValue(scope.context.bool_val(true)),
        exceeds(scope.context.bool_val(false)) {}

  Number encode(const RuleExpr &source) {
    auto &self = static_cast<Derived &>(*this);
    if (source.kind == Kind::Number)
      return self.get(source.number);
    if (source.readsType())
      return self.get(
          readType(source.kind, scope.instance.types[source.index]));
    if (source.operands.empty())
      return self.read(source);

    Number a = encode(source.operands[0]);
    Number b = source.operands.size() == 2 ? encode(source.operands[1]) : a;
    Number zero = self.get(0), one = self.get(1), two = self.get(2);
    switch (source.kind) {
    case Kind::Negate:
      return -a;
    case Kind::Abs:
      return self.pick(a < zero, -a, a);
    case Kind::Floor:
      return self.floor(a);
    case Kind::Ceil:
      return -self.floor(-a);
    case Kind::Log2:
      require(self.isInteger(a) && zero < a);
      return self.log2(a);
    case Kind::Pow2:
      require(self.isInteger(a));
      return self.pow2(a);
    case Kind::IsEven:
      return truth(self.isInteger(a / two));
    case Kind::IsOdd:
      return truth(self.isInteger((a + one) / two));
    case Kind::IsPowerOfTwo:
      return truth(zero < a && self.isInteger(a) && self.hasOneBit(a));
    case Kind::Add:
      return a + b;
    case Kind::Subtract:
      return a + -b;
    case Kind::Multiply:
      return a * b;
    case Kind::Divide:
      require(!(b == zero));
      return a / b;
    case Kind::Mod:
      require(!(b == zero));
      return a + -(b * self.floor(a / b));
    case Kind::Min:
      return self.pick(a < b, a, b);
    case Kind::Max:
      return self.pick(a < b, b, a);
    case Kind::BitAnd:
    case Kind::BitOr:
      require(self.isInteger(a) && self.isInteger(b));
      return self.combine(a, b, /*isAnd=*/source.kind == Kind::BitAnd);
    case Kind::Equal:
      return truth(a == b);
    case Kind::NotEqual:
      return truth(!(a == b));
    case Kind::Less:
      return truth(a < b);
    case Kind::LessEqual:
      return truth(!(b < a));
    case Kind::Greater:
      return truth(b < a);
    case Kind::GreaterEqual:
      return truth(!(a < b));
    default:
      llvm_unreachable("an expression without operands");
    }
  }

  void require(const expr &condition) { hasValue = hasValue && condition; }
  Number truth(const expr &condition) {
    auto &self = static_cast<Derived &>(*this);
    return self.pick(condition, self.get(1), self.get(0));
  }

  const ExprScope &scope;
  expr hasValue, exceeds;

private:
  int64_t readType(Kind kind, Type type) const {
    return kind == Kind::Width       ? getBitWidth(type)
           : kind == Kind::IsInteger ? isa<IntegerType>(type)
           : kind == Kind::IsIndex   ? type.isIndex()
                                     : isa<FloatType>(type);
  }
};

struct Fractions : Arithmetic<Fractions, Fraction> {
  using Arithmetic::Arithmetic;

  Fraction get(const Rational &number) { return {scope.context, number}; }
  Fraction pick(const expr &condition, const Fraction &a, const Fraction &b) {
    return select(condition, a, b);
  }
  Fraction floor(const Fraction &a) { return a.floor(); }
  expr isInteger(const Fraction &a) { return a.isInteger(); }
  Fraction log2(const Fraction &a) { return verify::log2(a.floor()); }
  expr hasOneBit(const Fraction &a) {
    expr bits = a.floor().bits;
    return (bits & (bits - 1)) == 0;
  }
  Fraction combine(const Fraction &a, const Fraction &b, bool isAnd) {
    return combineBits(a.floor(), b.floor(), isAnd);
  }
  Fraction pow2(const Fraction &a);
  Bounded &getInteger(unsigned variable) {
    Bounded whole =
        Bounded::read(scope.variables[variable].value, /*isSigned=*/true);
    return scope.integers.try_emplace(variable, whole).first->second;
  }
  Fraction read(const RuleExpr &source);
  Fraction readFloatFact(const RuleExpr &source, FloatType type);
  /// Learns from a guard such as `n < width(x)`.
  void narrow(const RuleExpr &guard);
  /// The bits of `a` as a constant of type `type`.
  expr convert(const Fraction &a, Type type);
};

struct Reals : Arithmetic<Reals, expr> {
  using Arithmetic::Arithmetic;

  static expr call(StringRef name, const expr &a) {
    return applyFunction(name, {a}, a.get_sort());
  }
  expr get(const Rational &number) { return getReal(scope.context, number); }
  expr pick(const expr &condition, const expr &a, const expr &b) {
    return ite(condition, a, b);
  }
  expr floor(const expr &a) { return call("math.floor", a); }
  expr isInteger(const expr &a) { return is_int(a); }
  expr log2(const expr &a) { return floor(call("math.log2", a)); }
  expr pow2(const expr &a) { return call("math.exp2", a); }
  expr hasOneBit(const expr &a) { return is_int(call("math.log2", a)); }
  expr combine(const expr &, const expr &, bool) {
    llvm_unreachable("reals have no bits");
  }
  expr read(const RuleExpr &source) {
    const expr &value = scope.variables[source.index].value;
    if (source.kind == Kind::IsInvertible)
      return truth(value != 0);
    if (source.kind == Kind::FloatMin || source.kind == Kind::FloatMax)
      return scope.getFact(source);
    if (source.kind == Kind::IsSignClear)
      require(value >= 0);
    if (source.kind == Kind::IsModerate) {
      expr magnitude = pick(value < 0, -value, value);
      require(get(Rational(2).pow(-moderateExponent)) <= magnitude &&
              magnitude <= get(Rational(2).pow(moderateExponent)));
    }
    if (source.readsFloatFacts())
      return get(1);
    require(scope.context.bool_val(source.kind == Kind::Value ||
                                   source.kind == Kind::IsConstant));
    return source.kind == Kind::Value ? value : get(1);
  }
  expr convert(const expr &a, Type) { return a; }
};
} // namespace

Fraction Fractions::pow2(const Fraction &a) {
  Bounded exponent = a.floor();
  auto limit = [](const Rational &x) {
    return std::clamp<Rational>(x, -maxExponent, maxExponent);
  };
  if (limit(exponent.lo) != exponent.lo || limit(exponent.hi) != exponent.hi)
    exceeds = exceeds ||
              (hasValue && (a < get(-maxExponent) || get(maxExponent) < a));
  Bounded limited(exponent.bits, limit(exponent.lo), limit(exponent.hi));
  return {verify::pow2(limited), verify::pow2(-limited)};
}

Fraction Fractions::readFloatFact(const RuleExpr &source, FloatType type) {
  if (!type) {
    require(scope.context.bool_val(false));
    return get(0);
  }
  if (source.kind == Kind::FloatMin || source.kind == Kind::FloatMax) {
    expr bound = scope.getFact(source);
    require(FloatBits(bound, type).isFinite());
    return Fraction::read(bound, type);
  }
  const expr &bits = scope.variables[source.index].value;
  FloatBits x(bits, type);
  if (source.kind == Kind::IsSignClear)
    require(x.isNaN() || !x.isNegative());
  if (source.kind == Kind::IsNotNaN)
    require(!x.isNaN());
  if (source.kind == Kind::IsFinite)
    require(x.isFinite());
  if (source.kind == Kind::IsModerate) {
    Fraction value = Fraction::read(bits, type);
    Fraction magnitude = pick(x.isNegative(), -value, value);
    require(x.isNaN() ||
            (x.isFinite() &&
             !(magnitude < get(Rational(2).pow(-moderateExponent))) &&
             !(get(Rational(2).pow(moderateExponent)) < magnitude)));
  }
  return get(1);
}

Fraction Fractions::read(const RuleExpr &source) {
  const Symbolic &variable = scope.variables[source.index];
  auto type = dyn_cast<FloatType>(variable.type);
  if (source.readsFloatFacts())
    return readFloatFact(source, type);
  if (!type) {
    if (source.kind == Kind::IsConstant || source.kind == Kind::IsInvertible)
      return get(source.kind == Kind::IsConstant);
    if (source.kind == Kind::Value)
      return getInteger(source.index);
    return Bounded::read(
        source.readsFacts() ? scope.getFact(source) : variable.value,
        /*isSigned=*/llvm::is_contained({Kind::SignedMin, Kind::SignedMax},
                                        source.kind));
  }
  FloatBits x(variable.value, type);
  require(x.isFinite());
  if (source.kind == Kind::Value)
    return Fraction::read(variable.value, type);
  // A power of two, which like its reciprocal is normal.
  if (source.kind == Kind::IsInvertible)
    return truth(x.fraction == 0 && x.isNormal() && x.exponent != -2);
  require(scope.context.bool_val(source.kind == Kind::IsConstant));
  return get(1);
}

void Fractions::narrow(const RuleExpr &guard) {
  if (guard.kind < Kind::Less || guard.operands[0].kind != Kind::Value)
    return;
  unsigned variable = guard.operands[0].index;
  Fraction bound = encode(guard.operands[1]);
  if (isa<FloatType>(scope.variables[variable].type) ||
      bound.denominator.hi != 1 || !exceeds.simplify().is_false())
    return;
  Bounded &integer = getInteger(variable);
  Rational lo = integer.lo, hi = integer.hi;
  if (guard.kind == Kind::Less || guard.kind == Kind::LessEqual)
    hi = std::min(hi, bound.numerator.hi - (guard.kind == Kind::Less));
  else
    lo = std::max(lo, bound.numerator.lo + (guard.kind == Kind::Greater));
  if (!(hi < lo))
    integer = Bounded(integer.bits, lo, hi);
}

expr Fractions::convert(const Fraction &a, Type type) {
  auto floatType = dyn_cast<FloatType>(type);
  if (!floatType) {
    require(a.isInteger());
    return a.floor().getAs(getBitWidth(type));
  }
  // The solver does not know the function, but only one float passes the test.
  expr bits = divideToFloat(a.numerator.bits, a.denominator.bits, type);
  FloatBits x(bits, type);
  require(x.isFinite() && !(x.isZero() && x.isNegative()) &&
          Fraction::read(bits, floatType) == a);
  return bits;
}

template <typename Numbers>
static EncodedExpr encodeWith(const RuleExpr &source, Type type,
                              const ExprScope &scope) {
  Numbers numbers(scope);
  auto number = numbers.encode(source);
  std::optional<expr> value;
  if (type)
    value = numbers.convert(number, type);
  else
    numbers.require(!(number == numbers.get(0)));
  return {value, numbers.hasValue, numbers.exceeds};
}

std::optional<EncodedExpr> verify::encodeExpr(const RuleExpr &source, Type type,
                                              const ExprScope &scope) {
  auto reads = [&](bool real) {
    return source.contains([&](const RuleExpr &part) {
      return (part.readsConstant() || part.readsFacts()) &&
             scope.variables[part.index].value.is_real() == real;
    });
  };
  bool givesReal = scope.instance.real && isa_and_present<FloatType>(type);
  if (!givesReal && !reads(/*real=*/true)) {
    EncodedExpr encoded = encodeWith<Fractions>(source, type, scope);
    if (!type)
      Fractions(scope).narrow(source);
    return encoded;
  }
  if ((type && !givesReal) || reads(/*real=*/false) ||
      source.contains([](const RuleExpr &part) {
        return part.kind == Kind::BitAnd || part.kind == Kind::BitOr;
      }))
    return std::nullopt;
  return encodeWith<Reals>(source, type, scope);
}
