//===- Tape.cpp - From cones of pure values to programs -------------------===//

#include "superopt/Numerics/Tape.h"
#include "superopt/Dialect/RVSDG/IR/RVSDG.h"
#include "superopt/Dialect/RVSDG/IR/Values.h"
#include "superopt/Dialect/Superopt/IR/Superopt.h"
#include "superopt/Math/Implementation.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/StringSwitch.h"

#include <bit>

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::numerics;
using llvm::createStringError;
using llvm::Expected;

const Target &Platform::getTarget(Operation *op) const {
  bool onHost = hostScalars && target.isGpu() &&
                !isa<TensorType>(op->getResult(0).getType()) &&
                !op->getParentOfType<linalg::LinalgOp>();
  return onHost ? host : target;
}

bool numerics::isConeOp(Operation *op) {
  if (auto constant = dyn_cast_if_present<arith::ConstantOp>(op))
    return bool(rvsdg::getSplatConstant(constant));
  return op && (isa<rvsdg::ViewOp, ApproxOp>(op) ||
                isa_and_present<arith::ArithDialect, math::MathDialect>(
                    op->getDialect()));
}

bool numerics::isSummedConeOp(Operation *op) {
  return isConeOp(op) ||
         isa_and_present<rvsdg::ReduceOp, rvsdg::ContractOp>(op) ||
         (op && rvsdg::isRearrangement(op));
}

OperandRange numerics::getElementOperands(Operation *op) {
  return isa<rvsdg::ViewOp, tensor::ExpandShapeOp, tensor::ExtractSliceOp>(op)
             ? op->getOperands().take_front()
             : op->getOperands();
}

std::optional<Opcode> numerics::lookupOpcode(StringRef opName) {
  return llvm::StringSwitch<std::optional<Opcode>>(opName)
#define OPCODE(name, op, kind) .Case(op, Opcode::name)
#include "superopt/Numerics/Opcodes.def"
      .Default(std::nullopt);
}

std::optional<Opcode> numerics::getOpcode(Operation *op) {
  if (auto approx = dyn_cast<ApproxOp>(op)) {
    const Instruction *instruction = lookupInstruction(approx.getInstruction());
    if (!instruction || instruction->numOperands != op->getNumOperands())
      return std::nullopt;
    return lookupOpcode(instruction->function);
  }
  if (auto narrow = dyn_cast<arith::TruncFOp>(op))
    if (narrow.getRoundingmode().value_or(
            arith::RoundingMode::to_nearest_even) !=
        arith::RoundingMode::to_nearest_even)
      return std::nullopt;
  return lookupOpcode(op->getName().getStringRef());
}

/// The step for `op`, without its operands.
static Expected<Step> getStep(Operation *op) {
  std::optional<Scalar> type = Scalar::get(op->getResult(0).getType());
  bool isConstant = isa<arith::ConstantOp>(op);
  std::optional<Opcode> opcode = isConstant ? Opcode::Constant : getOpcode(op);
  if (!type || !opcode)
    return createStringError("'" + op->getName().getStringRef() +
                             "' cannot be evaluated" +
                             (type ? "" : " in its type"));
  Step step{*opcode, *type};
  if (isConstant) {
    TypedAttr value = rvsdg::getSplatConstant(op->getResult(0));
    if (auto real = dyn_cast<FloatAttr>(value))
      step.immediate.real = real.getValueAsDouble();
    else
      step.immediate.integer =
          cast<IntegerAttr>(value).getValue().getSExtValue();
  } else if (auto cmp = dyn_cast<arith::CmpFOp>(op)) {
    step.immediate.integer = int64_t(cmp.getPredicate());
  } else if (auto cmp = dyn_cast<arith::CmpIOp>(op)) {
    step.immediate.integer = int64_t(cmp.getPredicate());
  } else if (auto approx = dyn_cast<ApproxOp>(op)) {
    step.instruction = lookupInstruction(approx.getInstruction());
  }
  return step;
}

/// Compiles one cone.
class Tape::Compiler {
public:
  /// The slots of one value.
  struct Slots {
    /// With correctly rounded functions.
    Slot written;
    /// As the platform runs it.
    Slot run;
  };

  /// `cut` counts as a leaf.
  Compiler(Tape &tape, bool isSource, LibraryError libraryError, Value cut = {})
      : tape(tape), isSource(isSource), libraryError(libraryError), cut(cut) {}

  const DenseMap<Element, Slots> &getSlots() const { return done; }

  Expected<Slots> compile(Value root) {
    AffineMap identity;
    if (auto tensor = dyn_cast<RankedTensorType>(root.getType()))
      identity = AffineMap::getMultiDimIdentityMap(tensor.getRank(),
                                                   root.getContext());
    SmallVector<Element> stack = {{root, identity}};
    while (!stack.empty()) {
      if (done.size() > maxConeSize || stack.size() > 4 * maxConeSize)
        return createStringError("it has more than " + Twine(maxConeSize) +
                                 " ops");
      Element element = stack.back();
      if (done.contains(element)) {
        stack.pop_back();
        continue;
      }
      SmallVector<Element, 3> operands = getOperands(element);
      SmallVector<Slots, 3> known;
      for (Element operand : llvm::reverse(operands)) {
        if (auto found = done.find(operand); found != done.end())
          known.insert(known.begin(), found->second);
        else
          stack.push_back(operand);
      }
      if (known.size() != operands.size())
        continue;
      Expected<Slots> slots =
          isLeaf(element.first)
              ? compileLeaf(element)
              : compileOp(element.first.getDefiningOp(), known);
      if (!slots)
        return slots.takeError();
      done[element] = *slots;
    }
    return done.at({root, identity});
  }

private:
  bool isLeaf(Value value) const {
    return value == cut || !isConeOp(value.getDefiningOp());
  }

  SmallVector<Element, 3> getOperands(Element element) const {
    auto [value, map] = element;
    if (isLeaf(value))
      return {};
    Operation *op = value.getDefiningOp();
    if (auto view = dyn_cast<rvsdg::ViewOp>(op))
      map = map ? view.getMap().compose(map) : view.getMap();
    SmallVector<Element, 3> operands;
    for (Value operand : getElementOperands(op))
      operands.emplace_back(
          operand, isa<TensorType>(operand.getType()) ? map : AffineMap());
    return operands;
  }

  Expected<Slots> compileLeaf(Element element) {
    Value leaf = element.first;
    AffineMap map = element.second;
    std::optional<Scalar> type = Scalar::get(leaf.getType());
    if (!type)
      return createStringError("the type of an input cannot be evaluated");
    if (map) {
      // However a dimension of size 1 is indexed, the index is 0.
      SmallVector<AffineExpr> indices(map.getResults());
      for (auto [index, size] :
           llvm::zip(indices, cast<ShapedType>(leaf.getType()).getShape()))
        if (size == 1)
          index = getAffineConstantExpr(0, leaf.getContext());
      map = AffineMap::get(map.getNumDims(), 0, indices, leaf.getContext());
    }
    const auto *found = llvm::find_if(tape.variables, [&](const Variable &v) {
      return v.leaf == leaf && v.map == map;
    });
    Step step{Opcode::Variable, *type};
    step.immediate.integer = found - tape.variables.begin();
    if (found == tape.variables.end()) {
      if (!isSource)
        return createStringError("it has an input that the source has not");
      tape.variables.push_back({leaf, map, *type});
    }
    Slot slot = tape.intern(step);
    return Slots{slot, slot};
  }

  Expected<Slots> compileOp(Operation *op, ArrayRef<Slots> operands) {
    if (isa<rvsdg::ViewOp>(op))
      return operands.front();
    Expected<Step> step = getStep(op);
    if (!step)
      return step.takeError();
    for (Slots operand : operands)
      step->operands.push_back(operand.written);
    Slot written = tape.intern(*step);
    OpcodeKind kind = getKind(step->opcode);
    if (isSource || (kind == OpcodeKind::Decision && written < tape.sourceEnd))
      return Slots{written, written};

    for (auto [slot, operand] : llvm::zip(step->operands, operands))
      slot = operand.run;
    if (kind == OpcodeKind::Function && !step->instruction) {
      const Target &target = tape.platform.getTarget(op);
      std::optional<Implementation> implementation;
      if (target.getKind() != Target::Kind::Generic)
        implementation = getAccurateImplementation(op, target);
      if (implementation) {
        Expected<Slot> run = expand(op, *implementation, step->operands);
        if (!run)
          return run.takeError();
        return Slots{written, *run};
      }
      if (libraryError != LibraryError::BeyondSource || !sourceCalls(*step))
        step->ulps = getUlpBound(op);
      if (libraryError == LibraryError::Coarse && step->type.width == 64)
        step->ulps = std::max(step->ulps, Step::coarseUlps);
    }
    return Slots{written, tape.intern(*step)};
  }

  bool sourceCalls(const Step &call) const {
    return llvm::any_of(ArrayRef(tape.steps).take_front(tape.sourceEnd),
                        [&](const Step &step) {
                          return step.opcode == call.opcode &&
                                 step.type.format == call.type.format;
                        });
  }

  /// Builds `implementation` on scalars, away from the function, and adds it.
  Expected<Slot> expand(Operation *op, const Implementation &implementation,
                        ArrayRef<Slot> operands) {
    Block scratch;
    OpBuilder builder(op->getContext());
    builder.setInsertionPointToEnd(&scratch);
    DenseMap<Value, Slot> slots;
    SmallVector<Value> arguments;
    for (auto [operand, slot] : llvm::zip(op->getOperands(), operands)) {
      Value argument;
      if (TypedAttr constant = rvsdg::getSplatConstant(operand))
        argument = arith::ConstantOp::create(builder, op->getLoc(), constant);
      else
        argument =
            scratch.addArgument(getElementTypeOrSelf(operand), op->getLoc());
      slots[argument] = slot;
      arguments.push_back(argument);
    }
    Value result = implementation.build(builder, op->getLoc(), arguments);
    for (Operation &part : scratch) {
      Expected<Step> step = getStep(&part);
      if (!step)
        return step.takeError();
      for (Value operand : part.getOperands())
        step->operands.push_back(slots.at(operand));
      // A function inside another is on f64, for a narrower result.
      if (getKind(step->opcode) == OpcodeKind::Function && !step->instruction)
        step->ulps = Step::coarseUlps;
      slots[part.getResult(0)] = tape.intern(*step);
    }
    return slots.at(result);
  }

  Tape &tape;
  bool isSource;
  LibraryError libraryError;
  Value cut;
  DenseMap<Element, Slots> done;
};

Expected<Slot> Tape::addSource(Value source, Value strict) {
  assert(steps.empty() && "the source comes first");
  auto compile = [&](Value root) {
    return Compiler(*this, /*isSource=*/true, LibraryError::Documented)
        .compile(root);
  };
  auto slots = compile(source);
  if (!slots)
    return slots.takeError();
  if (auto folded = compile(strict); !folded)
    return folded.takeError();
  sourceEnd = steps.size();
  return slots->written;
}

Expected<Slot> Tape::addForm(Value root, LibraryError libraryError) {
  auto slots = Compiler(*this, /*isSource=*/false, libraryError).compile(root);
  if (!slots)
    return slots.takeError();
  return slots->run;
}

Expected<Program> Tape::list(Value root, DenseMap<Element, Slot> &slots) {
  Compiler compiler(*this, /*isSource=*/false, LibraryError::Documented);
  auto last = compiler.compile(root);
  if (!last)
    return last.takeError();
  std::vector<Slot> positions;
  Program program = slice(last->written, &positions);
  for (auto [element, found] : compiler.getSlots())
    slots[element] = positions[found.written];
  return program;
}

Expected<Program> Tape::listFrom(Value variable, Value root) {
  Tape tape{Platform()};
  auto last =
      Compiler(tape, /*isSource=*/true, LibraryError::Documented, variable)
          .compile(root);
  if (!last)
    return last.takeError();
  return tape.slice(last->written);
}

Slot Tape::intern(const Step &step) {
  std::array<uint64_t, 8> key = {
      uint64_t(step.opcode) << 8 | step.type.width, uintptr_t(step.type.format),
      std::bit_cast<uint64_t>(step.immediate),
      std::bit_cast<uint64_t>(step.ulps), uintptr_t(step.instruction)};
  llvm::copy(step.operands, key.end() - 3);
  auto [entry, isNew] = slots.try_emplace(key, steps.size());
  if (isNew)
    steps.push_back(step);
  return entry->second;
}

Program Tape::slice(Slot root, std::vector<Slot> *positions) const {
  llvm::BitVector needed(root + 1);
  needed.set(root);
  for (int slot = root; slot >= 0; slot = needed.find_prev(slot))
    for (Slot operand : steps[slot].operands)
      needed.set(operand);

  Program program;
  std::vector<Slot> moved(root + 1);
  for (Slot slot : needed.set_bits()) {
    moved[slot] = program.size();
    for (Slot &operand : program.emplace_back(steps[slot]).operands)
      operand = moved[operand];
  }
  if (positions)
    *positions = std::move(moved);
  return program;
}
