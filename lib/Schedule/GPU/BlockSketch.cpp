//===- BlockSketch.cpp - The sketches `tiled` and `mma` -------------------===//

#include "../Maps.h"
#include "BlockProduct.h"
#include "Launch.h"
#include "ProductSketch.h"

using namespace mlir;
using namespace mlir::superopt;
using enum Contraction::Group;
using enum Contraction::Side;

namespace {
class BlockSketch : public ProductSketch {
public:
  BlockSketch(const Contraction &contraction, const Target &target,
              bool usesTensorCores)
      : ProductSketch(contraction, target), usesTensorCores(usesTensorCores),
        prologueTime(estimateApart(GPUProduct::prologues)),
        termCost(target.getCost("math.fma", product.getAccumulatorType())) {
    for (Contraction::Side side : {Lhs, Rhs}) {
      // Each access costs about as much as the arithmetic of its address.
      loadCosts[side] = 6.0 / product.getFactorAccess(side, 4).width;
      prologueCosts[side] =
          getCost(product.getSources(product.getOperand(side)));
    }
  }

  bool fits() const override {
    return usesTensorCores
               ? (product.getNarrowType() || product.getPrecision()) &&
                     target.getComputeCapability() >= 80
               : hasBlockProduct(product);
  }

private:
  /// The values of the decision `prologue`.
  enum Prologue : uint8_t { Apart = 1, Inlined };

  bool takesParts() const { return usesTensorCores && product.getPrecision(); }
  bool hasPrologueDecision() const {
    return product.hasAnyPrologue() && !takesParts();
  }

  std::string getName() const override {
    return usesTensorCores ? "mma" : "tiled";
  }

  std::vector<Decision> getTileDecisions() const {
    return {Decision::powersOfTwo("tile_m", 16, 128),
            Decision::powersOfTwo("tile_n", 32, 128)};
  }

  SmallVector<ScheduleStep> getSteps() const override {
    int64_t scale = usesTensorCores ? 2 : 1;
    SmallVector<ScheduleStep> steps = {
        {ScheduleRule::Tile, "give each block a tile of the output",
         getTileDecisions()},
        {ScheduleRule::Cache,
         "load the next tiles of the factors while the warps multiply those "
         "in shared memory",
         {Decision::powersOfTwo("tile_k", 8 * scale, 32 * scale)}},
        {usesTensorCores ? ScheduleRule::TensorCore : ScheduleRule::Tile,
         usesTensorCores ? "multiply each warp's tile with mma.sync"
                         : "hold each warp's tile in registers",
         {Decision::powersOfTwo("warp_m", 16, 32 * scale),
          Decision::powersOfTwo("warp_n", 32 / scale, 64)}},
        getSplitStep()};
    if (hasPrologueDecision())
      steps.push_back({ScheduleRule::Inline,
                       "compute the prologues while loading (2), and not in "
                       "kernels of their own (1)",
                       {{"prologue", {Apart, Inlined}}},
                       /*isOptional=*/true});
    return steps;
  }

  /// The blocks that the busiest multiprocessor gets.
  double countRounds(const Choice &choice) const {
    return std::ceil(count(Batch) * count(M, choice.get("tile_m")) *
                     count(N, choice.get("tile_n")) *
                     double(choice.get("split")) / double(rates.units));
  }

  BlockShape getShape(const Choice &choice) const {
    BlockShape shape{{choice.get("tile_m"), choice.get("tile_n")},
                     {choice.get("warp_m"), choice.get("warp_n")},
                     choice.get("tile_k"),
                     usesTensorCores};
    if (!findConflict(shape).empty())
      return shape;
    constexpr int64_t maxThreads = 1024;
    shape.resident = std::max<int64_t>(
        1, std::min({int64_t(std::min(countRounds(choice), 8.0)),
                     maxThreads / shape.getThreads(),
                     limits.registersPerBlock /
                         (shape.getThreads() * shape.getRegisters(product)),
                     limits.sharedBytes / shape.getSharedBytes(product)}));
    return shape;
  }

  /// The largest tiles for warps that leave a block four of them.
  void chooseWarps(Choice &choice) const {
    int64_t rows = choice.get("tile_m"), columns = choice.get("tile_n");
    int64_t down = std::min<int64_t>(rows, usesTensorCores ? 64 : 32);
    int64_t across = std::min<int64_t>(columns, usesTensorCores ? 32 : 64);
    while (rows * columns < 4 * down * across)
      if (down > 16 && 2 * down >= across)
        down /= 2;
      else if (across > (usesTensorCores ? 16 : 32))
        across /= 2;
      else
        break;
    choice.make("warp_m", down);
    choice.make("warp_n", across);
  }

  void choose(Choice &choice) const override {
    std::vector<Decision> options = getTileDecisions();
    options.push_back(getUsefulSplits());
    if (hasPrologueDecision())
      options.push_back({"prologue", {Inlined, Apart}});
    chooseCheapest(choice, options, [&](Choice &made) -> std::optional<double> {
      chooseWarps(made);
      // A deep tile hides the memory's latency, where there is little to do.
      bool isDeep = made.get("tile_m") * made.get("tile_n") <= 2048 &&
                    count(K, made.get("split")) > 32;
      made.make("tile_k", (usesTensorCores ? 32 : 16) * (isDeep ? 2 : 1));
      BlockShape shape = getShape(made);
      if (!findConflict(shape).empty() ||
          shape.getSharedBytes(product) > limits.sharedBytes ||
          shape.getRegisters(product) >
              std::min(limits.registersPerThread,
                       limits.registersPerBlock / shape.getThreads()))
        return std::nullopt;
      return estimate(made);
    });
  }

  static std::string findConflict(const BlockShape &shape) {
    if (shape.warp[Lhs] > shape.block[Lhs] ||
        shape.warp[Rhs] > shape.block[Rhs])
      return "a warp's tile is larger than the block's";
    return {};
  }
  std::string findConflict(ScheduleAttr schedule) const override {
    return findConflict(getShape(Choice(schedule)));
  }

  Resources getResources(ScheduleAttr schedule) const override {
    BlockShape shape = getShape(Choice(schedule));
    return {shape.getThreads(), shape.getRegisters(product),
            shape.getSharedBytes(product)};
  }

  /// The microseconds that a multiprocessor works on one step of a tile.
  double estimateTrip(const BlockShape &shape, bool inlinesPrologues) const {
    auto rows = double(shape.block[Lhs]), columns = double(shape.block[Rhs]);
    double time = usesTensorCores
                      ? (1.3 * rows * columns + 50 * (rows + columns)) /
                            rates.narrowMultiplyAdds
                      : (rows * columns + 6 * (rows + columns)) /
                            rates.operations * termCost;
    for (Contraction::Side side : {Lhs, Rhs})
      time += double(shape.block[side]) / rates.operations *
              (loadCosts[side] + (inlinesPrologues ? prologueCosts[side] : 0));
    return time * double(shape.depth * rates.units);
  }

  double estimate(const Choice &choice) const {
    constexpr double latency = 0.6;
    BlockShape shape = getShape(choice);
    int64_t split = choice.get("split");
    double rounds = countRounds(choice);
    double trips = count(K, shape.depth * split) *
                   double(takesParts() ? product.countProducts() : 1);

    bool isApart = choice.get("prologue") == Apart;
    double epilogue =
        double(shape.block[Lhs] * shape.block[Rhs] * rates.units) *
        (2 + epilogueCost) / rates.operations;
    double busy =
        rounds *
        (trips * estimateTrip(shape, choice.get("prologue") == Inlined) +
         epilogue);
    double waiting =
        std::ceil(rounds / double(shape.resident)) * trips * latency;
    return rates.launchTime +
           std::max({busy + waiting / 8, waiting + busy / 8,
                     memoryTime + waiting / 8}) +
           estimateSlices(split) + (takesParts() ? estimateParts() : 0) +
           (isApart ? prologueTime : 0);
  }
  double estimate(ScheduleAttr schedule) const override {
    return estimate(Choice(schedule));
  }

  void emit(ScheduleAttr schedule, SymbolTable &symbols) const override {
    int64_t split = schedule.getDecision("split");
    auto emitVariants = [&](const ProductCall &call) {
      emitBlockProduct(call, getShape(Choice(schedule)));
    };
    auto emitRest = [&](const GPUProduct &rest) {
      emitProduct(rest, symbols, split, emitVariants);
    };
    if (takesParts())
      emitPartsProduct(product, symbols, split, emitVariants);
    else if (schedule.getDecision("prologue") == Apart)
      product.emitWithout(GPUProduct::prologues, emitRest);
    else
      emitRest(product);
  }

  bool usesTensorCores;
  double prologueTime, termCost, loadCosts[2], prologueCosts[2];
};
} // namespace

std::unique_ptr<ProductSketch>
superopt::createBlockSketch(const Contraction &contraction,
                            const Target &target, bool usesTensorCores) {
  return std::make_unique<BlockSketch>(contraction, target, usesTensorCores);
}
