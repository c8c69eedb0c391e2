//===- SimplifyBranches.cpp - Removal of gammas ---------------------------===//

#include "Rewriting.h"

#include "superopt/Dialect/RVSDG/Transforms/Passes.h"
#include "superopt/Support/PricingPass.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/UB/IR/UBOps.h"

namespace mlir::superopt::rvsdg {
#define GEN_PASS_DEF_SIMPLIFYBRANCHESPASS
#include "superopt/Dialect/RVSDG/Transforms/Passes.h.inc"
} // namespace mlir::superopt::rvsdg

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::rvsdg;

/// The most work, in additions, that is done in vain to save a branch. In an
/// elementwise body a branch also stands in the way of vector code.
constexpr double maxSpeculation = 8, maxSpeculationInKernel = 64;

/// The arm that `gamma` is known to take.
static Region *findTakenArm(GammaOp gamma) {
  MutableArrayRef<Region> arms = gamma.getArms();
  std::optional<ArrayRef<int64_t>> cases = gamma.getCases();
  if (auto constant = dyn_cast_if_present<IntegerAttr>(
          getSplatConstant(gamma.getPredicate()))) {
    if (!cases)
      return &arms[constant.getValue().isZero()];
    return &arms[llvm::find(*cases, constant.getInt()) - cases->begin()];
  }
  for (Operation *op = gamma; isStructural(op->getParentOp());
       op = op->getParentOp())
    if (auto outer = dyn_cast<GammaOp>(op->getParentOp());
        outer && outer.getPredicate() == gamma.getPredicate() &&
        outer.getCases() == cases)
      return &arms[op->getParentRegion()->getRegionNumber()];
  return nullptr;
}

/// Replaces the outputs that do not depend on the arm.
static bool forwardOutputs(GammaOp gamma) {
  bool changed = false;
  for (OpResult output : gamma.getOutputs()) {
    SmallVector<Value> values;
    for (Region &arm : gamma.getArms()) {
      Value value = arm.front().back().getOperand(output.getResultNumber());
      if (!value.getDefiningOp<ub::PoisonOp>())
        values.push_back(value);
    }
    if (output.use_empty() || values.empty() || !llvm::all_equal(values) ||
        !isDefinedOutside(values[0], gamma))
      continue;
    recordCleanup(gamma, "InvariantBranchValue");
    output.replaceAllUsesWith(values[0]);
    changed = true;
  }
  return changed;
}

static bool isWorthSelecting(GammaOp gamma, const Target &target) {
  if (gamma.getCases() || gamma.getOutputs().use_empty() ||
      !llvm::all_of(gamma.getOutputs().getTypes(), isData))
    return false;
  double cost = 0;
  for (Region &arm : gamma.getArms()) {
    for (Operation &op : arm.front().without_terminator()) {
      if (!isValueOp(&op) || !llvm::all_of(op.getOperandTypes(), isData) ||
          !llvm::all_of(op.getResultTypes(), isData))
        return false;
      cost += target.getCost(&op);
    }
  }
  return cost <= (gamma->getParentOfType<linalg::LinalgOp>()
                      ? maxSpeculationInKernel
                      : maxSpeculation);
}

static void replaceWithSelects(GammaOp gamma) {
  SmallVector<Value> taken =
      inlineRegion(gamma.getArms()[0], gamma, gamma.getState());
  SmallVector<Value> other =
      inlineRegion(gamma.getArms()[1], gamma, gamma.getState());
  OpBuilder builder(gamma);
  for (OpResult output : gamma.getOutputs())
    if (!output.use_empty())
      output.replaceAllUsesWith(arith::SelectOp::create(
          builder, gamma.getLoc(), gamma.getPredicate(),
          taken[output.getResultNumber()], other[output.getResultNumber()]));
  eraseFromChain(gamma);
}

namespace {
struct SimplifyBranchesPass
    : PricingPass<rvsdg::impl::SimplifyBranchesPassBase<SimplifyBranchesPass>> {
  using PricingPass::PricingPass;

  LogicalResult runOnFunction(FunctionOpInterface function) override {
    bool changed = false;
    for (GammaOp gamma : collectOps<GammaOp>(function)) {
      if (!isPlain(gamma))
        continue;
      if (Region *arm = findTakenArm(gamma)) {
        recordGain(gamma, "FoldedBranch");
        gamma->replaceAllUsesWith(inlineRegion(*arm, gamma, gamma.getState()));
        gamma.erase();
        changed = true;
        continue;
      }
      changed |= forwardOutputs(gamma);
      if (isWorthSelecting(gamma, target)) {
        recordCleanup(gamma, "BranchToSelect");
        replaceWithSelects(gamma);
        changed = true;
      }
    }
    return changed ? success() : unchanged();
  }
};
} // namespace
