//===- Interpreter.cpp - Evaluates the source program ---------------------===//

#include "Interpreter.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::check;

Format check::getFormat(Value value) {
  return *Format::get(getElementTypeOrSelf(value));
}

/// Makes `datum` undetermined, without touching a storage that it shares.
static void makeUndetermined(Datum &datum) {
  datum.scalar.flags |= Scalar::Undetermined;
  if (datum.array.storage)
    datum.array = Array::create(datum.array.getFormat(), datum.array.sizes);
}

//===----------------------------------------------------------------------===//
// Running
//===----------------------------------------------------------------------===//

int64_t Frame::decide(Operation *op, Slot slot) {
  if (getScalar(slot).is(Scalar::Undetermined))
    thread->openBranch = op;
  return getScalar(slot).getInteger();
}

void Frame::store(Scalar &element, const Scalar &value,
                  const Format &format) const {
  Scalar old = std::exchange(element, value);
  if (thread->speculating)
    element.admit(old, format);
}

LogicalResult Frame::fail(Operation *op, const Twine &reason) const {
  thread->failedOp = op;
  thread->reason = reason.str();
  return failure();
}

LogicalResult Body::run(Frame &frame, Data &results) const {
  for (const Block *block = &blocks.front();;) {
    for (const Step &step : block->steps)
      if (failed(step(frame)))
        return failure();

    const Edge *edge = block->edges.empty() ? nullptr : block->edges.begin();
    if (block->edges.size() > 1) {
      int64_t selector = frame.decide(block->terminator, block->operands[0]);
      while (edge != &block->edges.back() && edge->selectorValue != selector)
        ++edge;
    }
    results.clear();
    for (Slot slot : edge ? edge->operands : block->operands)
      results.push_back(frame.slots[slot]);
    for (Slot slot : block->dying)
      frame.getArray(slot).storage.reset();
    if (!edge)
      return success();
    block = &blocks[edge->block];
    for (auto [slot, value] : llvm::zip_equal(block->arguments, results))
      frame.slots[slot] = std::move(value);
  }
}

LogicalResult Body::call(Frame &frame, Data &values) const {
  for (auto [slot, value] : llvm::zip_equal(getArguments(), values))
    frame.slots[slot] = std::move(value);
  return run(frame, values);
}

LogicalResult Function::call(Thread &thread, Data &values) const {
  Frame frame{&thread, std::vector<Datum>(numSlots)};
  return body.call(frame, values);
}

/// Accounts for a branch that might have gone the other way inside an op that
/// has just given `results`.
template <typename Range>
static LogicalResult closeBranch(const Frame &frame, bool writes,
                                 Range &&results) {
  if (writes)
    return frame.fail(frame.thread->openBranch,
                      "branches on a value that the source does not fix, and "
                      "what is written to memory may depend on it");
  for (Datum &result : results)
    makeUndetermined(result);
  return success();
}

static LogicalResult reportFailure(const Thread &thread) {
  if (!thread.failedOp)
    return success();
  return emitError(thread.failedOp->getLoc())
         << "cannot check the results: '" << thread.failedOp->getName() << "' "
         << thread.reason;
}

LogicalResult Interpreter::checkDeferred() const {
  return reportFailure(deferredThread);
}

LogicalResult Interpreter::run(func::FuncOp function, Data &values) {
  const Function &entry = getFunction(function);
  while (!untranslated.empty()) {
    func::FuncOp next = untranslated.pop_back_val();
    Function &translated = *functions[next];
    slots.clear();
    translated.body = translate(next.getBody());
    translated.numSlots = slots.size();
  }
  Thread thread;
  if (succeeded(entry.call(thread, values)) && thread.openBranch)
    (void)closeBranch(Frame{&thread}, mayWrite(function), values);
  return reportFailure(deferredThread.failedOp ? deferredThread : thread);
}

//===----------------------------------------------------------------------===//
// Translation
//===----------------------------------------------------------------------===//

Slot Interpreter::getSlot(Value value) {
  return slots.try_emplace(value, slots.size()).first->second;
}

Slots Interpreter::getSlots(ValueRange values) {
  Slots result;
  for (Value value : values)
    result.push_back(getSlot(value));
  return result;
}

const Function &Interpreter::getFunction(func::FuncOp function) {
  std::unique_ptr<Function> &translated = functions[function];
  if (!translated) {
    translated = std::make_unique<Function>();
    untranslated.push_back(function);
  }
  return *translated;
}

bool Interpreter::mayWrite(Operation *op) {
  SetVector<Operation *> reached;
  reached.insert(op);
  auto visit = [&](Operation *nested) {
    if (auto call = dyn_cast<func::CallOp>(nested))
      reached.insert(call.resolveCallableInTable(&symbols));
    bool writes = llvm::any_of(nested->getOperandTypes(),
                               llvm::IsaPred<BaseMemRefType>) &&
                  hasEffect<MemoryEffects::Write>(nested);
    return writes ? WalkResult::interrupt() : WalkResult::advance();
  };
  for (size_t index = 0; index < reached.size(); ++index)
    if (reached[index]->walk(visit).wasInterrupted())
      return true;
  return false;
}

/// The op in the block of `value` after which nothing uses it, if there is one.
static Operation *getLastUser(Value value) {
  Operation *last = nullptr;
  for (Operation *user : value.getUsers()) {
    user = value.getParentBlock()->findAncestorOpInBlock(*user);
    if (!user)
      return nullptr;
    if (!last || last->isBeforeInBlock(user))
      last = user;
  }
  return last;
}

std::function<Array(Frame &)> Interpreter::takeTensor(OpOperand &operand) {
  Operation *op = operand.getOwner();
  auto isOtherUseByOp = [&](OpOperand &use) {
    return &use != &operand && op->isAncestor(use.getOwner());
  };
  bool dies = getLastUser(operand.get()) == op &&
              llvm::none_of(operand.get().getUses(), isOtherUseByOp);
  return [dies, slot = getSlot(operand.get())](Frame &frame) {
    const Array &array = frame.getArray(slot);
    return dies && array.storage.use_count() == 1 ? array : array.clone();
  };
}

Step Interpreter::containBranches(Operation *op, Step step) {
  bool writes = mayWrite(op) || llvm::any_of(op->getResultTypes(),
                                             llvm::IsaPred<BaseMemRefType>);
  return [writes, step = std::move(step),
          results = getSlots(op->getResults())](Frame &frame) {
    Operation *outer = std::exchange(frame.thread->openBranch, nullptr);
    if (failed(step(frame)))
      return failure();
    auto getDatum = [&](Slot slot) -> Datum & { return frame.slots[slot]; };
    if (frame.thread->openBranch &&
        failed(closeBranch(frame, writes, llvm::map_range(results, getDatum))))
      return failure();
    frame.thread->openBranch = outer;
    return success();
  };
}

static Step refuse(Operation *op, StringLiteral reason) {
  return [=](Frame &frame) { return frame.fail(op, reason); };
}

bool check::isSupported(Type type) {
  if (isa<RankedTensorType, MemRefType>(type))
    type = getElementTypeOrSelf(type);
  return Format::get(type).has_value();
}

Step Interpreter::translate(Operation *op) {
  if (!llvm::all_of(op->getOperandTypes(), isSupported) ||
      !llvm::all_of(op->getResultTypes(), isSupported))
    return refuse(op, "has a type that the reference does not support");
  if (Step step = translateElementwise(op))
    return step;
  for (auto *translateOp :
       {translateArrayOp, translateControlFlowOp, translateLinalgOp})
    if (Step step = translateOp(op, *this))
      return step;
  return refuse(op, "is not supported by the reference");
}

Step Interpreter::translateElementwise(Operation *op) {
  ScalarFn compute = translateFloatOp(op);
  if (!compute && !(compute = translateIntegerOp(op)))
    return nullptr;
  constexpr size_t maxOperands = 3, maxResults = 2;
  constexpr StringLiteral undefined = "has undefined behavior on these inputs";
  Slots operands = getSlots(op->getOperands());
  Slots results = getSlots(op->getResults());

  if (!isa<ShapedType>(op->getResultTypes().front()))
    return [=](Frame &frame) {
      const Scalar *in[maxOperands];
      Scalar out[maxResults];
      for (size_t index = 0; index < operands.size(); ++index)
        in[index] = &frame.getScalar(operands[index]);
      if (failed(compute(in, out)))
        return frame.fail(op, undefined);
      for (size_t index = 0; index < results.size(); ++index)
        frame.getScalar(results[index]) = out[index];
      return success();
    };

  auto formats = llvm::map_to_vector(op->getResults(), getFormat);
  return [=](Frame &frame) {
    const Indices &sizes = frame.getArray(operands.back()).sizes;
    for (Slot slot : operands)
      if (frame.getArray(slot).sizes != sizes)
        return frame.fail(op, "has operands of different sizes");
    for (auto [slot, format] : llvm::zip_equal(results, formats))
      frame.getArray(slot) = Array::create(format, sizes);
    return forEachPoint(sizes, [&](const Indices &point) {
      Scalar elements[maxOperands], out[maxResults];
      const Scalar *in[maxOperands] = {elements, elements + 1, elements + 2};
      for (auto [element, slot] : llvm::zip(elements, operands))
        element = frame.getArray(slot).read(point);
      if (failed(compute(in, out)))
        return frame.fail(op, undefined);
      for (auto [element, slot] : llvm::zip(out, results))
        frame.getArray(slot)[point] = element;
      return success();
    });
  };
}

Body::Block Interpreter::translate(Block &block) {
  // Arrays are dropped after their last use, which frees their memory and lets
  // another view of the same storage be updated in place.
  DenseMap<Operation *, Slots> dying;
  auto noteLastUse = [&](Value value) {
    if (isa<ShapedType>(value.getType()))
      dying[getLastUser(value)].push_back(getSlot(value));
  };
  llvm::for_each(block.getArguments(), noteLastUse);

  Body::Block result;
  result.arguments = getSlots(block.getArguments());
  for (Operation &op : block.without_terminator()) {
    llvm::for_each(op.getResults(), noteLastUse);
    result.steps.push_back(translate(&op));
    for (Slot slot : dying.lookup(&op))
      result.steps.push_back([slot](Frame &frame) {
        frame.getArray(slot).storage.reset();
        return success();
      });
  }

  Operation *terminator = result.terminator = &block.back();
  result.operands = getSlots(terminator->getOperands());
  result.dying = dying.lookup(terminator);
  auto addEdge = [&](int64_t selectorValue, Block *target, ValueRange values) {
    result.edges.push_back(
        {selectorValue, target->computeBlockNumber(), getSlots(values)});
  };
  if (auto branch = dyn_cast<cf::BranchOp>(terminator)) {
    addEdge(0, branch.getDest(), branch.getDestOperands());
  } else if (auto branch = dyn_cast<cf::CondBranchOp>(terminator)) {
    addEdge(0, branch.getFalseDest(), branch.getFalseDestOperands());
    addEdge(0, branch.getTrueDest(), branch.getTrueDestOperands());
  } else if (auto branch = dyn_cast<cf::SwitchOp>(terminator);
             branch && isSupported(branch.getFlag().getType())) {
    for (auto [index, target] : llvm::enumerate(branch.getCaseDestinations()))
      addEdge(branch.getCaseValues()->getValues<APInt>()[index].getSExtValue(),
              target, branch.getCaseOperands(index));
    addEdge(0, branch.getDefaultDestination(), branch.getDefaultOperands());
  } else if (!isa<RegionBranchTerminatorOpInterface>(terminator)) {
    result.steps.push_back(
        refuse(terminator, "is not supported by the reference"));
  }
  return result;
}

Body Interpreter::translate(Region &region) {
  Body body;
  for (Block &block : region)
    body.blocks.push_back(translate(block));
  return body;
}
