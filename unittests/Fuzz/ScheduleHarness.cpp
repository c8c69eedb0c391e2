//===- ScheduleHarness.cpp - Schedules, as an option or an attribute ------===//

#include "Harness.h"

#include "superopt/Pipelines/Backend.h"
#include "superopt/Schedule/DesignSpace.h"
#include "superopt/Schedule/Passes.h"

#include "mlir/AsmParser/AsmParser.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

#include <list>

using namespace mlir;
using namespace mlir::superopt;
using fuzz::require;

namespace {
/// A module with a kernel, which schedules are applied to in copies.
class Sample {
public:
  Sample(ModuleOp all, StringRef entry, const std::string &targetName)
      : module(all.clone()), targetName(targetName),
        target(
            *Target::get(targetName, [&] { return emitError(all.getLoc()); })) {
    BackendOptions options;
    options.target = targetName;
    options.entry = entry.str();
    options.optimize = false;
    options.fp = "relaxed";
    auto pm = PassManager::on<ModuleOp>(all.getContext());
    buildKernelPipeline(pm, options);
    require(succeeded(pm.run(module)), entry + " has kernels");
    space.emplace(getKernel(module), target);
  }

  /// Says whether `partial` fits the kernel.
  bool apply(ScheduleAttr partial) {
    std::optional<ScheduleAttr> schedule =
        llvm::expectedToOptional(space->complete(partial));
    if (!schedule || !applied.insert(*schedule).second)
      return schedule.has_value();
    OwningOpRef<ModuleOp> copy = module.clone();
    getKernel(*copy).setScheduleAttr(*schedule);
    auto pm = PassManager::on<ModuleOp>(module.getContext());
    pm.addPass(createSuperoptApplySchedules({targetName}));
    require(succeeded(pm.run(*copy)),
            formatSchedule(*schedule) + " gives valid code");
    return true;
  }

private:
  static KernelOp getKernel(ModuleOp module) {
    KernelOp last;
    module.walk([&](KernelOp kernel) { last = kernel; });
    return last;
  }

  ModuleOp module;
  std::string targetName;
  Target target;
  std::optional<DesignSpace> space;
  DenseSet<ScheduleAttr> applied;
};
} // namespace

static std::list<Sample> &getSamples() {
  static auto *samples = [] {
    auto *made = new std::list<Sample>;
    OwningOpRef<ModuleOp> all = fuzz::loadModule("Inputs/kernels.mlir");
    for (func::FuncOp function : all->getOps<func::FuncOp>())
      for (const char *target : {"x86-64-v3", "sm_90a"})
        made->emplace_back(*all, function.getName(), target);
    return made;
  }();
  return *samples;
}

static ScheduleAttr readAttribute(const std::string &text) {
  Attribute attribute;
  fuzz::getError([&] {
    return success(bool(attribute = parseAttribute(text, fuzz::getContext())));
  });
  return dyn_cast_if_present<ScheduleAttr>(attribute);
}

/// What starts with `<` is the body of an attribute.
static ScheduleAttr readSchedule(StringRef input) {
  if (!input.starts_with("<")) {
    ScheduleAttr schedule = parseSchedule(input.rtrim(), fuzz::getContext());
    require(!schedule || schedule == parseSchedule(formatSchedule(schedule),
                                                   fuzz::getContext()),
            "a printed option is read back");
    return schedule;
  }
  ScheduleAttr schedule =
      readAttribute("#superopt.schedule" + input.rtrim().str());
  if (schedule) {
    std::string printed;
    llvm::raw_string_ostream(printed) << Attribute(schedule);
    require(readAttribute(printed) == schedule,
            "a printed attribute is read back");
  }
  return schedule;
}

bool fuzz::applySchedule(StringRef input) {
  ScheduleAttr schedule = readSchedule(input);
  bool fits = false;
  if (schedule)
    for (Sample &sample : getSamples())
      fits |= sample.apply(schedule);
  return fits;
}
