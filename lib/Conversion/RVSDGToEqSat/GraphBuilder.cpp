//===- GraphBuilder.cpp - Pure values as e-classes ------------------------===//

#include "GraphBuilder.h"
#include "Cuts.h"
#include "Islands.h"
#include "llvm/ADT/SetVector.h"

#include "superopt/Dialect/EqSat/Transforms/ClassRange.h"
#include "superopt/Dialect/RVSDG/IR/Skeleton.h"
#include "superopt/Dialect/RVSDG/IR/Values.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::rvsdg;

static bool isArithmetic(Operation *op) {
  return isa_and_present<arith::ArithDialect, math::MathDialect>(
      op->getDialect());
}

static bool isPlainConstant(Operation *op) {
  return isa<arith::ConstantOp>(op) && isValueOp(op) &&
         op->getDiscardableAttrDictionary().empty();
}

bool superopt::entersRegion(OpOperand &use) {
  Value value = use.get();
  Operation *user = use.getOwner();
  if (isData(value.getType()) || value.getParentBlock() == user->getBlock() ||
      isa<memref::DimOp>(user))
    return false;
  return !value.getDefiningOp<arith::ConstantOp>() ||
         !getSplatConstant(value) ||
         !(isa<ViewOp>(user) || isElementwiseOnTensors(user));
}

/// The properties of `op`, less the flags that are not set.
static DictionaryAttr getProperties(Operation *op) {
  auto all =
      dyn_cast_if_present<DictionaryAttr>(op->getPropertiesAsAttribute());
  if (!all)
    return nullptr;
  NamedAttrList kept;
  for (NamedAttribute property : all) {
    auto fast = dyn_cast<arith::FastMathFlagsAttr>(property.getValue());
    auto wrap = dyn_cast<arith::IntegerOverflowFlagsAttr>(property.getValue());
    bool isUnset =
        (fast && fast.getValue() == arith::FastMathFlags::none) ||
        (wrap && wrap.getValue() == arith::IntegerOverflowFlags::none);
    if (!isUnset || !isArithmetic(op))
      kept.push_back(property);
  }
  return kept.empty() ? nullptr : kept.getDictionary(op->getContext());
}

/// The signed range of the counter, if its bounds are constants; else null.
static DenseI64ArrayAttr getCounterRange(ForOp loop) {
  uint64_t trips = loop.getTripCount().value_or(0);
  APInt first, step;
  if (trips == 0 ||
      !matchPattern(loop.getLowerBound(), m_ConstantInt(&first)) ||
      !matchPattern(loop.getStep(), m_ConstantInt(&step)))
    return nullptr;
  APInt last = first + step * (trips - 1);
  if (first.getBitWidth() > 64 || last.slt(first))
    return nullptr;
  return DenseI64ArrayAttr::get(loop.getContext(),
                                {first.getSExtValue(), last.getSExtValue()});
}

/// The innermost arm that holds all of `uses` and that branches alone lead to
/// from `block`, or else `block`.
static Block *findOnlyArm(Block *block, ArrayRef<OpOperand *> uses) {
  Block *inner = uses.front()->getOwner()->getBlock();
  SmallVector<Block *> path;
  for (; inner != block; inner = inner->getParentOp()->getBlock())
    path.push_back(inner);
  for (Block *arm : llvm::reverse(path)) {
    if (!isa<GammaOp>(arm->getParentOp()) ||
        !llvm::all_of(uses, [&](OpOperand *use) {
          return arm->findAncestorOpInBlock(*use->getOwner());
        }))
      break;
    block = arm;
  }
  return block;
}

namespace {
class GraphBuilder {
public:
  GraphBuilder(LambdaOp lambda, const DenseSet<Operation *> &islands,
               std::optional<Budget> budget)
      : lambda(lambda), islands(islands), cuts(findCuts(lambda, islands)),
        budget(budget),
        builder(OpBuilder::atBlockBegin(&lambda.getBody().front())),
        graph(eqsat::GraphOp::create(builder, lambda.getLoc())) {
    builder.createBlock(&graph.getBodyRegion());
  }

  void run() {
    walkSkeleton(lambda.getBody(), [&](Operation *op) {
      skeleton.insert(getPayloadOrSelf(op));
      if (islands.contains(op) && hasRealMeaning(op))
        realOps.insert(op);
      if (isValueOp(op))
        nodes.insert(op);
      else if (auto loop = dyn_cast<ForOp>(op))
        ranges[loop.getCounter()] = getCounterRange(loop);
    });
    // Roots are about to come between the ops.
    for (Operation *op : islands)
      for (Value operand : op->getOperands())
        floatRanges.get(operand);
    for (Operation *op : nodes) {
      addStrict(op);
      if (islands.contains(op))
        addRelaxed(op);
      for (Value result : op->getResults())
        addRoot(result);
    }
  }

private:
  /// Creates a class that holds one `NodeT`.
  template <typename NodeT, typename... Args>
  Value addClass(Location loc, Type type, bool real, Args &&...args) {
    auto eclass = eqsat::ClassOp::create(builder, loc, type, real);
    OpBuilder inside =
        OpBuilder::atBlockEnd(&eclass.getBodyRegion().emplaceBlock());
    NodeT::create(inside, loc, std::forward<Args>(args)...);
    return eclass;
  }

  /// Creates a machine class that applies `op` to `children`.
  Value addNode(Operation *op, ValueRange children) {
    Type type = op->getNumResults() == 1
                    ? op->getResult(0).getType()
                    : builder.getTupleType(op->getResultTypes());
    Value eclass = addClass<eqsat::NodeOp>(op->getLoc(), type, /*real=*/false,
                                           op->getName().getStringRef(),
                                           children, getProperties(op));
    eclass.getDefiningOp<eqsat::ClassOp>()
        .getBody()
        ->front()
        .setDiscardableAttrs(op->getDiscardableAttrDictionary());
    return eclass;
  }

  /// The leaf for a value of the skeleton, bound in `block`.
  Value getLeaf(Value value, Block *block) {
    auto [leaf, isNew] = leaves.try_emplace({value, block});
    if (!isNew)
      return leaf->second;
    OpBuilder beside = OpBuilder::atBlockBegin(block);
    if (value.getDefiningOp() && value.getParentBlock() == block)
      beside.setInsertionPointAfterValue(value);
    else if (block == graph->getBlock())
      beside.setInsertionPointAfter(graph);
    uint32_t id = leaves.size() - 1;
    eqsat::BindOp::create(beside, value.getLoc(), id, value);
    return leaf->second = addClass<eqsat::LeafOp>(
               value.getLoc(), value.getType(), /*real=*/false, id,
               ranges.lookup(value));
  }

  Value getStrict(OpOperand &use) {
    Value value = use.get();
    if (entersRegion(use))
      return getLeaf(value, use.getOwner()->getBlock());
    if (Value eclass = strict.lookup(value))
      return eclass;
    // A unit sees the constants around it.
    if (Operation *op = value.getDefiningOp(); op && isPlainConstant(op))
      return strict[value] = addConstant(value);
    // The outermost block of the unit that has the value.
    Operation *op = use.getOwner();
    while (op->getBlock() != value.getParentBlock()) {
      Operation *parent = getSkeletonParent(op);
      if (!parent || parent->isAncestor(value.getParentBlock()->getParentOp()))
        break;
      op = parent;
    }
    return getLeaf(value, op->getBlock());
  }

  Value addConstant(Value value) {
    return addClass<eqsat::ConstantOp>(value.getLoc(), value.getType(),
                                       /*real=*/false, getSplatConstant(value));
  }

  void addStrict(Operation *op) {
    if (isPlainConstant(op)) {
      strict[op->getResult(0)] = addConstant(op->getResult(0));
      return;
    }
    Value eclass =
        addNode(op, llvm::map_to_vector(op->getOpOperands(), [&](auto &use) {
                  return getStrict(use);
                }));
    for (OpResult result : op->getResults())
      strict[result] = op->getNumResults() == 1
                           ? eclass
                           : addClass<eqsat::ProjectOp>(
                                 op->getLoc(), result.getType(), /*real=*/false,
                                 eclass, result.getResultNumber());
  }

  /// The machine class of an operand, relaxed if it may be.
  Value getRelaxed(OpOperand &use) {
    Value eclass = getRelaxed(use.get());
    return eclass ? eclass : getStrict(use);
  }

  Value getRelaxed(Value value) {
    if (Value eclass = reals.lookup(value); eclass && !relaxed.contains(value))
      relaxed[value] = addClass<eqsat::RoundOp>(value.getLoc(), value.getType(),
                                                /*real=*/false, eclass);
    return relaxed.lookup(value);
  }

  Value getReal(OpOperand &use) {
    Value value = use.get();
    if (Value eclass = reals.lookup(value))
      return eclass;
    if (auto power = dyn_cast<math::FPowIOp>(use.getOwner());
        power && &use == &power.getRhsMutable())
      return addClass<eqsat::RationalOp>(
          value.getLoc(), power.getType(), /*real=*/true,
          std::to_string(cast<IntegerAttr>(getSplatConstant(value))
                             .getValue()
                             .getSExtValue()));
    Value machine = getRelaxed(use);
    Value &lifted = lifts[machine];
    if (!lifted) {
      lifted = addClass<eqsat::LiftOp>(value.getLoc(), value.getType(),
                                       /*real=*/true, machine);
      auto root = value.getDefiningOp<eqsat::UseOp>();
      eqsat::setClassRange(lifted.getDefiningOp<eqsat::ClassOp>(),
                           floatRanges.get(root ? root.getSource() : value));
    }
    return lifted;
  }

  void addRelaxed(Operation *op) {
    bool isReal = realOps.contains(op);
    SmallVector<Value> children;
    for (OpOperand &use : op->getOpOperands())
      children.push_back(isReal && !use.get().getType().isIndex()
                             ? getReal(use)
                             : getRelaxed(use));
    Value result = op->getResult(0);
    if (!isReal) {
      relaxed[result] = addNode(op, children);
      return;
    }
    StringRef name = isa<math::FPowIOp>(op) ? math::PowFOp::getOperationName()
                                            : op->getName().getStringRef();
    // Flags mean nothing over the reals.
    reals[result] = addClass<eqsat::NodeOp>(
        op->getLoc(), result.getType(), /*real=*/true, name, children,
        isArithmetic(op) ? nullptr : getProperties(op));
  }

  /// Whether `use` must keep the very op that it has.
  bool keepsItsSource(OpOperand &use) const {
    // Nothing is better than a dense constant.
    if (isa<TensorType>(use.get().getType()) &&
        use.get().getDefiningOp<arith::ConstantOp>())
      return true;
    // An affine op cares where its indices are defined, and in another unit an
    // index may be on its way to one.
    Operation *user = use.getOwner();
    return use.get().getType().isIndex() &&
           (user->getName().getDialectNamespace() == "affine" ||
            !skeleton.contains(user));
  }

  /// Whether `use` takes its value from a root.
  bool leavesGraph(OpOperand &use) const {
    if (!nodes.contains(use.getOwner()) || entersRegion(use))
      return !keepsItsSource(use);
    // An island ends in a root, and so does a part of one.
    Operation *op = use.get().getDefiningOp();
    if (cuts.contains(op) ||
        (islands.contains(op) && !islands.contains(use.getOwner())))
      return true;
    // Validation stops at ops that it cannot evaluate, and needs all forms to
    // stop at the same value.
    auto isInCone = [&](Operation *op) {
      return isEvaluable(op) || islands.contains(op);
    };
    bool isSize =
        isRearrangement(use.getOwner()) && use.get().getType().isIndex();
    return !islands.empty() && !isInCone(op) && isInCone(use.getOwner()) &&
           !isSize;
  }

  void addRoot(Value value) {
    SmallVector<OpOperand *> uses;
    for (OpOperand &use : value.getUses())
      if (leavesGraph(use))
        uses.push_back(&use);
    if (uses.empty())
      return;

    Value rounded = getRelaxed(value);
    eqsat::RootOp::create(builder, value.getLoc(), numRoots, strict.at(value),
                          rounded);
    OpBuilder beside(builder.getContext());
    beside.setInsertionPointAfterValue(value);
    // A root that only one arm needs is computed there.
    if (Block *arm = findOnlyArm(value.getParentBlock(), uses);
        arm != value.getParentBlock() && isData(value.getType()))
      beside.setInsertionPointToStart(arm);
    auto root = eqsat::UseOp::create(beside, value.getLoc(), numRoots++, value,
                                     /*rtol=*/nullptr, /*atol=*/nullptr);
    if (rounded && budget) {
      root.setRtol(APFloat(budget->rtol));
      root.setAtol(APFloat(budget->atol));
    }
    for (OpOperand *use : uses)
      use->set(root);
  }

  LambdaOp lambda;
  const DenseSet<Operation *> &islands;
  DenseSet<Operation *> cuts;
  std::optional<Budget> budget;
  OpBuilder builder;
  eqsat::GraphOp graph;
  uint32_t numRoots = 0;
  /// The ops of the unit, and those of them that are nodes.
  DenseSet<Operation *> skeleton;
  SetVector<Operation *> nodes;
  /// The ops of the islands that have real classes.
  DenseSet<Operation *> realOps;
  /// The classes of each source value: with its bits, over the reals, and as a
  /// machine value that is computed through the reals.
  DenseMap<Value, Value> strict, reals, relaxed;
  /// The real class of each machine class.
  DenseMap<Value, Value> lifts;
  DenseMap<std::pair<Value, Block *>, Value> leaves;
  /// Of the loops' counters.
  DenseMap<Value, DenseI64ArrayAttr> ranges;
  numerics::FloatRanges floatRanges;
};
} // namespace

void superopt::buildGraph(LambdaOp lambda, const DenseSet<Operation *> &islands,
                          std::optional<Budget> budget) {
  GraphBuilder(lambda, islands, budget).run();
}
