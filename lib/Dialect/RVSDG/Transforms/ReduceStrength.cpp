//===- ReduceStrength.cpp - Products of a counter as running sums ---------===//

#include "Rewriting.h"

#include "superopt/Dialect/RVSDG/Transforms/Passes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

namespace mlir::superopt::rvsdg {
#define GEN_PASS_DEF_REDUCESTRENGTHPASS
#include "superopt/Dialect/RVSDG/Transforms/Passes.h.inc"
} // namespace mlir::superopt::rvsdg

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::rvsdg;

/// The other factor of `op`, if it multiplies the counter of `loop` by an
/// invariant in every trip.
static Value getInvariantFactor(Operation &op, ForOp loop) {
  auto product = dyn_cast<arith::MulIOp>(op);
  if (!product || !isPlain(product))
    return nullptr;
  Value counter = product.getLhs(), factor = product.getRhs();
  if (counter != loop.getCounter())
    std::swap(counter, factor);
  return counter == loop.getCounter() && isDefinedOutside(factor, loop)
             ? factor
             : nullptr;
}

/// The sums wrap exactly as the products do, so no flag is needed or kept.
static bool reduceStrength(ForOp loop) {
  Block &body = loop.getBody().front();
  OpBuilder outside(loop), inside(body.getTerminator());
  SmallVector<Value> operands(loop->getOperands());
  SmallVector<Type> types(loop->getResultTypes());
  for (Operation &op : llvm::make_early_inc_range(body)) {
    Value factor = getInvariantFactor(op, loop);
    if (!factor)
      continue;
    recordGain(&op, "ReducedStrength");
    Location loc = op.getLoc();
    operands.push_back(
        arith::MulIOp::create(outside, loc, loop.getLowerBound(), factor));
    types.push_back(factor.getType());
    Value stride = arith::MulIOp::create(outside, loc, loop.getStep(), factor);
    Value sum = body.addArgument(factor.getType(), loc);
    cast<YieldOp>(body.back())
        .getValuesMutable()
        .append(arith::AddIOp::create(inside, loc, sum, stride).getResult());
    op.getResult(0).replaceAllUsesWith(sum);
    op.erase();
  }
  if (types.size() == loop->getNumResults())
    return false;
  Operation *wider = recreate(loop, operands, types);
  loop->replaceAllUsesWith(
      wider->getResults().take_front(loop->getNumResults()));
  loop.erase();
  return true;
}

namespace {
struct ReduceStrengthPass
    : rvsdg::impl::ReduceStrengthPassBase<ReduceStrengthPass> {
  LogicalResult runOnFunction(FunctionOpInterface function) override {
    bool changed = false;
    for (ForOp loop : collectOps<ForOp>(function))
      if (!loop.getAffine() && isPlain(loop))
        changed |= reduceStrength(loop);
    return changed ? success() : unchanged();
  }
};
} // namespace
