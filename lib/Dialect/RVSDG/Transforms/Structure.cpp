//===- Structure.cpp - Branches as structured control flow ----------------===//

#include "superopt/Dialect/RVSDG/Transforms/Structure.h"

#include "mlir/Conversion/ControlFlowToSCF/ControlFlowToSCF.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Dominance.h"
#include "mlir/IR/PatternMatch.h"

#include "mlir/Transforms/CFGToSCF.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace mlir::superopt;

/// Upstream makes an `scf.index_switch` of a `cf.switch`, and lowers that with
/// 32-bit cases.
static bool endsPlainly(Block &block) {
  Operation &terminator = block.back();
  if (auto branch = dyn_cast<cf::SwitchOp>(terminator);
      branch && branch.getFlag().getType().getWidth() > 32)
    return false;
  return isa<cf::BranchOp, cf::CondBranchOp, cf::SwitchOp, func::ReturnOp>(
             terminator) &&
         terminator.getDiscardableAttrDictionary().empty();
}

bool rvsdg::canStructure(FunctionOpInterface function) {
  if (!isa<func::FuncOp>(function) || function.isExternal())
    return false;
  Region &body = function.getFunctionBody();
  if (body.hasOneBlock())
    return true;
  // Inside a region these would lose their scope, of symbols or of lifetime.
  WalkResult walk = body.walk([&](Operation *op) {
    bool needsFunction =
        op->getName().getDialectNamespace() == "affine" ||
        (isa<memref::AllocaOp>(op) && !op->getBlock()->isEntryBlock());
    return needsFunction ? WalkResult::interrupt() : WalkResult::advance();
  });
  return !walk.wasInterrupted() && llvm::all_of(body, endsPlainly);
}

LogicalResult rvsdg::structure(FunctionOpInterface function) {
  Region &body = function.getFunctionBody();
  if (body.hasOneBlock())
    return success();
  IRRewriter rewriter(function.getContext());
  (void)eraseUnreachableBlocks(rewriter, body);
  ControlFlowToSCFTransformation transformation;
  DominanceInfo dominance;
  if (failed(transformCFGToSCF(body, transformation, dominance)))
    return failure();
  return success(body.hasOneBlock());
}
