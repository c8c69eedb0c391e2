//===- EvaluatorTest.cpp - Machine values ---------------------------------===//

#include "Programs.h"
#include "superopt/Numerics/Reference.h"
#include "superopt/Numerics/Sampler.h"

#include "gtest/gtest.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::numerics;

constexpr auto nearest = APFloat::rmNearestTiesToEven;

static APFloat applyWithAPFloat(Opcode opcode, ArrayRef<Cell> input,
                                Scalar type) {
  SmallVector<APFloat> x;
  for (Cell cell : input) {
    bool inexact;
    x.emplace_back(cell.real).convert(*type.format, nearest, &inexact);
  }
  switch (opcode) {
  case Opcode::AddF:
    return x[0] + x[1];
  case Opcode::MulF:
    return x[0] * x[1];
  case Opcode::DivF:
    return x[0] / x[1];
  case Opcode::Maximum:
    return llvm::maximum(x[0], x[1]);
  case Opcode::MinNum:
    return llvm::minimumnum(x[0], x[1]);
  default:
    x[0].fusedMultiplyAdd(x[1], x[2], nearest);
    return x[0];
  }
}

TEST(Evaluator, ExactOpsAgreeWithAPFloat) {
  using enum Opcode;
  for (Scalar type : {f16, bf16, f32, f64}) {
    SmallVector<Domain> domains(3, Domain(type, std::nullopt));
    Samples samples = Sampler(domains, 7).drawMixed({}, 4000);
    for (Opcode opcode : {AddF, MulF, DivF, Maximum, MinNum, Fma}) {
      ProgramBuilder builder(type, 3);
      builder.add(opcode, {0, 1, 2});
      Evaluator evaluator(builder.program);
      for (size_t first = 0; first < samples.size();
           first += Evaluator::numLanes) {
        unsigned size = evaluator.run(samples, first);
        for (unsigned lane = 0; lane < size; ++lane) {
          double got = evaluator.getResult()[lane].real;
          double want = applyWithAPFloat(opcode, samples[first + lane], type)
                            .convertToDouble();
          ASSERT_TRUE(isSameResult(got, want)) << got << " for " << want;
          ASSERT_TRUE(got != 0 || std::signbit(got) == std::signbit(want));
        }
      }
    }
  }
}

TEST(Evaluator, NarrowFmaRoundsOnce) {
  ProgramBuilder builder(bf16, 3);
  builder.add(Opcode::Fma, {0, 1, 2});
  // 17 * 17 = 289 is halfway between two floats; the addend breaks the tie.
  EXPECT_EQ(evaluate(builder.program, {17, 17, 0x1p-100}), 290);
  EXPECT_EQ(evaluate(builder.program, {17, 17, 0}), 288);
}

TEST(Evaluator, IntegersWrapAndShiftInTheirWidth) {
  auto apply = [](Opcode opcode, int64_t a, int64_t b) {
    ProgramBuilder builder({nullptr, 8}, 2);
    builder.add(opcode, {0, 1});
    Samples samples(2);
    samples.append({{.integer = a}, {.integer = b}});
    Evaluator evaluator(builder.program);
    evaluator.run(samples, 0);
    return evaluator.getResult()->integer;
  };
  EXPECT_EQ(apply(Opcode::AddI, 100, 100), -56);
  EXPECT_EQ(apply(Opcode::ShRUI, -2, 1), 127);
  EXPECT_EQ(apply(Opcode::ShRSI, -2, 1), -1);
  EXPECT_EQ(apply(Opcode::DivSI, -7, 2), -3);
  EXPECT_EQ(apply(Opcode::DivUI, -7, 2), 124);
  EXPECT_EQ(apply(Opcode::MaxUI, -1, 5), -1);
  EXPECT_EQ(apply(Opcode::CountLeadingZeros, 5, 0), 5);
}

// The machine values of these come from series, and the references from MPFR.
TEST(Evaluator, FunctionsAreCorrectlyRounded) {
  using enum Opcode;
  Domain domain(f32, std::nullopt);
  Samples samples = Sampler(domain, 3).drawMixed({}, 3000);
  for (Opcode opcode :
       {Exp,   Exp2, ExpM1, Tanh, Erf,   Log,  Log2, Log1p, Sin,  Cos,
        Rsqrt, Atan, Asin,  Acos, Log10, Sinh, Cosh, Tan,   Erfc, Cbrt}) {
    ProgramBuilder builder(f32, 1);
    builder.add(opcode, {0});
    for (auto [index, reference] : llvm::enumerate(
             computeReferences(builder.program, samples, Budget{1, 1})))
      ASSERT_TRUE(isSameResult(reference.source, float(reference.ref)))
          << int(opcode) << " at " << samples[index][0].real;
  }
}

TEST(Evaluator, CoarseBoundHidesTheErrorOfSeries) {
  using enum Opcode;
  Domain domain(f64, std::nullopt);
  Samples samples = Sampler(domain, 3).drawMixed({}, 3000);
  for (Opcode opcode :
       {Exp,   Exp2, ExpM1, Tanh, Erf,   Log,  Log2, Log1p, Sin,  Cos,
        Rsqrt, Atan, Asin,  Acos, Log10, Sinh, Cosh, Tan,   Erfc, Cbrt}) {
    ProgramBuilder builder(f64, 1);
    builder.add(opcode, {0});
    builder.program.back().ulps = Step::coarseUlps;
    for (auto [index, reference] : llvm::enumerate(
             computeReferences(builder.program, samples, Budget{1, 1})))
      ASSERT_TRUE(isSameResult(reference.source, reference.ref) ||
                  reference.getError(reference.source) <=
                      Step::coarseUlps / 2 * getUlp(reference.ref, *f64.format))
          << int(opcode) << " at " << samples[index][0].real;
  }
}

TEST(Evaluator, CoarseBoundHidesTheErrorOfPowersAndAngles) {
  SmallVector<Domain> domains(2, Domain(f64, std::nullopt));
  Samples samples = Sampler(domains, 3).drawMixed({}, 3000);
  for (Opcode opcode : {Opcode::PowF, Opcode::Atan2}) {
    ProgramBuilder builder(f64, 2);
    builder.add(opcode, {0, 1});
    for (auto [index, reference] : llvm::enumerate(computeReferences(
             coarsen(builder.program), samples, Budget{1, 1})))
      ASSERT_TRUE(isSameResult(reference.source, reference.ref) ||
                  reference.getError(reference.source) <=
                      Step::coarseUlps / 2 * getUlp(reference.ref, *f64.format))
          << samples[index][0].real << ", " << samples[index][1].real;
  }
}

static Program makeLibraryCall(Opcode opcode, Scalar type = f32) {
  ProgramBuilder builder(type, 1);
  builder.add(opcode, {0});
  builder.program.back().ulps = 4;
  return builder.program;
}

TEST(Evaluator, LibraryErrsByItsBoundAndNoMore) {
  for (Scalar type : {f16, f32, f64}) {
    Program rsqrt = makeLibraryCall(Opcode::Rsqrt, type);
    double ulp = getUlp(0.25, *type.format);
    EXPECT_EQ(evaluate(rsqrt, {16}, 1), 0.25 + 4 * ulp);
    EXPECT_EQ(evaluate(rsqrt, {16}, -1), 0.25 - 4 * ulp);
    // 1/3 is no float, so each side has less than 4 whole ulps.
    EXPECT_EQ(evaluate(rsqrt, {9}, 1) - evaluate(rsqrt, {9}, -1), 7 * ulp);
  }
}

TEST(Evaluator, LibraryKeepsSpecialCases) {
  for (int direction : {-1, 1}) {
    Program exp = makeLibraryCall(Opcode::Exp);
    EXPECT_EQ(evaluate(exp, {-INFINITY}, direction), 0);
    EXPECT_EQ(evaluate(exp, {0.0}, direction), 1);
    EXPECT_GE(evaluate(exp, {-120}, direction), 0);
    Program tanh = makeLibraryCall(Opcode::Tanh);
    EXPECT_EQ(evaluate(tanh, {-100}, direction), -1);
    EXPECT_LE(evaluate(tanh, {9}, direction), 1);
    EXPECT_EQ(evaluate(makeLibraryCall(Opcode::Log), {1}, direction), 0);
  }
}

TEST(Evaluator, EstimatesFlushSubnormals) {
  auto estimate = [](Opcode opcode, StringRef name, double x) {
    ProgramBuilder builder(f32, 1);
    builder.add(opcode, {0});
    builder.program.back().instruction = lookupInstruction(name);
    return evaluate(builder.program, {x});
  };
  EXPECT_EQ(estimate(Opcode::Exp2, "ex2.approx.f32", -130), 0x1p-130);
  EXPECT_EQ(estimate(Opcode::Exp2, "ex2.approx.ftz.f32", -130), 0);
  EXPECT_EQ(estimate(Opcode::Rsqrt, "rsqrt.approx.f32", 0x1p-130), 0x1p65);
  EXPECT_EQ(estimate(Opcode::Rsqrt, "rsqrt.approx.ftz.f32", 0x1p-130),
            INFINITY);
}
