//===- WarpgroupSketch.cpp - The sketch `wgmma` ---------------------------===//

#include "../Maps.h"
#include "ProductSketch.h"
#include "TensorMap.h"
#include "WarpgroupProduct.h"

#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::superopt;
using enum Contraction::Group;
using enum Contraction::Side;

namespace {
class WarpgroupSketch : public ProductSketch {
public:
  WarpgroupSketch(const Contraction &contraction, const Target &target)
      : ProductSketch(contraction, target),
        layouts{getLayout(Lhs), getLayout(Rhs)}, isCopyable(canCopyOutput()),
        prologueTime(product.getPrecision()
                         ? estimateParts()
                         : estimateApart(GPUProduct::prologues)) {}

  bool fits() const override {
    return target.getChip() == "sm_90a" &&
           (product.getNarrowType() || product.getPrecision()) &&
           product.nest.getLoops(Batch).size() <= TensorMap::maxBatchLoops &&
           layouts[Lhs] && layouts[Rhs] && count(K) > 0;
  }

private:
  /// The values of the decision `store`.
  enum Store : uint8_t { Direct = 1, Copied };
  static constexpr int64_t maxStages = 16;

  std::optional<Contraction::Group> getLayout(Contraction::Side side) const {
    if (!product.getPrecision())
      return product.getMatrixLayout(
          product.graph.anchor, product.getOperand(side), TensorMap::alignment);
    // Parts lie as their factor is read.
    constexpr unsigned elements = TensorMap::alignment / 2;
    Access access = product.getFactorAccess(side, elements);
    if (access.width != elements)
      return std::nullopt;
    return product.getGroupOf(access.loop);
  }

  bool canCopyOutput() const {
    std::optional<StageResult> result = product.getOnlyResult();
    if (!result || !product.isVectorizable() ||
        product.getOutputAccess(2).width != 2)
      return false;
    const Nest::Stream &stream =
        product.nest.streams[product.getStream(*result)];
    Type type = getElementTypeOrSelf(stream.memref);
    int64_t columns = product.nest.getCount(N).getConstant().value_or(0);
    return type.isFloat() && getStorageBytes(type) <= 4 &&
           columns * getStorageBytes(type) % TensorMap::alignment == 0 &&
           product.getMatrixLayout(stream.stage, stream.operand,
                                   TensorMap::alignment) == N;
  }

  std::string getName() const override { return "wgmma"; }

  std::vector<Decision> getTileDecisions() const {
    Decision columns{"tile_n", {64, 128}};
    // Parts need the registers for a second sum.
    if (!product.getPrecision())
      columns.candidates.append({192, 256});
    return {Decision::powersOfTwo("tile_m", layouts[Lhs] == K ? 16 : 64, 128),
            columns};
  }
  static Decision getPartsDecision() {
    return Decision::powersOfTwo("cluster", 1, 8);
  }

  SmallVector<ScheduleStep> getSteps() const override {
    SmallVector<ScheduleStep> steps = {
        {ScheduleRule::TensorCore,
         "give a block tiles of the output, one after another, and multiply "
         "them with wgmma",
         getTileDecisions()},
        {ScheduleRule::Cache,
         "have one thread copy the factors into a ring of stages",
         {{"stages", {2, 3, 4, 6, 8}, /*anyUpTo=*/maxStages}}},
        {ScheduleRule::Tile,
         "share the right factor among the blocks of a cluster",
         {{"multicast", {1, 2}}},
         /*isOptional=*/true},
        {ScheduleRule::CrossThread,
         "split k among the blocks of a cluster",
         {getPartsDecision()},
         /*isOptional=*/true},
        getSplitStep()};
    if (isCopyable)
      steps.push_back({ScheduleRule::Vectorize,
                       "copy the output out of shared memory (2), and not out "
                       "of registers (1)",
                       {{"store", {Direct, Copied}}},
                       /*isOptional=*/true});
    return steps;
  }

  WarpgroupShape getShape(const Choice &choice) const {
    WarpgroupShape shape{{choice.get("tile_m"), choice.get("tile_n")},
                         choice.get("stages"),
                         choice.get("multicast"),
                         choice.get("cluster"),
                         choice.get("store") == Copied};
    shape.sums = shape.tile[Rhs] / (product.getPrecision() ? 1 : 2);
    // Each block takes a kibibyte more, and two must leave 200 registers.
    if (shape.tile[Lhs] <= WarpgroupShape::groupRows && shape.sums <= 64 &&
        2 * shape.getSharedBytes() + 1024 <= limits.sharedBytes)
      shape.resident = 2;
    return shape;
  }

  double countBlocks(const Choice &choice) const {
    int64_t multicast = choice.get("multicast");
    return count(Batch) * count(M, choice.get("tile_m") * multicast) *
           count(N, choice.get("tile_n")) *
           double(multicast * choice.get("cluster") * choice.get("split"));
  }
  double countTrips(const Choice &choice) const {
    return count(K, WarpgroupShape::depth * choice.get("cluster") *
                        choice.get("split")) *
           double(product.countProducts());
  }

  /// As many stages as are of use and fit.
  void chooseStages(Choice &choice) const {
    double rounds = std::ceil(countBlocks(choice) / double(rates.units));
    WarpgroupShape shape = getShape(choice);
    shape.stages = int64_t(std::clamp(rounds * countTrips(choice), 2.0, 8.0));
    int64_t room = limits.sharedBytes;

    while (shape.stages > 2 && shape.getSharedBytes() > room)
      --shape.stages;
    choice.make("stages", shape.stages);
  }

  void choose(Choice &choice) const override {
    std::vector<Decision> options = getTileDecisions();
    options.insert(
        options.end(),
        {{"multicast", {1, 2}}, getPartsDecision(), getUsefulSplits()});
    chooseCheapest(choice, options, [&](Choice &made) -> std::optional<double> {
      if (isCopyable)
        made.make("store", made.get("split") == 1 && made.get("tile_m") > 64
                               ? Copied
                               : Direct);
      chooseStages(made);
      if (!findConflict(made).empty() ||
          getShape(made).getSharedBytes() > limits.sharedBytes)
        return std::nullopt;
      return estimate(made);
    });
  }

  static std::string findConflict(const Choice &choice) {
    if (choice.get("stages") < 2)
      return "the ring needs at least two stages";
    if (choice.get("multicast") > 1 && choice.get("cluster") > 1)
      return "a cluster cannot both share a factor and split k";
    if (choice.get("store") == Copied && choice.get("split") > 1)
      return "partial products cannot be copied to the output";
    return {};
  }
  std::string findConflict(ScheduleAttr schedule) const override {
    return findConflict(Choice(schedule));
  }

  Resources getResources(ScheduleAttr schedule) const override {
    WarpgroupShape shape = getShape(Choice(schedule));
    return {shape.getThreads(), shape.sums, shape.getSharedBytes(),
            shape.getClusterSize()};
  }

  double estimate(const Choice &choice) const {
    // In microseconds, and bytes in one: from the second cache to one
    // multiprocessor, and to all.
    constexpr double latency = 0.8, unitRate = 1e5, cacheRate = 8e6;
    WarpgroupShape shape = getShape(choice);
    auto units = double(rates.units);
    double blocks = countBlocks(choice);
    auto rows = double(std::max(shape.tile[Lhs], WarpgroupShape::groupRows));
    auto columns = double(shape.tile[Rhs]);
    // A narrow instruction waits for shared memory.
    double multiply = 0.85 * rows * std::max(columns + 32, 112.0) *
                      WarpgroupShape::depth * units / rates.narrowMultiplyAdds;
    double fetched = double(swizzleBytes) *
                     (double(shape.tile[Lhs]) +
                      double(shape.tile[Rhs]) / double(shape.multicast));
    double trip = std::max({multiply, double(shape.getStageBytes()) / unitRate,
                            fetched * std::min(blocks, units) / cacheRate,
                            latency / double(shape.stages - 1)}) +
                  multiply * fetched / double(shape.getStageBytes()) / 50;
    double epilogue =
        rows * columns * units / rates.operations *
        (3 + double(shape.parts - 1) +
         epilogueCost / (shape.parts > 1 ? rows / double(shape.tile[Lhs]) : 1));
    // Large clusters leave some multiprocessors idle.
    double rounds =
        std::ceil(blocks / (shape.parts > 2 ? 0.85 * units : units));
    double busy = rounds * (countTrips(choice) * trip + epilogue);

    return rates.launchTime + 0.4 * std::log2(shape.getClusterSize()) +
           std::max(busy + memoryTime / 32, 0.7 * memoryTime + busy / 3) +
           estimateSlices(choice.get("split")) + prologueTime;
  }
  double estimate(ScheduleAttr schedule) const override {
    return estimate(Choice(schedule));
  }

  void emit(ScheduleAttr schedule, SymbolTable &symbols) const override {
    int64_t split = schedule.getDecision("split");
    auto emitVariants = [&](const ProductCall &call) {
      emitWarpgroupProduct(call, getShape(Choice(schedule)));
    };
    if (product.getPrecision())
      return emitPartsProduct(product, symbols, split, emitVariants);
    product.emitWithout(GPUProduct::prologues, [&](const GPUProduct &rest) {
      emitProduct(rest, symbols, split, emitVariants);
    });
  }

  std::optional<Contraction::Group> layouts[2];
  bool isCopyable;
  double prologueTime;
};
} // namespace

std::unique_ptr<ProductSketch>
superopt::createWarpgroupSketch(const Contraction &contraction,
                                const Target &target) {
  return std::make_unique<WarpgroupSketch>(contraction, target);
}
