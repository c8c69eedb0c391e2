//===- ControlFlowOps.cpp - The meaning of choices, loops and calls -------===//

#include "Interpreter.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::check;

/// Calls nest on the native stack.
constexpr unsigned maxCallDepth = 1000;

static Data gather(Frame &frame, ArrayRef<Slot> slots) {
  Data values;
  for (Slot slot : slots)
    values.push_back(frame.slots[slot]);
  return values;
}

static LogicalResult scatter(Frame &frame, ArrayRef<Slot> slots,
                             MutableArrayRef<Datum> values) {
  for (auto [slot, value] : llvm::zip_equal(slots, values))
    frame.slots[slot] = std::move(value);
  return success();
}

/// Picks `first` or `second` by `condition`.
static Scalar choose(const Scalar &condition, const Scalar &first,
                     const Scalar &second, const Format &format) {
  Scalar chosen = condition.getInteger() ? first : second;
  const Scalar &other = condition.getInteger() ? second : first;
  uint8_t flags = first.flags | second.flags;
  if (condition.is(Scalar::Undetermined))
    chosen.admit(other, format);
  // Where a choice is continuous, `fp=relaxed` may move the decision.
  double gap = std::abs(chosen.reference - other.reference);
  if (condition.is(Scalar::Close) && gap <= 4 * (chosen.bound + other.bound)) {
    chosen.bound = std::max(chosen.bound, other.bound);
    // A sum is judged by its bound, which covers both outcomes.
    if (flags & Scalar::Summed && condition.is(Scalar::Undetermined))
      chosen.flags = flags;
  }
  return chosen;
}

static Step translateSelect(arith::SelectOp op, Interpreter &interpreter) {
  Slots in = interpreter.getSlots(op->getOperands());
  Slot out = interpreter.getSlot(op);
  Format format = getFormat(op);
  if (!isa<ShapedType>(op.getType()))
    return [=](Frame &frame) {
      frame.getScalar(out) =
          choose(frame.getScalar(in[0]), frame.getScalar(in[1]),
                 frame.getScalar(in[2]), format);
      return success();
    };
  if (!isa<ShapedType>(op.getCondition().getType()))
    return interpreter.containBranches(op, [=](Frame &frame) {
      frame.slots[out] = frame.slots[in[frame.decide(op, in[0]) ? 1 : 2]];
      return success();
    });
  return [=](Frame &frame) {
    const Array &conditions = frame.getArray(in[0]);
    const Array &first = frame.getArray(in[1]), &second = frame.getArray(in[2]);
    if (first.sizes != conditions.sizes || second.sizes != conditions.sizes)
      return frame.fail(op, "has operands of different sizes");
    Array &result = frame.getArray(out) = Array::create(format, first.sizes);
    return forEachPoint(first.sizes, [&](const Indices &point) {
      result[point] = choose(conditions.read(point), first.read(point),
                             second.read(point), format);
      return success();
    });
  };
}

static Step translateIf(scf::IfOp op, Interpreter &interpreter) {
  Body bodies[] = {interpreter.translate(op.getElseRegion()),
                   interpreter.translate(op.getThenRegion())};
  Slot condition = interpreter.getSlot(op.getCondition());
  Slots results = interpreter.getSlots(op.getResults());
  auto formats = llvm::map_to_vector(op.getResults(), getFormat);
  bool hasElse = !op.getElseRegion().empty();
  bool canMerge = llvm::none_of(op.getResultTypes(), llvm::IsaPred<ShapedType>);
  return [=](Frame &frame) {
    auto run = [&](bool side, Data &values) {
      return side || hasElse ? bodies[side].run(frame, values) : success();
    };
    Data values;
    Scalar decision = frame.getScalar(condition);
    if (!canMerge || !decision.is(Scalar::Undetermined)) {
      if (failed(run(frame.decide(op, condition), values)))
        return failure();
      return scatter(frame, results, values);
    }

    // Admit both sides. The one that the source takes runs last, so that its
    // values stay in memory.
    llvm::SaveAndRestore speculating(frame.thread->speculating, true);
    bool taken = decision.getInteger();
    Data others;
    if (failed(run(!taken, others)) || failed(run(taken, values)))
      return failure();
    for (auto [value, other, format] : llvm::zip_equal(values, others, formats))
      value.scalar.admit(other.scalar, format);
    return scatter(frame, results, values);
  };
}

static Step translateSwitch(scf::IndexSwitchOp op, Interpreter &interpreter) {
  std::vector<Body> bodies;
  for (Region &region : op.getCaseRegions())
    bodies.push_back(interpreter.translate(region));
  bodies.push_back(interpreter.translate(op.getDefaultRegion()));
  return [op, bodies, cases = op.getCases(),
          selector = interpreter.getSlot(op.getArg()),
          results = interpreter.getSlots(op.getResults())](Frame &frame) {
    size_t index =
        llvm::find(cases, frame.decide(op, selector)) - cases.begin();
    Data values;
    if (failed(bodies[index].run(frame, values)))
      return failure();
    return scatter(frame, results, values);
  };
}

/// Treats `next`, which a loop carries on after `previous`, as an accumulator.
/// Bounds that are added up over many trips say nothing (that of a compensated
/// sum triples on each), so a trip adds only about one independent rounding.
static void carry(Scalar &next, const Scalar &previous, const Format &format) {
  double expected =
      std::hypot(previous.bound, 2 * format.getRoundingError(next.reference));
  next.bound = std::fmax(std::fmin(next.bound, expected),
                         std::abs(next.machine - next.reference));
  next.flags |= Scalar::Summed;
}

static Step translateFor(scf::ForOp op, Interpreter &interpreter) {
  Body body = interpreter.translate(op.getRegion());
  Slots operands = interpreter.getSlots(op.getOperands());
  Slots results = interpreter.getSlots(op.getResults());
  unsigned width = getFormat(op.getInductionVar()).width;
  bool isUnsigned = op.getUnsignedCmp();
  SmallVector<std::pair<unsigned, Format>> accumulators;
  for (OpResult result : op.getResults())
    if (interpreter.relaxed && result.getType().isFloat())
      accumulators.emplace_back(result.getResultNumber(), getFormat(result));

  return [=](Frame &frame) {
    // The extra bits keep the last increment from wrapping.
    auto getControl = [&](unsigned index) {
      APInt value(width, frame.decide(op, operands[index]), /*isSigned=*/true);
      return isUnsigned ? value.zext(width + 2) : value.sext(width + 2);
    };
    APInt index = getControl(0), end = getControl(1), step = getControl(2);
    if (index.slt(end) && !step.isStrictlyPositive())
      return frame.fail(op, "has a step that is not positive");
    ArrayRef<Slot> carried = body.getArguments().drop_front();
    Data values = gather(frame, ArrayRef(operands).drop_front(3));
    for (; index.slt(end); index += step) {
      frame.getScalar(body.getArguments()[0]) =
          Scalar::fromInteger(index.trunc(width).getSExtValue());
      (void)scatter(frame, carried, values);
      if (failed(body.run(frame, values)))
        return failure();
      for (auto &[number, format] : accumulators)
        carry(values[number].scalar, frame.getScalar(carried[number]), format);
    }
    return scatter(frame, results, values);
  };
}

static Step translateWhile(scf::WhileOp op, Interpreter &interpreter) {
  return [op, before = interpreter.translate(op.getBefore()),
          after = interpreter.translate(op.getAfter()),
          condition = interpreter.getSlot(op.getConditionOp().getCondition()),
          operands = interpreter.getSlots(op.getOperands()),
          results = interpreter.getSlots(op.getResults())](Frame &frame) {
    Data values = gather(frame, operands);
    while (succeeded(before.call(frame, values))) {
      values.erase(values.begin());
      if (!frame.decide(op, condition))
        return scatter(frame, results, values);
      if (failed(after.call(frame, values)))
        break;
    }
    return failure();
  };
}

static Step translateScope(Operation *op, Interpreter &interpreter) {
  return [body = interpreter.translate(op->getRegion(0)),
          results = interpreter.getSlots(op->getResults())](Frame &frame) {
    Data values;
    if (failed(body.run(frame, values)))
      return failure();
    return scatter(frame, results, values);
  };
}

static Step translateCall(func::CallOp op, Interpreter &interpreter) {
  auto callee =
      cast<func::FuncOp>(op.resolveCallableInTable(&interpreter.symbols));
  if (callee.isExternal())
    return [op](Frame &frame) {
      return frame.fail(op, "calls a function that has no body");
    };
  return [op, &function = interpreter.getFunction(callee),
          operands = interpreter.getSlots(op.getOperands()),
          results = interpreter.getSlots(op.getResults())](Frame &frame) {
    unsigned &depth = frame.thread->callDepth;
    if (depth == maxCallDepth)
      return frame.fail(op,
                        "nests more than " + Twine(maxCallDepth) + " calls");
    llvm::SaveAndRestore deeper(depth, depth + 1);
    Data values = gather(frame, operands);
    if (failed(function.call(*frame.thread, values)))
      return failure();
    return scatter(frame, results, values);
  };
}

Step check::translateControlFlowOp(Operation *op, Interpreter &interpreter) {
  if (auto select = dyn_cast<arith::SelectOp>(op))
    return translateSelect(select, interpreter);
  if (auto assertion = dyn_cast<cf::AssertOp>(op))
    return [op, slot = interpreter.getSlot(assertion.getArg())](Frame &frame) {
      return frame.getScalar(slot).getInteger()
                 ? success()
                 : frame.fail(op, "fails on these inputs");
    };
  Step step =
      TypeSwitch<Operation *, Step>(op)
          .Case([&](scf::IfOp op) { return translateIf(op, interpreter); })
          .Case([&](scf::IndexSwitchOp op) {
            return translateSwitch(op, interpreter);
          })
          .Case([&](scf::ForOp op) { return translateFor(op, interpreter); })
          .Case(
              [&](scf::WhileOp op) { return translateWhile(op, interpreter); })
          .Case<scf::ExecuteRegionOp, memref::AllocaScopeOp>(
              [&](auto) { return translateScope(op, interpreter); })
          .Case([&](func::CallOp op) { return translateCall(op, interpreter); })
          .Default(nullptr);
  return step ? interpreter.containBranches(op, std::move(step)) : nullptr;
}
