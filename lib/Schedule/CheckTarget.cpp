//===- CheckTarget.cpp - Refusing a target of the wrong kind --------------===//

#include "superopt/Schedule/Passes.h"
#include "superopt/Target/Target.h"

namespace mlir::superopt {
#define GEN_PASS_DEF_SUPEROPTCHECKTARGET
#include "superopt/Schedule/Passes.h.inc"
} // namespace mlir::superopt

using namespace mlir;
using namespace mlir::superopt;

namespace {
struct CheckTarget : superopt::impl::SuperoptCheckTargetBase<CheckTarget> {
  using Base::Base;

  void runOnOperation() override {
    auto fail = [&] { return emitError(getOperation().getLoc()); };
    FailureOr<Target> target = Target::get(targetName, fail);
    if (failed(target))
      return signalPassFailure();
    if (target->isGpu() == isGpu)
      return markAllAnalysesPreserved();
    fail() << "target '" << StringRef(targetName) << "' needs --superopt-to-"
           << (isGpu ? "llvm" : "nvvm");
    signalPassFailure();
  }
};
} // namespace
