//===- Search.cpp - Which plans to measure next ---------------------------===//
//
// The heuristic's schedule for each sketch comes first. Then the evolutionary
// strategy breeds many more plans than it needs from the fastest so far, and
// keeps those that the measurements of their neighbours speak for. A quarter of
// its trials are replays, so that it does not settle too early.
//
//===----------------------------------------------------------------------===//

#include "Search.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

using namespace mlir;
using namespace mlir::superopt;

/// The parents of a round, and how many of them may have the same sketches.
constexpr size_t numParents = 8, maxAlike = 4;
constexpr unsigned childrenPerTrial = 6, attemptsPerPlan = 32;

std::string superopt::getSketches(const Plan &plan) {
  std::string text = std::to_string(plan.form) + stringify(plan.fusion).str();
  for (const auto &[kernel, schedule] : plan.schedules)
    text += " " + schedule.substr(0, schedule.find('{'));
  return text;
}

namespace {
/// Predicts the logarithm of a plan's time, as a mean over the trials with its
/// sketches, weighted by how near their decisions are.
class Model {
public:
  explicit Model(ArrayRef<const Trial *> trials) {
    for (const Trial *trial : trials)
      groups[getSketches(trial->plan)].emplace_back(
          locate(trial->plan), std::log(trial->microseconds));
  }

  /// Nothing is known against a set of sketches that has no trial.
  double predict(const Plan &plan) const {
    auto group = groups.find(getSketches(plan));
    if (group == groups.end())
      return -INFINITY;
    std::vector<double> place = locate(plan);
    double sum = 0, weights = 0;
    for (const auto &[other, time] : group->second) {
      double distance = 0;
      for (auto [a, b] : llvm::zip(place, other))
        distance += std::min(std::abs(a - b), 3.0);
      double weight = 1 / std::pow(distance + 0.5, 4);
      sum += weight * time;
      weights += weight;
    }
    return sum / weights;
  }

private:
  /// The logarithms of the decisions.
  static std::vector<double> locate(const Plan &plan) {
    std::vector<double> place;
    for (const auto &[kernel, schedule] : plan.schedules)
      for (StringRef piece : llvm::drop_begin(llvm::split(schedule, '=')))
        if (uint64_t value = 0; !piece.consumeInteger(10, value))
          place.push_back(std::log2(double(value)));
    return place;
  }

  llvm::StringMap<std::vector<std::pair<std::vector<double>, double>>> groups;
};
} // namespace

bool Search::owns(const Plan &plan) const {
  return llvm::xxh3_64bits(plan.print()) % options.numShards == options.shard;
}

bool Search::claim(const Plan &plan) {
  return owns(plan) && claimed.insert(plan.print()).second;
}

std::vector<Plan> Search::getStarts() const {
  std::vector<Plan> plans;
  for (const FusedForm &variant : space.getVariants())
    plans.push_back(variant.plan);
  // Many kernels change at once, so that their number does not count.
  for (const FusedForm &variant : space.getVariants()) {
    size_t most = 0;
    for (const TunedKernel &kernel : variant.kernels)
      most = std::max(most, kernel.starts.size());
    for (size_t index = 0; index < most; ++index) {
      Plan &plan = plans.emplace_back(variant.plan);
      for (const TunedKernel &kernel : variant.kernels)
        if (index < kernel.starts.size())
          plan.schedules[kernel.key] = formatSchedule(kernel.starts[index]);
    }
  }
  return plans;
}

ScheduleAttr Search::sample(const TunedKernel &kernel) {
  if (kernel.starts.empty())
    return {};
  ScheduleAttr start = kernel.starts[pick(kernel.starts.size())];
  return kernel.space.sample(*kernel.space.find(start.getSketch()), random);
}

Plan Search::replay() {
  const FusedForm &variant =
      space.getVariants()[pick(space.getVariants().size())];
  Plan plan = variant.plan;
  for (const TunedKernel &kernel : variant.kernels)
    if (ScheduleAttr schedule = sample(kernel))
      plan.schedules[kernel.key] = formatSchedule(schedule);
  return plan;
}

ScheduleAttr Search::mutate(const TunedKernel &kernel, ScheduleAttr schedule) {
  SmallVector<const Decision *> decisions;
  for (const ScheduleStep &step :
       kernel.space.find(schedule.getSketch())->steps)
    llvm::append_range(decisions, llvm::make_pointer_range(step.decisions));
  if (decisions.empty() || pick(8) == 0)
    return sample(kernel);

  Choice changes;
  do {
    const Decision &decision = *decisions[pick(decisions.size())];
    ArrayRef<int64_t> values = decision.candidates;
    size_t index = llvm::find(values, schedule.getDecision(decision.name)) -
                   values.begin();
    // Mostly to a neighbour.
    index = pick(3) == 0 ? pick(values.size())
                         : index + values.size() - 1 + 2 * pick(2);
    changes.make(decision.name, values[index % values.size()]);
  } while (pick(3) == 0);
  // If the other decisions no longer fit, the heuristic makes them anew.
  Choice kept = changes;
  kept.merge(Choice(schedule));
  for (const Choice &choice : {kept, changes})
    if (auto child = llvm::expectedToOptional(kernel.space.complete(
            choice.getSchedule(kernel.context, schedule.getSketch()))))
      return *child;
  return {};
}

Plan Search::breed(ArrayRef<const Trial *> parents) {
  auto pickParent = [&]() -> const Plan & {
    size_t first = pick(parents.size()), second = pick(parents.size());
    return parents[std::min(first, second)]->plan;
  };
  Plan plan = pickParent();
  const FusedForm &variant = *space.find(plan);
  if (variant.kernels.empty())
    return plan;
  if (pick(4) == 0)
    for (const auto &[key, schedule] : pickParent().schedules)
      if (plan.schedules.contains(key) && pick(2) == 0)
        plan.schedules[key] = schedule;
  const TunedKernel &kernel = variant.kernels[pick(variant.kernels.size())];
  std::string &text = plan.schedules[kernel.key];
  if (ScheduleAttr child = mutate(kernel, parseSchedule(text, kernel.context)))
    text = formatSchedule(child);
  return plan;
}

std::vector<Plan> Search::propose(ArrayRef<Trial> trials, unsigned count) {
  std::seed_seq seeds{uint32_t(options.seed), uint32_t(options.seed >> 32),
                      options.shard, uint32_t(trials.size())};
  random.seed(seeds);
  claimed.clear();
  SmallVector<const Trial *> ranked;
  for (const Trial &trial : trials) {
    claimed.insert(trial.plan.print());
    if (trial.isOk() && trial.microseconds > 0)
      ranked.push_back(&trial);
  }
  std::ranges::sort(ranked, {}, [](const Trial *trial) {
    return std::pair(trial->microseconds, trial);
  });

  std::vector<Plan> plans;
  for (const Plan &plan : getStarts())
    if (plans.size() < count && claim(plan))
      plans.push_back(plan);
  auto draw = [&](std::vector<Plan> &list, size_t size, auto make) {
    for (size_t left = size * attemptsPerPlan * options.numShards;
         left > 0 && list.size() < size; --left)
      if (Plan plan = make(); claim(plan))
        list.push_back(std::move(plan));
  };

  if (options.strategy == Strategy::Evolve && !ranked.empty()) {
    SmallVector<const Trial *> parents;
    llvm::StringMap<size_t> alike;
    for (const Trial *trial : ranked)
      if (parents.size() < numParents &&
          ++alike[getSketches(trial->plan)] <= maxAlike)
        parents.push_back(trial);
    size_t wanted = count - plans.size();
    wanted -= wanted / 4;
    std::vector<Plan> children;
    draw(children, wanted * childrenPerTrial, [&] { return breed(parents); });
    Model model(ranked);
    std::multimap<double, const Plan *> order;
    for (const Plan &child : children)
      order.emplace(model.predict(child), &child);
    for (auto [rank, entry] : llvm::enumerate(order)) {
      if (rank < wanted)
        plans.push_back(*entry.second);
      else
        claimed.erase(entry.second->print());
    }
  }
  draw(plans, count, [&] { return replay(); });
  return plans;
}
