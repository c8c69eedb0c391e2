//===- BoundTest.cpp - Rigorous bounds against evaluation -----------------===//

#include "../../lib/Numerics/Bound.h"
#include "Programs.h"

#include <gtest/gtest.h>

using namespace mlir::superopt;
using namespace mlir::superopt::numerics;
using enum Opcode;

/// The bound, or infinity if there is none within `atol`.
static double bound(const Program &source, const Program &form,
                    llvm::ArrayRef<InputRange> ranges, double atol) {
  llvm::SmallVector<Domain> domains;
  for (InputRange range : ranges)
    domains.emplace_back(source.front().type, range);
  auto findings = llvm::expectedToOptional(
      boundError(source, form, domains, Budget{0, atol}));
  return findings && findings->isValid ? findings->worst.error : INFINITY;
}

// A chord's error peaks inside the range, where only the higher coefficients of
// the function's series can find it.
TEST(BoundTest, HoldsAndIsTightForEveryFunction) {
  for (Opcode function :
       {Acos,  Acosh, Asin,  Asinh, Atan, Atanh, Cbrt, Cos,
        Cosh,  Erf,   Erfc,  Exp,   Exp2, ExpM1, Log,  Log10,
        Log1p, Log2,  Rsqrt, Sin,   Sinh, Sqrt,  Tan,  Tanh}) {
    InputRange range =
        function == Acosh ? InputRange{1.25, 2} : InputRange{0.125, 0.875};
    ProgramBuilder source(f64, 1), form(f64, 1);
    source.add(function, {0});
    double first = evaluate(source.program, range.lo);
    double slope =
        (evaluate(source.program, range.hi) - first) / (range.hi - range.lo);
    form.add(Fma, {0, form.constant(slope),
                   form.constant(first - slope * range.lo)});
    double error = 0;
    for (int step = 0; step <= 2000; ++step) {
      double x = range.lo + (range.hi - range.lo) * step / 2000;
      error = std::max(error, std::abs(evaluate(form.program, x) -
                                       evaluate(source.program, x)));
    }
    SCOPED_TRACE(int(function));
    double found = bound(source.program, form.program, range, error * 1.00001);
    EXPECT_GE(found, error);
    EXPECT_LE(found, error * 1.00001);
    EXPECT_EQ(bound(source.program, form.program, range, error * 0.99999),
              INFINITY);
  }
}

TEST(BoundTest, CountsRoundingAndTheErrorOfAnEstimate) {
  ProgramBuilder source(f32, 2), form(f32, 2);
  source.add(DivF, {0, 1});
  Slot reciprocal = form.add(Reciprocal, {1});
  form.program[reciprocal].instruction = lookupInstruction("vrcpps");
  form.add(MulF, {0, reciprocal});
  InputRange ranges[] = {{1, 2}, {1, 2}};
  double documented = 2 * 0x1.8p-12;
  double found = bound(source.program, form.program, ranges, documented * 1.1);
  EXPECT_GT(found, documented);
  EXPECT_LT(found, INFINITY);
  EXPECT_EQ(bound(source.program, form.program, ranges, documented), INFINITY);
  // The source's own last rounding is up to 2^-24.
  EXPECT_LT(bound(source.program, source.program, ranges, 0x1.2p-23), INFINITY);
  EXPECT_EQ(bound(source.program, source.program, ranges, 0x1p-25), INFINITY);
}

TEST(BoundTest, FindsAFaultAtOneInput) {
  ProgramBuilder source(f32, 1), form(f32, 1);
  source.add(NegF, {0});
  Slot equal = form.add(CmpF, {0, form.constant(f32.round(0.3))});
  form.program[equal].type = {nullptr, 1};
  form.program[equal].immediate.integer = 1; // Ordered and equal.
  form.add(Select, {equal, 0, form.add(NegF, {0})});
  EXPECT_EQ(bound(source.program, form.program, InputRange{0, 1}, 0.1),
            INFINITY);
  EXPECT_LT(bound(source.program, form.program, InputRange{0.5, 1}, 0.1),
            INFINITY);
}

// Just below 2^23 a sum is rounded to halves, and not to integers.
TEST(BoundTest, KnowsTheFinerSpacingBelowAPowerOfTwo) {
  ProgramBuilder source(f32, 1), form(f32, 1);
  source.add(MulF, {0, source.constant(0)});
  Slot large = form.constant(0x1p23);
  Slot rounded = form.add(SubF, {form.add(AddF, {0, large}), large});
  form.add(Fma, {rounded, rounded, rounded});
  ASSERT_EQ(evaluate(form.program, -0.5), -0.25);
  EXPECT_EQ(bound(source.program, form.program, InputRange{-1, 0.125}, 0.1),
            INFINITY);
}
