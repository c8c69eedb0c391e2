//===- Requirements.cpp - From failed checks to statuses ------------------===//
//
// An entry returns the status. A function that it calls gains a last result
// that says whether it succeeded, and its failure is a mismatch of sizes.
//
//===----------------------------------------------------------------------===//

#include "Requirements.h"
#include "Builders.h"
#include "superopt/Lowering/Passes.h"

using namespace mlir;
using namespace mlir::superopt;

static bool hasStatus(Operation *function) {
  return function->hasAttr(entryAttrName) || function->hasAttr(shapesAttrName);
}

/// Adds the last result, and returns the requirements that now follow `calls`.
static SmallVector<RequireOp> addSuccessResult(func::FuncOp function,
                                               ArrayRef<Operation *> calls) {
  ImplicitLocOpBuilder builder(function.getLoc(), function.getContext());
  (void)function.insertResult(function.getNumResults(), builder.getI1Type(),
                              /*resultAttrs=*/{});
  function.walk([&](func::ReturnOp exit) {
    builder.setInsertionPoint(exit);
    exit.getOperandsMutable().append(createInteger(builder, 1, 1));
  });
  return llvm::map_to_vector(calls, [&](Operation *old) {
    ImplicitLocOpBuilder here(old->getLoc(), old);
    ResultRange results =
        func::CallOp::create(here, function, old->getOperands()).getResults();
    old->replaceAllUsesWith(results.drop_back());
    auto op = RequireOp::create(here, results.back(), Status::ShapeMismatch);
    old->erase();
    return op;
  });
}

static void lowerToReturn(RequireOp op, func::FuncOp function) {
  ImplicitLocOpBuilder builder(op.getLoc(), op);
  Block *before = op->getBlock(), *after = before->splitBlock(op);
  Block *exit = builder.createBlock(&function.getBody(), function.end());
  SmallVector<Value> results;
  for (Type type : function.getResultTypes().drop_back())
    results.push_back(ub::PoisonOp::create(builder, type));
  results.push_back(
      hasStatus(function)
          ? createInteger(builder, 32, llvm::to_underlying(op.getStatus()))
          : createInteger(builder, 1, 0));
  func::ReturnOp::create(builder, results);
  builder.setInsertionPointToEnd(before);
  cf::CondBranchOp::create(builder, op.getCondition(), after, exit);
}

void superopt::lowerRequirements(ModuleOp module) {
  SmallVector<RequireOp> requirements;
  module.walk([&](RequireOp op) { requirements.push_back(op); });
  SymbolTableCollection symbols;
  SymbolUserMap users(symbols, module);
  DenseMap<Operation *, bool> canReturn;
  for (size_t next = 0; next < requirements.size(); ++next) {
    auto function = dyn_cast<func::FuncOp>(requirements[next]->getParentOp());
    if (!function || canReturn.contains(function))
      continue;
    ArrayRef<Operation *> calls = users.getUsers(function);
    bool canChange = !hasStatus(function) && function.isPrivate() &&
                     llvm::all_of(calls, llvm::IsaPred<func::CallOp>);
    canReturn[function] = canChange || hasStatus(function);
    if (canChange)
      llvm::append_range(requirements, addSuccessResult(function, calls));
  }
  // Last first, so that each split moves few ops.
  for (RequireOp op : llvm::reverse(requirements)) {
    if (canReturn.lookup(op->getParentOp())) {
      lowerToReturn(op, cast<func::FuncOp>(op->getParentOp()));
    } else {
      OpBuilder builder(op);
      cf::AssertOp::create(builder, op.getLoc(), op.getCondition(),
                           stringifyStatus(op.getStatus()));
    }
    op.erase();
  }
}
