//===- Rewriting.h - What the back end's rewriting passes share -----------===//

#ifndef SUPEROPT_SUPPORT_REWRITING_H
#define SUPEROPT_SUPPORT_REWRITING_H

#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Dialect/Vector/Transforms/LoweringPatterns.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

namespace mlir::superopt {

/// Applies `patterns`, and no folder, to the selected ops and to what they
/// become.
inline void applyGreedily(Operation *root, RewritePatternSet &&patterns,
                          function_ref<bool(Operation *)> selects) {
  FrozenRewritePatternSet frozen(std::move(patterns));
  // The driver misses the ops in a region that a pattern builds.
  for (bool changed = true; changed;) {
    SmallVector<Operation *> ops;
    root->walk([&](Operation *op) {
      if (selects(op))
        ops.push_back(op);
    });
    (void)applyOpPatternsGreedily(
        ops, frozen,
        GreedyRewriteConfig()
            .setStrictness(GreedyRewriteStrictness::ExistingAndNewOps)
            .enableFolding(false),
        &changed);
  }
}

/// Makes the mask of each transfer and gather in a `vector.mask` its operand.
inline void unwrapMaskedAccesses(Operation *root) {
  RewritePatternSet patterns(root->getContext());
  vector::populateVectorMaskLoweringPatternsForSideEffectingOps(patterns);
  applyGreedily(root, std::move(patterns), llvm::IsaPred<vector::MaskOp>);
}

/// Reports `op` with its types, which may be all that is wrong with it.
inline InFlightDiagnostic emitCannotCompile(Operation *op) {
  return emitError(op->getLoc())
         << "the back end cannot compile this '" << op->getName() << "' of "
         << FunctionType::get(op->getContext(), op->getOperandTypes(),
                              op->getResultTypes());
}

} // namespace mlir::superopt

#endif // SUPEROPT_SUPPORT_REWRITING_H
