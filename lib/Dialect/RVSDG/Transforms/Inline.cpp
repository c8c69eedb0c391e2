//===- Inline.cpp - Inlining without folding ------------------------------===//

#include "superopt/Dialect/RVSDG/Transforms/Passes.h"
#include "superopt/Dialect/RVSDG/Transforms/Structure.h"
#include "superopt/Numerics/Policy.h"
#include "superopt/Support/Affine.h"
#include "superopt/Support/ExternalCalls.h"
#include "superopt/Support/Remarks.h"

#include "mlir/Analysis/CallGraph.h"
#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Transforms/DialectConversion.h"
#include "llvm/ADT/SCCIterator.h"

namespace mlir::superopt::rvsdg {
#define GEN_PASS_DEF_SUPEROPTINLINEPASS
#include "superopt/Dialect/RVSDG/Transforms/Passes.h.inc"
} // namespace mlir::superopt::rvsdg

using namespace mlir;
using namespace mlir::superopt;

/// The most ops in a callee, after its own calls are inlined: at any call, at a
/// call where much is to be gained, and for a back end.
constexpr unsigned smallCallee = 100, moderateCallee = 1000,
                   largeCallee = 20000;

/// Whether `op` means the same in any function. A stack allocation would
/// outlive the call.
static bool isMovable(Operation *op) {
  static constexpr StringRef dialects[] = {
      "affine", "arith", "bufferization", "cf",     "complex",
      "func",   "index", "linalg",        "math",   "memref",
      "scf",    "ub",    "superopt",      "tensor", "vector"};
  return !isa<memref::AllocaOp>(op) &&
         (llvm::is_contained(dialects, op->getName().getDialectNamespace()) ||
          isPure(op));
}

static bool isRepeated(func::CallOp call) {
  for (Operation *op = call->getParentOp(); op && !isa<FunctionOpInterface>(op);
       op = op->getParentOp())
    if (isa<LoopLikeOpInterface, linalg::LinalgOp, gpu::LaunchOp>(op))
      return true;
  return false;
}

/// Lowers the affine ops that need a scope. Those that stay are pure.
static LogicalResult lowerAffine(func::FuncOp function) {
  if (findAssigningReduction(function))
    return failure();
  RewritePatternSet patterns(function.getContext());
  populateAffineToStdConversionPatterns(patterns);
  populateAffineToVectorConversionPatterns(patterns);
  ConversionTarget target(*function.getContext());
  target.addIllegalDialect<affine::AffineDialect>();
  target.addLegalOp<affine::AffineDelinearizeIndexOp,
                    affine::AffineLinearizeIndexOp>();
  target.markUnknownOpDynamicallyLegal([](Operation *) { return true; });
  ConversionConfig config;
  config.foldingMode = DialectConversionFoldingMode::Never;
  return applyPartialConversion(function, target, std::move(patterns), config);
}

static void inlineCall(func::CallOp call, Block &body) {
  Remark::passed(call, "Inlined");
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

/// Tells the function around `call` that its callee has no body, if floats pass
/// between the two.
static void noteExternal(func::CallOp call) {
  auto caller = call->getParentOfType<FunctionOpInterface>();
  auto isFloat = [](Type type) {
    return isa<FloatType>(getElementTypeOrSelf(type));
  };
  if (!caller || (llvm::none_of(call.getOperandTypes(), isFloat) &&
                  llvm::none_of(call.getResultTypes(), isFloat)))
    return;
  NamedAttrList names(caller->getAttrOfType<DictionaryAttr>(externalsAttrName));
  names.set(call.getCallee(), UnitAttr::get(call.getContext()));
  caller->setAttr(externalsAttrName, names.getDictionary(call.getContext()));
}

namespace {
/// A copy of a callee, in one block.
struct Template {
  OwningOpRef<func::FuncOp> copy;
  unsigned numOps = 0;
  /// Its affine ops take their symbols from the top level of a function.
  bool hasAffineOps = false;
};

struct SuperoptInlinePass
    : rvsdg::impl::SuperoptInlinePassBase<SuperoptInlinePass> {
  using Base::Base;

  /// The template has no copy if `callee` must not be inlined.
  Template prepare(func::FuncOp callee) {
    if (callee.isExternal())
      return {};
    if (!all && (callee.getNoInline() || callee->hasAttr(numericsAttrName) ||
                 callee->hasAttr(accuracyAttrName)))
      return {};
    Template result;
    WalkResult walk = callee.getBody().walk([&](Operation *op) {
      result.hasAffineOps |= op->getName().getDialectNamespace() == "affine";
      return ++result.numOps <= largeCallee && isMovable(op)
                 ? WalkResult::advance()
                 : WalkResult::interrupt();
    });
    if (walk.wasInterrupted())
      return {};
    result.copy = callee.clone();
    // A kernel's body is no scope for affine ops, and a GPU makes no calls.
    if (all && result.hasAffineOps && succeeded(lowerAffine(*result.copy)))
      result.hasAffineOps = false;
    if (!rvsdg::canStructure(*result.copy) ||
        failed(rvsdg::structure(*result.copy)) ||
        !isa<func::ReturnOp>(result.copy->front().back()))
      return {};
    return result;
  }

  bool shouldInline(func::CallOp call, const Template &callee,
                    bool isOnlyCall) {
    if (!callee.copy ||
        (callee.hasAffineOps &&
         !call->getParentOp()->hasTrait<OpTrait::AffineScope>()))
      return false;
    if (all)
      return true;
    if (call.getNoInline() || !call->getDiscardableAttrDictionary().empty())
      return false;
    bool isPromising = isOnlyCall || isRepeated(call) ||
                       llvm::any_of(call.getOperands(), [](Value operand) {
                         return matchPattern(operand, m_Constant());
                       });
    return callee.numOps <= (isPromising ? moderateCallee : smallCallee);
  }

  void runOnOperation() override {
    if (!isa<ModuleOp>(getOperation()))
      return markAllAnalysesPreserved();
    SymbolTableCollection symbols;
    auto getCallee = [&](func::CallOp call) {
      return symbols.lookupNearestSymbolFrom<func::FuncOp>(
          call, call.getCalleeAttr());
    };

    DenseMap<Operation *, unsigned> numCalls;
    getOperation()->walk(
        [&](func::CallOp call) { ++numCalls[getCallee(call)]; });

    // Callees come first, so each is copied with its own calls inlined.
    DenseMap<Operation *, Template> templates;
    DenseSet<Operation *> inlinable;
    const CallGraph graph(getOperation());
    for (auto scc = llvm::scc_begin(&graph); !scc.isAtEnd(); ++scc) {
      for (const CallGraphNode *node : *scc) {
        if (node->isExternal())
          continue;
        node->getCallableRegion()->walk([&](func::CallOp call) {
          func::FuncOp callee = getCallee(call);
          if (!inlinable.contains(callee))
            return;
          auto [entry, isNew] = templates.try_emplace(callee);
          if (isNew)
            entry->second = prepare(callee);
          if (shouldInline(call, entry->second, numCalls[callee] == 1))
            inlineCall(call, entry->second.copy->front());
        });
        if (!scc.hasCycle())
          inlinable.insert(node->getCallableRegion()->getParentOp());
      }
    }

    if (all)
      return;
    // A function whose address is taken may be called too.
    getOperation()->walk([&](Operation *op) {
      func::FuncOp callee;
      if (auto call = dyn_cast<func::CallOp>(op))
        callee = getCallee(call);
      else if (auto address = dyn_cast<func::ConstantOp>(op))
        callee = symbols.lookupNearestSymbolFrom<func::FuncOp>(
            op, address.getValueAttr());
      if (callee && callee.isExternal() && isa<func::CallOp>(op))
        noteExternal(cast<func::CallOp>(op));
      if (callee && callee.isPublic() && !callee->hasAttr(numericsAttrName))
        callee->setAttr(calledAttrName, UnitAttr::get(&getContext()));
    });
  }
};
} // namespace
