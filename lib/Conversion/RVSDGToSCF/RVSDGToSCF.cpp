//===- RVSDGToSCF.cpp - From rvsdg to upstream dialects -------------------===//

#include "ExportTensors.h"

#include "superopt/Conversion/Passes.h"
#include "superopt/Dialect/EqSat/IR/EqSat.h"
#include "superopt/Dialect/RVSDG/IR/RVSDG.h"
#include "superopt/Dialect/RVSDG/IR/Skeleton.h"
#include "superopt/Dialect/Superopt/IR/Superopt.h"
#include "superopt/Numerics/Policy.h"
#include "superopt/Support/ExternalCalls.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/PatternMatch.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::superopt {
#define GEN_PASS_DEF_CONVERTRVSDGTOSCFPASS
#include "superopt/Conversion/Passes.h.inc"
} // namespace mlir::superopt

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::rvsdg;

static void exportBlock(Block &block);

/// Moves `from` into `to`, and ends it with a `Terminator`.
template <typename Terminator = scf::YieldOp>
static void exportRegion(Region &from, Region &to) {
  to.takeBody(from);
  exportBlock(to.front());
  Operation *yield = &to.front().back();
  OpBuilder builder(yield);
  Terminator::create(builder, yield->getLoc(), TypeRange(),
                     yield->getOperands(), yield->getAttrs());
  yield->erase();
}

static Operation *exportOp(OpBuilder &builder, GammaOp gamma) {
  MutableArrayRef<Region> arms = gamma.getArms();
  TypeRange types(gamma.getOutputs());
  if (!gamma.getCases()) {
    auto branch =
        scf::IfOp::create(builder, gamma.getLoc(), types, gamma.getPredicate(),
                          /*addThenBlock=*/false, /*addElseBlock=*/false);
    exportRegion(arms[0], branch.getThenRegion());
    if (!types.empty() || !llvm::hasSingleElement(arms[1].front()))
      exportRegion(arms[1], branch.getElseRegion());
    return branch;
  }
  auto branch = scf::IndexSwitchOp::create(builder, gamma.getLoc(), types,
                                           gamma.getPredicate(),
                                           *gamma.getCases(), arms.size() - 1);
  for (auto [from, to] : llvm::zip(arms, branch.getCaseRegions()))
    exportRegion(from, to);
  exportRegion(arms.back(), branch.getDefaultRegion());
  return branch;
}

static Operation *exportOp(OpBuilder &builder, ThetaOp theta) {
  auto loop = scf::WhileOp::create(
      builder, theta.getLoc(), TypeRange(theta.getOutputs()), theta.getInits());
  exportRegion<scf::ConditionOp>(theta.getTest(), loop.getBefore());
  exportRegion(theta.getBody(), loop.getAfter());
  return loop;
}

/// The map and the operands of an affine loop's bound.
template <typename ExtremumOp>
static std::pair<AffineMap, SmallVector<Value>> getBound(OpBuilder &builder,
                                                         Value bound) {
  if (std::optional<int64_t> constant = getConstantIntValue(bound))
    return {builder.getConstantAffineMap(*constant), {}};
  if (auto extremum = bound.getDefiningOp<ExtremumOp>())
    return {extremum.getMap(), extremum.getOperands()};
  return {builder.getSymbolIdentityMap(), {bound}};
}

static Operation *exportAffine(OpBuilder &builder, ForOp counted,
                               int64_t step) {
  auto [lowerMap, lowerOperands] =
      getBound<affine::AffineMaxOp>(builder, counted.getLowerBound());
  auto [upperMap, upperOperands] =
      getBound<affine::AffineMinOp>(builder, counted.getUpperBound());
  auto loop = affine::AffineForOp::create(
      builder, counted.getLoc(), lowerOperands, lowerMap, upperOperands,
      upperMap, step, counted.getInits());
  exportRegion<affine::AffineYieldOp>(counted.getBody(), loop.getRegion());
  return loop;
}

static Operation *exportOp(OpBuilder &builder, ForOp counted) {
  if (std::optional<int64_t> step = getConstantIntValue(counted.getStep());
      step && counted.getAffine())
    return exportAffine(builder, counted, *step);
  auto loop = scf::ForOp::create(
      builder, counted.getLoc(), counted.getLowerBound(),
      counted.getUpperBound(), counted.getStep(), counted.getInits(),
      /*bodyBuilder=*/nullptr, counted.getUnsignedCmp());
  exportRegion(counted.getBody(), loop.getRegion());
  return loop;
}

/// Replaces the ops on the state chain of `block`, and removes the chain.
static void exportBlock(Block &block) {
  Value state = block.getArgument(0);
  while (!isa<YieldOp>(*state.user_begin())) {
    Operation *op = *state.user_begin();
    OpBuilder builder(op);
    Operation *exported =
        TypeSwitch<Operation *, Operation *>(op)
            .Case<GammaOp, ThetaOp, ForOp>([&](auto structural) {
              Operation *created = exportOp(builder, structural);
              created->setDiscardableAttrs(op->getDiscardableAttrDictionary());
              return created;
            })
            .Case([&](EffectOp effect) {
              Operation *payload = effect.getPayload();
              payload->moveBefore(effect);
              return payload;
            });
    op->getResult(0).replaceAllUsesWith(state);
    op->getResults().drop_front().replaceAllUsesWith(exported);
    SetVector<Value> operands(llvm::from_range, op->getOperands());
    op->erase();
    // An affine loop has taken its bounds in.
    if (isa<affine::AffineForOp>(exported))
      for (Value operand : operands)
        if (operand.use_empty() &&
            isa_and_present<arith::ConstantOp, affine::AffineMaxOp,
                            affine::AffineMinOp>(operand.getDefiningOp()))
          operand.getDefiningOp()->erase();
  }
  block.back().eraseOperand(0);
  block.eraseArgument(0);
}

/// Replaces `lambda` and the terminator after it with the blocks of `region`,
/// whose yields become such terminators.
static void replaceBody(LambdaOp lambda, Region &region) {
  Block *entry = lambda->getBlock();
  Operation *terminator = &entry->back();
  IRRewriter rewriter(lambda.getContext());
  for (Block &block : region) {
    auto yield = dyn_cast<YieldOp>(block.back());
    if (!yield)
      continue;
    rewriter.setInsertionPoint(yield);
    Operation *exit = rewriter.clone(*terminator);
    exit->setOperands(yield.getValues());
    exit->setLoc(yield.getLoc());
    yield.erase();
  }
  Block *first = &region.front();
  rewriter.inlineRegionBefore(region, *entry->getParent(),
                              entry->getParent()->end());
  terminator->erase();
  lambda.erase();
  rewriter.mergeBlocks(first, entry);
}

/// Replaces `lambda` with `region`, which has no state.
static LogicalResult replaceWith(LambdaOp lambda, Region &region) {
  if (region.hasOneBlock()) {
    Operation *yield = region.front().getTerminator();
    IRRewriter(lambda).inlineBlockBefore(&region.front(), lambda);
    lambda->replaceAllUsesWith(yield->getOperands());
    yield->erase();
    lambda.erase();
    return success();
  }
  Operation *terminator = &lambda->getBlock()->back();
  if (lambda->getNextNode() != terminator || terminator->getNumSuccessors() ||
      !llvm::equal(terminator->getOperands(), lambda.getOutputs()))
    return lambda.emitOpError("must give the function its results");
  replaceBody(lambda, region);
  return success();
}

static LogicalResult exportFunction(FunctionOpInterface function) {
  for (LambdaOp lambda : getOutermostLambdas(function))
    if (!lambda.getOriginal().empty() &&
        failed(replaceWith(lambda, lambda.getOriginal())))
      return failure();

  WalkResult walk = function.walk([](Operation *op) -> WalkResult {
    if (isa<eqsat::GraphOp, eqsat::BindOp, eqsat::UseOp>(op))
      return op->emitOpError("must first be removed by eqsat-extract");
    if (isa<CandidatesOp>(op))
      return op->emitOpError("must first be removed by superopt-select");
    return WalkResult::advance();
  });
  if (walk.wasInterrupted())
    return failure();
  for (LambdaOp unit : getUnits(function))
    if (failed(exportTensors(unit)))
      return failure();
  for (LambdaOp lambda : collectOps<LambdaOp>(function)) {
    exportBlock(lambda.getBody().front());
    if (failed(replaceWith(lambda, lambda.getBody())))
      return failure();
  }
  return success();
}

namespace {
struct ConvertRVSDGToSCFPass
    : superopt::impl::ConvertRVSDGToSCFPassBase<ConvertRVSDGToSCFPass> {
  LogicalResult runOnFunction(FunctionOpInterface function) override {
    function->removeAttr(calledAttrName);
    function->removeAttr(externalsAttrName);
    return exportFunction(function);
  }
};
} // namespace
