//===- MarkRelaxed.cpp - Tells schedules of a function's numerics ---------===//

#include "superopt/Numerics/Policy.h"
#include "superopt/Schedule/Passes.h"

namespace mlir::superopt {
#define GEN_PASS_DEF_SUPEROPTMARKRELAXED
#include "superopt/Schedule/Passes.h.inc"
} // namespace mlir::superopt

using namespace mlir;
using namespace mlir::superopt;

namespace {
struct MarkRelaxed : superopt::impl::SuperoptMarkRelaxedBase<MarkRelaxed> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    FailureOr<Policy> options = Policy::parse(
        fp, rtol, atol, [&] { return emitError(module.getLoc()); });
    if (failed(options))
      return signalPassFailure();
    SetVector<Operation *> strict;
    for (auto function : module.getOps<func::FuncOp>()) {
      FailureOr<Policy> policy = options->forFunction(function);
      if (failed(policy))
        return signalPassFailure();
      if (!policy->relaxed && !function.isExternal())
        strict.insert(function);
    }

    // A caller is about to hold its callees' ops.
    SymbolTableCollection tables;
    SymbolUserMap users(tables, module);
    for (size_t next = 0; next < strict.size(); ++next)
      for (Operation *user : users.getUsers(strict[next]))
        if (auto caller = user->getParentOfType<func::FuncOp>())
          strict.insert(caller);
    for (auto function : module.getOps<func::FuncOp>())
      if (!strict.contains(function))
        function->setAttr(relaxedAttrName, UnitAttr::get(&getContext()));
  }
};
} // namespace
