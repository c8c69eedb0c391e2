//===- Code.h - What the sketches for a CPU share -------------------------===//

#ifndef SUPEROPT_LIB_SCHEDULE_CPU_CODE_H
#define SUPEROPT_LIB_SCHEDULE_CPU_CODE_H

#include "../Point.h"
#include "../Sketches.h"

namespace mlir::superopt::cpu {

/// The value of a decision that sets no bound, such as a `grain` of one thread.
constexpr int64_t unbounded = int64_t(1) << 62;
/// The most that a kernel keeps on the stack of a thread.
constexpr int64_t maxStackBytes = 640 << 10;
constexpr int64_t cacheLineBytes = 64;

/// What a vector's trip to memory counts as, in additions.
constexpr double accessCost = 4;
/// Beyond this cost, a body has work enough to hide its own latencies.
constexpr double maxUnrolledCost = 512;

/// The tasks that keep the threads of a large machine level.
constexpr int64_t enoughTasks = 64;

/// A guess at the length of a sum. Where it is dynamic and there are few
/// `results`, it is long: such a sum is either that or takes no time.
inline int64_t guessLength(const Extent &length, double results) {
  bool isLong = !length.getConstant() && results < enoughTasks;
  return std::max(length.guess(), isLong ? typicalSize * typicalSize : 1);
}

/// The optional step with the decision `grain`.
ScheduleStep getThreadStep(std::string text);
/// The points that are worth a thread, if a vector of `lanes` has `cost`.
int64_t chooseGrain(double cost, int64_t lanes);

/// How many of the widest values in `op` fill a register; 1 if it is not
/// vectorizable.
unsigned getRegisterLanes(linalg::GenericOp op, const Target &target);
unsigned getRegisterLanes(const StageGraph &graph, const Target &target);

/// The microseconds of `cost` additions of a register and of `bytes` that come
/// from beyond a core's own caches, if they can be split into `tasks`.
double estimateOnCPU(const Target &target, double cost, double bytes,
                     double tasks);

/// Deals `tasks` out to the threads, each of which runs `body` on ranges of
/// them. A task is `weight` points, and a thread gets at least `grain`. With
/// `needsStack`, the body may begin with calls of `allocateStack`.
void buildParallel(ImplicitLocOpBuilder &builder, Int tasks, Int weight,
                   int64_t grain, bool needsStack,
                   function_ref<void(Int begin, Int end)> body);

/// Elements in a row, on the stack or in the workspace.
struct Scratch {
  /// Accesses neighbours from `offset` on, in all lanes.
  Value load(ImplicitLocOpBuilder &builder, Int offset, unsigned lanes) const;
  void store(ImplicitLocOpBuilder &builder, Int offset, Value value) const;

  Value pointer;
  Type element;
};

/// Memory of the thread's own, aligned to a cache line.
Scratch allocateStack(ImplicitLocOpBuilder &builder, Type element,
                      int64_t count);

/// Fills `rows` x `columns` elements, rounded up to multiples of `width`, from
/// vectors that run down the columns. `load` gives such a vector from a place
/// on, and `store` takes one that runs along a row.
void buildTransposition(
    ImplicitLocOpBuilder &builder, Int rows, Int columns, unsigned width,
    bool hasPartialVector,
    function_ref<Value(Int row, Int column, const Lanes &)> load,
    function_ref<void(Int row, Int column, Value)> store);

/// Calls `body` on the vectors of [`begin`, `end`). Only the last may have idle
/// lanes, and only if `hasPartialVector`.
void buildVectorLoop(ImplicitLocOpBuilder &builder, Int begin, Int end,
                     unsigned width, bool hasPartialVector,
                     function_ref<void(Int, const Lanes &)> body);

/// Whether `size` may not be a multiple of `width`.
inline bool mayLeaveRest(const Extent &size, int64_t width) {
  return size.factor % width != 0;
}

} // namespace mlir::superopt::cpu

#endif // SUPEROPT_LIB_SCHEDULE_CPU_CODE_H
