//===- ProductSketch.cpp - What the GPU's sketches for products share -----===//

#include "ProductSketch.h"
#include "../Maps.h"

#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::superopt;
using enum Contraction::Group;
using enum Contraction::Side;

ProductSketch::ProductSketch(const Contraction &contraction,
                             const Target &target)
    : Sketch(contraction.kernel, target), product(contraction),
      rates(Throughput::get(target)), limits(Limits::get(target)),
      epilogueCost(getCost(product.epilogue)) {
  const Nest &nest = product.nest;
  for (Contraction::Group group : {Batch, M, N, K})
    sizes[group] = double(nest.getCount(group).guess());
  for (const Nest::Stream &stream : nest.streams) {
    double bytes = getStorageBytes(getElementTypeOrSelf(stream.memref));
    for (auto [trips, stride] : llvm::zip(nest.sizes, stream.strides))
      bytes *= stride == 0 ? 1 : double(trips.guess());
    memoryTime += bytes / rates.bytes;
  }
}

double ProductSketch::getCost(ArrayRef<unsigned> stages) const {
  double cost = 0;
  for (unsigned stage : stages)
    cost += getBodyCost(product.graph.stages[stage].op, target);
  return cost;
}

double ProductSketch::estimateApart(Contraction::Parts parts) const {
  double time = 0;
  auto add = [&](bool isMoved, ArrayRef<unsigned> stages) {
    for (unsigned stage : stages)
      time += isMoved ? estimateMap(product.graph.stages[stage].op, target) : 0;
  };
  add(parts.lhs, product.getSources(product.getOperand(Lhs)));
  add(parts.rhs, product.getSources(product.getOperand(Rhs)));
  add(parts.initial, product.getSources(product.getOutputOperand()));
  add(parts.epilogue, product.epilogue);
  return time;
}

double ProductSketch::estimateParts() const {
  double elements = count(Batch) * count(K) * (count(M) + count(N));
  return 2 * rates.launchTime +
         elements * double(4 + 2 * product.countProducts()) / rates.bytes;
}

double ProductSketch::estimateSlices(int64_t split) const {
  if (split == 1)
    return 0;
  double bytes = 2.0 * getStorageBytes(product.getAccumulatorType()) *
                 double(split) * count(Batch) * count(M) * count(N);
  // A thread goes over the slices in turn.
  constexpr double sliceTime = 0.003;
  return rates.getLaterLaunchTime() + bytes / rates.bytes +
         sliceTime * double(split);
}

ScheduleStep ProductSketch::getSplitStep() {
  Decision split = Decision::powersOfTwo("split", 1, 512);
  split.anyUpTo = 1024;
  return {ScheduleRule::RFactor,
          "split k among blocks, and add their products up in a second launch",
          {split},
          /*isOptional=*/true};
}

Decision ProductSketch::getUsefulSplits() const {
  double tiles = std::max(count(Batch) * count(M, 128) * count(N, 128), 1.0);
  double most = std::min(count(K, 64), 8 * double(rates.units) / tiles);
  return Decision::powersOfTwo("split", 1,
                               int64_t(std::clamp(most, 1.0, 512.0)));
}

void ProductSketch::chooseCheapest(
    Choice &choice, ArrayRef<Decision> options,
    function_ref<std::optional<double>(Choice &)> price) {
  std::optional<Choice> best;
  std::optional<double> least;
  auto search = [&](auto &self, Choice partial, ArrayRef<Decision> open) {
    if (open.empty()) {
      std::optional<double> time = price(partial);
      // If nothing goes, the checker says why the first attempt does not.
      if (!best || (time && (!least || *time < *least))) {
        best = std::move(partial);
        least = time;
      }
      return;
    }
    for (int64_t value : open.front().candidates) {
      Choice next = partial;
      next.make(open.front().name, value);
      self(self, std::move(next), open.drop_front());
      if (partial.get(open.front().name))
        break;
    }
  };
  search(search, choice, options);
  choice = *best;
}

void superopt::addGPUProductSketches(KernelOp kernel, const Target &target,
                                     SketchList &list) {
  std::optional<Contraction> contraction = Contraction::match(kernel);
  if (!contraction)
    return;
  std::unique_ptr<ProductSketch> sketches[] = {
      createBlockSketch(*contraction, target, /*usesTensorCores=*/false),
      createBlockSketch(*contraction, target, /*usesTensorCores=*/true),
      createWarpgroupSketch(*contraction, target),
      createCublasSketch(*contraction, target)};
  for (std::unique_ptr<ProductSketch> &sketch : sketches)
    if (sketch->fits())
      list.push_back(std::move(sketch));
}
