//===- RVSDGToEqSat.cpp - From rvsdg to an e-graph ------------------------===//

#include "GraphBuilder.h"
#include "Islands.h"

#include "superopt/Conversion/Passes.h"
#include "superopt/Dialect/EqSat/IR/EqSat.h"
#include "superopt/Dialect/RVSDG/IR/Skeleton.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::superopt {
#define GEN_PASS_DEF_CONVERTRVSDGTOEQSATPASS
#include "superopt/Conversion/Passes.h.inc"
} // namespace mlir::superopt

using namespace mlir;
using namespace mlir::superopt;

/// Whether the function's results are final, and still have their whole
/// allowance. A callee is judged inside its callers, where it is inlined.
static bool maySpendError(FunctionOpInterface function) {
  if (function.getVisibility() != SymbolTable::Visibility::Public ||
      function->hasAttr(accuracyAttrName) || function->hasAttr(calledAttrName))
    return false;
  WalkResult walk = function.walk([&](func::CallOp call) {
    return call.getCallee() == function.getName() ? WalkResult::interrupt()
                                                  : WalkResult::advance();
  });
  return !walk.wasInterrupted();
}

namespace {
struct ConvertRVSDGToEqSatPass
    : superopt::impl::ConvertRVSDGToEqSatPassBase<ConvertRVSDGToEqSatPass> {
  using Base::Base;

  LogicalResult initialize(MLIRContext *context) override {
    FailureOr<Policy> parsed = Policy::parse(
        fp, rtol, atol, [&] { return emitError(UnknownLoc::get(context)); });
    defaults = parsed.value_or(Policy());
    return parsed;
  }

  LogicalResult runOnFunction(FunctionOpInterface function) override {
    FailureOr<Policy> policy = defaults.forFunction(function);
    if (failed(policy))
      return failure();
    for (unsigned index : llvm::seq(function.getNumArguments()))
      if (failed(getRange(function, index)))
        return failure();

    // Only the one lambda of a whole function knows what its results are.
    bool mayRelax = !again && maySpendError(function) &&
                    function.getFunctionBody().hasOneBlock();
    SmallVector<rvsdg::LambdaOp> units = rvsdg::getUnits(function);
    llvm::erase_if(units, [&](rvsdg::LambdaOp unit) {
      return (again && unit.getSettled()) ||
             isa<eqsat::GraphOp>(unit.getBody().front().front());
    });
    Islands islands;
    for (rvsdg::LambdaOp unit : units) {
      rvsdg::eraseDeadValues(unit.getBody());
      if (mayRelax && unit->getParentOp() == function)
        islands = findIslands(unit, *policy);
    }
    // Dead code may have held units.
    DenseSet<Operation *> wanted(units.begin(), units.end());
    for (rvsdg::LambdaOp unit : rvsdg::getUnits(function))
      if (wanted.contains(unit))
        buildGraph(unit, islands[unit], policy->budget);
    return units.empty() ? unchanged() : success();
  }

  Policy defaults;
};
} // namespace
