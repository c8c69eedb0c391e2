//===- BuiltinRulesTest.cpp - Every rule holds at the level it claims -----===//
//
// Both sides run on the host's arithmetic, which shares nothing with the
// folder.
//
//===----------------------------------------------------------------------===//

#include "superopt/Rules/Rule.h"

#include "mlir/IR/Builders.h"
#include "gtest/gtest.h"

#include <bit>
#include <cmath>
#include <random>

using namespace mlir;
using namespace mlir::superopt;

template <std::floating_point T>
static T compute(StringRef op, T a, T b, T c) {
  if (op == "maximumf" || op == "minimumf") {
    bool less = a < b || (a == b && std::signbit(a));
    return std::isunordered(a, b) ? NAN : less == (op == "minimumf") ? a : b;
  }
  using Wide = long double;
  static const llvm::StringMap<T (*)(T, T, T)> ops = {
      {"addf", [](T a, T b, T) { return a + b; }},
      {"subf", [](T a, T b, T) { return a - b; }},
      {"mulf", [](T a, T b, T) { return a * b; }},
      {"divf", [](T a, T b, T) { return a / b; }},
      {"negf", [](T a, T, T) { return -a; }},
      {"absf", [](T a, T, T) { return std::abs(a); }},
      {"fma", [](T a, T b, T c) { return std::fma(a, b, c); }},
      {"sqrt", [](T a, T, T) { return std::sqrt(a); }},
      {"rsqrt", [](T a, T, T) { return 1 / std::sqrt(a); }},
      {"exp", [](T a, T, T) { return std::exp(a); }},
      {"tanh", [](T a, T, T) { return std::tanh(a); }},
      {"powf", [](T a, T b, T) { return T(std::pow(Wide(a), Wide(b))); }},
      {"fpowi", [](T a, T b, T) { return T(std::pow(Wide(a), Wide(b))); }}};
  EXPECT_TRUE(ops.contains(op)) << "no reference for " << op.str();
  return ops.contains(op) ? ops.at(op)(a, b, c) : NAN;
}

static int8_t compute(StringRef op, int8_t a, int8_t b, int8_t c) {
  static const llvm::StringMap<int (*)(int, int)> ops = {
      {"addi", [](int a, int b) { return a + b; }},
      {"subi", [](int a, int b) { return a - b; }},
      {"muli", [](int a, int b) { return a * b; }},
      {"divsi", [](int a, int b) { return a / b; }},
      {"divui", [](int a, int b) { return uint8_t(a) / uint8_t(b); }},
      {"andi", [](int a, int b) { return a & b; }},
      {"ori", [](int a, int b) { return a | b; }},
      {"xori", [](int a, int b) { return a ^ b; }},
      {"shli", [](int a, int b) { return a << b; }},
      {"shrsi", [](int a, int b) { return a >> b; }},
      {"shrui", [](int a, int b) { return uint8_t(a) >> b; }}};
  if (op == "select")
    return a & 1 ? b : c;
  EXPECT_TRUE(ops.contains(op)) << "no reference for " << op.str();
  return ops.contains(op) ? ops.at(op)(a, b) : 0;
}

template <typename T>
static T evaluate(const Term &term, ArrayRef<T> values) {
  if (term.kind == Term::Kind::Variable)
    return values[term.variable];
  if (term.kind == Term::Kind::Literal)
    return term.literal.negativeZero
               ? T(-T(0))
               : term.literal.number.round(APFloat::IEEEdouble())
                     .convertToDouble();
  T x[3] = {};
  for (auto [i, operand] : llvm::enumerate(term.operands))
    x[i] = evaluate(operand, values);
  return compute(term.op->name.split('.').second, x[0], x[1], x[2]);
}

namespace {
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
    return random() % 2 ? double(random() % 41) - 20
                        : double(random() % 8000) / 999 - 4;
  }

  /// Whether the sides agree on all draws that pass the guards, and enough do.
  template <typename T>
  bool agree(const Rule &rule, auto draw, auto toConstant, auto equal) {
    unsigned admitted = 0;
    for (unsigned trial = 0; trial < 2000; ++trial) {
      SmallVector<T> values(rule.numVariables);
      for (T &value : values)
        value = draw();
      if (!llvm::all_of(rule.guards, [&](const Guard &guard) {
            return guard.holds(toConstant(values[guard.variable]));
          }))
        continue;
      ++admitted;
      if (!equal(evaluate<T>(rule.pattern, values),
                 evaluate<T>(rule.replacement, values)))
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

  bool holds(const Rule &rule) {
    if (rule.kind == Rule::Kind::Real)
      return holdsOverReals(rule);
    ScalarOp::Signature signature = rule.pattern.op->signature;
    if (signature == ScalarOp::Integer || signature == ScalarOp::Select)
      return agree<int8_t>(
          rule, [&] { return random(); },
          [&](int8_t x) { return Constant(builder.getI8IntegerAttr(x)); },
          std::equal_to<>());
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
  for (const Rule &rule : getBuiltinRules())
    EXPECT_TRUE(holds(rule)) << rule.name;
}

TEST_F(BuiltinRulesTest, WrongRulesAreCaught) {
  StringRef text = R"(superopt-rules 1
    exact zero: arith.addf(x, 0) => x
    exact flip: arith.negf(arith.subf(x, y)) => arith.subf(y, x)
    exact inverse: arith.divf(x, c) => arith.mulf(x, arith.divf(1, c)) if c > 0
    exact fuse: arith.addf(arith.mulf(a, b), c) => math.fma(a, b, c)
    exact root: math.powf(x, 0.5) => math.sqrt(x)
    exact halve: arith.divsi(x, 2) => arith.shrsi(x, 1)
    real cancel: arith.subf(x, x) => 0
    real square: math.sqrt(arith.mulf(x, x)) => x)";
  FailureOr<std::vector<Rule>> rules =
      parseRules({text, "wrong"}, [](const llvm::SMDiagnostic &) {});
  ASSERT_TRUE(succeeded(rules));
  for (const Rule &rule : *rules)
    EXPECT_FALSE(holds(rule)) << rule.name;
}
