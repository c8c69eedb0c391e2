//===- ReductionSketches.cpp - The sketches for reductions on a CPU -------===//
//
// There are two choices. The lanes of a vector lie along a row or across rows,
// and a thread takes whole rows or parts of them:
//
//             whole     parts
//   along     inner     outer
//   across    columns   panels
//
//===----------------------------------------------------------------------===//

#include "../Loops.h"
#include "NarrowRows.h"
#include "RowFacts.h"
#include "RowTasks.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::cpu;

static constexpr int64_t typicalHeldBytes = 128 << 10;
/// A longer trip only spills, and takes long to compile.
static constexpr int64_t maxVectorsInTrip = 32, maxGathersInTrip = 8;
static constexpr int64_t pageBytes = 4096;
/// For each lane, in additions of a vector.
static constexpr double gatherCost = 5;

namespace {
class ReductionSketch : public Sketch {
public:
  ReductionSketch(KernelOp kernel, std::shared_ptr<const RowFacts> analysis,
                  bool isAcross, bool isSplit)
      : Sketch(kernel, analysis->target), facts(std::move(analysis)),
        reduction(facts->reduction), nest(facts->nest), isAcross(isAcross),
        isSplit(isSplit),
        laneLoop(isAcross ? facts->findLaneLoop()
                          : nest.getInnermost(Reduction::reduced)),
        tileLoop(facts->findTileLoop(laneLoop)),
        gathers(facts->countGathers(laneLoop) > 0) {}

private:
  std::string getName() const override {
    if (isAcross)
      return isSplit ? "panels" : "columns";
    return isSplit ? "outer" : "inner";
  }

  bool joinsPoints(int64_t width) const {
    return isAcross && width > 1 && width < facts->lanes &&
           nest.sizes[laneLoop] == width &&
           canJoinPoints(reduction, nest, laneLoop);
  }

  bool canHold() const { return !isSplit && !facts->held.empty(); }

  SmallVector<ScheduleStep> getSteps() const override {
    SmallVector<ScheduleStep> steps;
    Decision width = Decision::powersOfTwo("width", 1, 64);
    if (isSplit)
      steps.push_back({ScheduleRule::RFactor,
                       "reduce the outer parts of a row apart, and merge them",
                       {Decision::powersOfTwo("parts", 1, 256)}});
    if (isAcross)
      steps.push_back({ScheduleRule::Vectorize,
                       "give each lane of a vector a row",
                       {width}});
    else if (isSplit)
      steps.push_back({ScheduleRule::Vectorize,
                       "take a part in vectors",
                       {width},
                       /*isOptional=*/true});
    else
      steps.push_back(
          {ScheduleRule::RFactor,
           "reduce the inner part of a row in lanes, and merge them",
           {width}});
    if (reduction.isAssociative())
      steps.push_back({ScheduleRule::Unroll,
                       "keep several partial results of a row",
                       {Decision::powersOfTwo("unroll", 1, 8)},
                       /*isOptional=*/true});
    if (tileLoop)
      steps.push_back({ScheduleRule::Tile,
                       "take rows that share loads together",
                       {{"rows", {1, 2, 3, 4, 6, 8}, 8}},
                       /*isOptional=*/true});
    if (isSplit)
      steps.push_back({ScheduleRule::Tile,
                       "go over a panel of tiles in turn, to a depth",
                       {{"panel", {1, 4, 16, 64, 256}, 1 << 16},
                        {"depth", {1, 8, 16, 64, 256, 1024, 4096}, 1 << 20}},
                       /*isOptional=*/true});
    if (canHold())
      steps.push_back({ScheduleRule::Cache,
                       "hold dear maps for later passes",
                       {{"hold", {1, 64, 1024, 32768}, 1 << 20}},
                       /*isOptional=*/true});
    steps.push_back(getThreadStep(isSplit ? "split the parts among threads"
                                          : "split the rows among threads"));
    return steps;
  }

  RowLayout getLayout(function_ref<int64_t(StringRef)> decide) const {
    RowLayout layout;
    layout.laneLoop = laneLoop;
    layout.isAcross = isAcross;
    // A body that is not vectorizable must not run on idle lanes.
    layout.width = facts->lanes == 1 ? 1 : decide("width");
    layout.unroll =
        facts->lanes == 1 ? 1 : std::max<int64_t>(decide("unroll"), 1);
    layout.joinsPoints = layout.unroll > 1 && joinsPoints(layout.width);
    layout.tileLoop = tileLoop;
    layout.rows = tileLoop ? decide("rows") : 1;
    // Tiles that share a large operand follow each other.
    llvm::append_range(layout.order, nest.getLoops(Reduction::parallel));
    if (tileLoop) {
      auto getMoved = [&](unsigned loop) {
        double bytes = 0;
        for (const Nest::Stream &stream : facts->streams)
          bytes += stream.strides[loop] == 0 ? 0 : facts->getBytes(stream);
        return bytes;
      };
      llvm::sort(layout.order, [&](unsigned lhs, unsigned rhs) {
        return std::pair(-getMoved(lhs), lhs) < std::pair(-getMoved(rhs), rhs);
      });
    }
    if (canHold() && decide("hold") > 1) {
      layout.held = facts->held;
      layout.capacity = decide("hold");
    }
    return layout;
  }

  RowLayout getLayout(ScheduleAttr schedule) const {
    return getLayout(
        [&](StringRef name) { return schedule.getDecision(name); });
  }

  /// A depth of 1 stands for the whole part.
  static int64_t getDepth(ScheduleAttr schedule) {
    int64_t depth = schedule.getDecision("depth");
    return depth == 1 ? unbounded : depth;
  }

  double countTiles(const RowLayout &layout, unsigned loop) const {
    return std::ceil(facts->getSize(loop) / layout.getExtent(loop));
  }

  double countTiles(const RowLayout &layout) const {
    double tiles = 1;
    for (unsigned loop : layout.order)
      tiles *= countTiles(layout, loop);
    return tiles;
  }

  /// The most bytes from one point of a row to the next, where lanes move too.
  int64_t getPitch() const {
    int64_t pitch = 1;
    for (const Nest::Stream &stream : facts->streams)
      if (stream.strides[laneLoop] != 0)
        pitch = std::max(
            pitch,
            std::abs(
                stream.strides[nest.getInnermost(Reduction::reduced)].guess()) *
                RowFacts::getElementBytes(stream));
    return pitch;
  }

  bool accumulatesBooleans() const {
    for (auto [stage, info] :
         llvm::zip(reduction.graph.stages, reduction.stages))
      if (info.role == Reduction::Role::Reduce &&
          llvm::any_of(stage.op.getRegionOutputArgs(), [](Value output) {
            return output.getType().isInteger(1);
          }))
        return true;
    return false;
  }

  void chooseVectors(Choice &choice, double cost) const {
    int64_t lanes = facts->lanes;
    auto size = int64_t(facts->getSize(laneLoop));
    int64_t rows = 1;
    if (tileLoop) {
      auto count = int64_t(facts->getSize(*tileLoop));
      rows = choice.make(
          "rows",
          llvm::divideCeil(count, llvm::divideCeil(count, isAcross ? 6 : 4)));
    }
    // Eight accumulators hide the latency of two units; more leave room for
    // the operands only in 32 registers.
    int64_t vectors = lanes == 1 || gathers || cost > maxUnrolledCost ? 1 : 4;
    if (rows * vectors > Limits::get(target).registersPerThread * 3 / 4)
      vectors /= 2;
    // LLVM carries more booleans than a register has bytes one by one.
    if (accumulatesBooleans())
      vectors = std::min<int64_t>(vectors, target.getVectorBits() / 8 / lanes);
    int64_t width = choice.make(
        "width", std::min<int64_t>({lanes * (isAcross ? vectors : 1), 64,
                                    int64_t(llvm::PowerOf2Ceil(size))}));
    int64_t unroll =
        isAcross ? std::min<int64_t>(
                       vectors, 8 / rows / std::max<int64_t>(width / lanes, 1))
                 : std::min(vectors, size / width);
    if (joinsPoints(width))
      unroll = std::min<int64_t>(unroll * lanes / width, rows > 1 ? 4 : 8);
    if (reduction.isAssociative())
      choice.make("unroll",
                  llvm::bit_floor<uint64_t>(std::max<int64_t>(unroll, 1)));
  }

  void chooseSplit(Choice &choice, int64_t grain) const {
    RowLayout layout =
        getLayout([&](StringRef name) { return choice.get(name); });
    double tiles = countTiles(layout),
           length = facts->getCount(Reduction::reduced);
    double panel = 1;
    int64_t depth = 1, pitch = getPitch();
    if (isAcross && tiles > 1) {
      // Prefetchers follow a few runs of whole pages.
      panel = std::min(tiles, double(pageBytes) / 4 / layout.width *
                                  (tileLoop ? 2 : 1));
      depth = std::clamp<int64_t>(
          llvm::bit_floor<uint64_t>(4 * pageBytes / pitch), 16, 1024);
    } else if (tileLoop && tiles > 1) {
      panel = std::min(tiles, 64.0);
      depth = 2048;
    }
    panel = double(choice.make("panel", int64_t(panel)));
    choice.make("depth", depth);
    double points = facts->getCount(Reduction::parallel) * length;
    double parts = std::min({points / double(grain), double(enoughTasks)}) /
                   std::ceil(tiles / panel);
    parts =
        std::clamp(std::min(parts, length / 256), isAcross ? 1.0 : 2.0, 256.0);
    choice.make("parts", llvm::bit_floor(uint64_t(parts)));
  }

  void choose(Choice &choice) const override {
    double cost = facts->getArithmetic(canHold());
    chooseVectors(choice, cost);
    if (canHold())
      choice.make("hold",
                  std::clamp<int64_t>(
                      typicalHeldBytes / facts->getHeldBytes() /
                          (isAcross ? choice.get("width") : 1),
                      1,
                      std::max<int64_t>(nest.getCount(Reduction::reduced)
                                            .getConstant()
                                            .value_or(unbounded),
                                        1)));
    cost += accessCost * reduction.numPasses;
    int64_t grain = choice.make(
        "grain", chooseGrain(cost, std::min<int64_t>(facts->lanes,
                                                     choice.get("width"))));
    if (isSplit)
      chooseSplit(choice, grain);
  }

  std::string findConflict(ScheduleAttr schedule) const override {
    RowLayout layout = getLayout(schedule);
    int64_t vectors = layout.rows * layout.unroll *
                      llvm::divideCeil(layout.width, facts->lanes);
    if (int64_t most = gathers ? maxGathersInTrip : maxVectorsInTrip;
        vectors > most)
      return "a trip takes more than " + std::to_string(most) + " vectors";
    if (layout.capacity * layout.getRowLanes() * facts->getHeldBytes() >
        maxStackBytes)
      return "the held values take more than " + std::to_string(maxStackBytes) +
             " bytes of stack";
    return {};
  }

  /// The cost of the loads and stores for a vector of each row in a tile.
  double getAccesses(const RowLayout &layout, double vectors) const {
    double cost = 0;
    for (const Nest::Stream &stream : facts->streams) {
      const Extent &stride = stream.strides[laneLoop];
      bool isShared = tileLoop && stream.strides[*tileLoop] == 0;
      cost += (isShared ? 1 : layout.rows) * (stride == 0 ? 1
                                              : stride == 1
                                                  ? vectors
                                                  : gatherCost * layout.width);
    }
    return cost * reduction.numPasses;
  }

  /// The bytes that come from beyond a core's own caches.
  double getTraffic(const RowLayout &layout, double panel, double depth) const {
    auto cache = double(Throughput::get(target).outerCacheBytes);
    double length = facts->getCount(Reduction::reduced), traffic = 0;
    for (const Nest::Stream &stream : facts->streams) {
      double bytes = facts->getBytes(stream), repeats = 1;
      if (bytes <= cache / 2)
        continue;
      // Neighbours in the order find a tile's share in the cache, if it fits.
      double share = std::min(depth, length) * double(cacheLineBytes);
      for (unsigned loop : layout.order)
        if (stream.strides[loop] == 0)
          repeats *= loop != layout.order.back() || share > cache / 2
                         ? countTiles(layout, loop)
                     : isSplit ? std::ceil(countTiles(layout, loop) / panel)
                               : 1;
      // A narrow strip of long rows defeats the prefetchers.
      bool isStrip =
          isAcross && stream.strides[laneLoop] != 0 && panel == 1 &&
          getPitch() > 4 * layout.width * RowFacts::getElementBytes(stream);
      traffic += bytes * repeats * (isStrip ? 3 : 1);
    }
    return traffic * (isSplit ? reduction.numPasses : 1);
  }

  double estimate(ScheduleAttr schedule) const override {
    // In additions: the latency of one, and the start and end of a sweep.
    constexpr double latency = 8, sweepCost = 24;
    RowLayout layout = getLayout(schedule);
    double parts = 1, panel = 1, depth = unbounded;
    if (isSplit) {
      parts = double(schedule.getDecision("parts"));
      panel = double(schedule.getDecision("panel"));
      depth = double(getDepth(schedule));
    }
    double tiles = countTiles(layout),
           length = facts->getCount(Reduction::reduced);
    double vectors = llvm::divideCeil(layout.width, facts->lanes);
    double arithmetic =
        facts->getArithmetic(!layout.held.empty()) * vectors * layout.rows;
    double step = std::max(
        {arithmetic, getAccesses(layout, vectors), latency / layout.unroll});
    double steps = isAcross ? length
                            : length / facts->getSize(laneLoop) *
                                  countTiles(layout, laneLoop);
    double merges = isAcross ? 2 * vectors : 4.0 * llvm::Log2_32(layout.width);
    double sweeps = std::max(parts, length / depth) + isSplit;
    double cost =
        tiles * (steps * step + sweeps * reduction.numPasses *
                                    (sweepCost + merges * layout.rows));
    double tasks = std::min(std::ceil(tiles / panel) * parts,
                            facts->getCount(Reduction::parallel) * length /
                                double(schedule.getDecision("grain")));
    return estimateOnCPU(target, cost, getTraffic(layout, panel, depth), tasks);
  }

  /// A layout with short code for `strided`, whose loops have merged less.
  RowLayout getStridedLayout(const RowLayout &dense,
                             const Nest &strided) const {
    RowLayout layout;
    layout.isStrided = true;
    layout.isAcross = isAcross;
    layout.width = std::min(dense.width, facts->lanes);
    layout.laneLoop = strided.getInnermost(isAcross ? Reduction::parallel
                                                    : Reduction::reduced);
    if (isAcross)
      for (unsigned loop : reduction.groups[Reduction::parallel])
        if (nest.positions[loop] == laneLoop)
          layout.laneLoop = *strided.positions[loop];
    llvm::append_range(layout.order, strided.getLoops(Reduction::parallel));
    return layout;
  }

  void emit(ScheduleAttr schedule, SymbolTable &) const override {
    ImplicitLocOpBuilder builder(kernel.getLoc(), kernel);
    int64_t grain = schedule.getDecision("grain");
    auto emitVariant = [&](const NestValues &values, const RowLayout &layout) {
      if (!isSplit)
        return emitWholeRows(builder, reduction, values, layout, grain);
      emitSplitRows(builder, reduction, values, layout,
                    {schedule.getDecision("parts"),
                     schedule.getDecision("panel"), getDepth(schedule)},
                    grain);
    };
    RowLayout layout = getLayout(schedule);
    NestValues dense(builder, nest);
    buildIf(
        builder, Int(builder, dense.isValid),
        [&] { emitVariant(dense, layout); },
        [&] {
          Nest strided = reduction.getNest(/*assumeContiguous=*/false);
          emitVariant(NestValues(builder, strided),
                      getStridedLayout(layout, strided));
        });
  }

  std::shared_ptr<const RowFacts> facts;
  const Reduction &reduction;
  const Nest &nest;
  bool isAcross, isSplit;
  unsigned laneLoop;
  std::optional<unsigned> tileLoop;
  bool gathers;
};
} // namespace

void superopt::addCPUReductionSketches(KernelOp kernel, const Target &target,
                                       SketchList &list) {
  std::optional<Reduction> reduction = Reduction::analyze(kernel);
  if (!reduction)
    return;
  bool isAssociative = reduction->isAssociative();
  auto facts = std::make_shared<const RowFacts>(std::move(*reduction), target);
  auto add = [&](bool isAcross, bool isSplit) {
    list.push_back(
        std::make_unique<ReductionSketch>(kernel, facts, isAcross, isSplit));
  };
  if (isAssociative) {
    add(/*isAcross=*/false, /*isSplit=*/true);
    add(/*isAcross=*/false, /*isSplit=*/false);
  }
  if (facts->nest.getCount(Reduction::parallel) == 1)
    return;
  add(/*isAcross=*/true, /*isSplit=*/false);
  if (isAssociative)
    add(/*isAcross=*/true, /*isSplit=*/true);
}
