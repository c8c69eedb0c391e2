//===- NumericsTest.cpp - Right outputs pass and planted errors fail ------===//

#include "Fixture.h"

#include <cmath>
#include <random>

using namespace mlir;
using namespace mlir::superopt;
using Floats = std::vector<float>;

namespace {
class Numerics : public CheckTest {
protected:
  /// Loads a function of `%x`, `%y` and `%z` whose body defines `%r`.
  void loadScalar(unsigned arity, const Twine &body, StringRef type = "f32") {
    std::string arguments;
    for (char name : StringRef("xyz").take_front(arity))
      arguments +=
          (Twine(name == 'x' ? "%" : ", %") + Twine(name) + ": !t").str();
    load("!t = " + type + "\nfunc.func @main(" + arguments + ") -> !t {\n" +
         body + "\nreturn %r : !t\n}");
  }
};
} // namespace

static const Policy relaxed{true}, budget{true, Budget{1e-6, 1e-6}};

/// The value `ulps` steps above the positive `x`.
static float step(float x, int ulps) {
  return llvm::bit_cast<float>(llvm::bit_cast<int32_t>(x) + ulps);
}

static Floats drawNormal(size_t count, unsigned seed) {
  std::mt19937 generator(seed);
  std::normal_distribution<float> normal;
  Floats values(count);
  for (float &value : values)
    value = normal(generator);
  return values;
}

TEST_F(Numerics, StrictIsBitForBit) {
  loadScalar(2, "%r = arith.divf %x, %y : !t");
  EXPECT_TRUE(passes({1.f, 3.f}, {1.f / 3}));
  EXPECT_FALSE(passes({1.f, 3.f}, {step(1.f / 3, 1)}));
  EXPECT_FALSE(passes({1.f, 3.f}, {step(1.f / 3, -1)}));
  EXPECT_TRUE(passes({-0.f, 3.f}, {-0.f}));
  EXPECT_FALSE(passes({-0.f, 3.f}, {0.f}));
  EXPECT_TRUE(passes({0.f, 0.f}, {-NAN}));
  EXPECT_FALSE(passes({0.f, 0.f}, {INFINITY}));

  loadScalar(2, "%r = arith.divf %x, %y : !t", "f64");
  EXPECT_TRUE(passes({1., 3.}, {1. / 3}));
  EXPECT_FALSE(passes({1., 3.}, {std::nextafter(1. / 3, 1)}));

  // 1 + 2^-8 is a tie in bf16, and goes to even.
  loadScalar(2, "%r = arith.addf %x, %y : !t", "bf16");
  uint16_t one = 0x3f80, tiny = 0x3b80, next = 0x3f81;
  EXPECT_TRUE(passes({one, tiny}, {one}));
  EXPECT_FALSE(passes({one, tiny}, {next}));
}

TEST_F(Numerics, FmaRoundsOnce) {
  loadScalar(3, "%r = math.fma %x, %y, %z : !t");
  float x = 1 + 0x1p-12f; // Its square is a tie, which the addend breaks.
  EXPECT_TRUE(passes({x, x, 0x1p-100f}, {step(x * x, 1)}));
  EXPECT_FALSE(passes({x, x, 0x1p-100f}, {x * x}));
}

TEST_F(Numerics, MathOpsHaveFourUlpsThatPropagate) {
  loadScalar(1, "%r = math.exp %x : !t");
  float e = std::exp(1.0);
  EXPECT_TRUE(passes({1.f}, {step(e, 3)}));
  EXPECT_TRUE(passes({1.f}, {step(e, -3)}));
  EXPECT_FALSE(passes({1.f}, {step(e, 5)}));
  EXPECT_FALSE(passes({-INFINITY}, {step(0, 1)}));

  loadScalar(2, "%e = math.exp %x : !t\n%r = arith.subf %e, %y : !t");
  EXPECT_TRUE(passes({1.f, 2.718f}, {step(e, 3) - 2.718f}));
  EXPECT_FALSE(passes({1.f, 2.718f}, {step(e, 6) - 2.718f}));

  // `tanh` may be 1, where the domain of `asin` ends.
  loadScalar(1, "%t = math.tanh %x : !t\n%r = math.asin %t : !t");
  EXPECT_TRUE(passes({8.75f}, {std::asin(1.f)}));
  EXPECT_FALSE(passes({8.75f}, {1.5709f}));

  loadScalar(1, "%r = math.sqrt %x : !t");
  EXPECT_FALSE(passes({2.f}, {step(std::sqrt(2.f), 1)}));
}

TEST_F(Numerics, FastMathFlagsGiveTheirFreedom) {
  float x = 1 + 0x1p-12f, fused = std::fma(x, x, -1.f);
  auto loadWith = [&](StringRef flags) {
    loadScalar(2, "%p = arith.mulf %x, %x fastmath<" + flags + "> : !t\n" +
                      "%r = arith.addf %p, %y fastmath<" + flags + "> : !t");
  };
  loadWith("none");
  EXPECT_TRUE(passes({x, -1.f}, {0x1p-11f}));
  EXPECT_FALSE(passes({x, -1.f}, {fused}));
  EXPECT_FALSE(passes({NAN, 1.f}, {0.f}));
  loadWith("contract,nnan");
  EXPECT_TRUE(passes({x, -1.f}, {0x1p-11f}));
  EXPECT_TRUE(passes({x, -1.f}, {fused}));
  EXPECT_FALSE(passes({x, -1.f}, {0x1p-11f + 0x1p-22f}));
  EXPECT_TRUE(passes({NAN, 1.f}, {0.f}));
  EXPECT_EQ(verdict.undetermined, 1);
}

TEST_F(Numerics, InexactDecisionsMayGoEitherWay) {
  for (Policy each : {Policy(), relaxed, budget}) {
    policy = each;
    loadScalar(1, "%e = math.exp %x : !t\n%r = math.floor %e : !t");
    float log3 = std::log(3.0);
    EXPECT_TRUE(passes({log3}, {2.f}));
    EXPECT_TRUE(passes({log3}, {3.f}));
    EXPECT_FALSE(passes({log3}, {4.f}));
    EXPECT_FALSE(passes({1.f}, {3.f}));

    for (StringRef choice : {"%r = arith.select %c, %x, %y : !t",
                             "%r = scf.if %c -> !t { scf.yield %x : !t } else "
                             "{ scf.yield %y : !t }"}) {
      loadScalar(2,
                 "%e = math.exp %x : !t\n%c = arith.cmpf olt, %e, %y : !t\n" +
                     choice);
      EXPECT_TRUE(passes({log3, 3.f}, {log3}));
      EXPECT_TRUE(passes({log3, 3.f}, {3.f}));
      EXPECT_FALSE(passes({log3, 3.f}, {4.f}));
      EXPECT_FALSE(passes({1.f, 3.f}, {3.f}));
    }
  }
}

TEST_F(Numerics, ExactDecisionsDoNotMove) {
  policy = budget;
  loadScalar(2, "%q = arith.divf %x, %y : !t\n%r = math.floor %q : !t");
  EXPECT_TRUE(passes({41.f, 41.f}, {1.f}));
  EXPECT_FALSE(passes({41.f, 41.f}, {std::floor(41 * (1.f / 41))}));
}

TEST_F(Numerics, RelaxedFollowsTheSourcesErrorBound) {
  policy = relaxed;
  loadScalar(1, R"(%one = arith.constant 1.0 : !t
                   %next = arith.addf %x, %one : !t
                   %a = math.sqrt %next : !t
                   %b = math.sqrt %x : !t
                   %r = arith.subf %a, %b : !t)");
  EXPECT_TRUE(passes({1e8f}, {0.f}));
  EXPECT_TRUE(passes({1e8f}, {5e-5f}));
  EXPECT_FALSE(passes({1e8f}, {0.1f}));
  EXPECT_FALSE(passes({1.f}, {0.41422f}));
  EXPECT_FALSE(passes({NAN}, {0.f}));
  EXPECT_FALSE(passes({-2.f}, {0.f}));
  EXPECT_FALSE(passes({1.f}, {NAN}));
}

TEST_F(Numerics, EitherAnswerIsRightAfterOverflow) {
  loadScalar(1, "%e = math.exp %x : !t\n%r = math.log %e : !t");
  EXPECT_TRUE(passes({89.f}, {INFINITY}));
  EXPECT_FALSE(passes({89.f}, {89.f}));
  policy = relaxed;
  EXPECT_TRUE(passes({89.f}, {INFINITY}));
  EXPECT_TRUE(passes({89.f}, {89.f}));
  EXPECT_FALSE(passes({89.f}, {88.f}));
  EXPECT_TRUE(passes({1000.f}, {1000.f}));

  loadScalar(2, R"(%e = math.exp %x : !t
                   %p = arith.mulf %y, %y : !t
                   %r = arith.subf %e, %p : !t)");
  EXPECT_TRUE(passes({1000.f, 1e30f}, {NAN}));
  EXPECT_TRUE(passes({1000.f, 1e30f}, {INFINITY}));
  EXPECT_FALSE(passes({INFINITY, INFINITY}, {INFINITY}));

  loadScalar(1, "%r = math.exp %x : !t");
  EXPECT_FALSE(passes({1000.f}, {1.f}));
  EXPECT_FALSE(passes({1.f}, {INFINITY}));
}

TEST_F(Numerics, TheReferenceKnowsWhenItCancels) {
  policy = budget;
  loadScalar(2, "%s = arith.addf %x, %y : !t\n%r = arith.subf %s, %y : !t");
  EXPECT_TRUE(passes({1e21f, 2e38f}, {0.f}));
  EXPECT_TRUE(passes({1e21f, 2e38f}, {1e21f}));
  EXPECT_FALSE(passes({1.f, 1024.f}, {1.0001f}));

  policy = {true, Budget{1e-5, 0}};
  loadScalar(2, "%t = math.tanh %x : !t\n%r = arith.subf %y, %t : !t");
  EXPECT_TRUE(passes({19.1f, 1.f}, {5.14e-17f}));
}

TEST_F(Numerics, BudgetRejectsThePadeGelu) {
  policy = budget;
  loadScalar(1, R"(%half = arith.constant 0.5 : !t
                   %one = arith.constant 1.0 : !t
                   %k = arith.constant 0.044715 : !t
                   %s = arith.constant 0.7978845608 : !t
                   %three = arith.constant 3 : i64
                   %0 = math.fpowi %x, %three : !t, i64
                   %1 = arith.mulf %k, %0 : !t
                   %2 = arith.addf %x, %1 : !t
                   %3 = arith.mulf %s, %2 : !t
                   %4 = math.tanh %3 : !t
                   %5 = arith.addf %one, %4 : !t
                   %6 = arith.mulf %half, %x : !t
                   %r = arith.mulf %6, %5 : !t)");
  auto pade = [](double x) -> float {
    double u = 0.7978845608 * (x + 0.044715 * x * x * x), v = u * u;
    return x / 2 * (1 + (10 * v + 105) * u / (v * v + 45 * v + 105));
  };
  EXPECT_TRUE(passes({0.5f}, {pade(0.5)}));
  EXPECT_FALSE(passes({10.f}, {pade(10)}));
  EXPECT_EQ(verdict.worst->reference, "10");
  EXPECT_NEAR(verdict.worst->error, 3.875, 1e-3);
  EXPECT_NEAR(verdict.worst->allowance, 1.1e-5, 1e-9);
  EXPECT_TRUE(passes({1e20f}, {1e20f}));
  EXPECT_TRUE(passes({-1e20f}, {-9e-7f}));
  EXPECT_FALSE(passes({-1e20f}, {-2e-6f}));
  EXPECT_FALSE(passes({-1e20f}, {NAN}));
}

TEST_F(Numerics, FunctionAttributeOverridesThePolicy) {
  load(R"(func.func @main(%x: f32) -> f32
              attributes {superopt.numerics = {rtol = 1.0e-2}} {
            %r = arith.mulf %x, %x : f32
            return %r : f32
          })");
  EXPECT_TRUE(passes({3.f}, {9.05f}));
  EXPECT_FALSE(passes({3.f}, {9.1f}));
}

TEST_F(Numerics, FindsOnePoisonedElement) {
  load(R"(func.func @main(%x: memref<?xf32>, %y: memref<?xf32>) {
            linalg.abs ins(%x : memref<?xf32>) outs(%y : memref<?xf32>)
            return
          })");
  // Long enough to be shared among threads.
  Floats x = drawNormal(70000, 0), poison(x.size(), NAN), y = x;
  for (float &element : y)
    element = std::abs(element);
  EXPECT_FALSE(passes({x, poison}, {})) << "the write must not be overlooked";
  writtenArguments = {1};
  EXPECT_TRUE(passes({x, poison}, {y}));
  EXPECT_EQ(verdict.checked, 70000);
  y[69000] = NAN;
  EXPECT_FALSE(passes({x, poison}, {y}));
  EXPECT_EQ(verdict.worst->output, "argument 1");
  EXPECT_EQ(verdict.worst->index, SmallVector<int64_t>{69000});
  EXPECT_EQ(std::stof(verdict.worst->inputs[0].second), x[69000]);
}

TEST_F(Numerics, LinalgSumsTakeAnyOrder) {
  load(R"(func.func @main(%a: tensor<8x300xf32>, %b: tensor<300x8xf32>)
              -> tensor<8x8xf32> {
            %five = arith.constant dense<5.0> : tensor<8x8xf32>
            %c = linalg.matmul ins(%a, %b : tensor<8x300xf32>, tensor<300x8xf32>)
                outs(%five : tensor<8x8xf32>) -> tensor<8x8xf32>
            return %c : tensor<8x8xf32>
          })");
  Floats a = drawNormal(2400, 1), b = drawNormal(2400, 2);
  auto multiply = [&](uint32_t keptBits) {
    auto cut = [&](float x) {
      return llvm::bit_cast<float>(llvm::bit_cast<uint32_t>(x) & keptBits);
    };
    Floats c(64, 5);
    for (int i = 0; i < 64; ++i)
      for (int k = 299; k >= 0; --k)
        c[i] = std::fma(cut(a[i / 8 * 300 + k]), cut(b[k * 8 + i % 8]), c[i]);
    return c;
  };
  auto accepts = [&](const Floats &c) {
    return passes({{a, {8, 300}}, {b, {300, 8}}}, {{c, {8, 8}}});
  };
  Floats right = multiply(~0u), tf32 = multiply(~0u << 13), spoiled = right;
  EXPECT_TRUE(accepts(right));
  EXPECT_FALSE(accepts(tf32));
  spoiled[9] = NAN;
  EXPECT_FALSE(accepts(spoiled));

  policy = {true, Budget{2e-3, 0}};
  EXPECT_TRUE(accepts(tf32));
  for (auto [out, exact] : llvm::zip(spoiled, right))
    out = exact * 1.003f;
  EXPECT_FALSE(accepts(spoiled));
  EXPECT_FALSE(verdict.worst->index) << "only the norm is too large";
}

TEST_F(Numerics, OneElementCannotHideInTheNorm) {
  policy = {true, Budget{1e-2, 0}};
  load(
      R"(func.func @main(%x: tensor<?x1xf32>, %y: tensor<?xf32>) -> tensor<?xf32> {
            %r = linalg.reduce { arith.addf } ins(%x : tensor<?x1xf32>)
                outs(%y : tensor<?xf32>) dimensions = [1]
            return %r : tensor<?xf32>
          })");
  Floats ones(1000, 1), sums(1000, 2);
  EXPECT_TRUE(passes({{ones, {1000, 1}}, ones}, {sums}));
  sums[7] = 2.3;
  EXPECT_FALSE(passes({{ones, {1000, 1}}, ones}, {sums}));
  EXPECT_EQ(verdict.worst->index, SmallVector<int64_t>{7});
}

TEST_F(Numerics, SixteenBitSumsAccumulateInF32) {
  load(R"(func.func @main(%x: tensor<?xf16>) -> tensor<f16> {
            %zero = arith.constant dense<0.0> : tensor<f16>
            %r = linalg.reduce { arith.addf } ins(%x : tensor<?xf16>)
                outs(%zero : tensor<f16>) dimensions = [0]
            return %r : tensor<f16>
          })");
  std::vector<uint16_t> threes(2000, 0x4200);
  EXPECT_TRUE(passes({threes}, {uint16_t(0x6ddc)}));  // 6000
  EXPECT_FALSE(passes({threes}, {uint16_t(0x6f25)})); // 7316
}

TEST_F(Numerics, LoopsKeepACompensatedSum) {
  loadScalar(2, R"(%zero = arith.constant 0.0 : !t
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %n = arith.constant 10000 : index
    %r, %last = scf.for %i = %c0 to %n step %c1
        iter_args(%sum = %x, %lost = %zero) -> (!t, !t) {
      %term = arith.subf %y, %lost : !t
      %next = arith.addf %sum, %term : !t
      %taken = arith.subf %next, %sum : !t
      %error = arith.subf %taken, %term : !t
      scf.yield %next, %error : !t, !t
    })");
  for (Policy each : {Policy(), relaxed, budget}) {
    policy = each;
    EXPECT_TRUE(passes({1e8f, 1.f}, {100010000.f}));
    EXPECT_FALSE(passes({1e8f, 1.f}, {1e8f}));
  }
}
