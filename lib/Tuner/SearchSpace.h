//===- SearchSpace.h - The plans that a function can have -----------------===//

#ifndef SUPEROPT_LIB_TUNER_SEARCHSPACE_H
#define SUPEROPT_LIB_TUNER_SEARCHSPACE_H

#include "superopt/Execution/Program.h"
#include "superopt/Schedule/DesignSpace.h"

#include <deque>

namespace mlir::superopt {

/// Equal kernels share one schedule.
struct TunedKernel {
  TunedKernel(KernelOp op, const Target &target, ScheduleRules rules);

  std::string key;
  MLIRContext *context;
  DesignSpace space;
  /// The heuristic's schedule for each sketch that may be near the best.
  SmallVector<ScheduleAttr> starts;
};

/// The kernels of one form under one fusion.
struct FusedForm {
  OwningOpRef<ModuleOp> module;
  std::deque<TunedKernel> kernels;
  /// With the schedules that the compiler picks by itself.
  Plan plan;
  /// A guess at the microseconds of that.
  double estimate = 0;
};

class SearchSpace {
public:
  static llvm::Expected<SearchSpace> create(llvm::MemoryBufferRef source,
                                            CompileOptions options);

  /// The program in each of its distinct forms.
  ArrayRef<std::unique_ptr<Program>> getForms() const { return forms; }
  /// The first is the untuned one.
  const std::deque<FusedForm> &getVariants() const { return variants; }
  /// The variant of `plan`, or null if this compiler cannot follow the plan.
  const FusedForm *find(const Plan &plan) const;

private:
  llvm::Error addVariant(unsigned form, Fusion fusion, ScheduleRules rules);

  std::vector<std::unique_ptr<Program>> forms;
  std::deque<FusedForm> variants;
};

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_TUNER_SEARCHSPACE_H
