//===- ReferenceTest.cpp - The reals, and the rules of judging ------------===//

#include "Programs.h"
#include "superopt/Numerics/Judge.h"
#include "superopt/Numerics/Sampler.h"

#include "gtest/gtest.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::numerics;
using enum Opcode;

static Reference getReference(const Program &source, ArrayRef<double> input) {
  return computeReferences(source, makeSample(input), std::nullopt).front();
}

/// Whether a form that gives `value` at `input` is valid there.
static bool accepts(const Program &source, ArrayRef<double> input, double value,
                    std::optional<Budget> budget = std::nullopt) {
  ProgramBuilder form(source.back().type, 0);
  form.constant(value);
  Samples samples = makeSample(input);
  return Judge(form.program, budget, /*margin=*/1)
      .examine(samples, computeReferences(source, samples, budget));
}

static Program makeRootDifference() {
  ProgramBuilder b(f32, 1);
  Slot root = b.add(Sqrt, {b.add(AddF, {0, b.constant(1)})});
  b.add(SubF, {root, b.add(Sqrt, {0})});
  return b.program;
}

static Program makeLogOfExp() {
  ProgramBuilder b(f32, 1);
  b.add(Log, {b.add(Exp, {0})});
  return b.program;
}

TEST(Reference, SurvivesCancellation) {
  Reference reference = getReference(makeRootDifference(), {1e8});
  EXPECT_EQ(reference.source, 0);
  EXPECT_NEAR(reference.ref, 4.9999999875e-5, 1e-18);
  // Half an ulp of each root, and the sum's 4 through the slope of its root.
  EXPECT_NEAR(reference.sourceBound, 2 * 0x1p-11 + 4 * 0.5e-4, 1e-9);
}

TEST(Reference, SurvivesOverflow) {
  Reference reference = getReference(makeLogOfExp(), {1000});
  EXPECT_EQ(reference.source, INFINITY);
  EXPECT_EQ(reference.ref, 1000);
  EXPECT_TRUE(reference.overflowed);
  EXPECT_FALSE(reference.isUnknown);
  EXPECT_TRUE(getReference(makeLogOfExp(), {0x1p100}).isUnknown);
}

TEST(Reference, TakesTheMachinesDecision) {
  // The sum rounds up to 1, and is below it over the reals.
  ProgramBuilder b(f32, 2);
  b.add(Floor, {b.add(AddF, {0, 1})});
  Reference reference = getReference(b.program, {1, -0x1p-40});
  EXPECT_EQ(reference.ref, 1);
  EXPECT_EQ(reference.sourceBound, 0);
}

TEST(Judge, RelaxedAllowsFourUlps) {
  for (Scalar type : {bf16, f32, f64}) {
    ProgramBuilder b(type, 2);
    b.add(MulF, {0, 1});
    double ulp = getUlp(6, *type.format);
    EXPECT_TRUE(accepts(b.program, {2, 3}, 6 + 4 * ulp));
    EXPECT_FALSE(accepts(b.program, {2, 3}, 6 + 5 * ulp));
  }
}

TEST(Judge, BudgetHoldsWhereTheSourceMeetsIt) {
  Program source = makeRootDifference();
  Budget budget = {1e-5, 0};
  EXPECT_TRUE(accepts(source, {0.0}, 1 + 0x1p-17, budget));
  EXPECT_FALSE(accepts(source, {0.0}, 1 + 0x1p-16, budget));
  // The source gives 0 here, so four times its bound of 1.2e-3 counts instead.
  EXPECT_TRUE(accepts(source, {1e8}, 0x1p-8, budget));
  EXPECT_FALSE(accepts(source, {1e8}, 0x1p-7, budget));
}

TEST(Judge, EitherAnswerIsRightAfterOverflow) {
  EXPECT_TRUE(accepts(makeLogOfExp(), {100}, 100));
  EXPECT_TRUE(accepts(makeLogOfExp(), {100}, INFINITY));
  EXPECT_FALSE(accepts(makeLogOfExp(), {100}, 88));
  EXPECT_FALSE(accepts(makeLogOfExp(), {100}, NAN));
}

TEST(Judge, OnlyOppositeInfinitiesMayBecomeOne) {
  for (Opcode opcode : {SubF, DivF}) {
    ProgramBuilder b(f32, 1);
    Slot square = b.add(MulF, {0, 0});
    b.add(opcode, {square, square});
    EXPECT_EQ(accepts(b.program, {0x1p100}, INFINITY), opcode == SubF);
  }
}

TEST(Judge, KeepsNaNAndInfinity) {
  ProgramBuilder b(f32, 1);
  b.add(Log, {0});
  Budget loose = {1, 1e30};
  EXPECT_TRUE(accepts(b.program, {-1}, NAN, loose));
  EXPECT_FALSE(accepts(b.program, {-1}, 0, loose));
  EXPECT_FALSE(accepts(b.program, {NAN}, INFINITY, loose));
  EXPECT_FALSE(accepts(b.program, {0.0}, -f32.getLargest(), loose));
  EXPECT_FALSE(accepts(b.program, {2}, INFINITY, loose));
  EXPECT_TRUE(accepts(b.program, {1}, -0.0));
}

TEST(Judge, KeepsAPoleThatRoundingReaches) {
  // The sum rounds to 1, and is beyond it over the reals.
  ProgramBuilder b(f32, 2);
  b.add(Atanh, {b.add(AddF, {0, 1})});
  EXPECT_TRUE(accepts(b.program, {1, 0x1p-40}, INFINITY));
  EXPECT_FALSE(accepts(b.program, {1, 0x1p-40}, NAN));
}

TEST(Judge, AlignsTheErrorsOfManyCalls) {
  // Six calls with alternating signs, each of which may be off by 4 ulps of 1.
  auto build = [](double ulps) {
    ProgramBuilder b(f32, 1);
    Slot sum = b.constant(0);
    for (int index = 0; index < 6; ++index) {
      Slot call = b.add(Exp, {0});
      b.program.back().ulps = ulps;
      sum = b.add(index % 2 ? SubF : AddF, {sum, call});
    }
    return b.program;
  };
  Program form = build(4);
  Samples samples = makeSample({0.125});
  Budget budget = {0, 1};
  Judge judge(form, budget, /*margin=*/1);
  judge.examine(samples, computeReferences(build(0), samples, budget));
  EXPECT_EQ(judge.getFindings().worst.error, 3 * 7 * 0x1p-23);
}

TEST(Reference, EstimatesAgreeWithMpfr) {
  auto build = [](Scalar type, Opcode function) {
    // function(x y) - 1 cancels, and its quotient by x magnifies that.
    ProgramBuilder b(type, 2);
    Slot value = b.add(function, {b.add(MulF, {0, 1})});
    b.add(DivF, {b.add(SubF, {value, b.constant(1)}), 0});
    return b.program;
  };
  constexpr double share = 0x1p-10;
  for (auto [type, function] : {std::pair(f32, Exp),
                                {f32, Cosh},
                                {f32, Tan},
                                {f64, Erf},
                                {f64, Log10},
                                {bf16, Sqrt}}) {
    Program program = build(type, function);
    SmallVector<Domain> domains(2, Domain(type, std::nullopt));
    Samples samples = Sampler(domains, 5).drawMixed(program, 1000);
    for (std::optional<Budget> budget :
         {std::optional<Budget>(), std::optional(Budget{1e-6, 0})}) {
      for (auto [got, want] :
           llvm::zip(estimateReferences(program, samples, budget, share),
                     computeReferences(program, samples, budget))) {
        if (isSameResult(got.ref, want.ref))
          continue;
        ASSERT_LE(want.getError(got.ref),
                  share * (budget ? getBudgetAllowance(*budget, got.ref)
                                  : getRelaxedAllowance(got, *type.format)));
        ASSERT_EQ(budget && got.misses(*budget),
                  budget && want.misses(*budget));
      }
    }
  }
}
