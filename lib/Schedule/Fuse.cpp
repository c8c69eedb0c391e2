//===- Fuse.cpp - Inlining maps into their readers ------------------------===//

#include "Buffers.h"
#include "FusionPlan.h"
#include "Maps.h"
#include "Sizes.h"
#include "superopt/Schedule/Passes.h"
#include "superopt/Support/TargetPass.h"

namespace mlir::superopt {
#define GEN_PASS_DEF_SUPEROPTFUSE
#include "superopt/Schedule/Passes.h.inc"
} // namespace mlir::superopt

using namespace mlir;
using namespace mlir::superopt;

/// Gives each write of a temporary a buffer of its own, as if it were a tensor,
/// and frees them all at the end of the block, after any delayed read.
static void renameTemporaries(Block &block) {
  SmallVector<Value> temporaries;
  for (Operation &op : block)
    if (op.getNumResults() == 1 && isTemporary(op.getResult(0)))
      temporaries.push_back(op.getResult(0));
  for (Value original : temporaries) {
    auto uses = llvm::to_vector(llvm::make_pointer_range(original.getUses()));
    llvm::sort(uses, [](OpOperand *lhs, OpOperand *rhs) {
      if (lhs->getOwner() == rhs->getOwner())
        return lhs->getOperandNumber() < rhs->getOperandNumber();
      return lhs->getOwner()->isBeforeInBlock(rhs->getOwner());
    });
    SmallVector<Value> versions = {original};
    for (OpOperand *use : uses) {
      Operation *user = use->getOwner();
      if (auto map = dyn_cast<linalg::GenericOp>(user)) {
        if (map.isDpsInit(use) && use != uses.front())
          versions.push_back(
              OpBuilder(user).clone(*original.getDefiningOp())->getResult(0));
        use->set(versions.back());
        continue;
      }
      OpBuilder builder(block.getTerminator());
      for (Value version : versions)
        memref::DeallocOp::create(builder, user->getLoc(), version);
      user->erase();
      break;
    }
  }
}

namespace {
/// The op that a group becomes.
class FusedOp {
public:
  explicit FusedOp(const FusionGroup &group)
      : group(group), hasConsumer(!isMap(group.getAnchor())) {
    for (Member member : group.members)
      if (isMap(member.op))
        for (OpOperand &output : member.op.getDpsInitsMutable()) {
          AffineMap map = member.op.getMatchingIndexingMap(&output);
          projections[getElement(member, &output).first] =
              map.compose(inversePermutation(map));
        }
    DenseSet<Element> computed;
    for (Member member : llvm::reverse(group.members)) {
      for (OpOperand *operand : member.op.getDpsInputOperands()) {
        Element element = getElement(member, operand);
        // An input that a consumer does not read may give a loop its size.
        if (!isa<ShapedType>(element.first.getType()) ||
            (!member.op.payloadUsesValueFromOperand(operand) &&
             isMap(member.op)) ||
            computed.contains(getKey(element)))
          continue;
        inputs.insert(element);
        if (!member.isStored)
          delayed.insert(element);
      }
      for (OpOperand &operand : member.op.getDpsInitsMutable()) {
        computed.insert(getKey(getElement(member, &operand)));
        if (member.isStored)
          outputs.push_back(getElement(member, &operand));
      }
    }
  }

  void emit() {
    ImplicitLocOpBuilder builder(group.getAnchor().getLoc(), group.getAnchor());
    auto written = llvm::to_vector(llvm::make_first_range(outputs));
    if (group.getAnchor().hasPureTensorSemantics())
      return emitOnTensors(builder, written);
    Int hazard = createHazardTest(builder);
    if (hazard.isFalse()) {
      create(builder, written);
      return;
    }
    auto branch = scf::IfOp::create(builder, hazard, /*withElseRegion=*/true);
    builder.setInsertionPointToStart(branch.thenBlock());
    emitStaged(builder, written);
    builder.setInsertionPointToStart(branch.elseBlock());
    create(builder, written);
  }

private:
  static Element getElement(Member member, OpOperand *operand) {
    Value value = operand->get();
    if (member.op.isDpsInit(operand))
      value = getOutput(member.op, operand->getOperandNumber() -
                                       member.op.getNumDpsInputs());
    return {value,
            member.op.getMatchingIndexingMap(operand).compose(member.loops)};
  }

  /// A reader may run a loop along a dimension that the writer knows to be 1.
  Element getKey(Element element) const {
    if (AffineMap projection = projections.lookup(element.first))
      element.second = projection.compose(element.second);
    return element;
  }

  void emitOnTensors(ImplicitLocOpBuilder &builder, ArrayRef<Value> results) {
    SmallVector<Value> inits;
    for (Value result : results) {
      auto op = result.getDefiningOp<linalg::GenericOp>();
      Value init = op.getTiedOpOperand(cast<OpResult>(result))->get();
      inits.push_back(hasConsumer
                          ? init
                          : builder.clone(*init.getDefiningOp())->getResult(0));
    }
    linalg::GenericOp fused = create(builder, inits);
    for (auto [result, replacement] : llvm::zip(results, fused.getResults()))
      Value(result).replaceAllUsesWith(replacement);
  }

  /// In the source an inlined map has read all of its inputs before the anchor
  /// writes. Fusion keeps that only where each element is read by the point
  /// that overwrites it.
  Int createHazardTest(ImplicitLocOpBuilder &builder) {
    Int hazard = Int::boolean(builder, false);
    for (Element input : delayed) {
      for (Element output : outputs) {
        if (input == output || !mayAlias(input.first, output.first))
          continue;
        Placement read(builder, input.first), written(builder, output.first);
        Int inPlace = Int::boolean(builder, input.second == output.second &&
                                                read.elementBytes ==
                                                    written.elementBytes);
        inPlace = inPlace & read.address.eq(written.address);
        for (auto [lhs, rhs] : llvm::zip(read.strides, written.strides))
          inPlace = inPlace & lhs.eq(rhs);
        hazard = hazard | (createOverlapTest(read, written) & (!inPlace));
      }
    }
    return hazard;
  }

  void emitStaged(ImplicitLocOpBuilder &builder, ArrayRef<Value> written) {
    SmallVector<Value> stages;
    for (Value output : written) {
      auto type = cast<MemRefType>(output.getType());
      stages.push_back(memref::AllocOp::create(
          builder, memref::getMixedSizes(builder, builder.getLoc(), output),
          type.getElementType()));
    }
    create(builder, stages);
    for (auto [stage, output] : llvm::zip(stages, written)) {
      memref::CopyOp::create(builder, stage, output);
      memref::DeallocOp::create(builder, stage);
    }
  }

  linalg::GenericOp create(ImplicitLocOpBuilder &builder, ValueRange inits) {
    auto maps = llvm::to_vector(llvm::make_second_range(inputs));
    llvm::append_range(maps, llvm::make_second_range(outputs));
    linalg::GenericOp anchor = group.getAnchor();
    return linalg::GenericOp::create(
        builder, anchor.getNumResults() ? TypeRange(inits) : TypeRange(),
        llvm::to_vector(llvm::make_first_range(inputs)), inits, maps,
        anchor.getIteratorTypesArray(),
        [&](OpBuilder &nested, Location loc, ValueRange arguments) {
          buildBody(nested, loc, arguments);
        });
  }

  void buildBody(OpBuilder &builder, Location loc, ValueRange arguments) {
    DenseMap<Element, Value> scalars;
    for (auto [input, argument] : llvm::zip(inputs, arguments))
      scalars[getKey(input)] = argument;
    SmallVector<Value> yielded;
    for (Member member : llvm::reverse(group.members)) {
      // What has no scalar here is a scalar itself, or is not read.
      SmallVector<Value> operands;
      for (OpOperand &operand : member.op->getOpOperands())
        operands.push_back(scalars.lookup_or(
            getKey(getElement(member, &operand)), operand.get()));
      if (hasConsumer && member.isStored)
        llvm::copy(arguments.take_back(outputs.size()),
                   operands.end() - outputs.size());
      SmallVector<Value> results =
          cloneBody(builder, member.op, operands, [&](unsigned loop) -> Value {
            if (auto dim =
                    dyn_cast<AffineDimExpr>(member.loops.getResult(loop)))
              return linalg::IndexOp::create(builder, loc, dim.getPosition());
            return arith::ConstantIndexOp::create(builder, loc, 0);
          });
      for (auto [operand, result] :
           llvm::zip(member.op.getDpsInitsMutable(), results))
        scalars[getKey(getElement(member, &operand))] = result;
      if (member.isStored)
        llvm::append_range(yielded, results);
    }
    linalg::YieldOp::create(builder, loc, yielded);
  }

  const FusionGroup &group;
  bool hasConsumer;
  /// For each output of a map, what sets the subscripts to 0 that it does.
  DenseMap<Value, AffineMap> projections;
  SetVector<Element> inputs, delayed;
  SmallVector<Element> outputs;
};
} // namespace

static bool takesPart(Operation *op) { return isFusable(op) || isConsumer(op); }

static void fuseBlock(Block &block, const Target &target) {
  renameTemporaries(block);
  auto originals =
      llvm::filter_to_vector(block.getOps<linalg::GenericOp>(), takesPart);
  std::vector<FusionGroup> groups = planFusion(block, target);
  for (const FusionGroup &group : llvm::reverse(groups))
    FusedOp(group).emit();
  for (linalg::GenericOp op : llvm::reverse(originals))
    op.erase();
  for (auto dealloc :
       llvm::make_early_inc_range(block.getOps<memref::DeallocOp>()))
    if (dealloc.getMemref().hasOneUse() && isTemporary(dealloc.getMemref()))
      dealloc.erase();
}

void superopt::fuseMaps(Operation *root, const Target &target) {
  SetVector<Block *> blocks;
  root->walk([&](linalg::GenericOp op) {
    if (takesPart(op) && op->getBlock()->mightHaveTerminator())
      blocks.insert(op->getBlock());
  });
  for (Block *block : blocks)
    fuseBlock(*block, target);
  eraseDeadOps(root);
  if (unrollShortProducts(root, target))
    fuseMaps(root, target);
}

namespace {
struct Fuse : TargetPass<superopt::impl::SuperoptFuseBase<Fuse>> {
  using TargetPass::TargetPass;

  void runOnOperation() override { fuseMaps(getOperation(), target); }
};
} // namespace
