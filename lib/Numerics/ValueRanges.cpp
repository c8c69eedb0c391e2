//===- ValueRanges.cpp - The ranges of SSA values -------------------------===//

#include "superopt/Dialect/RVSDG/IR/Skeleton.h"
#include "superopt/Dialect/RVSDG/IR/Values.h"
#include "superopt/Dialect/Superopt/IR/Superopt.h"
#include "superopt/DialectSuperoptInterface.h"
#include "superopt/Numerics/FloatRange.h"
#include "superopt/Numerics/Tape.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::numerics;

/// Whether `op`, which is on a state chain, may write to any memory.
static bool mayWrite(Operation *op) {
  auto writes = [](const MemoryEffects::EffectInstance &effect) {
    return isa<MemoryEffects::Write>(effect.getEffect());
  };
  return op
      ->walk<WalkOrder::PreOrder>([&](Operation *nested) {
        auto effect = dyn_cast<rvsdg::EffectOp>(nested);
        if (!effect)
          return isa<rvsdg::WriteOp>(nested) ? WalkResult::interrupt()
                                             : WalkResult::advance();
        if (!rvsdg::getSkeletonRegions(effect).empty())
          return WalkResult::advance();
        auto effects = getEffectsRecursively(effect.getPayload());
        return !effects || llvm::any_of(*effects, writes)
                   ? WalkResult::interrupt()
                   : WalkResult::skip();
      })
      .wasInterrupted();
}

/// Whether nothing can have been written before `op` reads. Any write counts,
/// since arguments may alias.
static bool readsInitialMemory(Operation *op) {
  while (true) {
    if (Operation *previous = op->getOperand(0).getDefiningOp()) {
      op = previous;
      if (mayWrite(op))
        return false;
    } else if (Operation *parent = rvsdg::getSkeletonParent(op)) {
      op = parent;
      if (!isa<rvsdg::GammaOp>(op) && mayWrite(op))
        return false;
    } else {
      return op->getParentOp()->getBlock()->isEntryBlock() &&
             isa<FunctionOpInterface>(op->getParentOp()->getParentOp());
    }
  }
}

/// The input of a `linalg` op that `argument` is an element of, or null.
static Value getBodyInput(BlockArgument argument) {
  Block *block = argument.getOwner();
  auto op = dyn_cast_if_present<linalg::LinalgOp>(
      block->getParent() ? block->getParentOp() : nullptr);
  if (!op || argument.getArgNumber() >= op.getNumDpsInputs())
    return {};
  Value input = op.getMatchingOpOperand(argument)->get();
  if (!isa<MemRefType>(input.getType()))
    return input;
  auto effect = dyn_cast<rvsdg::EffectOp>(op->getParentOp());
  return effect && readsInitialMemory(effect) ? input : Value();
}

/// The value that `leaf` takes its elements from, as they first were, or null.
static Value getOrigin(Value leaf) {
  Operation *op = leaf.getDefiningOp();
  if (!op)
    return getBodyInput(cast<BlockArgument>(leaf));
  if (auto read = dyn_cast<rvsdg::ReadOp>(op))
    return readsInitialMemory(op) ? read.getBuffer() : Value();
  Operation *payload = op;
  if (auto effect = dyn_cast<rvsdg::EffectOp>(op))
    payload = effect.getPayload();
  if (isa<tensor::ExtractOp, tensor::ExtractSliceOp, tensor::CollapseShapeOp,
          tensor::ExpandShapeOp, tensor::CastOp>(payload))
    return payload->getOperand(0);
  if (payload != op &&
      isa<memref::LoadOp, affine::AffineLoadOp, vector::LoadOp>(payload) &&
      readsInitialMemory(op))
    return payload->getOperand(0);
  return {};
}

/// The least and greatest of `elements`, unless one is NaN.
static std::optional<InputRange> getExtremes(DenseFPElementsAttr elements) {
  InputRange range{INFINITY, -INFINITY};
  for (const APFloat &element : elements) {
    if (element.isNaN())
      return std::nullopt;
    double number = FloatAttr::getValueAsDouble(element);
    range = {std::min(range.lo, number), std::max(range.hi, number)};
  }
  return elements.empty() ? std::nullopt : std::optional(range);
}

static bool hasFastMath(Operation *op) {
  auto flagged = dyn_cast<arith::ArithFastMathInterface>(op);
  arith::FastMathFlagsAttr flags =
      flagged ? flagged.getFastMathFlagsAttr() : nullptr;
  return flags && flags.getValue() != arith::FastMathFlags::none;
}

/// The bounds that a dialect gives `result`, whatever its op's operands are.
static std::optional<InputRange> askDialect(OpResult result) {
  Operation *op = result.getOwner();
  Type type = result.getType();
  auto *hooks = dyn_cast_if_present<DialectSuperoptInterface>(op->getDialect());
  if (!hooks || !rvsdg::isValueOp(op) || hasFastMath(op) ||
      !op->getDiscardableAttrDictionary().empty() ||
      !(rvsdg::isData(type) || rvsdg::isPlainTensor(type)) ||
      !isa<FloatType>(getElementTypeOrSelf(type)))
    return std::nullopt;

  SmallVector<OperandFacts> operands;
  for (Type operand : op->getOperandTypes()) {
    OperandFacts &facts = operands.emplace_back(operand);
    Type element = getElementTypeOrSelf(operand);
    if (element.isSignlessIntOrIndex())
      facts.integers = llvm::ConstantRange::getFull(
          element.isIndex() ? 64 : element.getIntOrFloatBitWidth());
  }
  FloatBounds bounds =
      hooks->inferFloatBounds({op->getName(), op->getAttrDictionary(), operands,
                               result.getResultNumber(), type});
  if (bounds.mayBeNaN || !(bounds.min <= bounds.max))
    return std::nullopt;
  return InputRange{bounds.min, bounds.max};
}

std::optional<InputRange> numerics::getLeafRange(Value leaf) {
  while (Value origin = getOrigin(leaf))
    leaf = origin;
  if (auto constant = leaf.getDefiningOp<arith::ConstantOp>()) {
    auto elements = dyn_cast<DenseFPElementsAttr>(constant.getValue());
    return elements ? getExtremes(elements) : std::nullopt;
  }
  if (auto result = dyn_cast<OpResult>(leaf))
    return askDialect(result);
  auto argument = cast<BlockArgument>(leaf);
  if (!argument.getOwner()->getParent() || !argument.getOwner()->isEntryBlock())
    return std::nullopt;
  auto function = dyn_cast_if_present<FunctionOpInterface>(
      argument.getOwner()->getParentOp());
  if (!function || argument.getArgNumber() >= function.getNumArguments())
    return std::nullopt;
  return getRange(function, argument.getArgNumber()).value_or(std::nullopt);
}

/// The values that the range of `value` follows from.
static ValueRange getInputs(Value value) {
  Operation *op = value.getDefiningOp();
  return isConeOp(op) ? ValueRange(getElementOperands(op)) : ValueRange();
}

FloatRange FloatRanges::compute(Value value) const {
  std::optional<Scalar> type = Scalar::get(value.getType());
  if (!type)
    return {};
  TypedAttr constant = rvsdg::getSplatConstant(value);
  if (auto real = dyn_cast_if_present<FloatAttr>(constant))
    return FloatRange::get(real.getValueAsDouble());
  if (!type->format) {
    auto integer = dyn_cast_if_present<IntegerAttr>(constant);
    if (integer && integer.getValue().isSignedIntN(53))
      return FloatRange::get(double(integer.getValue().getSExtValue()));
    double limit = std::ldexp(1.0, int(type->width) - 1);
    return FloatRange::get(-limit, limit);
  }

  Operation *op = value.getDefiningOp();
  if (!isConeOp(op)) {
    std::optional<InputRange> declared = getLeafRange(value);
    return declared ? FloatRange::get(*declared, *type) : FloatRange();
  }
  if (isa<rvsdg::ViewOp>(op))
    return known.at(op->getOperand(0));
  std::optional<Opcode> opcode = getOpcode(op);
  if (!opcode || isa<ApproxOp>(op) || hasFastMath(op))
    return {};

  auto operands = llvm::map_to_vector(
      op->getOperands(), [&](Value operand) { return known.at(operand); });
  if (opcode == Opcode::UIToFP && operands[0].lo < 0) {
    std::optional<Scalar> from = Scalar::get(op->getOperand(0).getType());
    operands[0] =
        FloatRange::get(0, from ? std::ldexp(1.0, int(from->width)) : INFINITY);
  }
  return applyRounded(*opcode, *type, operands,
                      /*isSquare=*/operands.size() > 1 &&
                          op->getOperand(0) == op->getOperand(1));
}

FloatRange FloatRanges::get(Value value) {
  // Each value, and whether its inputs are done.
  SmallVector<std::pair<Value, bool>> stack = {{value, false}};
  while (!stack.empty()) {
    auto [next, isReady] = stack.pop_back_val();
    if (isReady) {
      known[next] = compute(next);
    } else if (known.try_emplace(next).second) {
      stack.emplace_back(next, true);
      for (Value input : getInputs(next))
        stack.emplace_back(input, false);
    }
  }
  return known.at(value);
}
