//===- FamiliesTest.cpp - Each approximation is as good as it expects -----===//
//
// The search would silently skip a broken one, and programs would just get
// slower. So each that claims a small share is validated here on its own.
//
//===----------------------------------------------------------------------===//

#include "superopt/Approximation/Approximation.h"
#include "superopt/Dialect/Superopt/IR/Superopt.h"
#include "superopt/Numerics/Validator.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "gtest/gtest.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::numerics;

namespace {
struct Case {
  StringRef op;
  InputRange range;
  /// The start of the name of a family that must be among the offers.
  StringRef family;
  bool isRelative = true;
};

struct FamiliesTest : testing::Test {
  FamiliesTest() {
    context
        .loadDialect<arith::ArithDialect, math::MathDialect, SuperoptDialect>();
  }

  void check(const Case &test, StringRef targetName, FloatType type,
             double tolerance) {
    SCOPED_TRACE((test.op + " on " + targetName).str());
    SCOPED_TRACE(type.getWidth());
    Location loc = UnknownLoc::get(&context);
    Platform platform{*Target::get(targetName, [&] { return emitError(loc); })};
    Block block;
    OpBuilder builder = OpBuilder(&context);
    builder.setInsertionPointToEnd(&block);
    Value x = block.addArgument(type, loc);
    Operation *op =
        builder.create(loc, builder.getStringAttr(test.op), x, Type(type));
    Value y = op->getResult(0);
    std::unique_ptr<Validator> validator = cantFail(Validator::create(
        y, y, Budget{tolerance, test.isRelative ? 1e-30 : tolerance},
        [&](Value) { return std::optional(test.range); }, platform));

    Demand demand{&platform.target, type,
                  FloatRange::get(test.range, *Scalar::get(type)),
                  validator->getLeeway(y, {{y, x}}).front(), 96};
    std::vector<Approximation> all = approximateOp(op, demand);
    // A fit's points would miss most of a range of many magnitudes.
    if (!isa<math::SqrtOp, math::RsqrtOp>(op))
      llvm::append_range(
          all, approximateCurve(Curve(cantFail(Tape::listFrom(x, y))), demand));
    bool hasFamily = false;
    for (const auto &[implementation, share] : all) {
      if (share > 0.5)
        continue;
      hasFamily |= StringRef(implementation.name).starts_with(test.family);
      Findings findings = cantFail(validator->validate(
          implementation.build(builder, loc, x), Validator::Effort::Screen));
      EXPECT_TRUE(findings.isValid)
          << implementation.name << " gives " << findings.worst.value << " at "
          << validator->describe(findings.worst.input);
    }
    EXPECT_TRUE(hasFamily) << "no " << test.family.str();
  }

  MLIRContext context;
};
} // namespace

TEST_F(FamiliesTest, Fits) {
  const Case cases[] = {
      {"math.exp", {}, "reduced-polynomial"},
      {"math.exp", {-1, 2}, "polynomial"},
      {"math.exp2", {-30, 30}, "reduced-polynomial"},
      {"math.expm1", {}, "reduced-polynomial"},
      {"math.log", {1e-30, INFINITY}, "reduced-polynomial"},
      {"math.log", {0.5, 2}, "polynomial"},
      {"math.log2", {-INFINITY, 0}, "reduced-polynomial"},
      {"math.log10", {1e-3, 1e3}, "reduced-polynomial"},
      {"math.log1p", {}, "reduced-polynomial"},
      {"math.tanh", {}, "quotient"},
      {"math.tanh", {}, "logistic", false},
      {"math.tanh", {}, "clamped-rational"},
      {"math.erf", {}, "clamped-"},
      {"math.erf", {}, "reduced-", false},
      {"math.sin", {-100, 100}, "reduced-polynomial"},
      {"math.cos", {-100, 100}, "reduced-polynomial", false},
      {"math.cos", {-1, 1}, "polynomial"},
      {"math.atan", {}, "reduced-"},
      {"math.asin", {}, "split"},
      {"math.asin", {-1, 1}, "halved", false},
      {"math.acos", {}, "halved"},
  };
  for (const Case &test : cases) {
    check(test, "x86-64-v3", Float32Type::get(&context), 1e-4);
    check(test, "sm_90a", Float64Type::get(&context), 1e-9);
  }
}

TEST_F(FamiliesTest, NewtonsMethod) {
  for (StringRef op : {"math.sqrt", "math.rsqrt"}) {
    for (FloatType type : {FloatType(Float32Type::get(&context)),
                           FloatType(Float64Type::get(&context))}) {
      double tolerance = type.isF64() ? 1e-14 : 2e-6;
      check({op, {1e-9, 1e9}, "vrsqrtps+"}, "x86-64-v3", type, tolerance);
      check({op, {1e-30, 1e30}, "reduced-"}, "generic", type, 1e-5);
      check({op, {1e-9, INFINITY}, "vrsqrt14"}, "x86-64-v4", type, tolerance);
      check({op, {1e-9, INFINITY}, "rsqrt.approx"}, "sm_90a", type, tolerance);
    }
  }
}

TEST_F(FamiliesTest, GpuEstimates) {
  const Case cases[] = {
      {"math.exp", {}, "ex2"},
      {"math.expm1", {}, "ex2", false},
      {"math.log", {1e-30, INFINITY}, "lg2", false},
      {"math.log1p", {}, "lg2", false},
      {"math.tanh", {}, "logistic-ex2", false},
      {"math.erf", {}, "ex2", false},
      {"math.sin", {-6, 6}, "sin.approx", false},
      {"math.cos", {-100, 100}, "reduced-cos.approx", false},
  };
  for (const Case &test : cases)
    check(test, "sm_90a", Float32Type::get(&context), 1e-4);
}
