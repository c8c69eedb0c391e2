//===- Unroll.cpp - Unrolling of short constant loops ---------------------===//

#include "Rewriting.h"

#include "superopt/Dialect/RVSDG/Transforms/Passes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"

namespace mlir::superopt::rvsdg {
#define GEN_PASS_DEF_UNROLLPASS
#include "superopt/Dialect/RVSDG/Transforms/Passes.h.inc"
} // namespace mlir::superopt::rvsdg

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::rvsdg;

/// Whether `copies` of the body of `loop` stay within `maxOps`, and hold
/// nothing that may need to be unique.
static bool mayCopy(ForOp loop, uint64_t copies, unsigned maxOps) {
  uint64_t numOps = 0;
  WalkResult walk = loop.getBody().walk([&](Operation *op) {
    if (!isa<YieldOp, EffectOp, arith::ConstantOp>(op))
      numOps += copies;
    bool isCopyable = op->isRegistered() && !op->hasAttr(keepAttrName) &&
                      !isa<SymbolOpInterface>(op);
    return copies <= 1 || (isCopyable && numOps <= maxOps)
               ? WalkResult::advance()
               : WalkResult::interrupt();
  });
  return !walk.wasInterrupted();
}

static void unroll(ForOp loop, uint64_t trips) {
  APInt counter, step;
  matchPattern(loop.getLowerBound(), m_ConstantInt(&counter));
  matchPattern(loop.getStep(), m_ConstantInt(&step));
  OpBuilder builder(loop);
  Block &body = loop.getBody().front();
  SmallVector<Value> carried{loop.getState()};
  llvm::append_range(carried, loop.getInits());
  for (; trips != 0; --trips, counter += step) {
    carried.insert(carried.begin() + 1,
                   arith::ConstantOp::create(
                       builder, loop.getLoc(),
                       IntegerAttr::get(loop.getStep().getType(), counter)));
    IRMapping mapping;
    mapping.map(body.getArguments(), carried);
    for (Operation &op : body.without_terminator())
      builder.clone(op, mapping);
    carried = llvm::map_to_vector(body.back().getOperands(), [&](Value value) {
      return mapping.lookupOrDefault(value);
    });
  }
  loop->replaceAllUsesWith(carried);
  loop.erase();
}

namespace {
struct UnrollPass : rvsdg::impl::UnrollPassBase<UnrollPass> {
  using Base::Base;

  LogicalResult runOnFunction(FunctionOpInterface function) override {
    bool changed = false;
    for (ForOp loop : collectOps<ForOp>(function)) {
      std::optional<uint64_t> trips = loop.getTripCount();
      if (!trips || *trips > maxTrips || !isPlain(loop) ||
          !mayCopy(loop, *trips, maxOps))
        continue;
      recordGain(loop, "Unrolled");
      unroll(loop, *trips);
      changed = true;
    }
    return changed ? success() : unchanged();
  }
};
} // namespace
