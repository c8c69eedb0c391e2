//===- SearchSpace.cpp - The plans that a function can have ---------------===//

#include "SearchSpace.h"

using namespace mlir;
using namespace mlir::superopt;
using llvm::Error;
using llvm::Expected;

constexpr unsigned maxForms = 4;
/// What is estimated to be this many times slower than the best is not tried.
constexpr double hopelessFactor = 30;

TunedKernel::TunedKernel(KernelOp op, const Target &target, ScheduleRules rules)
    : key(getStructureKey(op)), context(op.getContext()),
      space(op, target, rules) {
  double least = INFINITY;
  for (const DesignSpace::Entry &entry : space.getEntries()) {
    if (auto start = llvm::expectedToOptional(
            space.complete(Choice().getSchedule(context, entry.name)))) {
      starts.push_back(*start);
      least = std::min(least, space.estimate(*start));
    }
  }
  llvm::erase_if(starts, [&](ScheduleAttr start) {
    return space.estimate(start) > hopelessFactor * least;
  });
}

Error SearchSpace::addVariant(unsigned form, Fusion fusion,
                              ScheduleRules rules) {
  FusedForm &variant = variants.emplace_back();
  variant.plan = {form, fusion};
  Program &program = *forms[form];
  bool isUntuned = variants.size() == 1;
  if (Error error = program.scheduleKernels(fusion, /*isForced=*/isUntuned)
                        .moveInto(variant.module)) {
    variants.pop_back();
    if (isUntuned)
      return error;
    consumeError(std::move(error));
    return Error::success();
  }
  variant.module->walk([&](KernelOp op) {
    ScheduleAttr schedule = op.getScheduleAttr();
    if (variant.plan.schedules
            .try_emplace(getStructureKey(op), formatSchedule(schedule))
            .second)
      variant.kernels.emplace_back(op, program.getTarget(), rules);
    variant.estimate += DesignSpace(op, program.getTarget()).estimate(schedule);
  });
  // Forms may differ outside their kernels.
  auto isRedundant = [&](const FusedForm &other) {
    return variant.estimate > hopelessFactor * other.estimate ||
           (other.plan.form == form &&
            llvm::equal(llvm::make_first_range(variant.plan.schedules),
                        llvm::make_first_range(other.plan.schedules)));
  };
  if (llvm::any_of(llvm::drop_end(variants), isRedundant))
    variants.pop_back();
  return Error::success();
}

Expected<SearchSpace> SearchSpace::create(llvm::MemoryBufferRef source,
                                          CompileOptions options) {
  options.db.clear();
  options.cache = false;
  Expected<ScheduleRules> rules = ScheduleRules::parse(options.scheduleRules);
  if (!rules)
    return rules.takeError();
  SearchSpace space;
  std::string last;
  for (unsigned form = 0; form < (options.optimize ? maxForms : 1); ++form) {
    options.plan = Plan{form};
    auto program =
        Program::compile(llvm::MemoryBuffer::getMemBuffer(source), options);
    if (!program && form == 0)
      return program.takeError();
    if (!program) {
      consumeError(program.takeError());
      break;
    }
    std::string text = (*program)->printOptimized();
    if (text == std::exchange(last, text))
      break;
    space.forms.push_back(std::move(*program));
    for (Fusion fusion : {Fusion::Full, Fusion::NoEpilogues, Fusion::None})
      if (Error error = space.addVariant(form, fusion, *rules))
        return error;
    // A forced sketch sets only what the search must beat.
    options.sketch.clear();
  }
  return space;
}

const FusedForm *SearchSpace::find(const Plan &plan) const {
  for (const FusedForm &variant : variants) {
    auto fits = [&](const TunedKernel &kernel) {
      auto found = plan.schedules.find(kernel.key);
      if (found == plan.schedules.end())
        return false;
      ScheduleAttr schedule = parseSchedule(found->second, kernel.context);
      return schedule && !errorToBool(kernel.space.check(schedule));
    };
    if (variant.plan.form == plan.form && variant.plan.fusion == plan.fusion &&
        llvm::all_of(variant.kernels, fits))
      return &variant;
  }
  return nullptr;
}
