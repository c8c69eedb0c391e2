//===- Clamps.cpp - Keeps quotients from becoming inf / inf ---------------===//

#include "Clamps.h"

#include "superopt/Dialect/RVSDG/IR/Values.h"
#include "superopt/Numerics/FloatRange.h"
#include "superopt/Numerics/Tape.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::numerics;

constexpr size_t maxCurveSize = 24;
/// The clamps that are tried are 1, 1.5, 2, 3, 4, 6 and so on, below 2 to this.
constexpr int maxExponent = 64;

namespace {
/// A function of one value.
struct Curve {
  Value input;
  /// Each follows its operands.
  SmallVector<Operation *> ops;

  /// The true result at `x`. Sets `overflows` if a value on the way is too
  /// large for `type`.
  FloatRange evaluate(double x, Scalar type, bool &overflows) const;
  /// A value with the sign of `sign` that the result is constant beyond.
  std::optional<double> findSaturation(double sign, Scalar type) const;
};
} // namespace

FloatRange Curve::evaluate(double x, Scalar type, bool &overflows) const {
  llvm::SmallDenseMap<Value, FloatRange> values = {{input, FloatRange::get(x)}};
  for (Operation *op : ops) {
    auto operands = llvm::map_to_vector(op->getOperands(), [&](Value operand) {
      auto constant =
          dyn_cast_if_present<FloatAttr>(rvsdg::getSplatConstant(operand));
      return constant ? FloatRange::get(constant.getValueAsDouble())
                      : values.at(operand);
    });
    FloatRange value = applyExactly(*getOpcode(op), operands);
    overflows |= !value.round(type).isFinite();
    values[op->getResult(0)] = value;
  }
  return values.at(ops.back()->getResult(0));
}

std::optional<double> Curve::findSaturation(double sign, Scalar type) const {
  // A quarter of an ulp, but no less than the doubles here can tell.
  double tolerance = std::ldexp(1.0, -std::min(type.getPrecision() + 2, 48));
  bool ignored = false;
  for (int step = 0; step < 2 * maxExponent; ++step) {
    double x = std::ldexp(step % 2 ? 1.5 * sign : sign, step / 2);
    bool overflows = false;
    FloatRange values = evaluate(x, type, overflows);
    if (overflows)
      break;
    for (double factor : {1.5, 2.0, 4.0})
      values = values.join(evaluate(factor * x, type, ignored));
    if (!values.isFinite() ||
        values.hi - values.lo > tolerance * values.getLeastMagnitude())
      continue;
    // What is left to converge may be hidden by the tolerance.
    overflows = false;
    evaluate(2 * x, type, overflows);
    return overflows ? x : 2 * x;
  }
  return std::nullopt;
}

/// The quotient as a function of the nearest value that is all it depends on,
/// or of an exponential's operand, whose clamp then serves that too.
static std::optional<Curve> findCurve(Operation *quotient,
                                      const DenseSet<Operation *> &relaxed) {
  std::optional<Curve> found;
  SmallVector<Operation *> ops;
  SetVector<Value> inputs;
  for (Operation *next = quotient; next && ops.size() < maxCurveSize;) {
    ops.insert(ops.begin(), next);
    inputs.remove(next->getResult(0));
    for (Value operand : next->getOperands())
      if (!rvsdg::getSplatConstant(operand))
        inputs.insert(operand);
    bool isExponential =
        getOpcode(next) == Opcode::Exp || getOpcode(next) == Opcode::Exp2;
    if (inputs.size() == 1 && (!found || isExponential)) {
      found = {inputs.front(), ops};
      if (isExponential)
        break;
    }
    // Opening the latest first, no op comes up twice.
    next = nullptr;
    for (Value input : inputs) {
      Operation *op = input.getDefiningOp();
      if (relaxed.contains(op) && op->getBlock() == quotient->getBlock() &&
          (!next || next->isBeforeInBlock(op)))
        next = op;
    }
  }
  return found;
}

static void clamp(Operation *quotient, const Curve &curve,
                  FloatRanges &ranges) {
  Scalar type = *Scalar::get(curve.input.getType());
  FloatRange range = ranges.get(curve.input);
  OpBuilder builder(quotient);
  Location loc = quotient->getLoc();
  Value input = curve.input;
  for (double end : {range.lo, range.hi}) {
    bool overflows = false;
    curve.evaluate(std::clamp(end, -type.getLargest(), type.getLargest()), type,
                   overflows);
    std::optional<double> limit =
        overflows ? curve.findSaturation(std::copysign(1.0, end), type)
                  : std::nullopt;
    if (!limit)
      continue;
    Value bound = rvsdg::createSplat(
        builder, loc, builder.getFloatAttr(getElementTypeOrSelf(input), *limit),
        input);
    input = end < 0
                ? Value(arith::MaximumFOp::create(builder, loc, input, bound))
                : arith::MinimumFOp::create(builder, loc, input, bound);
  }
  if (input == curve.input)
    return;
  // Other users of the ops on the way keep their true values.
  IRMapping clamped;
  clamped.map(curve.input, input);
  for (Operation *op : curve.ops)
    builder.clone(*op, clamped);
  quotient->replaceAllUsesWith(clamped.lookup(quotient));
}

void superopt::clampSaturatingQuotients(ArrayRef<Operation *> ops) {
  DenseSet<Operation *> relaxed;
  for (Operation *op : ops)
    if (getOpcode(op) && llvm::all_of(op->getOperandTypes(), [&](Type type) {
          return type == op->getResult(0).getType();
        }))
      relaxed.insert(op);
  FloatRanges ranges;
  auto mayBeInfinite = [&](Value value) {
    return ranges.get(value).mayBeInfinite();
  };
  for (Operation *op : ops)
    if (isa<arith::DivFOp>(op) &&
        llvm::all_of(op->getOperands(), mayBeInfinite))
      if (std::optional<Curve> curve = findCurve(op, relaxed))
        clamp(op, *curve, ranges);
}
