//===- ApplySchedules.cpp - From scheduled kernels to code ----------------===//

#include "Sizes.h"
#include "Sketches.h"
#include "superopt/Schedule/Passes.h"

namespace mlir::superopt {
#define GEN_PASS_DEF_SUPEROPTAPPLYSCHEDULES
#include "superopt/Schedule/Passes.h.inc"
} // namespace mlir::superopt

using namespace mlir;
using namespace mlir::superopt;

static LogicalResult apply(KernelOp kernel, const Target &target,
                           SymbolTable &symbols) {
  const Sketch *sketch = findSketch(kernel, target);
  if (!sketch)
    return failure();
  ScheduleAttr schedule = kernel.getScheduleAttr();
  for (const Decision &decision : sketch->getDecisions())
    if (!schedule || !schedule.getDecision(decision.name))
      return emitError(kernel.getLoc())
             << "the schedule lacks decision '" << decision.name
             << "'; superopt-choose-schedules completes it";
  sketch->emit(kernel, symbols);
  kernel.erase();
  return success();
}

namespace {
struct ApplySchedules
    : superopt::impl::SuperoptApplySchedulesBase<ApplySchedules> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    FailureOr<Target> target =
        Target::get(targetName, [&] { return emitError(module.getLoc()); });
    if (failed(target))
      return signalPassFailure();
    SmallVector<KernelOp> kernels;
    module.walk([&](KernelOp kernel) { kernels.push_back(kernel); });
    SymbolTable symbols(module);
    for (KernelOp kernel : kernels)
      if (failed(apply(kernel, *target, symbols)))
        return signalPassFailure();
    for (auto function : module.getOps<func::FuncOp>())
      eraseDeadOps(function);
  }
};
} // namespace
