//===- BuiltinRulesTest.cpp - Every rule holds at the level it claims -----===//

#include "Reference.h"

#include "mlir/IR/Builders.h"
#include "llvm/ADT/StringSet.h"

#include <bit>
#include <deque>
#include <random>

using namespace mlir;
using namespace mlir::superopt;
using reference::Integer;

/// Sets `poison` where a value breaks a flag of its op.
template <typename T>
static T evaluate(const Term &term, ArrayRef<T> values,
                  ArrayRef<Binding> bindings, bool &poison) {
  if (term.kind == Term::Kind::Computed) {
    std::optional<Rational> number =
        term.computed.evaluate(bindings, /*types=*/{});
    poison |= !number;
    return number.value_or(0).round(APFloat::IEEEdouble()).convertToDouble();
  }
  if (term.kind == Term::Kind::Variable)
    return values[term.variable];
  if (term.kind == Term::Kind::Literal)
    return term.literal.negativeZero
               ? T(-T(0))
               : term.literal.number.round(APFloat::IEEEdouble())
                     .convertToDouble();
  T x[4] = {};
  for (auto [i, operand] : llvm::enumerate(term.operands))
    x[i] = evaluate(operand, values, bindings, poison);
  x[3] = reference::computeFloat(term.op->name.split('.').second, x[0], x[1],
                                 x[2]);
  for (T value : x)
    poison |= (hasAny(term.flags, Flags::NNaN) && std::isnan(value)) ||
              (hasAny(term.flags, Flags::NInf) && std::isinf(value));
  return x[3];
}

namespace {
/// One choice of types and values for the variables of an integer rule.
struct IntegerTrial {
  std::optional<Integer> evaluate(const Term &term) const {
    Type type = types[term.type];
    if (term.kind == Term::Kind::Variable)
      return values[term.variable];
    if (term.kind != Term::Kind::Op) {
      std::optional<Constant> constant;
      if (term.kind == Term::Kind::Literal)
        constant = term.literal.getAs(type);
      else if (auto number = term.computed.evaluate(bindings, types))
        constant = Literal{*number}.getWrappedAs(type);
      if (!constant)
        return std::nullopt;
      return Integer{*constant->number->getInteger(), getBitWidth(type)};
    }
    SmallVector<Integer, 3> operands;
    for (const Term &operand : term.operands) {
      std::optional<Integer> value = evaluate(operand);
      if (!value)
        return std::nullopt;
      operands.push_back(*value);
    }
    return reference::computeInteger(term, operands, getBitWidth(type));
  }

  SmallVector<Type> types;
  SmallVector<Integer> values;
  SmallVector<Binding> bindings;
};

struct BuiltinRulesTest : testing::Test {
  template <typename T>
  T drawFloat() {
    using Limits = std::numeric_limits<T>;
    const T special[] = {0,
                         1,
                         2,
                         0.25,
                         INFINITY,
                         NAN,
                         Limits::min(),
                         Limits::max(),
                         Limits::denorm_min()};
    T sign = random() % 2 ? 1 : -1;
    if (random() % 3 == 0)
      return sign * special[random() % std::size(special)];
    if (random() % 2 == 0)
      return sign * drawModerate();
    using Bits = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;
    return std::bit_cast<T>(Bits(random()));
  }

  double drawModerate() {
    return random() % 2
               ? (double(random() % 41) - 20) / double(1 + random() % 2)
               : double(random() % 8000) / 999 - 4;
  }

  /// Small numbers, powers of two and masks are what most guards ask for.
  Integer drawInteger(unsigned width) {
    int64_t power = int64_t(1) << random() % width;
    const int64_t choices[] = {int64_t(random() >> 1), int64_t(random() % 8),
                               power, power - 1, -power};
    return Integer::wrap(choices[random() % std::size(choices)], width);
  }

  /// Whether the sides agree on all draws that pass the guards, and enough do.
  template <typename T>
  bool agree(const Rule &rule, auto draw, auto toConstant, auto equal) {
    unsigned admitted = 0;
    for (unsigned trial = 0; trial < (admitted < 50 ? 8000 : 1000); ++trial) {
      SmallVector<T> values(rule.variables.size());
      std::deque<std::pair<Constant, numerics::FloatRange>> known;
      SmallVector<Binding> bindings;
      for (T &value : values) {
        value = draw();
        auto &[constant, range] = known.emplace_back(
            toConstant(value), numerics::FloatRange::get(value));
        bindings.push_back(
            {&constant, /*facts=*/nullptr, &range, /*isBroadcast=*/true});
      }
      bool poison = false;
      T before = evaluate<T>(rule.pattern, values, bindings, poison);
      if (poison || !llvm::all_of(rule.guards, [&](const Guard &guard) {
            return guard.holds(bindings, /*types=*/{});
          }))
        continue;
      ++admitted;
      T after = evaluate<T>(rule.replacement, values, bindings, poison);
      // A computed constant without a value keeps a rule from firing.
      bool isComputed = rule.replacement.contains(
          [](const Term &term) { return term.kind == Term::Kind::Computed; });
      if (!(poison && isComputed) && !equal(before, after))
        return false;
    }
    return admitted >= 50;
  }

  template <typename T>
  bool keepsBits(const Rule &rule, Type type) {
    using Bits = std::conditional_t<sizeof(T) == 4, int32_t, int64_t>;
    // The reference is itself half an ulp off, so 3 stays within 4.
    int ulps = rule.supersedes() ? 3 : 0;
    return agree<T>(
        rule, [&] { return drawFloat<T>(); },
        [&](T x) { return Constant(FloatAttr::get(type, APFloat(x))); },
        [&](T a, T b) {
          if (std::isnan(a) || std::isnan(b))
            return std::isnan(a) && std::isnan(b);
          if (hasAny(rule.pattern.flags, Flags::NSZ) && a == b)
            return true;
          return std::signbit(a) == std::signbit(b) &&
                 std::abs(std::bit_cast<Bits>(a) - std::bit_cast<Bits>(b)) <=
                     ulps;
        });
  }

  /// A NaN must stay one, and no special value may become a number. An infinity
  /// may become NaN, as it does in `inf * (2 + -1)`; validation catches that.
  bool holdsOverReals(const Rule &rule) {
    auto draw = [&]() -> double {
      return random() % 16 ? drawModerate() : random() % 2 ? NAN : -INFINITY;
    };
    auto toConstant = [&](double x) {
      Constant machine(builder.getF64FloatAttr(x));
      return machine.number ? Constant(*machine.number) : machine;
    };
    return agree<double>(rule, draw, toConstant, [](double a, double b) {
      if (!std::isfinite(a) || !std::isfinite(b))
        return !std::isfinite(a) && !std::isfinite(b);
      return std::abs(a - b) <= 1e-12 * (1 + std::abs(a));
    });
  }

  /// Guards see the tightest facts: each variable's own value.
  bool holdsOnIntegers(const Rule &rule) {
    constexpr unsigned widths[] = {1, 3, 5, 8, 8, 11}, enough = 250;
    unsigned admitted = 0;
    for (unsigned round = 0; round < 20000 && admitted < enough; ++round) {
      IntegerTrial trial;
      for (const TypeVariable &type : rule.types)
        trial.types.push_back(builder.getIntegerType(
            type.fixed == "i1" ? 1 : widths[random() % std::size(widths)]));
      for (const Rule::Variable &variable : rule.variables)
        trial.values.push_back(
            drawInteger(getBitWidth(trial.types[variable.type])));
      std::optional<Integer> before = trial.evaluate(rule.pattern);
      if (!before || before->poison)
        continue;

      std::deque<std::pair<Constant, IntegerFacts>> known;
      for (Integer value : trial.values) {
        APInt bits(value.width, value.getUnsigned());
        auto &[constant, facts] = known.emplace_back(
            IntegerAttr::get(builder.getIntegerType(value.width), bits), bits);
        trial.bindings.push_back({&constant, &facts});
      }
      if (!llvm::all_of(rule.guards, [&](const Guard &guard) {
            return guard.holds(trial.bindings, trial.types);
          }))
        continue;
      std::optional<Integer> after = trial.evaluate(rule.replacement);
      if (after && (after->poison || after->value != before->value))
        return false;
      admitted += after.has_value();
    }
    return admitted >= 50;
  }

  bool holds(const Rule &rule) {
    if (rule.kind == Rule::Kind::Real ||
        hasAny(rule.pattern.flags, Flags::Contract))
      return holdsOverReals(rule);
    if (rule.types[rule.pattern.type].kind != TypeVariable::Kind::Float)
      return holdsOnIntegers(rule);
    return keepsBits<float>(rule, builder.getF32Type()) &&
           keepsBits<double>(rule, builder.getF64Type()) &&
           holdsOverReals(rule);
  }

  MLIRContext context{MLIRContext::Threading::DISABLED};
  Builder builder{&context};
  std::mt19937_64 random{1};
};
} // namespace

TEST_F(BuiltinRulesTest, AllHold) {
  ASSERT_FALSE(getBuiltinRules().empty());
  llvm::StringSet<> names;
  for (const Rule &rule : getBuiltinRules()) {
    EXPECT_TRUE(holds(rule)) << rule.name;
    EXPECT_TRUE(names.insert(rule.name).second) << rule.name;
  }
}

TEST_F(BuiltinRulesTest, WrongRulesAreCaught) {
  StringRef text = R"(superopt-rules 1
    exact zero: arith.addf(x, 0) => x
    exact flip: arith.negf(arith.subf(x, y)) => arith.subf(y, x)
    exact inverse: arith.divf(x, c) => arith.mulf(x, arith.divf(1, c)) if c > 0
    exact fuse: arith.addf(arith.mulf(a, b), c) => math.fma(a, b, c)
    exact root: math.powf(x, 0.5) => math.sqrt(x)
    exact signed: arith.mulf<nnan, ninf>(x, 0) => 0
    exact halve: arith.divsi(x, 2) => arith.shrsi(x, 1)
    exact wraps: arith.cmpi<slt>(x, arith.addi(x, 1)) => true
    exact flag: arith.shrsi(arith.shli<nuw>(x, n), n) => x
    exact lossy: arith.index_cast(arith.index_cast(x)) => x
    exact range: arith.remui(x, c) => x if umax(x) <= unsigned(c)
    real cancel: arith.subf(x, x) => 0
    real square: math.sqrt(arith.mulf(x, x)) => x)";
  FailureOr<std::vector<Rule>> rules =
      parseRules({text, "wrong"}, [](const llvm::SMDiagnostic &) {});
  ASSERT_TRUE(succeeded(rules));
  for (const Rule &rule : *rules)
    EXPECT_FALSE(holds(rule)) << rule.name;
}

TEST_F(BuiltinRulesTest, FactsAdmitEveryResult) {
  constexpr unsigned width = 5;
  auto toBits = [](Integer x) { return APInt(x.width, x.getUnsigned()); };
  // A few values, and what is known of one that may be any of them.
  auto drawSet = [&](SmallVector<Integer> &values) {
    values = {drawInteger(width)};
    IntegerFacts facts(toBits(values[0]));
    while (random() % 3) {
      IntegerFacts next(toBits(values.emplace_back(drawInteger(width))));
      facts = {facts.bits.intersectWith(next.bits),
               facts.range.unionWith(next.range)};
    }
    return facts;
  };
  for (StringRef name :
       {"addi",           "subi",  "muli",  "andi",  "ori",   "xori",
        "minsi",          "maxsi", "minui", "maxui", "shli",  "shrsi",
        "shrui",          "divsi", "divui", "remsi", "remui", "mulsi_extended",
        "mului_extended", "cmpi",  "extsi", "extui", "trunci"}) {
    unsigned informative = 0;
    for (unsigned round = 0; round < 300; ++round) {
      Term term{.op = ScalarOp::lookup(("arith." + name).str())};
      DictionaryAttr properties;
      unsigned resultWidth = name.starts_with("ext") ? 8
                             : name == "trunci"      ? 3
                             : name == "cmpi"        ? 1
                                                     : width;
      if (name == "cmpi")
        properties = builder.getDictionaryAttr(builder.getNamedAttr(
            "predicate",
            builder.getI64IntegerAttr(term.predicate.emplace(random() % 10))));
      if (name.ends_with("extended"))
        term.result = random() % 2;

      SmallVector<Integer> left, right;
      IntegerFacts a = drawSet(left), b = drawSet(right);
      IntegerFacts facts = inferFacts(
          *term.op,
          ArrayRef<const IntegerFacts *>{&a, &b}.take_front(term.op->arity),
          properties, resultWidth, term.result.value_or(0));
      informative += !facts.range.isFullSet();
      for (Integer x : left) {
        for (Integer y : right) {
          auto result = reference::computeInteger(term, {x, y}, resultWidth);
          if (!result || result->poison)
            continue;
          APInt bits = toBits(*result);
          ASSERT_TRUE(facts.range.contains(bits) &&
                      facts.bits.One.isSubsetOf(bits) &&
                      !facts.bits.Zero.intersects(bits))
              << name.str() << " " << x.value << " " << y.value;
        }
      }
    }
    EXPECT_GT(informative, 10u) << name.str();
  }
}
