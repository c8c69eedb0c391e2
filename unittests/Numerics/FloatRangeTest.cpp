//===- FloatRangeTest.cpp - Ranges hold what ops give ---------------------===//

#include "superopt/Numerics/FloatRange.h"
#include "Programs.h"
#include "superopt/Numerics/Sampler.h"

#include "gtest/gtest.h"

#include <random>

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::numerics;
using enum Opcode;

/// Draws ranges for the operands, and evaluates `opcode` inside them.
static void checkSoundness(Opcode opcode, unsigned arity, Scalar type) {
  Domain domain(type, std::nullopt);
  Samples pool = Sampler(domain, 3).drawMixed({}, 400);
  const double special[] = {0.0, -0.0, 1, -1, 2, 3, -3, INFINITY, -INFINITY};
  std::mt19937 random(static_cast<unsigned>(opcode));
  auto draw = [&] {
    return random() % 3 ? pool[random() % pool.size()][0].real
                        : special[random() % std::size(special)];
  };
  ProgramBuilder builder(type, arity);
  builder.add(opcode, llvm::to_vector<3>(llvm::seq<Slot>(arity)));
  for (int trial = 0; trial < 150 * int(arity * arity); ++trial) {
    // Each range is the hull of three points, so one is usually inside.
    SmallVector<std::array<double, 3>> points;
    SmallVector<FloatRange> operands(arity, FloatRange::getEmpty());
    for (FloatRange &operand : operands) {
      double x = draw();
      switch (random() % 4) {
      case 0:
        points.push_back({x, x, x});
        break;
      case 1:
        points.push_back({x, type.round(x + 1), type.round(x + 2.5)});
        break;
      default:
        points.push_back({x, draw(), draw()});
      }
      for (double point : points.back())
        operand = operand.join(FloatRange::get(point));
    }
    FloatRange range = applyRounded(opcode, type, operands);
    for (int pick = 0; pick < 4; ++pick) {
      auto input = llvm::map_to_vector(
          points, [&](auto &three) { return three[random() % 3]; });
      double result = evaluate(builder.program, input);
      ASSERT_TRUE(range.contains(result))
          << "opcode " << int(opcode) << " at " << input.front() << ", "
          << input.back() << " gives " << result << ", not in [" << range.lo
          << ", " << range.hi << "]";
    }
  }
}

TEST(FloatRange, HoldsEveryResult) {
  for (Scalar type : {f16, f32, f64}) {
    for (Opcode opcode :
         {NegF, AbsF,  Sqrt, Reciprocal, Acos,      Acosh, Asin,  Asinh,
          Atan, Atanh, Cbrt, Cos,        Cosh,      Erf,   Erfc,  Exp,
          Exp2, ExpM1, Log,  Log10,      Log1p,     Log2,  Rsqrt, Sin,
          Sinh, Tan,   Tanh, Ceil,       RoundEven, Floor, Round, Trunc})
      checkSoundness(opcode, 1, type);
    for (Opcode opcode : {AddF, SubF, MulF, DivF, CopySign, Minimum, Maximum,
                          MinNum, MaxNum, Atan2, PowF, RemF})
      checkSoundness(opcode, 2, type);
    checkSoundness(Fma, 3, type);
  }
}

TEST(FloatRange, IsTight) {
  auto range = [](double lo, double hi) { return FloatRange::get(lo, hi); };
  EXPECT_EQ(range(1, 2) - range(0, 1), range(0, 2));
  EXPECT_EQ(range(-1, 2) * range(3, 4), range(-4, 8));
  EXPECT_EQ(range(1, 2) / range(0, 4), range(0.25, INFINITY));
  EXPECT_EQ(applyExactly(MulF, {range(-3, 2), range(-3, 2)}, /*isSquare=*/true),
            range(0, 9));
  EXPECT_EQ(applyExactly(MinNum, {FloatRange(), range(6, 6)}),
            range(-INFINITY, 6));
  EXPECT_EQ(applyExactly(Exp, range(-INFINITY, 0)), range(0, 1));
  EXPECT_EQ(applyExactly(Tanh, FloatRange()), (FloatRange{-1, 1, true}));
  EXPECT_EQ(applyExactly(Sqrt, range(-1, 4)), (FloatRange{-0.0, 2, true}));
  EXPECT_EQ(applyExactly(Sin, range(0, 2)), range(0, 1));
  EXPECT_GT(applyExactly(Cos, range(-1.5, 1.5)).lo, 0.07);
}

TEST(FloatRange, RoundsOutwards) {
  FloatRange third = FloatRange::get(1) / FloatRange::get(3);
  EXPECT_EQ(third.lo, 1.0 / 3);
  EXPECT_EQ(third.hi, std::nextafter(1.0 / 3, 1));
  EXPECT_GT((FloatRange::get(1) + FloatRange::get(1e-30)).hi, 1);
  EXPECT_GT(applyExactly(Exp, FloatRange::get(-1e30)).hi, 0);
  // A library may overshoot.
  EXPECT_GT(applyRounded(Sin, f32, FloatRange()).hi, 1 + 4 * 0x1p-23);
}
