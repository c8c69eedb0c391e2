//===- SamplerTest.cpp - Where samples fall -------------------------------===//

#include "superopt/Numerics/Sampler.h"
#include "Programs.h"

#include "gtest/gtest.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::numerics;

static size_t countSamples(const Samples &samples,
                           function_ref<bool(ArrayRef<Cell>)> predicate) {
  return llvm::count_if(llvm::seq(samples.size()), [&](size_t index) {
    return predicate(samples[index]);
  });
}

TEST(Sampler, StaysInItsRangesAndReachesTheirEnds) {
  Domain domains[] = {{f32, InputRange{0.25, 1.25}},
                      {f64, InputRange{.hi = -3}},
                      {{nullptr, 32}, InputRange{-5, 1000}}};
  Sampler sampler(domains, 1);
  Samples mixed = sampler.drawMixed({}, 2000);
  for (const Samples &samples : {mixed, sampler.drawAround(mixed, 0.5, 2000)})
    EXPECT_EQ(samples.size(), countSamples(samples, [](ArrayRef<Cell> x) {
                return x[0].real >= 0.25 && x[0].real <= 1.25 &&
                       x[1].real <= -3 && x[2].integer >= -5 &&
                       x[2].integer <= 1000;
              }));
  EXPECT_TRUE(countSamples(mixed, [](auto x) { return x[0].real == 0.25; }));
  EXPECT_TRUE(countSamples(mixed, [](auto x) { return x[0].real == 1.25; }));
  EXPECT_TRUE(countSamples(mixed, [](auto x) { return x[2].integer == 1000; }));
}

TEST(Sampler, KeepsTheUpperHalfOfAnUnsignedRange) {
  EXPECT_EQ(Domain({nullptr, 8}, InputRange{0, 127}).getFirst(), 0);
  EXPECT_EQ(Domain({nullptr, 8}, InputRange{0, 255}).getFirst(), -128);
  EXPECT_EQ(Domain({nullptr, 1}, InputRange{0, 1}).getFirst(), -1);
}

TEST(Sampler, CoversTheHardCases) {
  SmallVector<Domain> domains(2, Domain(f32, std::nullopt));
  Samples samples = Sampler(domains, 1).drawMixed({}, 2000);
  for (double value : {0.0, 0x1p-149, -f32.getLargest(), double(INFINITY)})
    EXPECT_TRUE(
        countSamples(samples, [&](auto x) { return x[1].real == value; }));
  EXPECT_TRUE(
      countSamples(samples, [](auto x) { return std::isnan(x[0].real); }));
  EXPECT_GT(countSamples(samples,
                         [](auto x) {
                           double gap = std::abs(x[0].real / x[1].real - 1);
                           return gap > 0 && gap < 1e-4;
                         }),
            50u);
}

TEST(Sampler, EnumeratesSixteenBits) {
  Domain domain(bf16, std::nullopt);
  // One NaN stands for all 254.
  EXPECT_EQ(Sampler(domain, 0).enumerate().size(), 65536u - 253);
}

TEST(Sampler, FindsAThinBand) {
  // 1 / (1 + 2^x) is subnormal only for x between 126 and 128.
  ProgramBuilder b(f32, 1);
  Slot one = b.constant(1);
  b.add(Opcode::DivF,
        {one, b.add(Opcode::AddF, {one, b.add(Opcode::Exp2, {0})})});
  Samples ends = makeSample({1});
  ends.append(Cell{.real = 1e10});
  Samples probes =
      findBoundaries(b.program, Domain(f32, std::nullopt), ends, 64);
  EXPECT_TRUE(countSamples(
      probes, [](auto x) { return x[0].real > 126 && x[0].real < 128; }));
}
