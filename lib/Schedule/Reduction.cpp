//===- Reduction.cpp - Kernels that reduce rows ---------------------------===//

#include "Reduction.h"
#include "superopt/Target/Elements.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::superopt;
using Role = Reduction::Role;

/// The kernel's loops that are loops of `stage` of one kind, in its order.
static SmallVector<unsigned> getLoops(const Stage &stage,
                                      utils::IteratorType kind) {
  SmallVector<unsigned> loops;
  for (auto [loop, own] :
       llvm::zip(stage.loops, stage.op.getIteratorTypesArray()))
    if (loop && own == kind)
      loops.push_back(*loop);
  return loops;
}

/// Puts loops in the order of the strides of the operand with most elements.
static void sortByLargestOperand(const StageGraph &graph,
                                 MutableArrayRef<unsigned> loops) {
  double most = -1;
  SmallVector<int64_t> distances(graph.sizes.size());
  for (const Stage &stage : graph.stages)
    for (auto [number, operand] : llvm::enumerate(stage.op->getOperands())) {
      auto type = dyn_cast<MemRefType>(operand.getType());
      if (!type || isIntermediate(operand))
        continue;
      SmallVector<int64_t> strides = type.getStridesAndOffset().first;
      SmallVector<int64_t> own(graph.sizes.size(), INT64_MAX), shape;
      for (auto [dim, loop] : llvm::enumerate(stage.getSubscripts(number))) {
        if (!loop)
          continue;
        own[*loop] = ShapedType::isStaticShape(strides)
                         ? std::abs(strides[dim])
                         : type.getRank() - int64_t(dim);
        shape.push_back(graph.sizes[*loop]);
      }
      double count =
          countElements(RankedTensorType::get(shape, type.getElementType()));
      if (count > most)
        std::tie(most, distances) = std::pair(count, own);
    }
  llvm::sort(loops, [&](unsigned lhs, unsigned rhs) {
    return std::pair(distances[lhs], rhs) > std::pair(distances[rhs], lhs);
  });
}

std::optional<Reduction> Reduction::analyze(KernelOp kernel) {
  auto ops = kernel.getBody()->getOps<linalg::GenericOp>();
  auto anchor = llvm::find_if(
      ops, [](linalg::GenericOp op) { return op.getNumReductionLoops() > 0; });
  if (anchor == ops.end())
    return std::nullopt;
  std::optional<StageGraph> graph = StageGraph::build(kernel, *anchor);
  if (!graph)
    return std::nullopt;

  Reduction reduction;
  auto &[across, along] = reduction.groups;
  across =
      getLoops(graph->stages[graph->anchor], utils::IteratorType::parallel);
  along =
      getLoops(graph->stages[graph->anchor], utils::IteratorType::reduction);
  bool isOrdered = false;
  for (auto [number, stage] : llvm::enumerate(graph->stages)) {
    StageInfo info{Role::RowMap, 0, std::nullopt};
    for (std::optional<StageResult> source : stage.sources)
      if (source) {
        const StageInfo &other = reduction.stages[source->stage];
        info.pass =
            std::max(info.pass, other.pass + (other.role == Role::Reduce));
      }
    auto isLoop = [&](unsigned loop) { return stage.rangesOver(loop); };
    SmallVector<unsigned> own = getLoops(stage, utils::IteratorType::reduction);
    if (stage.op.getNumReductionLoops() > 0) {
      info.role = Role::Reduce;
      info.combiner = Combiner::match(stage.op);
      if (!llvm::all_of(across, isLoop) ||
          !std::ranges::is_permutation(own, along))
        return std::nullopt;
      if (!info.combiner || info.combiner->needsPosition()) {
        if (std::exchange(isOrdered, true) && own != along)
          return std::nullopt;
        along = own;
      }
    } else if (llvm::any_of(along, isLoop)) {
      info.role = Role::FullMap;
    }

    bool isStored = llvm::is_contained(stage.isStored, true);
    bool isFull = info.role == Role::FullMap;
    if (isStored) {
      if (!llvm::all_of(across, isLoop) ||
          (isFull && !llvm::all_of(along, isLoop)))
        return std::nullopt;
      (isFull ? reduction.fullStores : reduction.rowStores).push_back(number);
    }
    if (info.role == Role::Reduce || (isStored && isFull))
      reduction.numPasses = std::max(reduction.numPasses, info.pass + 1);
    reduction.stages.push_back(std::move(info));
  }
  sortByLargestOperand(*graph, across);
  if (!isOrdered)
    sortByLargestOperand(*graph, along);
  reduction.graph = std::move(*graph);
  return reduction;
}

SmallVector<unsigned> Reduction::getReductions(unsigned pass) const {
  return llvm::filter_to_vector(
      llvm::seq<unsigned>(stages.size()), [&](unsigned stage) {
        return stages[stage].role == Role::Reduce && stages[stage].pass == pass;
      });
}

SmallVector<unsigned> Reduction::getWork(unsigned pass) const {
  llvm::BitVector isNeeded(stages.size());
  for (unsigned stage : getReductions(pass))
    isNeeded.set(stage);
  if (pass + 1 == numPasses)
    for (unsigned stage : fullStores)
      isNeeded.set(stage);
  for (unsigned stage : llvm::reverse(llvm::seq<unsigned>(stages.size())))
    for (std::optional<StageResult> source : graph.stages[stage].sources)
      if (isNeeded[stage] && source &&
          stages[source->stage].role == Role::FullMap)
        isNeeded.set(source->stage);
  return llvm::to_vector(isNeeded.set_bits());
}

bool Reduction::isAssociative() const {
  return llvm::all_of(stages, [](const StageInfo &stage) {
    return stage.role != Role::Reduce || stage.combiner;
  });
}

/// The results that are the same all along a row, and known in `pass`.
static SmallVector<StageResult> getRowResults(const Reduction &reduction,
                                              unsigned pass) {
  SmallVector<StageResult> results;
  for (auto [stage, info] : llvm::enumerate(reduction.stages))
    if (info.role != Role::FullMap &&
        info.pass + (info.role == Role::Reduce) <= pass)
      for (unsigned result :
           llvm::seq<unsigned>(reduction.graph.stages[stage].isStored.size()))
        results.push_back({unsigned(stage), result});
  return results;
}

/// The loads whose subscripts have no reduced loop.
static SmallVector<unsigned> getRowLoads(const Reduction &reduction,
                                         const Nest &nest) {
  SmallVector<unsigned> loads;
  for (auto [number, stream] : llvm::enumerate(nest.streams)) {
    const Stage &stage = reduction.graph.stages[stream.stage];
    LoopMap subscripts = stage.getSubscripts(stream.operand);
    if (stage.reads(stream.operand) && !stage.sources[stream.operand] &&
        llvm::none_of(reduction.groups[Reduction::reduced], [&](unsigned loop) {
          return llvm::is_contained(subscripts, loop);
        }))
      loads.push_back(number);
  }
  return loads;
}

void Reduction::prepare(Point &row, unsigned pass) const {
  for (unsigned stream : getRowLoads(*this, *row.values.nest))
    row.load(stream);
  for (StageResult result : getRowResults(*this, pass))
    row.getResult(result);
}

void Reduction::inherit(Point &element, Point &row, unsigned pass) const {
  auto spread = [&](Value value) {
    return row.lanes.count == 1 ? element.lanes.splat(value) : value;
  };
  for (unsigned stream : getRowLoads(*this, *row.values.nest))
    element.setLoaded(stream, spread(row.load(stream)));
  for (StageResult result : getRowResults(*this, pass))
    element.setResult(result, spread(row.getResult(result)));
}

static SmallVector<Value> getInitial(Point &row, unsigned stage) {
  linalg::GenericOp op = row.values.nest->graph->stages[stage].op;
  return llvm::map_to_vector(op.getDpsInitsMutable(), [&](OpOperand &output) {
    return row.getOperand(stage, output.getOperandNumber());
  });
}

Partial Reduction::begin(Point &row, unsigned stage) const {
  SmallVector<Value> initial = getInitial(row, stage);
  if (const std::optional<Combiner> &combiner = stages[stage].combiner)
    return combiner->begin(row.lanes.builder, initial,
                           row.values.sizes.back().getType());
  return initial;
}

/// The row-major position of each lane among the reduced loops.
static Value createPositions(const Point &element) {
  const Lanes &lanes = element.lanes;
  const NestValues &values = element.values;
  Type type = values.sizes.back().getType();
  Int position(lanes.builder, type, 0);
  for (unsigned loop : values.nest->getLoops(Reduction::reduced)) {
    position = position * values.sizes[loop];
    if (Value coordinate = element.coordinates[loop])
      position = position + coordinate;
  }
  if (lanes.count == 1 ||
      element.laneLoop != values.nest->getInnermost(Reduction::reduced))
    return lanes.splat(position);
  return arith::AddIOp::create(lanes.builder, lanes.splat(position),
                               lanes.createNumbers(type));
}

static Partial choose(ImplicitLocOpBuilder &builder, Value condition,
                      Partial taken, const Partial &other) {
  for (auto [value, fallback] : llvm::zip(taken, other))
    value = arith::SelectOp::create(builder, condition, value, fallback);
  return taken;
}

Partial Reduction::accumulate(Point &element, unsigned stage,
                              Partial partial) const {
  const Lanes &lanes = element.lanes;
  ImplicitLocOpBuilder &builder = lanes.builder;
  const std::optional<Combiner> &combiner = stages[stage].combiner;
  if (!combiner)
    return element.accumulate(stage, partial);

  SmallVector<Value> values = element.evaluate(stage, combiner->getElements());
  Value positions =
      combiner->needsPosition() ? createPositions(element) : Value();
  // An idle lane that has a row of its own spoils no other.
  bool isAlong = element.laneLoop == element.values.nest->getInnermost(reduced);
  Value mask = isAlong && lanes.numActive && lanes.count > 1
                   ? lanes.createMask()
                   : Value();
  auto step = [&](function_ref<Value(Value)> pick) {
    Partial next = combiner->accumulate(builder, partial,
                                        llvm::map_to_vector(values, pick),
                                        positions ? pick(positions) : Value());
    partial = mask ? choose(builder, pick(mask), next, partial) : next;
  };
  if (lanes.count == 1 || isa<VectorType>(partial[0].getType())) {
    step([](Value value) { return value; });
    return partial;
  }
  for (unsigned lane : llvm::seq(lanes.count))
    step([&](Value vector) -> Value {
      return builder.createOrFold<vector::ExtractOp>(vector, lane);
    });
  return partial;
}

void Reduction::finish(Point &row, unsigned stage,
                       const Partial &partial) const {
  SmallVector<Value> results = llvm::to_vector(partial);
  if (const std::optional<Combiner> &combiner = stages[stage].combiner)
    results =
        combiner->finish(row.lanes.builder, getInitial(row, stage), partial);
  for (auto [result, value] : llvm::enumerate(results))
    row.setResult({stage, unsigned(result)}, value);
}

Partial superopt::mergeLanes(ImplicitLocOpBuilder &builder,
                             const Combiner &combiner, Partial partial,
                             unsigned lanes) {
  while (auto type = dyn_cast<VectorType>(partial[0].getType())) {
    if (type.getNumElements() <= lanes)
      break;
    int64_t half = type.getNumElements() / 2;
    assert(llvm::isPowerOf2_64(half) && "lanes must be a power of two");
    auto take = [&](int64_t first) {
      return llvm::map_to_vector<2>(partial, [&](Value vector) -> Value {
        if (half == 1)
          return vector::ExtractOp::create(builder, vector, first);
        return vector::ShuffleOp::create(
            builder, vector, vector,
            llvm::to_vector(llvm::seq(first, first + half)));
      });
    };
    Partial low = take(0);
    partial = combiner.merge(builder, low, take(half));
  }
  return partial;
}
