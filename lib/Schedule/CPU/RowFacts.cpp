//===- RowFacts.cpp - What the CPU's sketches know of a reduction ---------===//

#include "RowFacts.h"
#include "../Maps.h"

#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::cpu;
using Role = Reduction::Role;

/// A map of less than this cost is as quick to compute again as to hold.
static constexpr double minHeldCost = 8;

/// Calls `visit` on the stages that a pass runs at each point, without those
/// that it only needs for results that it `holds`.
static void walkWork(const Reduction &reduction, unsigned pass,
                     function_ref<bool(StageResult)> holds,
                     function_ref<void(unsigned)> visit) {
  SetVector<unsigned> work(llvm::from_range, reduction.getReductions(pass));
  if (pass + 1 == reduction.numPasses)
    work.insert_range(reduction.fullStores);
  for (size_t next = 0; next < work.size(); ++next) {
    visit(work[next]);
    for (std::optional<StageResult> source :
         reduction.graph.stages[work[next]].sources)
      if (source && reduction.stages[source->stage].role == Role::FullMap &&
          !holds(*source))
        work.insert(source->stage);
  }
}

static const HeldValue *lookUp(ArrayRef<HeldValue> held, StageResult result) {
  const auto *found = llvm::find_if(held, [&](const HeldValue &value) {
    return value.result.stage == result.stage &&
           value.result.result == result.result;
  });
  return found == held.end() ? nullptr : found;
}

static SmallVector<HeldValue> findHeld(const Reduction &reduction,
                                       const Target &target) {
  const StageGraph &graph = reduction.graph;
  SmallVector<HeldValue> held;
  DenseMap<unsigned, unsigned> firstPasses;
  for (unsigned pass : llvm::seq(reduction.numPasses)) {
    auto holds = [&](StageResult result) {
      double cost = 0;
      for (unsigned stage : graph.getSlice(result.stage))
        if (reduction.stages[stage].role == Role::FullMap)
          cost += getBodyCost(graph.stages[stage].op, target);
      unsigned first = firstPasses.lookup_or(result.stage, pass);
      if (first == pass || cost < minHeldCost)
        return false;
      Value output =
          graph.stages[result.stage].op.getRegionOutputArgs()[result.result];
      if (!lookUp(held, result))
        held.push_back({result, output.getType(), first});
      return true;
    };
    walkWork(reduction, pass, holds,
             [&](unsigned stage) { firstPasses.try_emplace(stage, pass); });
  }
  llvm::sort(held, [](const HeldValue &lhs, const HeldValue &rhs) {
    return std::tie(lhs.result.stage, lhs.result.result) <
           std::tie(rhs.result.stage, rhs.result.result);
  });
  return held;
}

RowFacts::RowFacts(Reduction found, const Target &target)
    : reduction(std::move(found)),
      nest(reduction.getNest(/*assumeContiguous=*/true)), target(target),
      lanes(getRegisterLanes(reduction.graph, target)),
      held(findHeld(reduction, target)) {
  for (auto [number, stream] : llvm::enumerate(nest.streams))
    if (stream.twin == number &&
        llvm::any_of(nest.getLoops(Reduction::reduced),
                     [&](unsigned loop) { return stream.strides[loop] != 0; }))
      streams.push_back(stream);
}

double RowFacts::getSize(unsigned loop) const {
  if (loop == nest.getInnermost(Reduction::reduced))
    return double(guessLength(nest.sizes[loop], getCount(Reduction::parallel)));
  return double(std::max<int64_t>(nest.sizes[loop].guess(), 1));
}

double RowFacts::getCount(unsigned group) const {
  double count = 1;
  for (unsigned loop : nest.getLoops(group))
    count *= getSize(loop);
  return count;
}

int64_t RowFacts::getElementBytes(const Nest::Stream &stream) {
  return getStorageBytes(getElementTypeOrSelf(stream.memref));
}

double RowFacts::getBytes(const Nest::Stream &stream) const {
  auto bytes = double(getElementBytes(stream));
  for (auto [loop, stride] : llvm::enumerate(stream.strides))
    bytes *= stride == 0 ? 1 : getSize(loop);
  return bytes;
}

double RowFacts::getArithmetic(bool isHolding) const {
  double cost = 0;
  for (unsigned pass : llvm::seq(reduction.numPasses))
    walkWork(
        reduction, pass,
        [&](StageResult result) {
          const HeldValue *value = lookUp(held, result);
          return isHolding && value && value->pass < pass;
        },
        [&](unsigned stage) {
          // A sum takes in a product for nothing.
          bool reduces = reduction.stages[stage].role == Role::Reduce;
          cost += std::max(
              getBodyCost(reduction.graph.stages[stage].op, target) - reduces,
              1.0);
        });
  return cost;
}

int64_t RowFacts::getHeldBytes() const {
  int64_t bytes = 0;
  for (const HeldValue &value : held)
    bytes += getStorageBytes(value.type);
  return bytes;
}

unsigned RowFacts::countGathers(unsigned loop) const {
  return llvm::count_if(streams, [&](const Nest::Stream &stream) {
    return stream.strides[loop] != 0 && stream.strides[loop] != 1;
  });
}

unsigned RowFacts::findLaneLoop() const {
  auto getPrice = [&](unsigned loop) {
    return countGathers(loop) + 1 / std::min(getSize(loop), double(lanes));
  };
  unsigned best = nest.getInnermost(Reduction::parallel);
  for (unsigned loop : llvm::reverse(nest.getLoops(Reduction::parallel)))
    if (getPrice(loop) < getPrice(best))
      best = loop;
  return best;
}

std::optional<unsigned> RowFacts::findTileLoop(unsigned laneLoop) const {
  if (reduction.numPasses > 1 || !reduction.fullStores.empty())
    return std::nullopt;
  std::optional<unsigned> best;
  double most = 0;
  for (unsigned loop : nest.getLoops(Reduction::parallel)) {
    double shared = 0;
    for (const Nest::Stream &stream : streams)
      if (stream.strides[loop] == 0 && stream.strides[laneLoop] != 0)
        shared += getBytes(stream);
    if (nest.sizes[loop] != 1 && shared > most)
      std::tie(best, most) = std::pair(loop, shared);
  }
  return best;
}
