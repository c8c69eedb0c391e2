//===- Structure.cpp - Branches as structured control flow ----------------===//

#include "superopt/Dialect/RVSDG/Transforms/Structure.h"

#include "mlir/Conversion/ControlFlowToSCF/ControlFlowToSCF.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/Dominance.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/IR/RegionKindInterface.h"
#include "mlir/Transforms/CFGToSCF.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace mlir::superopt;

bool rvsdg::canStructure(FunctionOpInterface function) {
  if (function.isExternal())
    return false;
  Region &body = function.getFunctionBody();
  if (body.hasOneBlock())
    return !mayBeGraphRegion(body) && body.front().mightHaveTerminator();
  auto isPlain = [](Block &block) {
    return isa<cf::BranchOp, cf::CondBranchOp, func::ReturnOp>(block.back()) &&
           block.back().getDiscardableAttrDictionary().empty();
  };
  return isa<func::FuncOp>(function) && llvm::all_of(body, isPlain);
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
