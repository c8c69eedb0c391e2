//===- ForwardMemory.cpp - Removal of loads whose value is known ----------===//

#include "Rewriting.h"
#include "Temporaries.h"

#include "superopt/Dialect/RVSDG/IR/Memory.h"
#include "superopt/Dialect/RVSDG/Transforms/Passes.h"

namespace mlir::superopt::rvsdg {
#define GEN_PASS_DEF_FORWARDMEMORYPASS
#include "superopt/Dialect/RVSDG/Transforms/Passes.h.inc"
} // namespace mlir::superopt::rvsdg

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::rvsdg;

/// The most elements, and the most ops that may trap, that are remembered. It
/// keeps the pass linear.
constexpr size_t maxRemembered = 64;

static bool isSameElement(const Access &a, const Access &b) {
  return a.buffer == b.buffer && a.map == b.map &&
         llvm::equal(a.indices, b.indices, isSameValue);
}

/// The position of `access` in dimension `dim`, if it is a constant.
static std::optional<int64_t> getPosition(const Access &access, unsigned dim) {
  AffineExpr expr = access.map.getResult(dim);
  if (auto constant = dyn_cast<AffineConstantExpr>(expr))
    return constant.getValue();
  auto index = dyn_cast<AffineDimExpr>(expr);
  auto constant = dyn_cast_if_present<IntegerAttr>(
      index ? getSplatConstant(access.indices[index.getPosition()]) : nullptr);
  return constant ? std::optional(constant.getInt()) : std::nullopt;
}

static bool mayOverlap(const Access &a, const Access &b) {
  // Another layout may put two positions in one place.
  if (a.buffer != b.buffer ||
      !cast<MemRefType>(a.buffer.getType()).getLayout().isIdentity())
    return mayAlias(a.buffer, b.buffer);
  return llvm::none_of(llvm::seq(a.map.getNumResults()), [&](unsigned dim) {
    std::optional<int64_t> x = getPosition(a, dim), y = getPosition(b, dim);
    return x && y && *x != *y;
  });
}

/// Whether `op` may be replaced by an earlier result, and give its own to later
/// ops: it has no attribute, not even an alignment or a hint.
static bool isOrdinary(Operation *op) {
  return isPlain(op) && !op->hasAttr("alignment") &&
         op->getAttr("nontemporal") != BoolAttr::get(op->getContext(), true);
}

namespace {
/// What is known at one point of a state chain.
class Knowledge {
public:
  explicit Knowledge(bool &changed) : changed(changed) {}

  void run(Block &block) {
    changed |= forwardTemporaries(block);
    for (Operation &op : llvm::make_early_inc_range(block)) {
      if (auto effect = dyn_cast<EffectOp>(op);
          effect && effect.getPayload()->getNumRegions() == 0) {
        visit(effect);
        continue;
      }
      // An arm starts from what holds before it, a trip from what no trip
      // changes.
      bool isBranch = isa<GammaOp>(op);
      if (!isBranch)
        forgetWrites(&op);
      for (Region *region : getSkeletonRegions(&op))
        Knowledge(*this).run(region->front());
      if (isBranch)
        forgetWrites(&op);
    }
  }

private:
  void visit(EffectOp effect) {
    Operation *op = effect.getPayload();
    std::optional<Access> access = Access::get(op);
    if (access && !access->isStore && isOrdinary(op))
      return visitLoad(effect, *access);
    if (isMemoryEffectFree(op) && !op->hasAttr(keepAttrName))
      return visitTrap(effect);
    forgetWrites(op);
    if (access && access->isStore && isOrdinary(op))
      remember(elements, *access);
  }

  void visitLoad(EffectOp effect, Access load) {
    auto *known = llvm::find_if(elements, [&](const Access &element) {
      return isSameElement(element, load);
    });
    if (known == elements.end()) {
      load.value = effect.getOutputs()[0];
      return remember(elements, load);
    }
    recordGain(effect, known->isStore ? "ForwardedStore" : "RedundantLoad");
    effect.getOutputs()[0].replaceAllUsesWith(known->value);
    eraseFromChain(effect);
    changed = true;
  }

  /// An op that did not trap once will not trap again.
  void visitTrap(EffectOp effect) {
    auto *known = llvm::find_if(traps, [&](EffectOp earlier) {
      return OperationEquivalence::isEquivalentTo(
          earlier.getPayload(), effect.getPayload(),
          OperationEquivalence::exactValueMatch, /*markEquivalent=*/nullptr,
          OperationEquivalence::IgnoreLocations);
    });
    if (known == traps.end())
      return remember(traps, effect);
    recordGain(effect, "RedundantOp");
    effect.getOutputs().replaceAllUsesWith(known->getOutputs());
    eraseFromChain(effect);
    changed = true;
  }

  template <typename T>
  static void remember(SmallVectorImpl<T> &list, T entry) {
    if (list.size() == maxRemembered)
      list.erase(list.begin());
    list.push_back(std::move(entry));
  }

  void forgetBuffer(Value buffer) {
    if (!buffer || !isa<BaseMemRefType>(buffer.getType()))
      return elements.clear();
    llvm::erase_if(elements, [&](const Access &element) {
      return mayAlias(element.buffer, buffer);
    });
  }

  /// Forgets whatever `root` or an op inside it may change.
  void forgetWrites(Operation *root) {
    root->walk([&](Operation *op) {
      if (elements.empty())
        return WalkResult::interrupt();
      forgetOwnWrites(op);
      return WalkResult::advance();
    });
  }

  void forgetOwnWrites(Operation *op) {
    if (std::optional<Access> access = Access::get(op)) {
      if (access->isStore)
        llvm::erase_if(elements, [&](const Access &element) {
          return mayOverlap(element, *access);
        });
    } else if (auto write = dyn_cast<WriteOp>(op)) {
      for (Value buffer : write.getBuffers())
        forgetBuffer(buffer);
    } else if (auto interface = dyn_cast<MemoryEffectOpInterface>(op)) {
      SmallVector<MemoryEffects::EffectInstance> effects;
      interface.getEffects(effects);
      // An atomic op may publish what another thread wrote anywhere.
      if (op->getName().getStringRef().contains("atomic"))
        elements.clear();
      for (const MemoryEffects::EffectInstance &effect : effects)
        if (isa<MemoryEffects::Write, MemoryEffects::Free>(effect.getEffect()))
          forgetBuffer(effect.getValue());
    } else if (!isa_and_present<RVSDGDialect>(op->getDialect()) &&
               !op->hasTrait<OpTrait::HasRecursiveMemoryEffects>()) {
      elements.clear();
    }
  }

  bool &changed;
  SmallVector<Access, 0> elements;
  SmallVector<EffectOp, 0> traps;
};

struct ForwardMemoryPass
    : rvsdg::impl::ForwardMemoryPassBase<ForwardMemoryPass> {
  LogicalResult runOnFunction(FunctionOpInterface function) override {
    bool changed = false;
    for (LambdaOp unit : getUnits(function))
      Knowledge(changed).run(unit.getBody().front());
    return changed ? success() : unchanged();
  }
};
} // namespace
