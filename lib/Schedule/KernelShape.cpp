//===- KernelShape.cpp - Whether linalg ops make a good kernel ------------===//

#include "KernelShape.h"
#include "Buffers.h"
#include "Generics.h"
#include "Maps.h"
#include "superopt/Target/Limits.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace mlir::superopt;

/// Rows up to this length are quick to reduce one after another, or each in one
/// block, however few they are.
static constexpr double maxShortRow = 32768;
/// The rows that one unit takes together if they lie side by side in memory.
static constexpr double rowsPerAccess = 16;
/// The work per element, in additions, that every tile of a product may repeat.
static constexpr double maxPrologueCost = 8;
/// A product whose other factor is at most this wide reads a factor once.
static constexpr double tileSize = 128;

static Value getBuffer(Value value) {
  while (auto op = value.getDefiningOp<linalg::GenericOp>())
    value = op.getTiedOpOperand(cast<OpResult>(value))->get();
  return value;
}

static Value getStorage(Value value) {
  if (!isa<TensorType>(value.getType()))
    return getRoot(value);
  value = getBuffer(value);
  while (isa_and_nonnull<tensor::CastOp, tensor::CollapseShapeOp,
                         tensor::ExpandShapeOp, tensor::ExtractSliceOp>(
      value.getDefiningOp()))
    value = getBuffer(value.getDefiningOp()->getOperand(0));
  return value;
}

StageInfo::StageInfo(linalg::GenericOp op)
    : op(op), trips(getStaticTrips(op)),
      isReduced(llvm::map_to_vector(op.getIteratorTypesArray(),
                                    [](utils::IteratorType kind) {
                                      return kind !=
                                             utils::IteratorType::parallel;
                                    })),
      isMap(superopt::isMap(op)),
      reducesRows(isRegularReduction(op) && !isMatrixProduct(op) &&
                  llvm::all_of(op.getIndexingMapsArray(), hasPlainSubscripts)) {
  for (OpOperand &operand : op->getOpOperands()) {
    Value value = operand.get();
    if (!isa<ShapedType>(value.getType()))
      continue;
    bool writes = op.isDpsInit(&operand);
    uses.push_back({getBuffer(value), getStorage(value),
                    op.getMatchingIndexingMap(&operand),
                    !writes || !isMap || !coversOutput(op, operand) ||
                        op.payloadUsesValueFromOperand(&operand),
                    writes});
  }
  SetVector<Value> captured;
  getUsedValuesDefinedAbove(op.getRegion(), captured);
  for (Value value : captured)
    if (isa<TensorType, BaseMemRefType>(value.getType()))
      uses.push_back({getBuffer(value), getStorage(value), AffineMap(),
                      /*reads=*/true, /*writes=*/false});
}

const BufferUse *StageInfo::find(Value buffer) const {
  const BufferUse *use = llvm::find_if(
      uses, [&](const BufferUse &use) { return use.buffer == buffer; });
  return use == uses.end() ? nullptr : use;
}

bool superopt::isPrivateTo(Value buffer, ArrayRef<const StageInfo *> stages) {
  if (!isa_and_nonnull<memref::AllocOp, memref::AllocaOp, tensor::EmptyOp>(
          buffer.getDefiningOp()) ||
      buffer.getParentBlock() != stages.front()->op->getBlock())
    return false;
  SmallVector<Value> versions = {buffer};
  while (!versions.empty()) {
    for (OpOperand &use : versions.pop_back_val().getUses()) {
      if (isa<memref::DeallocOp>(use.getOwner()))
        continue;
      auto op = dyn_cast<linalg::GenericOp>(use.getOwner());
      if (llvm::none_of(stages, [&](auto *stage) { return stage->op == op; }))
        return false;
      if (op.getNumResults() > 0 && op.isDpsInit(&use))
        versions.push_back(op.getTiedOpResult(&use));
    }
  }
  return true;
}

/// Whether the reduction moves along the rows of its largest input.
static bool reducesInnermost(const StageInfo &stage) {
  const BufferUse *largest =
      llvm::max_element(stage.uses, [](const auto &lhs, const auto &rhs) {
        return guessBytes(lhs.buffer) < guessBytes(rhs.buffer);
      });
  if (largest->subscripts)
    for (AffineExpr subscript : llvm::reverse(largest->subscripts.getResults()))
      if (auto loop = dyn_cast<AffineDimExpr>(subscript))
        return stage.isReduced[loop.getPosition()];
  return true;
}

namespace {
class Shaper {
public:
  Shaper(ArrayRef<const StageInfo *> stages, unsigned anchorIndex,
         const Target &target)
      : stages(stages), anchorIndex(anchorIndex), anchor(*stages[anchorIndex]),
        numParallel(llvm::count(anchor.isReduced, false)), target(target),
        loops(stages.size()) {}

  std::optional<SmallVector<PlacedStage>> run() {
    if (!checkDataFlow() || !placeAll() ||
        !(anchor.reducesRows ? checkReductions() : checkEnds()))
      return std::nullopt;
    SmallVector<PlacedStage> placed;
    for (bool wantsPrologues : {true, false})
      for (auto [index, stage] : llvm::enumerate(stages))
        if (isPrologue(index) == wantsPrologues)
          placed.push_back({stage->op, *loops[index]});
    return placed;
  }

private:
  /// A buffer may be set by a map, then accumulated into once, then read.
  bool checkDataFlow() {
    for (const StageInfo *stage : stages)
      for (const BufferUse &use : stage->uses)
        if (use.writes)
          written.try_emplace(use.root, use.buffer);
    enum class State : uint8_t { Untouched, Initialized, Final };
    llvm::SmallDenseMap<Value, State> states;
    for (const StageInfo *stage : stages) {
      for (const BufferUse &use : stage->uses) {
        if (!written.contains(use.root))
          continue;
        if (written[use.root] != use.buffer || !use.subscripts ||
            !hasPlainSubscripts(use.subscripts))
          return false;
        State &state = states[use.root];
        if (use.writes && stage->isMap) {
          if (use.reads || state != State::Untouched)
            return false;
          state = State::Initialized;
          continue;
        }
        if (state == (use.writes ? State::Final : State::Untouched))
          return false;
        state = State::Final;
      }
    }
    return true;
  }

  /// Spreads from the anchor, along shared buffers.
  bool placeAll() {
    loops[anchorIndex] = llvm::to_vector(llvm::seq(anchor.op.getNumLoops()));
    if (!record(anchorIndex))
      return false;
    for (size_t count = 1; count < stages.size(); ++count) {
      std::optional<unsigned> next = findNext(/*isWritten=*/true);
      if (!next)
        next = findNext(/*isWritten=*/false);
      if (!next || !place(*next) || !record(*next))
        return false;
    }
    return true;
  }

  std::optional<unsigned> findNext(bool isWritten) {
    for (auto [index, stage] : llvm::enumerate(stages))
      if (!loops[index] && llvm::any_of(stage->uses, [&](const BufferUse &use) {
            return subscripts.contains(use.buffer) &&
                   written.contains(use.root) == isWritten;
          }))
        return index;
    return std::nullopt;
  }

  bool place(unsigned index) {
    const StageInfo &stage = *stages[index];
    static constexpr unsigned open = -1;
    SmallVector<unsigned> found(stage.trips.size(), open);
    bool isPerRow = anchor.reducesRows && found.size() == numParallel;
    auto bind = [&](unsigned loop, unsigned to) {
      if (found[loop] == open && !llvm::is_contained(found, to) &&
          (stage.isMap ? !(isPerRow && anchor.isReduced[to])
                       : stage.isReduced[loop] == anchor.isReduced[to]))
        found[loop] = to;
    };
    // What the kernel writes must match, and what it reads had better.
    for (bool isWritten : {true, false}) {
      for (const BufferUse &use : stage.uses) {
        AffineMap known = subscripts.lookup(use.buffer);
        if (!known || !use.subscripts ||
            written.contains(use.root) != isWritten)
          continue;
        for (auto [own, theirs] :
             llvm::zip(use.subscripts.getResults(), known.getResults()))
          if (isa<AffineDimExpr>(own) && isa<AffineDimExpr>(theirs))
            bind(cast<AffineDimExpr>(own).getPosition(),
                 cast<AffineDimExpr>(theirs).getPosition());
      }
    }
    for (auto [loop, trips] : llvm::enumerate(stage.trips))
      for (auto [to, wanted] : llvm::enumerate(anchor.trips))
        if (ShapedType::isStatic(trips) && trips == wanted)
          bind(loop, to);
    loops[index] = found;
    return !llvm::is_contained(found, open);
  }

  /// Notes the stage's subscripts in the kernel's loops. All must agree on a
  /// buffer that the kernel writes.
  bool record(unsigned index) {
    AffineMap toStage = AffineMap::getMultiDimMapWithTargets(
        anchor.trips.size(), *loops[index], anchor.op.getContext());
    return llvm::all_of(stages[index]->uses, [&](const BufferUse &use) {
      if (!use.subscripts)
        return true;
      AffineMap own = use.subscripts.compose(toStage);
      return subscripts.try_emplace(use.buffer, own).first->second == own ||
             !written.contains(use.root);
    });
  }

  bool isPerRow(unsigned index) const {
    return loops[index]->size() == numParallel &&
           llvm::none_of(*loops[index],
                         [&](unsigned loop) { return anchor.isReduced[loop]; });
  }

  bool isPrologue(unsigned index) const {
    return !anchor.reducesRows && index != anchorIndex && !isPerRow(index);
  }

  /// Whether the machine stays busy if one unit must see each row twice.
  bool hasRowsEnough() const {
    double rows = 1, length = 1;
    for (auto [trips, isReduced] : llvm::zip(anchor.trips, anchor.isReduced))
      (isReduced ? length : rows) *=
          ShapedType::isStatic(trips) ? double(trips) : 2 * maxShortRow;
    if (!reducesInnermost(anchor))
      rows /= rowsPerAccess;
    // The blocks of a cluster can share a row.
    auto cluster = double(Limits::get(target).clusterSize);
    bool isStatic = ShapedType::isStaticShape(anchor.trips);
    return length <= maxShortRow *
                         (isStatic && reducesInnermost(anchor) ? cluster : 1) ||
           rows * cluster >= double(Throughput::get(target).units);
  }

  bool checkReductions() const {
    // The buffers that are complete only when their whole row has been seen.
    llvm::SmallDenseSet<Value> totals;
    for (auto [index, stage] : llvm::enumerate(stages)) {
      bool isFull = loops[index]->size() == anchor.trips.size();
      if (!isFull && !(stage->isMap && isPerRow(index)))
        return false;
      if (!stage->isMap) {
        // A combiner may depend on the order of the reduced loops.
        auto reduced =
            llvm::filter_to_vector(*loops[index], [&](unsigned loop) {
              return anchor.isReduced[loop];
            });
        if (!stage->reducesRows || !llvm::is_sorted(reduced) ||
            reducesInnermost(*stage) != reducesInnermost(anchor))
          return false;
      }
      bool needsTotal = llvm::any_of(stage->uses, [&](const BufferUse &use) {
        return totals.contains(use.buffer);
      });
      if (needsTotal && isFull && !hasRowsEnough())
        return false;
      for (const BufferUse &use : stage->uses)
        if (use.writes && (needsTotal || !stage->isMap))
          totals.insert(use.buffer);
    }
    return true;
  }

  /// Each tile of a product computes the prologue again, from all its inputs.
  bool checkPrologue(unsigned index) const {
    const StageInfo &stage = *stages[index];
    Value output = getBuffer(stage.op.getOutputs()[0]);
    if (!isMatrixProduct(anchor.op) || stage.op.getNumDpsInits() != 1 ||
        !anchor.find(output) || !isPrivateTo(output, {&stage, &anchor}))
      return false;
    double reuse = guessCount(anchor.trips) / guessCount(stage.trips);
    double bytes = 0;
    for (const BufferUse &use : stage.uses) {
      if (!use.writes && written.contains(use.root))
        return false;
      bytes += use.writes ? 0 : guessBytes(use.buffer);
    }
    return reuse <= tileSize ||
           (getBodyCost(stage.op, target) <= maxPrologueCost &&
            bytes <= 1.5 * guessBytes(output));
  }

  bool checkEnds() const {
    for (auto [index, stage] : llvm::enumerate(stages)) {
      if (index == anchorIndex)
        continue;
      if (!stage->isMap)
        return false;
      if (isPrologue(index)) {
        if (!checkPrologue(index))
          return false;
      } else if (index < anchorIndex &&
                 !llvm::all_of(
                     stage->uses,
                     [&](const BufferUse &use) {
                       const BufferUse *next = anchor.find(use.buffer);
                       return !use.writes || (next && next->writes);
                     })) {
        return false;
      }
    }
    return true;
  }

  ArrayRef<const StageInfo *> stages;
  unsigned anchorIndex;
  const StageInfo &anchor;
  size_t numParallel;
  const Target &target;
  SmallVector<std::optional<SmallVector<unsigned>>> loops;
  /// For each root that the kernel writes, the view that it writes.
  llvm::SmallDenseMap<Value, Value> written;
  llvm::SmallDenseMap<Value, AffineMap> subscripts;
};
} // namespace

std::optional<SmallVector<PlacedStage>>
superopt::shapeKernel(ArrayRef<const StageInfo *> stages,
                      const Target &target) {
  const auto *anchor =
      llvm::find_if(stages, [](auto *stage) { return !stage->isMap; });
  if (anchor == stages.end() || !isRegularReduction((*anchor)->op))
    return std::nullopt;
  return Shaper(stages, anchor - stages.begin(), target).run();
}
