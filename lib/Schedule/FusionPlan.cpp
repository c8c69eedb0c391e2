//===- FusionPlan.cpp - Which maps become one -----------------------------===//
//
// Maps are visited last to first, so all readers of a map have their places
// when it gets its own: inlined into their groups, stored by an existing group,
// or the anchor of a new one.
//
//===----------------------------------------------------------------------===//

#include "FusionPlan.h"
#include "Buffers.h"
#include "Maps.h"
#include "superopt/Dialect/Superopt/IR/Superopt.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::superopt;

/// The work per element, in additions, that a group may repeat to save a
/// temporary.
static constexpr double maxRepeatedCost = 4;
/// Bounds the streams of memory that a kernel writes.
static constexpr unsigned maxStoredMembers = 8;
/// How many of the following groups are tried as a home for a map.
static constexpr unsigned siblingWindow = 8;

bool superopt::isFusable(Operation *op) {
  auto generic = dyn_cast<linalg::GenericOp>(op);
  if (!generic || !isMap(generic) || isa<KernelOp>(op->getParentOp()))
    return false;
  for (OpOperand &output : generic.getDpsInitsMutable())
    if (generic.payloadUsesValueFromOperand(&output) ||
        (isa<TensorType>(output.get().getType()) &&
         !output.get().getDefiningOp<tensor::EmptyOp>()))
      return false;
  return llvm::all_of(*generic.getBody(), [](Operation &nested) {
    return isMemoryEffectFree(&nested);
  });
}

bool superopt::isTemporary(Value memref) {
  return isa_and_nonnull<memref::AllocOp, memref::AllocaOp>(
             memref.getDefiningOp()) &&
         llvm::all_of(memref.getUsers(), [&](Operation *user) {
           return user->getBlock() == memref.getParentBlock() &&
                  (isa<memref::DeallocOp>(user) || isFusable(user));
         });
}

Value superopt::getOutput(linalg::GenericOp op, unsigned position) {
  return op.getNumResults() ? op.getResult(position)
                            : op.getOutputs()[position];
}

/// The trip counts of a map on tensors.
static SmallVector<OpFoldResult> getLoopSizes(linalg::GenericOp op) {
  SmallVector<OpFoldResult> sizes =
      op.getOutputs()[0].getDefiningOp<tensor::EmptyOp>().getMixedSizes();
  AffineMap toLoops =
      inversePermutation(op.getMatchingIndexingMap(op.getDpsInitOperand(0)));
  return llvm::map_to_vector(toLoops.getResults(), [&](AffineExpr dim) {
    return sizes[cast<AffineDimExpr>(dim).getPosition()];
  });
}

namespace {
/// A group, and the point of a map that it needs at each of its own points.
using Place = std::pair<unsigned, AffineMap>;

struct Readers {
  SetVector<Place> places;
  /// The ops of the block that need the outputs in memory.
  SmallVector<Operation *> others;
  /// Whether an output is memory that others can see.
  bool isVisible = false;
};

class Planner {
public:
  Planner(Block &block, const Target &target) : block(block), target(target) {}

  std::vector<FusionGroup> run() {
    for (Operation &op : llvm::reverse(block)) {
      if (isFusable(&op))
        place(cast<linalg::GenericOp>(op));
      noteWrites(&op);
    }
    return std::move(groups);
  }

private:
  void noteWrites(Operation *op) {
    if (isa<RequireOp>(op))
      return;
    auto effects = getEffectsRecursively(op);
    if (!effects)
      return writes.push_back({op, Value()});
    for (const MemoryEffects::EffectInstance &effect : *effects) {
      Value value = effect.getValue();
      if (isa<MemoryEffects::Write, MemoryEffects::Free>(effect.getEffect()) &&
          !(value && isTemporary(value)))
        writes.push_back({op, value});
    }
  }

  Readers getReaders(linalg::GenericOp op) {
    Readers readers;
    for (auto [position, init] : llvm::enumerate(op.getDpsInitsMutable())) {
      Value output = getOutput(op, position);
      if (isa<MemRefType>(output.getType()) && !isTemporary(output)) {
        readers.isVisible = true;
        continue;
      }
      AffineMap toLoops = inversePermutation(op.getMatchingIndexingMap(&init));
      for (OpOperand &use : output.getUses()) {
        Operation *user = use.getOwner();
        if (user == op || isa<memref::DeallocOp>(user))
          continue;
        auto it = places.find(user);
        if (it == places.end()) {
          if (Operation *ancestor = block.findAncestorOpInBlock(*user))
            readers.others.push_back(ancestor);
          else
            readers.others.push_back(block.getTerminator());
          continue;
        }
        auto reader = cast<linalg::GenericOp>(user);
        if (!reader.payloadUsesValueFromOperand(&use))
          continue;
        for (auto [group, loops] : it->second)
          readers.places.insert(
              {group, toLoops.compose(reader.getMatchingIndexingMap(&use))
                          .compose(loops)});
      }
    }
    return readers;
  }

  /// Whether the group visits one point of `place` more than once.
  bool isBroadcast(Place place) {
    SmallVector<int64_t> sizes =
        groups[place.first].getAnchor().getStaticLoopRanges();
    return llvm::any_of(llvm::enumerate(sizes), [&](auto size) {
      return size.value() != 1 && !place.second.isFunctionOfDim(size.index());
    });
  }

  /// Whether the inputs of `op` are unchanged when `anchor` runs.
  bool canDelay(linalg::GenericOp op, Operation *anchor) {
    for (auto [writer, written] : llvm::reverse(writes)) {
      if (!writer->isBeforeInBlock(anchor))
        break;
      for (Value input : op.getInputs())
        if (isa<MemRefType>(input.getType()) &&
            (!written || mayAlias(input, written)))
          return false;
    }
    return true;
  }

  bool tryInline(linalg::GenericOp op, const Readers &readers) {
    if (readers.isVisible || !readers.others.empty())
      return false;
    double cost = getBodyCost(op, target);
    llvm::SmallDenseMap<unsigned, double> repeated;
    for (auto [position, place] : llvm::enumerate(readers.places)) {
      FusionGroup &group = groups[place.first];
      if (position > 0 || isBroadcast(place))
        repeated[place.first] += cost;
      if (group.repeatedCost + repeated[place.first] > maxRepeatedCost ||
          !canDelay(op, group.getAnchor()))
        return false;
    }
    for (auto [group, extra] : repeated)
      groups[group].repeatedCost += extra;
    for (Place place : readers.places)
      add(op, place, /*isStored=*/false);
    return true;
  }

  /// Makes a map on tensors a further result of a group with the same loops.
  bool tryStore(linalg::GenericOp op, const Readers &readers, Place place) {
    FusionGroup &group = groups[place.first];
    linalg::GenericOp anchor = group.getAnchor();
    if (!op.hasPureTensorSemantics() || !anchor.hasPureTensorSemantics() ||
        place.second.getNumDims() != anchor.getNumLoops() ||
        !place.second.isPermutation() ||
        llvm::count_if(group.members, std::mem_fn(&Member::isStored)) >=
            maxStoredMembers ||
        !isEqualConstantIntOrValueArray(
            getLoopSizes(op), applyPermutationMap<OpFoldResult>(
                                  place.second, getLoopSizes(anchor))))
      return false;
    for (Operation *other : readers.others)
      if (!anchor->isBeforeInBlock(other))
        return false;
    // Groups with lower numbers run later.
    for (Place reader : readers.places)
      if (reader != place && reader.first >= place.first)
        return false;
    add(op, place, /*isStored=*/true);
    return true;
  }

  void place(linalg::GenericOp op) {
    Readers readers = getReaders(op);
    places.try_emplace(op);
    if (tryInline(op, readers))
      return;
    for (Place place : readers.places)
      if (tryStore(op, readers, place))
        return;
    auto identity =
        AffineMap::getMultiDimIdentityMap(op.getNumLoops(), op.getContext());
    unsigned count = groups.size();
    for (unsigned back = 1; back <= std::min(count, siblingWindow); ++back)
      if (tryStore(op, readers, {count - back, identity}))
        return;
    groups.emplace_back();
    add(op, {count, identity}, /*isStored=*/true);
  }

  void add(linalg::GenericOp op, Place place, bool isStored) {
    groups[place.first].members.push_back({op, place.second, isStored});
    places[op].push_back(place);
  }

  Block &block;
  const Target &target;
  std::vector<FusionGroup> groups;
  DenseMap<Operation *, SmallVector<Place>> places;
  /// The visited ops that write, last first, and what; null is anything.
  SmallVector<std::pair<Operation *, Value>> writes;
};
} // namespace

std::vector<FusionGroup> superopt::planFusion(Block &block,
                                              const Target &target) {
  return Planner(block, target).run();
}
