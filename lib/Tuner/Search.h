//===- Search.h - Which plans to measure next -----------------------------===//

#ifndef SUPEROPT_LIB_TUNER_SEARCH_H
#define SUPEROPT_LIB_TUNER_SEARCH_H

#include "SearchSpace.h"
#include "superopt/Tuner/Tuner.h"

#include "llvm/ADT/StringSet.h"

namespace mlir::superopt {

/// What it proposes depends only on the options and on the trials so far.
class Search {
public:
  Search(const SearchSpace &space, const TuneOptions &options)
      : space(space), options(options) {}

  /// Whether `plan` belongs to this shard.
  bool owns(const Plan &plan) const;

  /// Up to `count` plans of this shard that have no trial. There are none when
  /// the space seems to be exhausted.
  std::vector<Plan> propose(ArrayRef<Trial> trials, unsigned count);

private:
  size_t pick(size_t count) { return random() % count; }
  /// Whether `plan` is new and this shard's. It is not new again.
  bool claim(const Plan &plan);

  std::vector<Plan> getStarts() const;
  Plan replay();
  Plan breed(ArrayRef<const Trial *> parents);
  ScheduleAttr sample(const TunedKernel &kernel);
  ScheduleAttr mutate(const TunedKernel &kernel, ScheduleAttr schedule);

  const SearchSpace &space;
  const TuneOptions &options;
  std::mt19937_64 random;
  llvm::StringSet<> claimed;
};

/// What sets a plan apart, other than its decisions.
std::string getSketches(const Plan &plan);

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_TUNER_SEARCH_H
