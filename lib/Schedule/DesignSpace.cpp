//===- DesignSpace.cpp - The schedules that a kernel can have -------------===//

#include "superopt/Schedule/DesignSpace.h"
#include "Sketches.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::superopt;
using llvm::createStringError;
using llvm::Error;
using llvm::Expected;

//===----------------------------------------------------------------------===//
// Rules and decisions
//===----------------------------------------------------------------------===//

constexpr StringLiteral ruleNames[] = {
    "inline",      "cross-thread", "rfactor", "tile",        "cache",  "online",
    "parallelize", "vectorize",    "unroll",  "tensor-core", "library"};
static_assert(std::size(ruleNames) == size_t(ScheduleRule::Library) + 1);

StringRef superopt::stringify(ScheduleRule rule) {
  return ruleNames[size_t(rule)];
}

Expected<ScheduleRules> ScheduleRules::parse(StringRef list) {
  ScheduleRules rules;
  if (list.empty())
    return rules;
  rules.enabled.reset();
  if (list == "none")
    return rules;
  for (StringRef name : llvm::split(list, ',')) {
    const StringLiteral *found = llvm::find(ruleNames, name.trim());
    if (found == std::end(ruleNames))
      return createStringError("there is no schedule rule '" + name +
                               "'; the rules are " +
                               llvm::join(ArrayRef(ruleNames), ", "));
    rules.enabled.set(found - ruleNames);
  }
  return rules;
}

Decision Decision::powersOfTwo(StringRef name, int64_t least,
                               int64_t greatest) {
  Decision decision{name.str(), {}};
  for (int64_t value = least; value <= greatest; value *= 2)
    decision.candidates.push_back(value);
  return decision;
}

ScheduleAttr Choice::getSchedule(MLIRContext *context, StringRef sketch) const {
  Builder builder(context);
  NamedAttrList decisions;
  for (const auto &[name, value] : values)
    decisions.set(name, builder.getI64IntegerAttr(value));
  return ScheduleAttr::get(context, builder.getStringAttr(sketch),
                           decisions.getDictionary(context));
}

ScheduleAttr superopt::parseSchedule(StringRef text, MLIRContext *context) {
  auto [name, list] = text.split('{');
  if (name.trim().empty() || (name != text && !list.consume_back("}")))
    return {};
  SmallVector<StringRef> items;
  list.split(items, ',', /*MaxSplit=*/-1, /*KeepEmpty=*/false);
  Choice choice;
  for (StringRef item : items) {
    auto [key, digits] = item.split('=');
    int64_t value = 0;
    if (key.trim().empty() || digits.trim().getAsInteger(10, value) ||
        value <= 0 || choice.get(key.trim()))
      return {};
    choice.make(key.trim(), value);
  }
  return choice.getSchedule(context, name.trim());
}

std::string superopt::formatSchedule(ScheduleAttr schedule) {
  SmallVector<std::string> items;
  for (NamedAttribute decision : schedule.getDecisions()) {
    StringRef name = decision.getName();
    items.push_back(llvm::formatv("{0}={1}", name, schedule.getDecision(name)));
  }
  std::string name = schedule.getSketch().str();
  return items.empty() ? name : name + "{" + llvm::join(items, ",") + "}";
}

//===----------------------------------------------------------------------===//
// The checker
//===----------------------------------------------------------------------===//

/// Fails unless each decision that `schedule` makes is one of the sketch's, and
/// within its domain.
static Error checkDomains(const Sketch &sketch, ScheduleAttr schedule) {
  SmallVector<Decision> known;
  for (const ScheduleStep &step : sketch.getSteps())
    llvm::append_range(known, step.decisions);
  for (NamedAttribute made : schedule.getDecisions()) {
    StringRef name = made.getName();
    const Decision *decision = llvm::find_if(
        known, [&](const Decision &other) { return other.name == name; });
    if (decision == known.end()) {
      auto names = llvm::map_to_vector(known, std::mem_fn(&Decision::name));
      return createStringError(
          "sketch '" + sketch.getName() + "' has no decision '" + name +
          "' here; it has " +
          (names.empty() ? "none" : llvm::join(names, ", ")));
    }
    int64_t value = schedule.getDecision(name);
    if (value <= decision->anyUpTo ||
        llvm::is_contained(decision->candidates, value))
      continue;
    if (decision->anyUpTo)
      return createStringError(
          llvm::formatv("decision '{0}' must be at most {1}, not {2}", name,
                        decision->anyUpTo, value));
    return createStringError(
        llvm::formatv("decision '{0}' must be one of {1}, not {2}", name,
                      llvm::iterator_range(decision->candidates), value));
  }
  return Error::success();
}

static Error checkResources(const Resources &needs, const Target &target) {
  if (!target.isGpu())
    return Error::success();
  Limits limits = Limits::get(target);
  struct {
    StringLiteral what;
    int64_t needed, held;
  } rows[] = {
      {"threads in a block", needs.threads, limits.threads},
      {"registers in a thread", needs.registers, limits.registersPerThread},
      {"registers in a block", needs.registers * needs.threads,
       limits.registersPerBlock},
      {"bytes of shared memory", needs.sharedBytes, limits.sharedBytes},
      {"blocks in a cluster", needs.clusterSize, limits.clusterSize}};
  for (auto [what, needed, held] : rows)
    if (needed > held)
      return createStringError(
          llvm::formatv("the schedule needs {0} {1}, and {2} has {3}", needed,
                        what, target.getChip(), held));
  return Error::success();
}

//===----------------------------------------------------------------------===//
// DesignSpace
//===----------------------------------------------------------------------===//

DesignSpace::DesignSpace(KernelOp kernel, const Target &target,
                         ScheduleRules rules)
    : kernel(kernel), target(target) {
  for (std::unique_ptr<Sketch> &sketch : getSketches(kernel, target)) {
    Entry entry{sketch->getName(), {}, {}, nullptr};
    bool isPossible = true;
    for (ScheduleStep &step : sketch->getSteps()) {
      if (!step.rule || rules.has(*step.rule)) {
        entry.steps.push_back(std::move(step));
        continue;
      }
      isPossible &= step.isOptional;
      for (const Decision &decision : step.decisions)
        entry.fixed.make(decision.name, decision.candidates.front());
    }
    entry.sketch = std::move(sketch);
    if (isPossible)
      entries.push_back(std::move(entry));
  }
}

DesignSpace::~DesignSpace() = default;

const DesignSpace::Entry *DesignSpace::find(StringRef name) const {
  auto found = llvm::find_if(
      entries, [&](const Entry &entry) { return entry.name == name; });
  return found == entries.end() ? nullptr : &*found;
}

Expected<const DesignSpace::Entry &>
DesignSpace::lookUp(ScheduleAttr schedule) const {
  StringRef name = schedule.getSketch();
  const Entry *entry = find(name);
  if (!entry) {
    auto names = llvm::map_to_vector(entries, std::mem_fn(&Entry::name));
    return createStringError(
        "no sketch named '" + name + "' fits this kernel, which has " +
        (names.empty() ? "none" : llvm::join(names, ", ")));
  }
  if (Error error = checkDomains(*entry->sketch, schedule))
    return error;
  return *entry;
}

Error DesignSpace::check(ScheduleAttr schedule) const {
  Expected<const Entry &> entry = lookUp(schedule);
  if (!entry)
    return entry.takeError();
  for (const ScheduleStep &step : entry->sketch->getSteps())
    for (const Decision &decision : step.decisions)
      if (!schedule.getDecision(decision.name))
        return createStringError("the schedule lacks decision '" +
                                 decision.name +
                                 "'; superopt-choose-schedules completes it");
  if (std::string conflict = entry->sketch->findConflict(schedule);
      !conflict.empty())
    return createStringError("in " + formatSchedule(schedule) + ", " +
                             conflict);
  return checkResources(entry->sketch->getResources(schedule), target);
}

Expected<ScheduleAttr> DesignSpace::complete(const Entry &entry,
                                             Choice choice) const {
  choice.merge(entry.fixed);
  entry.sketch->choose(choice);
  ScheduleAttr schedule = choice.getSchedule(kernel->getContext(), entry.name);
  if (Error error = check(schedule))
    return error;
  return schedule;
}

Expected<ScheduleAttr> DesignSpace::complete(ScheduleAttr partial) const {
  if (partial) {
    Expected<const Entry &> entry = lookUp(partial);
    if (!entry)
      return entry.takeError();
    return complete(*entry, Choice(partial));
  }
  ScheduleAttr best;
  double least = 0;
  for (const Entry &entry : entries) {
    std::optional<ScheduleAttr> schedule =
        llvm::expectedToOptional(complete(entry, {}));
    if (!schedule)
      continue;
    double time = entry.sketch->estimate(*schedule);
    if (!best || time < least)
      std::tie(best, least) = std::pair(*schedule, time);
  }
  if (!best)
    return createStringError("no sketch fits this kernel");
  return best;
}

ScheduleAttr DesignSpace::sample(const Entry &entry,
                                 std::mt19937_64 &random) const {
  // Where few combinations pass, later attempts leave more to the heuristic.
  constexpr unsigned attempts = 64;
  for (unsigned attempt : llvm::seq(attempts)) {
    Choice choice;
    for (const ScheduleStep &step : entry.steps)
      for (const Decision &decision : step.decisions)
        if (random() % (attempts / 2) + attempts / 2 >= attempt)
          choice.make(
              decision.name,
              decision.candidates[random() % decision.candidates.size()]);
    if (auto schedule = llvm::expectedToOptional(complete(entry, choice)))
      return *schedule;
  }
  return {};
}

double DesignSpace::estimate(ScheduleAttr schedule) const {
  return find(schedule.getSketch())->sketch->estimate(schedule);
}
