//===- dsp-opt.cpp - The compiler's driver, and its one pass --------------===//

#include "DspDialect.h"

#include "superopt/Registration.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"

using namespace dsp;
using namespace mlir;

/// The same value in upstream's ops, or null for an op of another dialect.
static Value expand(Operation *op, OpBuilder &builder) {
  Location loc = op->getLoc();
  auto constant = [&](TypedAttr value) {
    return arith::ConstantOp::create(builder, loc, value);
  };
  if (auto mac = dyn_cast<MacOp>(op)) {
    Value product = arith::MulIOp::create(builder, loc, mac.getA(), mac.getB());
    return arith::AddIOp::create(builder, loc, product, mac.getC());
  }
  if (auto saturate = dyn_cast<SaturateOp>(op)) {
    int32_t limit = 1 << (saturate.getBits() - 1);
    Value raised =
        arith::MaxSIOp::create(builder, loc, saturate.getInput(),
                               constant(builder.getI32IntegerAttr(-limit)));
    return arith::MinSIOp::create(
        builder, loc, raised, constant(builder.getI32IntegerAttr(limit - 1)));
  }
  if (auto level = dyn_cast<LevelOp>(op)) {
    Value magnitude = math::AbsFOp::create(builder, loc, level.getInput());
    return arith::MinNumFOp::create(builder, loc, magnitude,
                                    constant(builder.getF32FloatAttr(1)));
  }
  return {};
}

namespace {
struct EmulatePass : PassWrapper<EmulatePass, OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(EmulatePass)

  StringRef getArgument() const override { return "dsp-emulate"; }
  StringRef getDescription() const override {
    return "Expands the dsp ops, for a machine that lacks them";
  }
  void getDependentDialects(DialectRegistry &registry) const override {
    registry.insert<arith::ArithDialect, math::MathDialect>();
  }

  void runOnOperation() override {
    IRRewriter rewriter(&getContext());
    getOperation()->walk([&](Operation *op) {
      rewriter.setInsertionPoint(op);
      if (Value expanded = expand(op, rewriter))
        rewriter.replaceOp(op, expanded);
    });
  }
};
} // namespace

int main(int argc, char **argv) {
  DialectRegistry registry;
  superopt::registerDialects(registry);
  superopt::registerPasses();

  registry.insert<DspDialect>();
  // A dialect's rules apply once it is loaded, so load ours for a program that
  // has none of its ops yet.
  registry.addExtension(+[](MLIRContext *context, arith::ArithDialect *) {
    context->loadDialect<DspDialect>();
  });
  PassRegistration<EmulatePass>();
  return asMainReturnCode(MlirOptMain(argc, argv, "dsp-opt\n", registry));
}
