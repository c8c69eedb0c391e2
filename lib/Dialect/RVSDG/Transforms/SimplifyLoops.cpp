//===- SimplifyLoops.cpp - Invariant and duplicate carried values ---------===//

#include "Rewriting.h"

#include "superopt/Dialect/RVSDG/Transforms/Passes.h"

namespace mlir::superopt::rvsdg {
#define GEN_PASS_DEF_SIMPLIFYLOOPSPASS
#include "superopt/Dialect/RVSDG/Transforms/Passes.h.inc"
} // namespace mlir::superopt::rvsdg

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::rvsdg;

namespace {
/// The carried values of a counted loop or a theta.
struct Loop {
  explicit Loop(ForOp op)
      : inits(op.getInits()),
        arguments(op.getBody().getArguments().drop_front(2)),
        body(&op.getBody().front()) {}
  explicit Loop(ThetaOp op)
      : inits(op.getInits()),
        arguments(op.getTest().getArguments().drop_front()),
        test(&op.getTest().front()), body(&op.getBody().front()) {}

  ValueRange getNext() const { return body->back().getOperands().drop_front(); }
  /// What a theta's test hands to its body or its results.
  ValueRange getPassed() const {
    return test->back().getOperands().drop_front(2);
  }

  ValueRange inits, arguments;
  Block *test = nullptr, *body;
};

/// Gives values that are computed alike from equal values one leader.
class Numbering {
public:
  Value getLeader(Value value) {
    if (TypedAttr constant = getSplatConstant(value);
        constant && constant.getType() == value.getType())
      return constants.try_emplace(constant, value).first->second;
    return leaders.lookup_or(value, value);
  }

  void assume(Value value, Value equal) {
    Value leader = getLeader(equal);
    leaders[value] = leader;
  }

  void number(Block &block) {
    auto hashLeader = [&](Value value) { return hash_value(getLeader(value)); };
    auto sameLeader = [&](Value a, Value b) {
      return success(getLeader(a) == getLeader(b));
    };
    for (Operation &op : block) {
      if (!isValueOp(&op))
        continue;
      SmallVector<Operation *, 1> &bucket =
          buckets[OperationEquivalence::computeHash(
              &op, hashLeader, OperationEquivalence::ignoreHashValue,
              OperationEquivalence::IgnoreLocations)];
      auto *same = llvm::find_if(bucket, [&](Operation *other) {
        return OperationEquivalence::isEquivalentTo(
            &op, other, sameLeader, /*markEquivalent=*/nullptr,
            OperationEquivalence::IgnoreLocations);
      });
      if (same == bucket.end())
        bucket.push_back(&op);
      else
        for (auto [value, equal] :
             llvm::zip_equal(op.getResults(), (*same)->getResults()))
          assume(value, equal);
    }
  }

private:
  DenseMap<Value, Value> leaders;
  DenseMap<Attribute, Value> constants;
  DenseMap<llvm::hash_code, SmallVector<Operation *, 1>> buckets;
};
} // namespace

/// For each carried value, its init if it never changes, and else the first
/// carried value that always equals it. All is assumed at first, and then what
/// one trip does not keep is given up, so `i + 1` and `j + 1` are found equal.
static SmallVector<Value> findEqualValues(const Loop &loop) {
  SmallVector<Value> equal(loop.inits);
  while (true) {
    Numbering numbering;
    for (auto [argument, value] : llvm::zip_equal(loop.arguments, equal))
      numbering.assume(argument, value);
    if (loop.test) {
      numbering.number(*loop.test);
      for (auto [argument, passed] : llvm::zip_equal(
               loop.body->getArguments().drop_front(), loop.getPassed()))
        numbering.assume(argument, passed);
    }
    numbering.number(*loop.body);

    SmallVector<Value> refined;
    DenseMap<std::pair<Value, Value>, Value> groups;
    for (auto [argument, init, next, assumed] :
         llvm::zip_equal(loop.arguments, loop.inits, loop.getNext(), equal)) {
      std::pair key(numbering.getLeader(assumed), numbering.getLeader(next));
      refined.push_back(assumed == init && key.first == key.second
                            ? init
                            : groups.try_emplace(key, argument).first->second);
    }
    if (refined == equal)
      return equal;
    equal = std::move(refined);
  }
}

/// Leaves the replaced values unused, for `rvsdg-prune` to remove.
static bool replace(Operation *loop, Value value, Value equal) {
  if (value == equal || value.use_empty())
    return false;
  recordCleanup(loop,
                isDefinedOutside(equal, loop) && equal.getDefiningOp() != loop
                    ? "InvariantLoopValue"
                    : "DuplicateLoopValue");
  value.replaceAllUsesWith(equal);
  return true;
}

static bool simplify(ForOp op) {
  bool changed = false;
  Loop loop(op);
  for (auto [argument, output, equal] : llvm::zip_equal(
           loop.arguments, op.getOutputs(), findEqualValues(loop))) {
    changed |= replace(op, argument, equal);
    replace(
        op, output,
        isDefinedOutside(equal, op)
            ? equal
            : op.getOutputs()[cast<BlockArgument>(equal).getArgNumber() - 2]);
  }
  return changed;
}

static bool simplify(ThetaOp op) {
  bool changed = false;
  Loop loop(op);
  for (auto [argument, equal] :
       llvm::zip_equal(loop.arguments, findEqualValues(loop)))
    changed |= replace(op, argument, equal);

  ValueRange arguments = loop.body->getArguments().drop_front();
  DenseMap<Value, size_t> firstPassed;
  for (auto [index, passed] : llvm::enumerate(loop.getPassed())) {
    size_t first = firstPassed.try_emplace(passed, index).first->second;
    bool isInvariant = isDefinedOutside(passed, op);
    changed |=
        replace(op, arguments[index], isInvariant ? passed : arguments[first]);
    changed |= replace(op, op.getOutputs()[index],
                       isInvariant ? passed : op.getOutputs()[first]);
  }
  return changed;
}

namespace {
struct SimplifyLoopsPass
    : rvsdg::impl::SimplifyLoopsPassBase<SimplifyLoopsPass> {
  LogicalResult runOnFunction(FunctionOpInterface function) override {
    bool changed = false;
    for (Operation *op : collectOps<Operation *>(function)) {
      if (auto loop = dyn_cast<ForOp>(op); loop && !loop.getInits().empty())
        changed |= simplify(loop);
      else if (auto theta = dyn_cast<ThetaOp>(op))
        changed |= simplify(theta);
    }
    return changed ? success() : unchanged();
  }
};
} // namespace
