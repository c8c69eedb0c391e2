//===- DspDialect.cpp - The dialect, and what it tells superopt -----------===//

#include "DspDialect.h"

#include "superopt/DialectSuperoptInterface.h"

using namespace dsp;
using namespace mlir;
using namespace mlir::superopt;

#include "DspDialect.cpp.inc"

#define GET_OP_CLASSES
#include "DspOps.cpp.inc"

constexpr StringLiteral rules = R"(superopt-rules 1
exact fuse: arith.addi(arith.muli(a, b), c) => dsp.mac(a, b, c)
exact split: dsp.mac(a, b, c) => arith.addi(arith.muli(a, b), c)
exact fits: dsp.saturate{bits = 16 : i32}(x) => x if smin(x) >= -32768, smax(x) <= 32767
exact level: dsp.level(x) => x if not_nan(x), sign_clear(x), fmax(x) <= 1
)";

template <typename Op>
static bool is(OperationName name) {
  return name.getTypeID() == TypeID::get<Op>();
}

/// What `dsp.saturate` gives for the inputs in `input`.
static llvm::ConstantRange saturate(const ResultQuery &op,
                                    const llvm::ConstantRange &input) {
  unsigned bits = op.properties.getAs<IntegerAttr>("bits").getInt();
  return input.smax(APInt::getSignedMinValue(bits).sext(32))
      .smin(APInt::getSignedMaxValue(bits).sext(32));
}

namespace {
struct DspSuperoptInterface : DialectSuperoptInterface {
  using DialectSuperoptInterface::DialectSuperoptInterface;

  StringRef getRules() const override { return rules; }

  std::optional<double> getCost(const CostQuery &op) const override {
    // The multiplier has 32 bits, so a wider product is a routine.
    if (is<MacOp>(op.name) && op.elementType.getIntOrFloatBitWidth() > 32)
      return 40;
    return 1;
  }

  TypedAttr fold(const ResultQuery &op) const override {
    if (!is<LevelOp>(op.name))
      return {};
    APFloat input = cast<FloatAttr>(op.operands[0].constant).getValue();
    return FloatAttr::get(op.resultType, minimumnum(abs(input), APFloat(1.0f)));
  }

  // A range of one value folds the op too.
  std::optional<llvm::ConstantRange>
  inferIntegerRange(const ResultQuery &op) const override {
    if (!is<SaturateOp>(op.name))
      return std::nullopt;
    return saturate(op, *op.operands[0].integers);
  }

  FloatBounds inferFloatBounds(const ResultQuery &op) const override {
    if (!is<LevelOp>(op.name))
      return {};
    return {/*min=*/0, /*max=*/1, /*mayBeNaN=*/false};
  }
};
} // namespace

void DspDialect::initialize() {
  addOperations<
#define GET_OP_LIST
#include "DspOps.cpp.inc"
      >();
  addInterfaces<DspSuperoptInterface>();
}
