//===- FusionPlan.cpp - Which maps are inlined, and where -----------------===//
//
// Maps are visited last to first, so all readers of a map have their places
// when it gets its own: inlined into their groups, stored by an existing group,
// or the anchor of a new one.
//
//===----------------------------------------------------------------------===//

#include "FusionPlan.h"
#include "Buffers.h"
#include "Generics.h"
#include "Maps.h"
#include "superopt/Dialect/Superopt/IR/Superopt.h"
#include "superopt/Support/Payload.h"
#include "superopt/Target/Limits.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::superopt;

/// The work per element, in additions, that a group may repeat to save a
/// temporary.
static constexpr double maxRepeatedCost = 4;
/// What it counts as to read a byte more than the temporary has.
static constexpr double byteCost = 0.75;
/// The work per element that a small kernel may repeat to save a launch.
static constexpr double maxHiddenCost = 64;
/// Bound the streams of memory that a kernel writes, and that one writes whose
/// time is all in its launch.
static constexpr unsigned maxStoredMembers = 8, maxSmallStoredMembers = 32;
/// How many of the following groups are tried as a home for a map.
static constexpr unsigned siblingWindow = 8;

bool superopt::isLessThanLaunch(double work, const Target &target) {
  Throughput rates = Throughput::get(target);
  return target.isGpu() && work <= rates.operations * rates.launchTime / 4;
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

/// The arrays that `op` reads as inputs, with subscripts in the loops that
/// `loops` maps to its own.
static SmallVector<Element> getReads(linalg::GenericOp op, AffineMap loops) {
  SmallVector<Element> reads;
  for (OpOperand *input : op.getDpsInputOperands())
    if (isa<ShapedType>(input->get().getType()) &&
        (!isMap(op) || isReadByBody(op, *input)))
      reads.emplace_back(input->get(),
                         op.getMatchingIndexingMap(input).compose(loops));
  return reads;
}

static bool isOutputOf(linalg::GenericOp op, Value value) {
  return value.getDefiningOp() == op ||
         llvm::is_contained(op.getOutputs(), value);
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
  /// Whether an output is the initial value of a consumer.
  bool isInitial = false;
};

enum class GroupKind : uint8_t { Map, Initializer, Product, OtherConsumer };

struct OpenGroup : FusionGroup {
  bool hasConsumer() const { return kind >= GroupKind::Product; }

  GroupKind kind = GroupKind::Map;
  /// The work that is done more often than in the source: to save traffic, and
  /// to save a launch.
  double repeatedCost = 0, hiddenCost = 0;
  /// What a consumer's group reads from memory.
  SmallVector<Element> reads;
};

class Planner {
public:
  Planner(Block &block, const Target &target) : block(block), target(target) {}

  std::vector<FusionGroup> run() {
    for (auto op : block.getOps<linalg::GenericOp>())
      if (!isMap(op) || llvm::any_of(op.getInputs(), [&](Value input) {
            return sums.contains(input);
          }))
        for (unsigned position : llvm::seq<unsigned>(op.getNumDpsInits()))
          sums.insert(getOutput(op, position));
    for (Operation &op : llvm::reverse(block)) {
      if (isFusable(&op))
        place(cast<linalg::GenericOp>(op));
      else if (isConsumer(&op))
        placeConsumer(cast<linalg::GenericOp>(op));
      noteWrites(&op);
    }
    return {groups.begin(), groups.end()};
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
        bool isRead = isReadByBody(reader, use);
        if (!isMap(reader) &&
            (!isRead || reader.isDpsInit(&use) ||
             !hasPlainSubscripts(reader.getMatchingIndexingMap(&use)))) {
          readers.others.push_back(reader);
          readers.isInitial |= reader.isDpsInit(&use);
          continue;
        }
        if (!isRead)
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

  /// Whether each loop of a consumer still gets its size from an operand.
  static bool keepsLoops(linalg::GenericOp op, const OpenGroup &group,
                         AffineMap loops) {
    linalg::GenericOp anchor = group.getAnchor();
    SmallVector<AffineMap> maps;
    for (OpOperand &output : anchor.getDpsInitsMutable())
      maps.push_back(anchor.getMatchingIndexingMap(&output));
    for (auto [value, map] : group.reads)
      if (!isOutputOf(op, value))
        maps.push_back(map);
    llvm::append_range(maps, llvm::make_second_range(getReads(op, loops)));
    return bool(inversePermutation(concatAffineMaps(maps, op.getContext())));
  }

  bool suitsConsumer(linalg::GenericOp op, Place place) {
    const OpenGroup &group = groups[place.first];
    for (Value output : group.getAnchor().getOutputs())
      for (Value input : op.getInputs())
        if (isa<MemRefType>(input.getType()) && mayAlias(input, output))
          return false;
    if (!keepsLoops(op, group, place.second))
      return false;
    // Products are fast only on matrices. Any other transpose stays a stage.
    return group.kind != GroupKind::Product ||
           (onlyMovesOrExtends(op) &&
            llvm::all_of(getReads(op, place.second), [&](Element read) {
              return isMatrix(group.getAnchor(), read.second);
            }));
  }

  /// What it costs to evaluate a point of `op` once more, and not to read it.
  double getRepeatCost(linalg::GenericOp op, bool isShared) {
    double cost = getBodyCost(op, target);
    for (Operation &nested : *op.getBody())
      if (isExtension(nested))
        cost -= target.getCost(&nested);
    if (!isShared)
      return cost;
    double bytes = 0;
    for (Value input : SetVector<Value>(llvm::from_range, op.getInputs()))
      bytes += guessBytes(input);
    for (Value output : op.getOutputs())
      bytes -= guessBytes(output);
    double points = std::max(guessCount(getStaticTrips(op)), 1.0);
    return cost + byteCost * std::floor(std::max(bytes, 0.0) / points);
  }

  /// Books repeated work that is cheaper than the launch that it saves.
  bool tryHide(linalg::GenericOp op, OpenGroup &group, double cost) {
    SmallVector<int64_t> trips = getStaticTrips(group.getAnchor());
    cost += group.hiddenCost;
    if (followsSum(op) || cost > maxHiddenCost ||
        ShapedType::isDynamicShape(trips) ||
        !isLessThanLaunch(cost * guessCount(trips), target))
      return false;
    group.hiddenCost = cost;
    return true;
  }

  bool tryInline(linalg::GenericOp op, const Readers &readers) {
    if (readers.isVisible || !readers.others.empty())
      return false;
    bool isShared = readers.places.size() > 1;
    double cost = getRepeatCost(op, isShared);
    llvm::SmallDenseMap<unsigned, double> repeated;
    for (auto [position, place] : llvm::enumerate(readers.places)) {
      OpenGroup &group = groups[place.first];
      if (!canDelay(op, group.getAnchor()) ||
          (group.hasConsumer() && !suitsConsumer(op, place)))
        return false;
      if (position == 0 && !isBroadcast(place))
        continue;
      if (group.repeatedCost + repeated[place.first] + cost <= maxRepeatedCost)
        repeated[place.first] += cost;
      else if (isShared || !tryHide(op, group, cost))
        return false;
    }
    for (auto [group, extra] : repeated)
      groups[group].repeatedCost += extra;
    for (Place place : readers.places)
      add(op, place, /*isStored=*/false);
    return true;
  }

  bool isFull(const OpenGroup &group) const {
    SmallVector<int64_t> trips = getStaticTrips(group.getAnchor());
    bool isSmall = ShapedType::isStaticShape(trips) &&
                   isLessThanLaunch(maxHiddenCost * guessCount(trips), target);
    return llvm::count_if(group.members, std::mem_fn(&Member::isStored)) >=
           (isSmall ? maxSmallStoredMembers : maxStoredMembers);
  }

  /// Makes a map on tensors a further result of a group with the same loops.
  bool tryStore(linalg::GenericOp op, const Readers &readers, Place place) {
    OpenGroup &group = groups[place.first];
    linalg::GenericOp anchor = group.getAnchor();
    if (group.kind != GroupKind::Map || !op.hasPureTensorSemantics() ||
        !anchor.hasPureTensorSemantics() ||
        place.second.getNumDims() != anchor.getNumLoops() ||
        !place.second.isPermutation() || isFull(group) ||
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

  bool followsSum(linalg::GenericOp op) const {
    return sums.contains(getOutput(op, 0));
  }

  /// Joins a map that has nothing in common with `op` but its loops, unless
  /// either would do better in a consumer's kernel.
  bool tryJoinStranger(linalg::GenericOp op, const Readers &readers) {
    if (followsSum(op) || llvm::any_of(readers.places, [&](Place place) {
          return groups[place.first].kind == GroupKind::Product;
        }))
      return false;
    unsigned count = groups.size();
    for (unsigned back = 1; back <= std::min(count, siblingWindow); ++back)
      if (!followsSum(groups[count - back].getAnchor()) &&
          tryStore(op, readers, {count - back, getIdentity(op)}))
        return true;
    return false;
  }

  void place(linalg::GenericOp op) {
    Readers readers = getReaders(op);
    places.try_emplace(op);
    if (readers.isInitial)
      return open(op, GroupKind::Initializer);
    if (tryInline(op, readers))
      return;
    for (Place place : readers.places)
      if (tryStore(op, readers, place))
        return;
    if (!tryJoinStranger(op, readers))
      open(op, GroupKind::Map);
  }

  void placeConsumer(linalg::GenericOp op) {
    open(op,
         isMatrixProduct(op) ? GroupKind::Product : GroupKind::OtherConsumer);
  }

  static AffineMap getIdentity(linalg::GenericOp op) {
    return AffineMap::getMultiDimIdentityMap(op.getNumLoops(), op.getContext());
  }

  void open(linalg::GenericOp op, GroupKind kind) {
    groups.emplace_back().kind = kind;
    add(op, {groups.size() - 1, getIdentity(op)}, /*isStored=*/true);
  }

  void add(linalg::GenericOp op, Place place, bool isStored) {
    OpenGroup &group = groups[place.first];
    group.members.push_back({op, place.second, isStored});
    places[op].push_back(place);
    if (!group.hasConsumer())
      return;
    llvm::erase_if(group.reads,
                   [&](Element read) { return isOutputOf(op, read.first); });
    llvm::append_range(group.reads, getReads(op, place.second));
  }

  Block &block;
  const Target &target;
  std::vector<OpenGroup> groups;
  /// The outputs of consumers, and of the maps that depend on them.
  DenseSet<Value> sums;
  DenseMap<Operation *, SmallVector<Place>> places;
  /// The visited ops that write, last first, and what; null is anything.
  SmallVector<std::pair<Operation *, Value>> writes;
};
} // namespace

std::vector<FusionGroup> superopt::planFusion(Block &block,
                                              const Target &target) {
  return Planner(block, target).run();
}
