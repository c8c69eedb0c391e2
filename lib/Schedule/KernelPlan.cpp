//===- KernelPlan.cpp - Which linalg ops share a kernel -------------------===//
//
// Each op starts as a kernel of its own, and the kernels always stand in an
// order in which they can run. Two merge if one can move to the other without
// passing a kernel that it has a dependence with, and if their stages have a
// good shape together.
//
//===----------------------------------------------------------------------===//

#include "KernelPlan.h"
#include "Buffers.h"
#include "Generics.h"
#include "Maps.h"
#include "superopt/Dialect/Superopt/IR/Superopt.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::superopt;

/// Bounds a kernel's live values and streams, and the time to plan it.
static constexpr unsigned maxStages = 24;
/// How many earlier readers of an input are tried as siblings.
static constexpr unsigned kernelWindow = 4;

SmallVector<SmallVector<linalg::GenericOp>> superopt::findRuns(Block &block) {
  SmallVector<SmallVector<linalg::GenericOp>> runs;
  bool isOpen = false;
  for (Operation &op : block) {
    auto generic = dyn_cast<linalg::GenericOp>(op);
    if (generic && isStage(generic)) {
      bool isQuiet = isThreadSafe(generic);
      if (!isOpen || !isQuiet)
        runs.emplace_back();
      runs.back().push_back(generic);
      isOpen = isQuiet;
    } else if (isa<memref::ReshapeOp>(op) ||
               (!isa<memref::AllocOp, memref::AllocaOp, memref::DeallocOp,
                     RequireOp>(op) &&
                !isMemoryEffectFree(&op))) {
      isOpen = false;
    }
  }
  return runs;
}

namespace {
struct Node {
  StageInfo info;
  /// The nodes that must run before it, and after it.
  SmallVector<unsigned, 4> before = {}, after = {};
  /// The position of its kernel.
  unsigned kernel = 0;
};

class KernelPlanner {
public:
  KernelPlanner(ArrayRef<linalg::GenericOp> run, const Target &target)
      : target(target) {
    for (auto [index, op] : llvm::enumerate(run)) {
      nodes.push_back({.info = StageInfo(op), .kernel = unsigned(index)});
      kernels.push_back({unsigned(index)});
    }
    findDependences();
  }

  std::vector<KernelPlan> run() {
    for (unsigned node : llvm::seq<unsigned>(nodes.size()))
      takeInitializers(node);
    for (unsigned node : llvm::seq<unsigned>(nodes.size())) {
      joinProducers(node);
      joinSiblings(node);
    }
    std::vector<KernelPlan> plans;
    for (ArrayRef<unsigned> members : kernels)
      if (!members.empty())
        plans.push_back(describe(members));
    return plans;
  }

private:
  /// The root, or null for all those that may have other names.
  Value getAliasClass(Value root) {
    auto [it, isNew] = aliasClasses.try_emplace(root);
    if (isNew && (isa<TensorType>(root.getType()) ||
                  (isDistinct(root) && !escapes(root))))
      it->second = root;
    return it->second;
  }

  void findDependences() {
    struct History {
      std::optional<unsigned> writer;
      SmallVector<unsigned> readers;
    };
    DenseMap<Value, History> histories;
    for (auto [index, node] : llvm::enumerate(nodes)) {
      llvm::SmallSetVector<unsigned, 4> before;
      for (const BufferUse &use : node.info.uses) {
        History &history = histories[getAliasClass(use.root)];
        if (history.writer)
          before.insert(*history.writer);
        if (use.writes) {
          before.insert_range(history.readers);
          history = {index, {}};
        } else {
          history.readers.push_back(index);
        }
      }
      before.remove(index);
      node.before = llvm::to_vector<4>(before);
      for (unsigned earlier : before)
        nodes[earlier].after.push_back(index);
    }
  }

  SmallVector<const StageInfo *> getInfos(ArrayRef<unsigned> members) const {
    return llvm::map_to_vector(
        members, [&](unsigned node) { return &nodes[node].info; });
  }

  /// Whether a neighbour of `kernel` stands strictly between two positions.
  bool isPinned(unsigned kernel, SmallVector<unsigned, 4> Node::*neighbours,
                unsigned first, unsigned last) const {
    for (unsigned member : kernels[kernel])
      for (unsigned other : nodes[member].*neighbours)
        if (first < nodes[other].kernel && nodes[other].kernel < last)
          return true;
    return false;
  }

  bool tryMerge(unsigned lhs, unsigned rhs) {
    unsigned first = std::min(nodes[lhs].kernel, nodes[rhs].kernel);
    unsigned last = std::max(nodes[lhs].kernel, nodes[rhs].kernel);
    if (first == last ||
        kernels[first].size() + kernels[last].size() > maxStages)
      return false;
    bool canSink = !isPinned(first, &Node::after, first, last);
    if (!canSink && isPinned(last, &Node::before, first, last))
      return false;
    SmallVector<unsigned> members;
    std::ranges::merge(kernels[first], kernels[last],
                       std::back_inserter(members));
    if (!shapeKernel(getInfos(members), target))
      return false;
    unsigned position = canSink ? last : first;
    for (unsigned member : members)
      nodes[member].kernel = position;
    kernels[first].clear();
    kernels[last].clear();
    kernels[position] = std::move(members);
    return true;
  }

  /// The bytes that `consumer` takes from `producer`, as inputs or as outputs.
  double getFlow(unsigned producer, unsigned consumer, bool asOutput) const {
    double bytes = 0;
    for (const BufferUse &use : nodes[producer].info.uses)
      if (const BufferUse *next = nodes[consumer].info.find(use.buffer);
          use.writes && next && next->reads && next->writes == asOutput)
        bytes += 1 + guessBytes(use.buffer);
    return bytes;
  }

  void takeInitializers(unsigned node) {
    if (nodes[node].info.isMap)
      return;
    for (unsigned earlier : nodes[node].before)
      if (nodes[earlier].info.isMap &&
          getFlow(earlier, node, /*asOutput=*/true) > 0)
        tryMerge(earlier, node);
  }

  /// Merges along the heaviest edges first, until none into the kernel is left
  /// that can go.
  void joinProducers(unsigned node) {
    while (true) {
      SmallVector<std::pair<double, unsigned>> edges;
      for (unsigned member : kernels[nodes[node].kernel])
        for (unsigned earlier : nodes[member].before)
          if (double bytes = getFlow(earlier, member, /*asOutput=*/false);
              bytes > 0 && nodes[earlier].kernel != nodes[node].kernel)
            edges.emplace_back(bytes, earlier);
      llvm::sort(edges, std::greater<>());
      if (llvm::none_of(edges,
                        [&](auto edge) { return tryMerge(edge.second, node); }))
        return;
    }
  }

  /// Lets a reduction and another op make one pass over an input.
  void joinSiblings(unsigned node) {
    const StageInfo &info = nodes[node].info;
    if (!info.isMap && !info.reducesRows)
      return;
    for (const BufferUse &use : info.uses) {
      if (use.writes || !use.subscripts ||
          !llvm::all_of(llvm::seq(info.trips.size()), [&](unsigned loop) {
            return use.subscripts.isFunctionOfDim(loop);
          }))
        continue;
      SmallVector<unsigned> &earlier = readers[use.buffer];
      for (unsigned sibling :
           llvm::reverse(ArrayRef(earlier).take_back(kernelWindow)))
        if (!isWaitingToFeed(node) && !isWaitingToFeed(sibling) &&
            tryMerge(sibling, node))
          break;
      earlier.push_back(node);
    }
  }

  /// A map that a reduction reads is better off in that one's kernel.
  bool isWaitingToFeed(unsigned node) const {
    return nodes[node].info.isMap && kernels[nodes[node].kernel].size() == 1 &&
           llvm::any_of(nodes[node].after, [&](unsigned later) {
             return !nodes[later].info.isMap &&
                    getFlow(node, later, /*asOutput=*/false) > 0;
           });
  }

  KernelPlan describe(ArrayRef<unsigned> members) {
    SmallVector<const StageInfo *> infos = getInfos(members);
    if (infos.size() == 1)
      return {{{infos[0]->op, {}}}, {}, {}};
    KernelPlan plan = {*shapeKernel(infos, target), {}, {}};
    llvm::MapVector<Value, const BufferUse *> buffers;
    for (const StageInfo *info : infos) {
      for (const BufferUse &use : info->uses) {
        auto [it, isNew] = buffers.try_emplace(use.buffer, &use);
        if (isNew && !use.reads && isPrivateTo(use.buffer, infos))
          plan.intermediates.push_back(use.buffer);
      }
    }
    // A buffer that the kernel writes is written by its first use.
    for (auto [index, lhs] : llvm::enumerate(buffers))
      for (auto rhs : buffers.getArrayRef().take_front(index))
        if ((lhs.second->writes || rhs.second->writes) &&
            !getAliasClass(lhs.second->root) &&
            !getAliasClass(rhs.second->root) &&
            mayAlias(lhs.first, rhs.first) &&
            !areOperandsOfReduction(lhs.first, rhs.first, infos))
          plan.hazards.emplace_back(rhs.first, lhs.first);
    return plan;
  }

  /// A reduction whose output overlaps another of its operands has no meaning.
  static bool areOperandsOfReduction(Value lhs, Value rhs,
                                     ArrayRef<const StageInfo *> infos) {
    return llvm::any_of(infos, [&](const StageInfo *info) {
      const BufferUse *first = info->find(lhs), *second = info->find(rhs);
      return !info->isMap && first && second &&
             (first->writes || second->writes);
    });
  }

  const Target &target;
  std::vector<Node> nodes;
  /// The members of the kernel at each position, in program order.
  std::vector<SmallVector<unsigned>> kernels;
  DenseMap<Value, Value> aliasClasses;
  /// The visited nodes that go through a buffer once.
  DenseMap<Value, SmallVector<unsigned>> readers;
};
} // namespace

std::vector<KernelPlan> superopt::planKernels(ArrayRef<linalg::GenericOp> run,
                                              const Target &target) {
  return KernelPlanner(run, target).run();
}
