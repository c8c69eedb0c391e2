//===- Temporaries.cpp - Elementwise chains through local buffers ---------===//
//
// A write leaves as one generic, which does its reads in its place. So a write
// to a temporary can go only if the reads behind it can move down to the next
// write that stays. Where they may overlap that write, the whole value still
// passes through one temporary, and is then copied.
//
//===----------------------------------------------------------------------===//

#include "Temporaries.h"
#include "Rewriting.h"

#include "superopt/Dialect/RVSDG/IR/Memory.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::rvsdg;

/// Whether `buffer` is local to `block`, and is only read and written whole.
static bool isTemporary(Value buffer, Block &block) {
  Operation *op = getDefiningPayload(buffer);
  return isa_and_present<memref::AllocOp, memref::AllocaOp>(op) &&
         isPlain(op) && buffer.getParentBlock() == &block &&
         cast<MemRefType>(buffer.getType()).getLayout().isIdentity() &&
         llvm::all_of(buffer.getUsers(), [&](Operation *user) {
           if (auto dim = dyn_cast<memref::DimOp>(user))
             return isInSkeleton(dim) &&
                    dim.getConstantIndex().value_or(-1) >= 0 &&
                    *dim.getConstantIndex() <
                        cast<MemRefType>(buffer.getType()).getRank();
           return isPlain(user) &&
                  (isa<ReadOp, WriteOp>(user)
                       ? user->getBlock() == &block
                       : isa<memref::DeallocOp>(user) &&
                             isa<EffectOp>(user->getParentOp()));
         });
}

static void eraseTemporary(Value buffer) {
  for (Operation *user : llvm::make_early_inc_range(buffer.getUsers())) {
    auto dim = dyn_cast<memref::DimOp>(user);
    if (!dim) {
      eraseFromChain(user->getParentOp());
      continue;
    }
    auto type = cast<MemRefType>(buffer.getType());
    int64_t index = *dim.getConstantIndex();
    OpBuilder builder(dim);
    dim.replaceAllUsesWith(
        type.isDynamicDim(index)
            ? getDefiningPayload(buffer)->getOperand(
                  type.getDynamicDimIndex(index))
            : Value(arith::ConstantIndexOp::create(builder, dim.getLoc(),
                                                   type.getDimSize(index))));
    dim.erase();
  }
  eraseFromChain(buffer.getDefiningOp());
}

/// Puts the op that `create` makes from a state on the chain before `next`.
template <typename Create>
static auto insertBefore(Operation *next, Create create) {
  auto op = create(next->getOperand(0));
  next->setOperand(0, op->getResult(0));
  return op;
}

static EffectOp wrap(OpBuilder &builder, Value state, Operation *payload) {
  SmallVector<Type> types = {state.getType()};
  llvm::append_range(types, payload->getResultTypes());
  auto effect = EffectOp::create(builder, payload->getLoc(), types, state);
  OpBuilder inside = OpBuilder::atBlockEnd(&effect.getBody().emplaceBlock());
  payload->moveBefore(
      YieldOp::create(inside, payload->getLoc(), payload->getResults()));
  return effect;
}

/// Makes `write` copy its values from new temporaries.
static void stage(WriteOp write) {
  Location loc = write.getLoc();
  OpBuilder builder(write);
  // The reads must stay next to their write.
  Operation *first = write;
  while (auto read = first->getOperand(0).getDefiningOp<ReadOp>())
    first = read;
  SmallVector<Value> temporaries;
  for (Value buffer : write.getBuffers()) {
    builder.setInsertionPoint(first);
    auto type = cast<MemRefType>(buffer.getType());
    auto alloc = memref::AllocOp::create(
        builder, loc, MemRefType::get(type.getShape(), type.getElementType()),
        getDynamicSizes(builder, loc, buffer));
    temporaries.push_back(insertBefore(first, [&](Value state) {
                            return wrap(builder, state, alloc);
                          }).getOutputs()[0]);
  }
  builder.setInsertionPoint(write);
  insertBefore(write, [&](Value state) {
    return WriteOp::create(builder, loc, state.getType(), state,
                           write.getValues(), temporaries);
  });
  for (auto [value, temporary] :
       llvm::zip(write.getValuesMutable(), temporaries))
    value.set(insertBefore(write, [&](Value state) {
                return ReadOp::create(builder, loc, state.getType(),
                                      value.get().getType(), state, temporary);
              }).getValue());
  Operation *next = *write.getNext().user_begin();
  builder.setInsertionPoint(next);
  for (Value temporary : temporaries)
    insertBefore(next, [&](Value state) {
      return wrap(builder, state,
                  memref::DeallocOp::create(builder, loc, temporary));
    });
}

namespace {
/// Reads, writes to temporaries and what they compute, up to one other write.
class Run {
public:
  void add(Operation *op);
  bool holds(Value buffer) const { return contents.contains(buffer); }
  bool forward(WriteOp last);

private:
  bool isClosed(WriteOp last) const;

  /// The reads and the ops that depend on them.
  SetVector<Operation *> ops;
  SetVector<Operation *> writes;
  /// What each temporary holds, and what each read of one gives.
  llvm::MapVector<Value, Value> contents;
  llvm::MapVector<Operation *, Value> forwarded;
};
} // namespace

void Run::add(Operation *op) {
  if (auto write = dyn_cast<WriteOp>(op)) {
    writes.insert(write);
    for (auto [value, buffer] :
         llvm::zip(write.getValues(), write.getBuffers()))
      contents[buffer] = value;
  } else if (auto read = dyn_cast<ReadOp>(op)) {
    ops.insert(read);
    Value known = contents.lookup(read.getBuffer());
    if (known && known.getType() == read.getValue().getType())
      forwarded[read] = known;
  } else if (llvm::any_of(op->getOperands(), [&](Value operand) {
               return !isa<StateType>(operand.getType()) &&
                      ops.contains(operand.getDefiningOp());
             })) {
    ops.insert(op);
  }
}

/// Whether nothing else sees the temporaries or the values, and each element is
/// still computed once.
bool Run::isClosed(WriteOp last) const {
  for (Value buffer : llvm::make_first_range(contents))
    for (Operation *user : buffer.getUsers())
      if (isa<ReadOp, WriteOp>(user) && !forwarded.contains(user) &&
          !writes.contains(user))
        return false;
  for (Operation *op : ops) {
    if (!isa<ReadOp>(op) &&
        !(isa<ViewOp>(op)
              ? isa_and_present<ReadOp>(op->getOperand(0).getDefiningOp()) &&
                    !forwarded.contains(op->getOperand(0).getDefiningOp())
              : isElementwiseOnTensors(op) && isValueOp(op)))
      return false;
    for (Value result : op->getResults().drop_front(isa<ReadOp>(op)))
      for (Operation *user : result.getUsers())
        if (!ops.contains(user) && !writes.contains(user) && user != last)
          return false;
  }
  return true;
}

bool Run::forward(WriteOp last) {
  bool onlyCopies =
      writes.size() == 1 && llvm::all_of(last.getValues(), [&](Value value) {
        return forwarded.contains(value.getDefiningOp());
      });
  if (forwarded.empty() || onlyCopies || !isClosed(last))
    return false;
  recordGain(last, "ForwardedTemporary");
  llvm::for_each(writes, eraseFromChain);

  DenseMap<Value, Value> reads;
  DenseMap<Value, Value> replaced;
  bool overlaps = false;
  for (Operation *op : ops) {
    op->moveBefore(last);
    auto read = dyn_cast<ReadOp>(op);
    if (!read)
      continue;
    Value same = forwarded.lookup(read);
    same =
        same ? replaced.lookup_or(same, same) : reads.lookup(read.getBuffer());
    read.getNext().replaceAllUsesWith(read.getState());
    if (same) {
      read.getValue().replaceAllUsesWith(replaced[read.getValue()] = same);
      continue;
    }
    read.getStateMutable().set(last.getState());
    last.getStateMutable().set(read.getNext());
    reads[read.getBuffer()] = read.getValue();
    overlaps |= llvm::any_of(last.getBuffers(), [&](Value buffer) {
      return mayAlias(buffer, read.getBuffer());
    });
  }
  for (Value value : llvm::make_first_range(replaced))
    value.getDefiningOp()->erase();
  llvm::for_each(llvm::make_first_range(contents), eraseTemporary);
  if (overlaps)
    stage(last);
  return true;
}

bool rvsdg::forwardTemporaries(Block &block) {
  SmallVector<std::pair<Run, WriteOp>, 0> runs;
  DenseMap<Value, bool> temporaries;
  auto isLocal = [&](Value buffer) {
    auto [entry, isNew] = temporaries.try_emplace(buffer);
    if (isNew)
      entry->second = isTemporary(buffer, block);
    return entry->second;
  };
  Run run;
  for (Operation &op : block) {
    Operation *payload = getPayloadOrSelf(&op);
    auto write = dyn_cast<WriteOp>(op);
    if (write && !llvm::all_of(write.getBuffers(), isLocal))
      runs.emplace_back(std::exchange(run, {}), write);
    else if (!isa<EffectOp>(op) && !isStructural(&op))
      run.add(&op);
    else if (!isa<memref::AllocOp, memref::AllocaOp>(payload) &&
             !(isa<memref::DeallocOp>(payload) &&
               run.holds(payload->getOperand(0))))
      run = {};
  }
  bool changed = false;
  for (auto &[found, last] : runs)
    changed |= found.forward(last);
  return changed;
}
