//===- ChooseSchedules.cpp - Completing the kernels' schedules ------------===//

#include "superopt/Schedule/DesignSpace.h"
#include "superopt/Schedule/Passes.h"
#include "superopt/Schedule/Plan.h"
#include "superopt/Support/TargetPass.h"

#include "llvm/ADT/StringExtras.h"

namespace mlir::superopt {
#define GEN_PASS_DEF_SUPEROPTCHOOSESCHEDULES
#include "superopt/Schedule/Passes.h.inc"
} // namespace mlir::superopt

using namespace mlir;
using namespace mlir::superopt;

namespace {
struct ChooseSchedules
    : TargetPass<superopt::impl::SuperoptChooseSchedulesBase<ChooseSchedules>> {
  using TargetPass::TargetPass;

  LogicalResult initialize(MLIRContext *context) override {
    if (failed(TargetPass::initialize(context)))
      return failure();
    Location loc = UnknownLoc::get(context);
    if (llvm::Error error = ScheduleRules::parse(scheduleRules).moveInto(rules))
      return emitError(loc, toString(std::move(error)));
    forced.clear();
    if (sketch.empty())
      return success();
    for (StringRef text : llvm::split(sketch, '+'))
      if (!forced.emplace_back(parseSchedule(text, context)))
        return emitError(loc) << "sketch must be NAME or NAME{DECISION=N,...} "
                                 "with positive N, not '"
                              << text << "'";
    return success();
  }

  void runOnOperation() override {
    ModuleOp module = getOperation();

    SetVector<StringAttr> seen;
    KernelOp first;
    WalkResult result = module.walk([&](KernelOp kernel) -> WalkResult {
      first = first ? first : kernel;
      DesignSpace space(kernel, target, rules);
      for (const DesignSpace::Entry &entry : space.getEntries())
        seen.insert(StringAttr::get(&getContext(), entry.name));
      llvm::Expected<ScheduleAttr> schedule =
          space.complete(getPartial(kernel, space));
      if (!schedule)
        return emitError(kernel.getLoc(), toString(schedule.takeError()));
      kernel.setScheduleAttr(*schedule);
      return success();
    });
    if (result.wasInterrupted())
      return signalPassFailure();
    for (ScheduleAttr schedule : forced) {
      if (!first || seen.contains(schedule.getSketch()))
        continue;
      InFlightDiagnostic error = emitError(first.getLoc());
      error << "no sketch named '" << schedule.getSketch().getValue()
            << "' fits a kernel; these do: ";
      llvm::interleaveComma(seen, error,
                            [&](StringAttr name) { error << name.getValue(); });
      return signalPassFailure();
    }
  }

  /// The kernel's own decisions, and then those of the first forced schedule
  /// that fits it.
  ScheduleAttr getPartial(KernelOp kernel, const DesignSpace &space) {
    ScheduleAttr own = kernel.getScheduleAttr();
    for (ScheduleAttr schedule : forced) {
      if (!own && space.find(schedule.getSketch()))
        return schedule;
      if (!own || own.getSketch() != schedule.getSketch())
        continue;
      Choice choice(own);
      choice.merge(Choice(schedule));
      return choice.getSchedule(&getContext(), own.getSketch());
    }
    return own ? own : getPlanned(kernel, space);
  }

  /// What the function's plan has for the kernel, if that still fits it.
  ScheduleAttr getPlanned(KernelOp kernel, const DesignSpace &space) {
    auto function = kernel->getParentOfType<FunctionOpInterface>();
    if (!function || !function->hasAttr(planAttrName))
      return {};
    ScheduleAttr schedule = parseSchedule(
        Plan::getFrom(function).schedules[getStructureKey(kernel)],
        &getContext());
    return schedule && !errorToBool(space.check(schedule)) ? schedule
                                                           : ScheduleAttr();
  }

  ScheduleRules rules;
  SmallVector<ScheduleAttr> forced;
};
} // namespace
