//===- CheckTarget.cpp - Refusing a target of the wrong kind --------------===//

#include "superopt/Schedule/Passes.h"
#include "superopt/Support/TargetPass.h"

namespace mlir::superopt {
#define GEN_PASS_DEF_SUPEROPTCHECKTARGET
#include "superopt/Schedule/Passes.h.inc"
} // namespace mlir::superopt

using namespace mlir;
using namespace mlir::superopt;

namespace {
struct CheckTarget
    : TargetPass<superopt::impl::SuperoptCheckTargetBase<CheckTarget>> {
  using TargetPass::TargetPass;

  void runOnOperation() override {

    if (target.isGpu() == isGpu)
      return markAllAnalysesPreserved();
    emitError(getOperation().getLoc())
        << "target '" << StringRef(targetName) << "' needs --superopt-to-"
        << (isGpu ? "llvm" : "nvvm");
    signalPassFailure();
  }
};
} // namespace
