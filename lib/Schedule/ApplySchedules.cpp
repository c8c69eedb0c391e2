//===- ApplySchedules.cpp - From scheduled kernels to code ----------------===//

#include "Sizes.h"
#include "Sketches.h"
#include "superopt/Schedule/Passes.h"
#include "superopt/Support/TargetPass.h"

#include "mlir/Dialect/LLVMIR/NVVMDialect.h"

namespace mlir::superopt {
#define GEN_PASS_DEF_SUPEROPTAPPLYSCHEDULES
#include "superopt/Schedule/Passes.h.inc"
} // namespace mlir::superopt

using namespace mlir;
using namespace mlir::superopt;

static LogicalResult apply(KernelOp kernel, ScheduleAttr schedule,
                           const DesignSpace &space, SymbolTable &symbols) {
  if (llvm::Error error = space.check(schedule))
    return emitError(kernel.getLoc(), toString(std::move(error)));
  space.find(schedule.getSketch())->sketch->emit(schedule, symbols);
  kernel.erase();
  return success();
}

namespace {
struct ApplySchedules
    : TargetPass<superopt::impl::SuperoptApplySchedulesBase<ApplySchedules>> {
  using TargetPass::TargetPass;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    SymbolTable symbols(module);
    // The kernels of later rounds are those that sketches made.
    for (bool isFirstRound = true;; isFirstRound = false) {
      SmallVector<KernelOp> kernels;
      module.walk([&](KernelOp kernel) { kernels.push_back(kernel); });
      if (kernels.empty())
        break;
      for (KernelOp kernel : kernels) {
        DesignSpace space(kernel, target);
        ScheduleAttr schedule = kernel.getScheduleAttr();
        if (!isFirstRound || !schedule) {
          if (llvm::Error error = space.complete(schedule).moveInto(schedule)) {
            emitError(kernel.getLoc(), toString(std::move(error)));
            return signalPassFailure();
          }
        }
        if (failed(apply(kernel, schedule, space, symbols)))
          return signalPassFailure();
      }
    }
    for (auto function : module.getOps<func::FuncOp>())
      eraseDeadOps(function);
  }
};
} // namespace
