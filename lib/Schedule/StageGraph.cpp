//===- StageGraph.cpp - The data flow within a kernel ---------------------===//
//
// Each op first gets a home: a loop of the kernel for each of its own, found
// through the memrefs that it shares with ops that have one. Reductions and the
// ops that write the kernel's outputs are placed at home. Any other map is
// placed wherever it is read.
//
//===----------------------------------------------------------------------===//

#include "StageGraph.h"
#include "Generics.h"
#include "Maps.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::superopt;

bool superopt::isIntermediate(Value memref) {
  auto allocation = memref.getDefiningOp<memref::AllocaOp>();
  return allocation && isa<KernelOp>(allocation->getParentOp());
}

/// The loop of `op` that each dimension of an operand runs along.
static LoopMap getOwnSubscripts(linalg::GenericOp op, unsigned operand) {
  LoopMap subscripts;
  for (AffineExpr subscript :
       op.getMatchingIndexingMap(&op->getOpOperand(operand)).getResults()) {
    auto dim = dyn_cast<AffineDimExpr>(subscript);
    subscripts.push_back(dim ? std::optional(dim.getPosition()) : std::nullopt);
  }
  return subscripts;
}

static LoopMap getIdentity(linalg::GenericOp op) {
  LoopMap loops;
  for (unsigned loop : llvm::seq(op.getNumLoops()))
    loops.push_back(loop);
  return loops;
}

static LoopMap compose(const LoopMap &inner, const LoopMap &outer) {
  return llvm::map_to_vector<4>(inner, [&](std::optional<unsigned> loop) {
    return loop ? outer[*loop] : std::nullopt;
  });
}

LoopMap Stage::getSubscripts(unsigned operand) const {
  return compose(getOwnSubscripts(op, operand), loops);
}

static bool reduces(linalg::GenericOp op) {
  return op.getNumReductionLoops() > 0;
}

bool Stage::reads(unsigned operand) const {
  return !op.getBody()->getArgument(operand).use_empty() ||
         (reduces(op) && operand >= op.getNumDpsInputs());
}

static SmallVector<int64_t> getStaticSizes(linalg::GenericOp op) {
  SmallVector<int64_t> sizes(op.getNumLoops(), ShapedType::kDynamic);
  for (OpOperand &operand : op->getOpOperands())
    for (auto [loop, size] :
         llvm::zip(getOwnSubscripts(op, operand.getOperandNumber()),
                   op.getShape(&operand)))
      if (loop && ShapedType::isStatic(size))
        sizes[*loop] = size;
  return sizes;
}

/// Whether each element of an output belongs to one point of the parallel
/// loops, and the other way round.
static bool coversOnce(linalg::GenericOp op, OpOperand &output) {
  SmallVector<unsigned> loops, parallel;
  for (auto [loop, size] :
       llvm::zip(getOwnSubscripts(op, output.getOperandNumber()),
                 op.getShape(&output))) {
    if (loop)
      loops.push_back(*loop);
    else if (size != 1)
      return false;
  }
  op.getParallelDims(parallel);
  llvm::sort(loops);
  return loops == parallel;
}

/// Whether `op` may run at any point, any number of times.
static bool isRegular(linalg::GenericOp op) {
  if (!isStage(op) ||
      !llvm::all_of(op.getIndexingMapsArray(), hasPlainSubscripts))
    return false;
  for (OpOperand &output : op.getDpsInitsMutable())
    if (!coversOnce(op, output))
      return false;
  WalkResult result = op.getBody()->walk([](Operation *nested) {
    auto effects = getEffectsRecursively(nested);
    bool onlyReads = effects && llvm::all_of(*effects, [](const auto &effect) {
                       return isa<MemoryEffects::Read>(effect.getEffect());
                     });
    return onlyReads && llvm::none_of(nested->getOperands(), isIntermediate)
               ? WalkResult::advance()
               : WalkResult::interrupt();
  });
  return !result.wasInterrupted();
}

namespace {
class GraphBuilder {
public:
  GraphBuilder(ArrayRef<linalg::GenericOp> ops, unsigned anchor)
      : ops(ops), anchor(anchor), homes(ops.size()) {}

  std::optional<StageGraph> build() {
    findHomes();
    for (unsigned index : llvm::seq<unsigned>(ops.size())) {
      SmallVector<bool, 2> isStored;
      for (Value output : getOp(index).getDpsInits())
        isStored.push_back(!isIntermediate(output) &&
                           findWriter(ops.size(), output)->stage == index);
      if (!reduces(ops[index]) && !llvm::is_contained(isStored, true))
        continue;
      std::optional<unsigned> stage =
          homes[index] ? place(index, *homes[index]) : std::nullopt;
      if (!stage)
        return std::nullopt;
      graph.stages[*stage].isStored = isStored;
    }
    std::optional<unsigned> stage = place(anchor, *homes[anchor]);
    if (!stage || overwritesOtherPoints())
      return std::nullopt;
    graph.anchor = *stage;
    return std::move(graph);
  }

private:
  /// What may tell the loops of an op, from the surest on.
  enum class Clue : uint8_t { Results, Memrefs, Sizes };

  linalg::GenericOp getOp(unsigned index) const { return ops[index]; }

  /// The last op before `end` that writes `memref`, by its position in `ops`.
  std::optional<StageResult> findWriter(unsigned end, Value memref) const {
    for (unsigned index : llvm::reverse(llvm::seq(end)))
      for (auto [result, output] : llvm::enumerate(getOp(index).getDpsInits()))
        if (output == memref)
          return StageResult{index, unsigned(result)};
    return std::nullopt;
  }

  void setHome(unsigned index, const LoopMap &loops) {
    homes[index] = loops;
    for (auto [loop, size] : llvm::zip(loops, getStaticSizes(ops[index])))
      if (loop && ShapedType::isStatic(size))
        graph.sizes[*loop] = size;
    for (auto [number, operand] : llvm::enumerate(ops[index]->getOperands()))
      dims.try_emplace(operand,
                       compose(getOwnSubscripts(ops[index], number), loops));
  }

  bool tryHome(unsigned index, Clue clue) {
    linalg::GenericOp op = ops[index];
    LoopMap loops(op.getNumLoops());
    auto assign = [&](unsigned own, std::optional<unsigned> loop) {
      if (!loops[own] && !llvm::is_contained(loops, loop))
        loops[own] = loop;
    };
    auto follow = [&](const DenseSet<Value> *among) {
      for (auto [number, operand] : llvm::enumerate(op->getOperands())) {
        auto found = dims.find(operand);
        if (found == dims.end() || (among && !among->contains(operand)))
          continue;
        for (auto [own, loop] :
             llvm::zip(getOwnSubscripts(op, number), found->second))
          if (own)
            assign(*own, loop);
      }
    };
    follow(&reduced);
    if (clue != Clue::Results)
      follow(nullptr);
    for (auto [own, size] : llvm::enumerate(getStaticSizes(op))) {
      if (size == 1)
        continue;
      if (clue == Clue::Sizes && ShapedType::isStatic(size))
        for (auto [loop, other] : llvm::enumerate(graph.sizes))
          if (other == size)
            assign(own, loop);
      if (!loops[own])
        return false;
    }
    setHome(index, loops);
    return true;
  }

  void findHomes() {
    for (linalg::GenericOp op : ops)
      if (reduces(op) || llvm::any_of(op->getOperands(), [&](Value operand) {
            return reduced.contains(operand);
          }))
        reduced.insert_range(op.getDpsInits());
    graph.sizes = getStaticSizes(ops[anchor]);
    setHome(anchor, getIdentity(ops[anchor]));
    auto advance = [&](Clue clue) {
      return llvm::any_of(llvm::seq<unsigned>(ops.size()), [&](unsigned index) {
        return !homes[index] && tryHome(index, clue);
      });
    };
    for (bool changed = true; changed;)
      changed = advance(Clue::Results) || advance(Clue::Memrefs) ||
                advance(Clue::Sizes);
  }

  std::optional<StageResult> placeSource(StageResult writer,
                                         const LoopMap &subscripts) {
    linalg::GenericOp op = ops[writer.stage];
    unsigned output = op.getNumDpsInputs() + writer.result;
    LoopMap loops(op.getNumLoops());
    if (!reduces(op)) {
      for (auto [own, loop] :
           llvm::zip(getOwnSubscripts(op, output), subscripts))
        if (own)
          loops[*own] = loop;
    } else if (homes[writer.stage]) {
      loops = *homes[writer.stage];
    } else {
      return std::nullopt;
    }
    std::optional<unsigned> stage = place(writer.stage, loops);
    if (!stage || graph.stages[*stage].getSubscripts(output) != subscripts)
      return std::nullopt;
    return StageResult{*stage, writer.result};
  }

  std::optional<unsigned> place(unsigned index, LoopMap loops) {
    for (std::optional<unsigned> &loop : loops)
      if (loop && graph.sizes[*loop] == 1)
        loop.reset();
    linalg::GenericOp op = ops[index];
    for (auto [position, stage] : llvm::enumerate(graph.stages))
      if (stage.op == op && stage.loops == loops)
        return position;

    Stage stage{op, loops, {}, SmallVector<bool, 2>(op.getNumDpsInits())};
    for (auto [number, operand] : llvm::enumerate(op->getOperands())) {
      std::optional<StageResult> &source = stage.sources.emplace_back();
      if (!stage.reads(number))
        continue;
      std::optional<StageResult> writer = findWriter(index, operand);
      if (writer)
        source = placeSource(*writer, stage.getSubscripts(number));
      if (!source && (writer || isIntermediate(operand)))
        return std::nullopt;
    }
    graph.stages.push_back(std::move(stage));
    return graph.stages.size() - 1;
  }

  /// Whether one point may store an element that another has yet to load.
  bool overwritesOtherPoints() const {
    DenseMap<Value, LoopMap> stored;
    for (const Stage &stage : graph.stages)
      for (OpOperand &output : stage.op.getDpsInitsMutable())
        if (unsigned number = output.getOperandNumber();
            stage.isStored[number - stage.op.getNumDpsInputs()])
          stored[output.get()] = stage.getSubscripts(number);
    for (const Stage &stage : graph.stages)
      for (auto [number, operand] : llvm::enumerate(stage.op->getOperands()))
        if (auto found = stored.find(operand);
            found != stored.end() && stage.reads(number) &&
            !stage.sources[number] &&
            found->second != stage.getSubscripts(number))
          return true;
    return false;
  }

  ArrayRef<linalg::GenericOp> ops;
  unsigned anchor;
  SmallVector<std::optional<LoopMap>> homes;
  /// The subscripts of each memref in the first op with a home that uses it.
  DenseMap<Value, LoopMap> dims;
  /// The memrefs whose contents depend on a reduction.
  DenseSet<Value> reduced;
  StageGraph graph;
};
} // namespace

std::optional<StageGraph> StageGraph::build(KernelOp kernel,
                                            linalg::GenericOp anchor) {
  SmallVector<linalg::GenericOp> ops;
  for (Operation &op : *kernel.getBody()) {
    if (isa<memref::AllocaOp>(op))
      continue;
    auto generic = dyn_cast<linalg::GenericOp>(op);
    if (!generic || !isRegular(generic))
      return std::nullopt;
    ops.push_back(generic);
  }
  return GraphBuilder(ops, llvm::find(ops, anchor) - ops.begin()).build();
}

StageGraph StageGraph::ofMap(linalg::GenericOp op) {
  Stage stage{op, getIdentity(op), {}, {}};
  stage.sources.resize(op->getNumOperands());
  stage.isStored.assign(op.getNumDpsInits(), true);
  return {{stage}, /*anchor=*/0, getStaticSizes(op)};
}

SmallVector<unsigned> StageGraph::getOutputLoops() const {
  const Stage &stage = stages[anchor];
  SmallVector<unsigned> loops;
  for (std::optional<unsigned> loop :
       stage.getSubscripts(stage.op.getNumDpsInputs()))
    if (loop)
      loops.push_back(*loop);
  return loops;
}

SmallVector<unsigned> StageGraph::getSlice(unsigned stage) const {
  llvm::BitVector isNeeded(stage + 1);
  isNeeded.set(stage);
  for (unsigned reader : llvm::reverse(llvm::seq(stage + 1)))
    if (isNeeded[reader])
      for (std::optional<StageResult> source : stages[reader].sources)
        if (source)
          isNeeded.set(source->stage);
  return llvm::to_vector(isNeeded.set_bits());
}
