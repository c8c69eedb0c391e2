//===- SkipCalls.cpp - Branches around calls that no lane selects ---------===//
//
// Branches have become selects so that they could be optimized and vectorized.
// A library call costs more than a mispredicted branch, so it gets one back.
//
//===----------------------------------------------------------------------===//

#include "MathLowering.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::superopt;

namespace {
/// One side of the selects that share the condition of `first` and follow it.
struct SelectArm {
  arith::SelectOp first;
  bool sense;

  bool contains(OpOperand &use) {
    auto select = dyn_cast<arith::SelectOp>(use.getOwner());
    return select && use.getOperandNumber() == (sense ? 1 : 2) &&
           select.getCondition() == first.getCondition() &&
           select->getBlock() == first->getBlock() &&
           !select->isBeforeInBlock(first) &&
           getElementTypeOrSelf(select.getType()).isIntOrFloat();
  }
};

class CallSkipper {
public:
  explicit CallSkipper(const DenseSet<Operation *> &calls) : calls(calls) {}

  void run(Block &block);

private:
  bool hasCall(Operation *op) const;
  bool isMovable(Operation *op) const;
  SmallVector<Operation *> findOwnOps(SelectArm arm) const;
  void skip(SelectArm arm);

  /// A long chain of conditions must not become as deep a nest.
  static constexpr unsigned maxNesting = 8;

  const DenseSet<Operation *> &calls;
  /// How deep the nest of each new branch is.
  DenseMap<Operation *, unsigned> nesting;
};
} // namespace

bool CallSkipper::hasCall(Operation *op) const {
  auto find = [&](Operation *nested) {
    return calls.contains(nested) ? WalkResult::interrupt()
                                  : WalkResult::advance();
  };
  return op->walk(find).wasInterrupted();
}

bool CallSkipper::isMovable(Operation *op) const {
  auto find = [&](Operation *nested) {
    return calls.contains(nested) ||
                   isa<scf::IfOp, scf::ForOp, scf::WhileOp>(nested) ||
                   isMemoryEffectFree(nested)
               ? WalkResult::advance()
               : WalkResult::interrupt();
  };
  return nesting.lookup(op) < maxNesting && !op->walk(find).wasInterrupted();
}

/// The ops before `arm` that nothing else needs, in order.
SmallVector<Operation *> CallSkipper::findOwnOps(SelectArm arm) const {
  Block *block = arm.first->getBlock();
  SmallVector<Value> pending;
  for (Operation *user : arm.first.getCondition().getUsers())
    for (OpOperand &use : user->getOpOperands())
      if (arm.contains(use))
        pending.push_back(use.get());

  DenseSet<Operation *> own;
  auto isOwnUse = [&](OpOperand &use) {
    return arm.contains(use) ||
           own.contains(block->findAncestorOpInBlock(*use.getOwner()));
  };
  while (!pending.empty()) {
    Operation *op = pending.pop_back_val().getDefiningOp();
    if (!op || op->getBlock() != block || own.contains(op) ||
        isa<arith::ConstantOp>(op) || !op->isBeforeInBlock(arm.first) ||
        !llvm::all_of(op->getUses(), isOwnUse) || !isMovable(op))
      continue;
    own.insert(op);
    op->walk([&](Operation *nested) {
      llvm::append_range(pending, nested->getOperands());
    });
  }
  auto ops = llvm::to_vector(own);
  llvm::sort(ops, [](Operation *lhs, Operation *rhs) {
    return lhs->isBeforeInBlock(rhs);
  });
  return ops;
}

/// Whether any lane takes `arm`.
static Value createIsTaken(OpBuilder &builder, SelectArm arm) {
  Location loc = arm.first.getLoc();
  // A lane that is not used may be poison, on which nothing may branch.
  Value condition =
      LLVM::FreezeOp::create(builder, loc, arm.first.getCondition());
  if (isa<VectorType>(condition.getType()))
    condition = vector::ReductionOp::create(
        builder, loc,
        arm.sense ? vector::CombiningKind::OR : vector::CombiningKind::AND,
        condition);
  if (arm.sense)
    return condition;
  Value yes = arith::ConstantIntOp::create(builder, loc, 1, /*width=*/1);
  return arith::XOrIOp::create(builder, loc, condition, yes);
}

void CallSkipper::skip(SelectArm arm) {
  SmallVector<Operation *> ops = findOwnOps(arm);
  if (llvm::none_of(ops, [&](Operation *op) { return hasCall(op); }))
    return;
  SmallVector<Value> results;
  auto isSelected = [&](OpOperand &use) { return arm.contains(use); };
  for (Operation *op : ops)
    for (Value result : op->getResults())
      if (llvm::any_of(result.getUses(), isSelected))
        results.push_back(result);

  OpBuilder builder(arm.first);
  Location loc = arm.first.getLoc();
  auto branch =
      scf::IfOp::create(builder, loc, ValueRange(results).getTypes(),
                        createIsTaken(builder, arm), /*withElseRegion=*/true);
  for (auto [result, replacement] : llvm::zip(results, branch.getResults()))
    result.replaceUsesWithIf(replacement, isSelected);
  unsigned depth = 0;
  for (Operation *op : ops) {
    op->moveBefore(branch.thenBlock(), branch.thenBlock()->end());
    depth = std::max(depth, nesting.lookup(op));
  }
  nesting[branch] = depth + 1;
  builder.setInsertionPointToEnd(branch.thenBlock());
  scf::YieldOp::create(builder, loc, results);
  builder.setInsertionPointToEnd(branch.elseBlock());
  auto zeros = llvm::map_to_vector(results, [&](Value result) -> Value {
    return arith::ConstantOp::create(builder, loc,
                                     builder.getZeroAttr(result.getType()));
  });
  scf::YieldOp::create(builder, loc, zeros);
}

void CallSkipper::run(Block &block) {
  // Only these can have a call in an arm, so no other select starts a search.
  DenseSet<Value> afterCall;
  for (Operation &op : block) {
    bool isAfterCall =
        hasCall(&op) || llvm::any_of(op.getOperands(), [&](Value operand) {
          Operation *producer = operand.getDefiningOp();
          return afterCall.contains(operand) || nesting.contains(producer);
        });
    if (!isAfterCall)
      continue;
    afterCall.insert_range(op.getResults());
    auto select = dyn_cast<arith::SelectOp>(op);
    if (!select || !LLVM::isCompatibleType(select.getCondition().getType()))
      continue;
    for (bool sense : {true, false})
      if (afterCall.contains(sense ? select.getTrueValue()
                                   : select.getFalseValue()))
        skip({select, sense});
  }
}

void superopt::skipUnselectedCalls(Operation *root,
                                   const DenseSet<Operation *> &calls) {
  if (calls.empty())
    return;
  CallSkipper skipper(calls);
  root->walk([&](Block *block) { skipper.run(*block); });
}
