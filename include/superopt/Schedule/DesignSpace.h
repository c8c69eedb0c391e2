//===- DesignSpace.h - The schedules that a kernel can have ---------------===//

#ifndef SUPEROPT_SCHEDULE_DESIGNSPACE_H
#define SUPEROPT_SCHEDULE_DESIGNSPACE_H

#include "superopt/Dialect/Superopt/IR/Superopt.h"
#include "superopt/Target/Target.h"

#include "llvm/Support/Error.h"

#include <bitset>
#include <map>
#include <random>

namespace mlir::superopt {

/// A kind of step. `schedule-rules` names the ones that sketches may use.
enum class ScheduleRule : uint8_t {
  /// Compute a stage where it is read.
  Inline,
  /// Reduce across the threads of a warp, a block or a cluster.
  CrossThread,
  /// Split a reduction into partial ones and a final one.
  RFactor,
  /// Tile loops at several levels.
  Tile,
  /// Hold data in registers, shared memory or a packed buffer.
  Cache,
  /// Merge a maximum and the sum that depends on it into one pass.
  Online,
  Parallelize,
  Vectorize,
  Unroll,
  TensorCore,
  /// Call a vendor's kernel.
  Library,
};

StringRef stringify(ScheduleRule rule);

class ScheduleRules {
public:
  /// All rules.
  ScheduleRules() { enabled.set(); }
  /// Parses names between commas. An empty text is all rules, `none` is none.
  static llvm::Expected<ScheduleRules> parse(StringRef list);

  bool has(ScheduleRule rule) const { return enabled[size_t(rule)]; }

private:
  std::bitset<size_t(ScheduleRule::Library) + 1> enabled;
};

/// A parameter of a sketch: a positive integer.
struct Decision {
  /// The powers of two from `least` to `greatest`.
  static Decision powersOfTwo(StringRef name, int64_t least, int64_t greatest);

  std::string name;
  /// The values that a search tries.
  SmallVector<int64_t> candidates;
  /// If not 0, any value up to this is allowed too.
  int64_t anyUpTo = 0;
};

struct ScheduleStep {
  /// None for a step that every schedule may take.
  std::optional<ScheduleRule> rule;
  /// What it does, such as "reduce stage 1 across the threads of a block".
  std::string text;
  std::vector<Decision> decisions = {};
  /// Without its rule, a sketch loses an optional step, whose decisions then
  /// take their first candidates. For any other step the sketch is lost.
  bool isOptional = false;
};

/// Decisions in the making.
class Choice {
public:
  Choice() = default;
  explicit Choice(ScheduleAttr schedule) {
    for (NamedAttribute decision : schedule.getDecisions())
      make(decision.getName(), schedule.getDecision(decision.getName()));
  }

  /// Makes a decision unless it is made, and returns its value.
  int64_t make(StringRef name, int64_t value) {
    return values.try_emplace(name.str(), value).first->second;
  }
  /// The value of a decision, or 0 if it is not made.
  int64_t get(StringRef name) const {
    auto found = values.find(name);
    return found == values.end() ? 0 : found->second;
  }
  /// Makes those decisions of `other` that are not made.
  void merge(const Choice &other) {
    values.insert(other.values.begin(), other.values.end());
  }
  ScheduleAttr getSchedule(MLIRContext *context, StringRef sketch) const;

private:
  std::map<std::string, int64_t, std::less<>> values;
};

class Sketch;

/// The sketches of a kernel that a set of rules can make. It refers to the
/// kernel and the target.
class DesignSpace {
public:
  DesignSpace(KernelOp kernel, const Target &target, ScheduleRules rules = {});
  ~DesignSpace();

  struct Entry {
    std::string name;
    /// Those whose rules are on.
    SmallVector<ScheduleStep> steps;
    /// The decisions of the other steps.
    Choice fixed;
    std::unique_ptr<Sketch> sketch;
  };

  ArrayRef<Entry> getEntries() const { return entries; }
  /// Null if there is no sketch of this name.
  const Entry *find(StringRef name) const;

  /// Makes the decisions that `partial` leaves open by the heuristic, and
  /// checks the result. Without `partial`, the heuristic picks the sketch too.
  llvm::Expected<ScheduleAttr> complete(ScheduleAttr partial) const;

  /// A random schedule that passes the check, or null if none is found.
  ScheduleAttr sample(const Entry &entry, std::mt19937_64 &random) const;

  /// Fails unless `schedule` is complete, and the target can hold it.
  llvm::Error check(ScheduleAttr schedule) const;

  /// A guess at the microseconds of a schedule that passed the check.
  double estimate(ScheduleAttr schedule) const;

private:
  llvm::Expected<const Entry &> lookUp(ScheduleAttr schedule) const;
  llvm::Expected<ScheduleAttr> complete(const Entry &entry,
                                        Choice choice) const;

  KernelOp kernel;
  const Target &target;
  std::vector<Entry> entries;
};

/// Parses `name` or `name{decision=value,...}`; null if `text` is neither.
ScheduleAttr parseSchedule(StringRef text, MLIRContext *context);
/// The text that `parseSchedule` reads.
std::string formatSchedule(ScheduleAttr schedule);

} // namespace mlir::superopt

#endif // SUPEROPT_SCHEDULE_DESIGNSPACE_H
