//===- ApproximationsTest.cpp - Each rung has its documented error --------===//
//
// Validation would silently skip a broken rung, and programs would just get
// slower. So each is run here, on the host's floats and against its libm.
//
//===----------------------------------------------------------------------===//

#include "superopt/Dialect/Superopt/IR/Superopt.h"
#include "superopt/Math/Implementation.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "llvm/ADT/TypeSwitch.h"
#include "gtest/gtest.h"

#include <array>
#include <cmath>

using namespace mlir;
using namespace mlir::superopt;

constexpr float infinity = std::numeric_limits<float>::infinity();

/// Runs a block of f32 and i32 ops. An estimate is its true value, rounded.
static float interpret(Block &block, float argument) {
  auto toBits = [](float x) { return llvm::bit_cast<uint32_t>(x); };
  DenseMap<Value, uint32_t> values{{block.getArgument(0), toBits(argument)}};
  uint32_t result = 0;
  for (Operation &op : block) {
    uint32_t bits[3] = {};
    for (auto [index, operand] : llvm::enumerate(op.getOperands()))
      bits[index] = values.at(operand);
    auto [a, b, c] = llvm::bit_cast<std::array<float, 3>>(bits);
    auto estimate = [&](ApproxOp op) {
      StringRef function = lookupInstruction(op.getInstruction())->function;
      return function == "rcp" ? 1 / a : std::exp2(a);
    };
    result =
        llvm::TypeSwitch<Operation *, uint32_t>(&op)
            .Case([&](arith::ConstantOp op) -> uint32_t {
              if (auto number = dyn_cast<FloatAttr>(op.getValue()))
                return toBits(number.getValue().convertToFloat());
              return cast<IntegerAttr>(op.getValue()).getInt();
            })
            .Case([&](arith::CmpFOp op) {
              return arith::applyCmpPredicate(op.getPredicate(), APFloat(a),
                                              APFloat(b));
            })
            .Case([&](arith::AddFOp) { return toBits(a + b); })
            .Case([&](arith::SubFOp) { return toBits(a - b); })
            .Case([&](arith::MulFOp) { return toBits(a * b); })
            .Case([&](arith::DivFOp) { return toBits(a / b); })
            .Case([&](arith::SelectOp) { return bits[bits[0] ? 1 : 2]; })
            .Case([&](arith::BitcastOp) { return bits[0]; })
            .Case([&](arith::SubIOp) { return bits[0] - bits[1]; })
            .Case([&](arith::ShLIOp) { return bits[0] << bits[1]; })
            .Case([&](arith::ShRSIOp) { return int32_t(bits[0]) >> bits[1]; })
            .Case([&](math::AbsFOp) { return toBits(std::abs(a)); })
            .Case([&](math::CopySignOp) { return toBits(std::copysign(a, b)); })
            .Case([&](math::FmaOp) { return toBits(std::fma(a, b, c)); })
            .Case([&](ApproxOp op) { return toBits(estimate(op)); })
            .DefaultUnreachable();
    values[op.getResult(0)] = result;
  }
  return llvm::bit_cast<float>(result);
}

namespace {
struct ApproximationsTest : testing::Test {
  ApproximationsTest() {
    context
        .loadDialect<arith::ArithDialect, math::MathDialect, SuperoptDialect>();
    block.addArgument(Float32Type::get(&context), loc);
  }

  /// Makes the rung `name` of `OpT` the function under test.
  template <typename OpT>
  void load(StringRef name, StringRef targetName = "x86-64-v3") {
    Target target = *Target::get(targetName, [&] { return emitError(loc); });
    block.clear();
    OpBuilder builder(&context);
    builder.setInsertionPointToEnd(&block);
    Operation *op = OpT::create(builder, loc, block.getArgument(0));
    SmallVector<Implementation> ladder = getApproximations(op, target);
    op->erase();
    const auto *rung = llvm::find_if(
        ladder, [&](const Implementation &rung) { return rung.name == name; });
    ASSERT_NE(rung, ladder.end()) << name.str();
    rung->build(builder, loc, block.getArgument(0));
  }

  float at(float x) { return interpret(block, x); }

  /// Expects an error of at most `rtol * |reference| + atol` on [lo, hi].
  void expectClose(double (*reference)(double), double lo, double hi,
                   double rtol, double atol = 0) {
    constexpr int steps = 997;
    for (int step = 0; step <= steps; ++step) {
      float x = lo + (hi - lo) * step / steps;
      ASSERT_NEAR(at(x), reference(x), rtol * std::abs(reference(x)) + atol)
          << "at " << x;
    }
  }

  void expectLimits(float below, float above) {
    for (float far : {200.f, 1e10f, 3e38f, infinity}) {
      EXPECT_EQ(at(-far), below);
      EXPECT_EQ(at(far), above);
    }
    EXPECT_TRUE(std::isnan(at(NAN)));
  }

  MLIRContext context;
  Location loc = UnknownLoc::get(&context);
  Block block;
};

using Rungs = std::initializer_list<std::pair<std::string, double>>;
} // namespace

TEST_F(ApproximationsTest, Exponentials) {
  for (const auto &[degree, error] :
       Rungs{{"2", 2.1e-3}, {"3", 1.1e-4}, {"4", 3e-6}, {"5", 2e-7}}) {
    SCOPED_TRACE(degree);
    load<math::Exp2Op>("exp2.polynomial-" + degree + "-unclamped");
    expectClose(std::exp2, -125, 127.9, error);

    load<math::Exp2Op>("exp2.polynomial-" + degree);
    expectClose(std::exp2, -155, 127.9, error, 0x1p-149);
    expectLimits(0, infinity);

    // The rounding of log2(e) adds 1.4e-8 |x|.
    load<math::ExpOp>("exp.polynomial-" + degree + "-flushing");
    expectClose(std::exp, -100, 88.7, error + 1.4e-8 * 89, 2e-38);
    expectLimits(0, infinity);
  }
}

TEST_F(ApproximationsTest, RationalTanh) {
  for (const auto &[degrees, error] : Rungs{
           {"3-2", 5.1e-3}, {"5-4", 6.6e-5}, {"7-6", 1.6e-6}, {"9-8", 4e-7}}) {
    SCOPED_TRACE(degrees);
    load<math::TanhOp>("tanh.rational-" + degrees);
    expectClose(std::tanh, -11, 11, error);
    expectLimits(-1, 1);

    load<math::TanhOp>("tanh.rational-" + degrees + "-unclamped");
    expectClose(std::tanh, -3, 3, error);
  }
}

TEST_F(ApproximationsTest, TanhFromExponentials) {
  for (const auto &[degree, error] :
       Rungs{{"3", 5.5e-5}, {"4", 1.6e-6}, {"5", 3e-7}}) {
    SCOPED_TRACE(degree);
    load<math::TanhOp>("tanh.exp-" + degree);
    expectClose(std::tanh, -11, 11, 0, error);
    expectLimits(-1, 1);
  }
  load<math::TanhOp>("tanh.ex2-rcp", "sm_90a");
  expectClose(std::tanh, -11, 11, 0, 2e-7);
  expectLimits(-1, 1);
}
