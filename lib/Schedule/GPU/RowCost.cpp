//===- RowCost.cpp - The time of a GPU reduction, and the best plan -------===//
//
// A launch is bound by memory, by the traffic or the instructions of its
// busiest multiprocessor, or by the latency of its blocks. The bounds add up as
// a norm, so that of two plans at one bound, that with more slack wins.
//
//===----------------------------------------------------------------------===//

#include "Launch.h"
#include "RowLayout.h"

#include <cmath>

using namespace mlir;
using namespace mlir::superopt;

// The constants are fitted to kernels timed on an H200.

/// In microseconds.
static constexpr double memoryLatency = 0.9, cacheLatency = 0.18,
                        sharedLatency = 0.03, shuffleLatency = 0.012,
                        barrierLatency = 0.03, clusterLatency = 0.35;
/// For an instruction of a loop, and of straight code, which has more that are
/// independent.
static constexpr double loopLatency = 0.002, straightLatency = 0.001;
/// With more in a thread, too few warps are left to hide anything.
static constexpr double maxStraightElements = 64;
/// From the end of a block to the work of the next in its place, and between
/// the starts of two blocks on a multiprocessor.
static constexpr double turnoverLatency = 0.6, blockInterval = 0.08;
/// The bytes that one multiprocessor moves in a microsecond.
static constexpr double unitBytes = 8e4;
/// Clusters do not fit all multiprocessors evenly.
static constexpr double clusterSlowdown = 1.1;
/// The ops of a body run in several pipes, so their costs do not add up in
/// full.
static constexpr double costOverlap = 0.75;
/// The assembler keeps no more of a thread's items in flight.
static constexpr int64_t maxInFlight = 8;
static constexpr double sectorBytes = 32, lineBytes = 128;
static constexpr int64_t residentThreads = 2048, residentBlocks = 32;
/// What the assembler takes beyond the registers that a layout counts.
static constexpr int64_t spareRegisters = 8;

namespace {
/// What a launch takes. All but `memoryBytes` are for one thread.
struct Demand {
  double memoryBytes = 0, cacheBytes = 0, instructions = 0, latency = 0;
  /// The cycles of the load and store unit, for the thread's whole warp.
  double accessCycles = 0;
};

class Estimator {
public:
  explicit Estimator(const RowLayout &layout)
      : layout(layout), kernel(layout.kernel), plan(layout.plan),
        rates(Throughput::get(kernel.target)), parts(layout.countParts()),
        blocks(double(layout.countRowBlocks()) * parts),
        items(layout.countItemsPerThread()) {
    Limits limits = Limits::get(kernel.target);
    Resources needs = layout.getResources();
    int64_t registers = llvm::alignTo(needs.registers + spareRegisters, 8);
    resident =
        std::min({residentBlocks, residentThreads / needs.threads,
                  limits.registersPerBlock / (registers * needs.threads),
                  (limits.sharedBytes + 1024) / (needs.sharedBytes + 1024)});
    if (registers > limits.registersPerThread)
      resident = 0;
    for (unsigned loop : layout.nest.getLoops(Reduction::reduced))
      length *= double(layout.sizes[loop]);
  }

  double estimate() const {
    // Such a plan spills, or the checker refuses it. Less is still better.
    if (resident == 0)
      return 1e15 + items;
    Demand demand;
    double laterLaunch = rates.getLaterLaunchTime();
    double time = rates.launchTime - laterLaunch;
    for (unsigned pass : llvm::seq<unsigned>(kernel.passes.size())) {
      addPass(demand, pass);
      if (!plan.blocks)
        continue;
      for (unsigned earlier : llvm::seq(pass))
        addGather(demand, earlier);
      time += getTime(std::exchange(demand, {}), blocks) + laterLaunch;
    }
    if (!plan.blocks)
      return rates.launchTime + getTime(demand, blocks);
    if (kernel.reduction.rowStores.empty())
      return time;
    for (unsigned pass : llvm::seq<unsigned>(kernel.passes.size()))
      addGather(demand, pass);
    return time + getTime(demand, blocks / parts) + laterLaunch;
  }

private:
  double getTime(const Demand &demand, double count) const {
    double threads = layout.getBlockThreads(), units = rates.units;
    double perUnit = std::ceil(count / units);
    double issueRate = rates.operations / units;
    bool isStraight = plan.holding == Holding::Registers &&
                      items * plan.width <= maxStraightElements;
    double blockLatency =
        demand.latency +
        demand.instructions * (isStraight ? straightLatency : loopLatency);

    double waves = std::max(
        1.0, std::min(std::ceil(perUnit / resident), perUnit / resident + 0.5));
    // A few large blocks leave a multiprocessor idle while they start and end.
    double bounds[] = {demand.memoryBytes / rates.bytes,
                       perUnit * threads * demand.cacheBytes / unitBytes,
                       perUnit * threads * demand.instructions / issueRate,
                       perUnit * threads * demand.accessCycles * 4 / issueRate,
                       perUnit * blockInterval,
                       (waves * blockLatency + (waves - 1) * turnoverLatency) *
                           (1 + 0.25 / resident)};
    double sum = 0;
    for (double bound : bounds)
      sum += bound * bound * bound * bound;
    double time =
        std::sqrt(std::sqrt(sum)) * (plan.cluster > 1 ? clusterSlowdown : 1);
    // The first blocks take time to start, and the last do not end together.
    double head = std::min(count / units, 4.0) * blockInterval;
    double tail = std::min(0.1 * time / waves, 2.0);
    return head + time + tail;
  }

  double getItemsInFlight() const {
    double most = std::max(items, 1.0);
    if (plan.holding == Holding::Registers)
      return most;
    return std::min<double>(most, std::min(plan.unroll, maxInFlight));
  }

  double getStride(unsigned stream, unsigned loop) const {
    const Extent &stride = layout.nest.streams[stream].strides[loop];
    return std::abs(
        double(stride.terms.empty() ? stride.factor : stride.guess()));
  }

  /// The bytes between the accesses of neighbouring threads of a group, and of
  /// neighbouring groups.
  std::pair<double, double> getSteps(unsigned stream) const {
    unsigned along = layout.nest.getInnermost(Reduction::reduced);
    unsigned across = layout.nest.getInnermost(Reduction::parallel);
    double bytes = kernel.getElementBytes(stream);
    return {getStride(stream, along) * layout.getLanesAlong() * bytes,
            getStride(stream, across) * layout.getLanesAcross() *
                (layout.isTileSpread ? 1 : layout.tile[across]) * bytes};
  }

  /// The pieces of `size` bytes that some threads of some groups touch.
  double countPieces(unsigned stream, double threads, double groups,
                     double size) const {
    auto [along, across] = getSteps(stream);
    auto count = [&](double number, double step) {
      return std::clamp(std::ceil(number * step / size), 1.0, number);
    };
    return std::min(
        {count(threads, along) * (across ? groups : 1),
         count(groups, across) * (along ? threads : 1),
         std::floor(((threads - 1) * along + (groups - 1) * across) / size) +
             1});
  }

  double getTotalBytes(unsigned stream) const {
    double bytes = kernel.getElementBytes(stream);
    for (auto [loop, size] : llvm::enumerate(layout.sizes))
      bytes *= getStride(stream, loop) ? double(size) : 1;
    return bytes;
  }

  /// Returns the latency.
  double addAccess(Demand &demand, unsigned stream, bool isReread) const {
    const RowLayout::Access &access = layout.accesses[stream];
    double bytes = kernel.getElementBytes(stream);
    double elements = layout.countDistinct(stream) *
                      (getStride(stream, layout.laneLoop) ? plan.width : 1);
    double perRequest =
        access.isAligned ? std::min<double>(access.width, 16 / bytes) : 1;
    double requests = items * elements / perRequest;
    double inWarp = layout.getThreadsInWarp();
    demand.instructions += requests;
    demand.accessCycles +=
        requests * countPieces(stream, inWarp, warpSize / inWarp, lineBytes);

    double total = getTotalBytes(stream);
    auto [along, across] = getSteps(stream);
    double perThread = items * elements * bytes / (across ? 1 : plan.groups);
    double perUnit = perThread * layout.getBlockThreads() *
                     std::min(resident, std::ceil(blocks / rates.units));
    bool isSplit = plan.blocks != 0;
    if (isReread && !isSplit && perUnit <= rates.innerCacheBytes / 4.0)
      return sharedLatency;
    // A short run of bytes wastes a sector, and opens many pages of memory.
    double run = kernel.hasColumns && across
                     ? std::min(across * plan.groups, along)
                     : std::clamp(2 * sectorBytes, along * plan.threads,
                                  along * plan.threads * getItemsInFlight());
    bool isWhole = kernel.hasColumns ? run == along : run >= length * bytes;
    double waste = isWhole || !run ? 1
                                   : std::max(1.0, sectorBytes / run) *
                                         (1 + 8 / std::max(run, sectorBytes));
    if (total > rates.innerCacheBytes / 4.0 || blocks <= rates.units)
      demand.cacheBytes += perThread * waste;
    double live = isSplit ? total : std::min(total, perUnit * rates.units);
    double room = rates.outerCacheBytes / 3.0;
    if (isReread && live <= room)
      return cacheLatency;
    demand.memoryBytes += total * waste;
    // A small operand has most likely just been written or read.
    return total <= room / 2 ? cacheLatency : memoryLatency;
  }

  double countValues(unsigned pass) const {
    double values = 0;
    for (unsigned stage : kernel.passes[pass].reductions)
      if (!layout.isSerial(stage))
        values += kernel.reduction.graph.stages[stage].isStored.size();
    return values * layout.getTileRows() * layout.getLanesAcross();
  }

  void addExchange(Demand &demand, unsigned pass) const {
    double values = countValues(pass), warps = layout.getWarps();
    if (values == 0)
      return;
    double inWarp = layout.getThreadsInWarp(), steps = std::log2(inWarp);
    if (warps > 1) {
      steps += std::log2(std::min(warps, inWarp)) + std::ceil(warps / inWarp) +
               std::ceil(plan.cluster / inWarp);
      demand.latency += plan.cluster > 1 ? clusterLatency : barrierLatency;
    }
    demand.latency += steps * shuffleLatency;
    demand.instructions += 2 * steps * values;
    demand.accessCycles += steps * values;
  }

  void addGather(Demand &demand, unsigned pass) const {
    double loads = std::ceil(parts / plan.threads), values = countValues(pass);
    if (values == 0)
      return;
    demand.latency += std::ceil(loads / gatherUnroll) * cacheLatency;
    demand.instructions += 2 * loads * values;
    demand.cacheBytes += 4 * values * parts / plan.threads;
    addExchange(demand, pass);
  }

  void addPass(Demand &demand, unsigned number) const {
    const RowKernel::Pass &pass = kernel.passes[number];
    bool isInRegisters = plan.holding == Holding::Registers;
    double lanes = layout.getTileRows() * plan.width;
    double edges = layout.hasHead + layout.hasTail;
    demand.instructions += 20 + items * 2 +
                           (items * lanes + edges) *
                               (isInRegisters ? pass.newCost : pass.cost) *
                               costOverlap;
    addExchange(demand, number);
    if (plan.isOnline && number == kernel.online->pass + 1)
      return;

    double latency = 0;
    for (unsigned stream : pass.loads) {
      bool isReread = kernel.isReread(number, stream);
      if (!isReread || plan.holding == Holding::Nowhere)
        latency = std::max(latency, addAccess(demand, stream, isReread));
      if (plan.holding == Holding::Shared) {
        latency = std::max(latency, sharedLatency);
        demand.accessCycles += 4 * items;
      }
    }
    for (unsigned stream : pass.stores)
      addAccess(demand, stream, /*isReread=*/false);
    double trips = std::ceil(items / getItemsInFlight());
    demand.latency += trips * latency;
    demand.instructions += 4 * trips;
    for (unsigned stage : pass.reductions)
      if (layout.isSerial(stage)) {
        demand.instructions += length * (pass.cost + 2) * layout.getTileRows() *
                               layout.getLanesAcross();
        demand.latency += length / plan.unroll * cacheLatency;
      }
  }

  const RowLayout &layout;
  const RowKernel &kernel;
  const RowPlan &plan;
  Throughput rates;
  double parts, blocks, items, length = 1;
  /// The blocks that a multiprocessor holds at once.
  double resident;
};
} // namespace

double RowLayout::estimate() const { return Estimator(*this).estimate(); }

RowPlan superopt::findBestPlan(const RowKernel &kernel, RowPlan plan,
                               bool splits, RowSizes sizes) {
  using Values = SmallVector<int64_t>;
  auto offer = [](int64_t made, int64_t least, int64_t greatest) {
    return made ? Values{made}
                : Decision::powersOfTwo("", least, greatest).candidates;
  };
  Limits limits = Limits::get(kernel.target);
  int64_t units = Throughput::get(kernel.target).units;
  Values threads = offer(plan.threads, 1, limits.threads);
  Values groups = offer(plan.groups, 1, limits.threads);
  // Threads without an element, and groups without a row, only fill a warp.
  auto dropIdle = [&](Values &values, unsigned group, int64_t guess) {
    int64_t count = kernel.dense.getCount(group).getConstant().value_or(
        guess ? guess : INT64_MAX);
    while (values.size() > 1 && values.back() / 2 >= std::max(count, warpSize))
      values.pop_back();
  };
  dropIdle(threads, Reduction::reduced, sizes.length);
  dropIdle(groups, Reduction::parallel, sizes.rows);
  Values widths = offer(plan.width, 1, kernel.getNaturalWidth());
  Values unrolls = offer(plan.unroll, 1, 16);
  Values spreads = splits ? offer(plan.blocks, units, 16 * units)
                          : offer(plan.cluster, 1, limits.clusterSize);
  int64_t RowPlan::*spread = splits ? &RowPlan::blocks : &RowPlan::cluster;

  // The decisions that shape the grid are searched together, and the others one
  // at a time.
  RowPlan best;
  double least = INFINITY;
  int64_t lastRows = 0;
  for (int64_t tile : offer(plan.tile, 1, 32)) {
    RowPlan current = plan;
    current.tile = tile;
    current.threads = threads.back();
    current.groups = groups.front();
    current.*spread = spreads.front();
    current.width = widths.back();
    current.unroll = unrolls[(unrolls.size() - 1) / (tile > 4 ? 4 : 2)];
    int64_t rows =
        RowLayout(kernel, kernel.dense, current, sizes).getTileRows();
    if (std::exchange(lastRows, rows) == rows)
      continue;
    double time = INFINITY;
    auto consider = [&](const RowLayout &layout, const RowPlan &other) {
      if (other.threads * other.groups > limits.threads ||
          !other.findConflict().empty())
        return;
      if (double estimate = layout.estimate(); estimate < time)
        std::tie(current, time) = std::pair(other, estimate);
    };
    auto vary = [&](int64_t RowPlan::*decision, ArrayRef<int64_t> values) {
      RowPlan other = current;
      for (int64_t value : values) {
        other.*decision = value;
        consider(RowLayout(kernel, kernel.dense, other, sizes), other);
      }
    };
    auto varyGrid = [&](RowPlan other) {
      RowLayout layout(kernel, kernel.dense, other, sizes);
      for (int64_t inBlock : groups)
        for (int64_t count : spreads) {
          layout.plan.groups = other.groups = inBlock;
          layout.plan.*spread = other.*spread = count;
          consider(layout, other);
          // More blocks would have nothing to do, or only wait for each other.
          bool isFull = !splits && plan.holding == Holding::Nowhere &&
                        kernel.rereads.empty() &&
                        layout.countRowBlocks() > 4 * units;
          if ((isFull || layout.countItemsPerThread() <= 1) &&
              other.findConflict().empty())
            break;
        }
    };
    // After the first round, only the neighbourhood is searched.
    for (bool hasChanged = true; hasChanged;) {
      RowPlan other = current;
      int64_t center = !std::isinf(time)   ? current.threads
                       : std::isinf(least) ? 0
                                           : best.threads;
      for (int64_t inGroup : threads)
        if (!center || (inGroup <= 2 * center && center <= 2 * inGroup)) {
          other.threads = inGroup;
          varyGrid(other);
        }
      other = current;
      vary(&RowPlan::width, widths);
      vary(&RowPlan::unroll, unrolls);
      hasChanged = other != current;
    }
    if (time > 1.05 * least)
      break;
    if (time < least || std::isinf(least))
      std::tie(best, least) = std::pair(current, time);
  }
  if (!plan.width)
    best.width = RowLayout(kernel, kernel.dense, best, sizes).plan.width;
  return best;
}
