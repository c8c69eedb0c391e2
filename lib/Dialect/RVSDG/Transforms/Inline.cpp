//===- Inline.cpp - Inlining without folding ------------------------------===//

#include "superopt/Dialect/RVSDG/Transforms/Passes.h"
#include "superopt/Dialect/RVSDG/Transforms/Structure.h"
#include "superopt/Numerics/Policy.h"

#include "mlir/Analysis/CallGraph.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/SCCIterator.h"

namespace mlir::superopt::rvsdg {
#define GEN_PASS_DEF_SUPEROPTINLINEPASS
#include "superopt/Dialect/RVSDG/Transforms/Passes.h.inc"
} // namespace mlir::superopt::rvsdg

using namespace mlir;
using namespace mlir::superopt;

/// The most ops in a callee, after its own calls are inlined.
constexpr unsigned maxOps = 1000, maxOpsForBackend = 20000;

/// Whether `op` means the same in any function and at any depth of regions. A
/// stack allocation would outlive the call, and an affine op's symbols would
/// lose their scope.
static bool isMovable(Operation *op) {
  static constexpr StringRef dialects[] = {
      "arith", "bufferization", "cf",     "complex", "func",
      "index", "linalg",        "math",   "memref",  "scf",
      "ub",    "superopt",      "tensor", "vector"};
  StringRef dialect = op->getName().getDialectNamespace();
  if (isa<memref::AllocaOp>(op) || dialect == "affine")
    return false;
  return llvm::is_contained(dialects, dialect) || isPure(op);
}

static void inlineCall(func::CallOp call, Block &body) {
  IRMapping mapping;
  mapping.map(body.getArguments(), call.getOperands());
  OpBuilder builder(call);
  for (Operation &op : body.without_terminator())
    builder.clone(op, mapping)->walk([&](Operation *clone) {
      clone->setLoc(CallSiteLoc::get(clone->getLoc(), call.getLoc()));
    });
  for (auto [result, returned] :
       llvm::zip_equal(call.getResults(), body.back().getOperands()))
    result.replaceAllUsesWith(mapping.lookup(returned));
  call.erase();
}

namespace {
struct SuperoptInlinePass
    : rvsdg::impl::SuperoptInlinePassBase<SuperoptInlinePass> {
  using Base::Base;

  /// A copy of `callee` in one block, or null if it must not be inlined.
  OwningOpRef<func::FuncOp> prepare(func::FuncOp callee) {
    if (!rvsdg::canStructure(callee))
      return nullptr;
    if (!all && (callee.getNoInline() || callee->hasAttr(numericsAttrName) ||
                 callee->hasAttr(accuracyAttrName)))
      return nullptr;
    unsigned opsLeft = all ? maxOpsForBackend : maxOps;
    WalkResult walk = callee.getBody().walk([&](Operation *op) {
      return opsLeft-- > 0 && isMovable(op) ? WalkResult::advance()
                                            : WalkResult::interrupt();
    });
    if (walk.wasInterrupted())
      return nullptr;
    OwningOpRef<func::FuncOp> copy = callee.clone();
    if (failed(rvsdg::structure(*copy)) ||
        !isa<func::ReturnOp>(copy->front().back()))
      return nullptr;
    return copy;
  }

  bool mayInline(func::CallOp call) {
    return all || (!call.getNoInline() &&
                   call->getDiscardableAttrDictionary().empty());
  }

  void runOnOperation() override {
    SymbolTableCollection symbols;
    auto getCallee = [&](func::CallOp call) {
      return symbols.lookupNearestSymbolFrom<func::FuncOp>(
          call, call.getCalleeAttr());
    };

    // Callees come first, so each is copied with its own calls inlined.
    DenseMap<Operation *, OwningOpRef<func::FuncOp>> copies;
    DenseSet<Operation *> inlinable;
    const CallGraph graph(getOperation());
    for (auto scc = llvm::scc_begin(&graph); !scc.isAtEnd(); ++scc) {
      for (const CallGraphNode *node : *scc) {
        if (node->isExternal())
          continue;
        node->getCallableRegion()->walk([&](func::CallOp call) {
          func::FuncOp callee = getCallee(call);
          if (!inlinable.contains(callee) || !mayInline(call))
            return;
          auto [copy, isNew] = copies.try_emplace(callee);
          if (isNew)
            copy->second = prepare(callee);
          if (copy->second)
            inlineCall(call, copy->second->front());
        });
        if (!scc.hasCycle())
          inlinable.insert(node->getCallableRegion()->getParentOp());
      }
    }

    if (all)
      return;
    getOperation().walk([&](func::CallOp call) {
      func::FuncOp callee = getCallee(call);
      if (callee && callee.isPublic() && !callee->hasAttr(numericsAttrName))
        callee->setAttr(calledAttrName, UnitAttr::get(&getContext()));
    });
  }
};
} // namespace
