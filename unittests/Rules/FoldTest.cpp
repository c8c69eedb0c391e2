//===- FoldTest.cpp - Folding and rounding, against the host --------------===//

#include "superopt/Rules/ScalarOps.h"

#include "mlir/IR/Builders.h"
#include "gtest/gtest.h"

#include <bit>
#include <cmath>
#include <random>

using namespace mlir;
using namespace mlir::superopt;

namespace {
struct FoldTest : testing::Test {
  /// Folds on as many of `operands` as the op takes.
  TypedAttr foldBits(StringRef name, ArrayRef<TypedAttr> operands) {
    const ScalarOp &op = *ScalarOp::lookup(name);
    std::vector<Constant> constants(operands.begin(), operands.end());
    SmallVector<const Constant *> pointers;
    for (unsigned i = 0; i < op.arity; ++i)
      pointers.push_back(&constants[i]);
    auto result = fold(op, pointers, nullptr, operands[0].getType());
    return result ? result->bits : nullptr;
  }

  float drawFloat() {
    const float special[] = {0, 1, 2, 0.5, 2.5, INFINITY, 1e-45, 3e38, NAN};
    float sign = random() % 2 ? 1 : -1;
    if (random() % 3 == 0)
      return sign * special[random() % std::size(special)];
    return random() % 2 ? sign * float(random() % 100000) / 9973
                        : std::bit_cast<float>(uint32_t(random()));
  }

  MLIRContext context{MLIRContext::Threading::DISABLED};
  Builder builder{&context};
  std::mt19937 random{1};
};
} // namespace

TEST_F(FoldTest, FloatOpsAreCorrectlyRounded) {
  using T = long double;
#define FUNCTION(name)                                                         \
  {                                                                            \
    "math." #name, [](T a, T, T) { return std::name(a); }                      \
  }
  const std::pair<StringRef, T (*)(T, T, T)> ops[] = {
      {"arith.addf", [](T a, T b, T) { return a + b; }},
      {"arith.subf", [](T a, T b, T) { return a - b; }},
      {"arith.mulf", [](T a, T b, T) { return a * b; }},
      {"arith.divf", [](T a, T b, T) { return a / b; }},
      {"arith.remf", [](T a, T b, T) { return std::fmod(a, b); }},
      {"math.fma", [](T a, T b, T c) -> T { return std::fmaf(a, b, c); }},
      {"math.powf", [](T a, T b, T) { return std::pow(a, b); }},
      {"math.atan2", [](T a, T b, T) { return std::atan2(a, b); }},
      {"math.rsqrt", [](T a, T, T) { return 1 / std::sqrt(a); }},
      {"math.roundeven", [](T a, T, T) { return std::nearbyint(a); }},
      FUNCTION(acos),
      FUNCTION(acosh),
      FUNCTION(asin),
      FUNCTION(asinh),
      FUNCTION(atan),
      FUNCTION(atanh),
      FUNCTION(cbrt),
      FUNCTION(ceil),
      FUNCTION(cos),
      FUNCTION(cosh),
      FUNCTION(erf),
      FUNCTION(erfc),
      FUNCTION(exp),
      FUNCTION(exp2),
      FUNCTION(expm1),
      FUNCTION(floor),
      FUNCTION(log),
      FUNCTION(log10),
      FUNCTION(log1p),
      FUNCTION(log2),
      FUNCTION(round),
      FUNCTION(sin),
      FUNCTION(sinh),
      FUNCTION(sqrt),
      FUNCTION(tan),
      FUNCTION(tanh),
      FUNCTION(trunc)};
#undef FUNCTION
  auto get = [&](float x) -> TypedAttr { return builder.getF32FloatAttr(x); };
  for (auto [name, reference] : ops) {
    for (unsigned trial = 0; trial < 300; ++trial) {
      float a = drawFloat(), b = drawFloat(), c = drawFloat();
      float expected = reference(a, b, c);
      ASSERT_TRUE(foldBits(name, {get(a), get(b), get(c)}) ==
                  (std::isnan(expected) ? nullptr : get(expected)))
          << name.str() << " of " << a << ", " << b << ", " << c;
    }
  }
}

TEST_F(FoldTest, IntegerOpsAgreeOnAllFourBitValues) {
  using R = std::optional<int>;
  constexpr R poison = std::nullopt;
  for (int a = -8; a < 8; ++a) {
    for (int b = -8; b < 8; ++b) {
      int ua = a & 15, ub = b & 15;
      bool traps = b == 0 || (a == -8 && b == -1);
      const std::pair<StringRef, R> cases[] = {
          {"arith.addi", a + b},
          {"arith.subi", a - b},
          {"arith.muli", a * b},
          {"arith.andi", a & b},
          {"arith.ori", a | b},
          {"arith.xori", a ^ b},
          {"arith.maxsi", std::max(a, b)},
          {"arith.maxui", std::max(ua, ub)},
          {"arith.minsi", std::min(a, b)},
          {"arith.minui", std::min(ua, ub)},
          {"arith.divsi", traps ? poison : a / b},
          {"arith.remsi", traps ? poison : a % b},
          {"arith.ceildivsi", traps ? poison : int(std::ceil(1.0 * a / b))},
          {"arith.floordivsi", traps ? poison : int(std::floor(1.0 * a / b))},
          {"arith.divui", b == 0 ? poison : ua / ub},
          {"arith.remui", b == 0 ? poison : ua % ub},
          {"arith.ceildivui", b == 0 ? poison : (ua + ub - 1) / ub},
          {"arith.shli", ub >= 4 ? poison : a << ub},
          {"arith.shrsi", ub >= 4 ? poison : a >> ub},
          {"arith.shrui", ub >= 4 ? poison : ua >> ub},
          {"math.ipowi", a == 0 && b < 0 ? poison : int(std::pow(a, b))},
          {"math.absi", std::abs(a)},
          {"math.ctpop", std::popcount(unsigned(ua))},
          {"math.ctlz", std::countl_zero(uint8_t(ua)) - 4},
          {"math.cttz", std::countr_zero(unsigned(ua | 16))}};
      auto get = [&](int x) -> TypedAttr {
        return IntegerAttr::get(builder.getI4Type(), APInt(4, x & 15));
      };
      for (auto [name, expected] : cases)
        ASSERT_TRUE(foldBits(name, {get(a), get(b)}) ==
                    (expected ? get(*expected) : nullptr))
            << name.str() << " of " << a << ", " << b;
    }
  }
}

TEST_F(FoldTest, RationalsRoundAsTheHostDoes) {
  for (unsigned trial = 0; trial < 5000; ++trial) {
    float a = drawFloat(), b = drawFloat();
    if (!std::isfinite(a) || !std::isfinite(b) || a == 0 || b == 0)
      continue;
    Rational x{APFloat(a)}, y{APFloat(b)};
    auto round = [](const Rational &exact) {
      return roundRational(exact.str(), APFloat::IEEEsingle()).convertToFloat();
    };
    ASSERT_EQ(round(x / y), a / b);
    ASSERT_EQ(round(x * y), a * b);
    ASSERT_EQ(round(x - y), a - b);
  }
}

TEST(Rational, RoundsAtTheEndsOfAFormat) {
  auto half = [](StringRef text) {
    return roundRational(text, APFloat::IEEEhalf())
        .bitcastToAPInt()
        .getZExtValue();
  };
  EXPECT_EQ(half("65519"), 0x7bffu);
  EXPECT_EQ(half("65520"), 0x7c00u);
  EXPECT_EQ(half("-1e9999"), 0xfc00u);
  EXPECT_EQ(half("1/33554432"), 0u);
  EXPECT_EQ(half("1/33554431"), 1u);
  EXPECT_EQ(half("3/33554432"), 2u);
  EXPECT_EQ(half("-1e-9999"), 0x8000u);
}
