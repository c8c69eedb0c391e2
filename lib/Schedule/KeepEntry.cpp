//===- KeepEntry.cpp - Narrowing a module to one entry --------------------===//

#include "superopt/Schedule/Passes.h"

namespace mlir::superopt {
#define GEN_PASS_DEF_SUPEROPTKEEPENTRY
#include "superopt/Schedule/Passes.h.inc"
} // namespace mlir::superopt

using namespace mlir;
using namespace mlir::superopt;

namespace {
struct KeepEntry : superopt::impl::SuperoptKeepEntryBase<KeepEntry> {
  using Base::Base;

  void runOnOperation() override {
    if (entry.empty())
      return markAllAnalysesPreserved();
    ModuleOp module = getOperation();
    auto kept = module.lookupSymbol<func::FuncOp>(entry);
    if (!kept || kept.isExternal()) {
      emitError(module.getLoc())
          << "no function named '" << StringRef(entry) << "' is defined";
      return signalPassFailure();
    }
    for (auto function : module.getOps<func::FuncOp>())
      function.setPrivate();
    kept.setPublic();
  }
};
} // namespace
