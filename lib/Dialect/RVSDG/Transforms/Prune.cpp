//===- Prune.cpp - Removal of what no result or effect needs --------------===//

#include "Rewriting.h"

#include "superopt/Dialect/RVSDG/Transforms/Passes.h"

#include "llvm/ADT/BitVector.h"

namespace mlir::superopt::rvsdg {
#define GEN_PASS_DEF_PRUNEPASS
#include "superopt/Dialect/RVSDG/Transforms/Passes.h.inc"
} // namespace mlir::superopt::rvsdg

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::rvsdg;

/// The values after the state, in the terminator of `region`.
static ValueRange getYielded(Region &region) {
  return region.front().back().getOperands().drop_front();
}

/// Whether `op` must stay even if nothing uses its results.
static bool isNeeded(Operation *op) {
  auto effect = dyn_cast<EffectOp>(op);
  if (!effect)
    return isa<ThetaOp, WriteOp>(op);
  // A region that we do not model may hold a loop that never ends.
  Operation *payload = effect.getPayload();
  return payload->hasAttr(keepAttrName) || payload->getNumRegions() ||
         !wouldOpBeTriviallyDead(payload);
}

namespace {
/// Marks from the results and effects backwards, so that values that only feed
/// one another around a loop stay unmarked.
class Liveness {
public:
  explicit Liveness(LambdaOp lambda) : root(lambda) {
    mark(lambda.getOperation());
    lambda.getBody().walk([&](Operation *op) {
      if (isNeeded(op) || (isStructural(op) && !isPlain(op)))
        mark(op);
    });
    while (!worklist.empty()) {
      auto item = worklist.pop_back_val();
      if (auto *op = dyn_cast<Operation *>(item))
        visit(op);
      else
        visit(cast<Value>(item));
    }
  }

  bool isLive(Operation *op) const { return live.contains(op); }
  bool isLive(Value value) const { return live.contains(value); }

private:
  using Item = llvm::PointerUnion<Operation *, Value>;

  void mark(Item item) {
    if (live.insert(item).second)
      worklist.push_back(item);
  }

  void markValues(ValueRange values) {
    for (Value value : values)
      if (!isa<StateType>(value.getType()))
        mark(value);
  }

  void visit(Operation *op) {
    if (op != root)
      mark(op->getParentOp());
    if (auto gamma = dyn_cast<GammaOp>(op))
      return mark(Value(gamma.getPredicate()));
    if (auto loop = dyn_cast<ForOp>(op))
      return markValues(
          {loop.getLowerBound(), loop.getUpperBound(), loop.getStep()});
    if (auto theta = dyn_cast<ThetaOp>(op))
      return mark(getYielded(theta.getTest())[0]);
    if (auto lambda = dyn_cast<LambdaOp>(op))
      return markValues(getYielded(lambda.getBody()));
    markValues(op->getOperands());
    for (Region &region : op->getRegions())
      for (Operation &nested : region.getOps())
        mark(&nested);
  }

  void visit(Value value) {
    auto argument = dyn_cast<BlockArgument>(value);
    Operation *op =
        argument ? argument.getOwner()->getParentOp() : value.getDefiningOp();
    if (!root->isProperAncestor(op))
      return;
    mark(op);
    // The position after the state.
    unsigned index = (argument ? argument.getArgNumber()
                               : cast<OpResult>(value).getResultNumber()) -
                     1;
    if (auto gamma = dyn_cast<GammaOp>(op)) {
      for (Region &arm : gamma.getArms())
        mark(getYielded(arm)[index]);
    } else if (auto loop = dyn_cast<ForOp>(op); loop && argument) {
      if (value != loop.getCounter())
        mark(Value(loop.getOutputs()[index - 1]));
    } else if (loop) {
      markValues({loop.getInits()[index], getYielded(loop.getBody())[index]});
    } else if (auto theta = dyn_cast<ThetaOp>(op); theta && !argument) {
      mark(getYielded(theta.getTest())[index + 1]);
    } else if (theta && value.getParentRegion() == &theta.getBody()) {
      mark(Value(theta.getOutputs()[index]));
    } else if (theta) {
      markValues({theta.getInits()[index], getYielded(theta.getBody())[index]});
    }
  }

  Operation *root;
  DenseSet<Item> live;
  SmallVector<Item> worklist;
};
} // namespace

/// `dead` as a mask for a list that has `leading` other entries first.
static BitVector shift(const BitVector &dead, unsigned leading) {
  BitVector shifted(dead.size() + leading);
  for (unsigned index : dead.set_bits())
    shifted.set(index + leading);
  return shifted;
}

static void eraseArguments(Region &region, const BitVector &dead) {
  for (unsigned index : dead.set_bits())
    region.getArgument(index).dropAllUses();
  region.front().eraseArguments(dead);
}

static void eraseYielded(Region &region, const BitVector &dead) {
  region.front().back().eraseOperands(dead);
}

/// Removes the outputs and carried values of a live structural op that are not.
static bool pruneValues(Operation *op, const Liveness &liveness) {
  auto findDead = [&](ValueRange values) {
    BitVector dead;
    for (Value value : values)
      dead.push_back(!liveness.isLive(value));
    return dead;
  };
  BitVector outputs = findDead(op->getResults().drop_front()), inits;
  if (auto theta = dyn_cast<ThetaOp>(op))
    inits = findDead(theta.getTest().getArguments().drop_front());
  else if (isa<ForOp>(op))
    inits = outputs;
  if (outputs.none() && inits.none())
    return false;
  recordCleanup(op, isa<GammaOp>(op) ? "DeadBranchValue" : "DeadLoopValue");

  if (auto theta = dyn_cast<ThetaOp>(op)) {
    eraseYielded(theta.getTest(), shift(outputs, 2));
    eraseYielded(theta.getBody(), shift(inits, 1));
    eraseArguments(theta.getTest(), shift(inits, 1));
    eraseArguments(theta.getBody(), shift(outputs, 1));
  } else {
    for (Region &region : op->getRegions())
      eraseYielded(region, shift(outputs, 1));
    if (auto loop = dyn_cast<ForOp>(op))
      eraseArguments(loop.getBody(), shift(outputs, 2));
  }
  op->eraseOperands(shift(inits, op->getNumOperands() - inits.size()));

  SmallVector<Value> kept;
  for (OpResult result : op->getResults()) {
    unsigned number = result.getResultNumber();
    if (number == 0 || !outputs[number - 1])
      kept.push_back(result);
  }
  Operation *pruned = recreate(op, op->getOperands(), ValueRange(kept));
  for (auto [from, to] : llvm::zip_equal(kept, pruned->getResults()))
    from.replaceAllUsesWith(to);
  op->dropAllUses();
  op->erase();
  return true;
}

/// Takes an op off the chain once it is known not to trap.
static void release(EffectOp effect) {
  Operation *payload = effect.getPayload();
  effect->getParentOfType<LambdaOp>().setSettled(false);
  payload->moveBefore(effect);
  effect.getOutputs().replaceAllUsesWith(payload);
  eraseFromChain(effect);
}

static bool prune(LambdaOp lambda) {
  Liveness liveness(lambda);
  SmallVector<Operation *> ops, live;
  lambda.getBody().walk([&](Operation *op) {
    if (isInSkeleton(op) && !isa<YieldOp>(op))
      ops.push_back(op);
  });
  bool changed = false;
  for (Operation *op : ops) {
    if (liveness.isLive(op)) {
      if (isStructural(op) || isa<EffectOp>(op))
        live.push_back(op);
      continue;
    }
    if (llvm::any_of(op->getResultTypes(), llvm::IsaPred<StateType>)) {
      recordCleanup(op, "DeadCode");
      op->getResult(0).replaceAllUsesWith(op->getOperand(0));
    }
    op->dropAllUses();
    op->erase();
    changed = true;
  }
  for (Operation *op : live) {
    if (isStructural(op)) {
      changed |= pruneValues(op, liveness);
    } else if (isValueOp(getPayloadOrSelf(op))) {
      release(cast<EffectOp>(op));
      changed = true;
    }
  }
  return changed;
}

namespace {
struct PrunePass : rvsdg::impl::PrunePassBase<PrunePass> {
  LogicalResult runOnFunction(FunctionOpInterface function) override {
    bool changed = false;
    for (LambdaOp lambda : getOutermostLambdas(function))
      changed |= prune(lambda);
    return changed ? success() : unchanged();
  }
};
} // namespace
