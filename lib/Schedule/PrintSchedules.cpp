//===- PrintSchedules.cpp - The design spaces, as text --------------------===//

#include "superopt/Schedule/DesignSpace.h"
#include "superopt/Schedule/Passes.h"
#include "superopt/Support/TargetPass.h"

#include "llvm/Support/Format.h"

namespace mlir::superopt {
#define GEN_PASS_DEF_SUPEROPTPRINTSCHEDULES
#include "superopt/Schedule/Passes.h.inc"
} // namespace mlir::superopt

using namespace mlir;
using namespace mlir::superopt;

static void printSteps(ArrayRef<ScheduleStep> steps, raw_ostream &os) {
  for (const ScheduleStep &step : steps) {
    os << "//     ";
    if (step.rule)
      os << stringify(*step.rule) << ": ";
    os << step.text << '\n';
    for (const Decision &decision : step.decisions) {
      os << "//       " << decision.name << " in ";
      llvm::interleaveComma(decision.candidates, os);
      os << '\n';
    }
  }
}

/// Prints what the heuristic makes of `partial`.
static void printHeuristic(const DesignSpace &space, ScheduleAttr partial,
                           raw_ostream &os) {
  llvm::Expected<ScheduleAttr> schedule = space.complete(partial);
  if (!schedule) {
    os << "none, as " << toString(schedule.takeError()) << '\n';
    return;
  }
  os << formatSchedule(*schedule)
     << llvm::format(" (about %.3g us)\n", space.estimate(*schedule));
}

namespace {
struct PrintSchedules
    : TargetPass<superopt::impl::SuperoptPrintSchedulesBase<PrintSchedules>> {
  using TargetPass::TargetPass;

  void runOnOperation() override {
    markAllAnalysesPreserved();
    ModuleOp module = getOperation();
    llvm::Expected<ScheduleRules> rules = ScheduleRules::parse(scheduleRules);
    if (!rules) {
      emitError(module.getLoc(), toString(rules.takeError()));
      return signalPassFailure();
    }
    std::mt19937_64 random(seed);
    unsigned number = 0;
    module.walk([&](KernelOp kernel) {
      print(number++, DesignSpace(kernel, target, *rules), random);
    });
    llvm::outs().flush();
  }

  void print(unsigned number, const DesignSpace &space,
             std::mt19937_64 &random) {
    raw_ostream &os = llvm::outs();
    size_t count = space.getEntries().size();
    os << "// kernel " << number << " has " << count
       << (count == 1 ? " sketch\n" : " sketches\n");
    for (const DesignSpace::Entry &entry : space.getEntries()) {
      os << "//   sketch " << entry.name << '\n';
      printSteps(entry.steps, os);
      os << "//     heuristic: ";
      printHeuristic(space, Choice().getSchedule(&getContext(), entry.name),
                     os);
      for (unsigned drawn = 0; drawn < samples; ++drawn)
        if (ScheduleAttr schedule = space.sample(entry, random))
          os << "//     sample: " << formatSchedule(schedule) << '\n';
    }
    os << "//   chosen: ";
    printHeuristic(space, ScheduleAttr(), os);
  }
};
} // namespace
