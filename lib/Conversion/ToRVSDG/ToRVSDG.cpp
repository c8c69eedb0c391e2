//===- ToRVSDG.cpp - From upstream dialects to rvsdg ----------------------===//

#include "ImportLinalg.h"
#include "WrapBlock.h"

#include "superopt/Conversion/Passes.h"
#include "superopt/Dialect/RVSDG/IR/BufferViews.h"
#include "superopt/Dialect/RVSDG/IR/RVSDG.h"
#include "superopt/Dialect/RVSDG/IR/Skeleton.h"
#include "superopt/Dialect/RVSDG/IR/Values.h"
#include "superopt/Dialect/RVSDG/Transforms/Structure.h"
#include "superopt/Rules/Rule.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Transforms/RegionUtils.h"
#include "llvm/ADT/TypeSwitch.h"

#include <thread>

namespace mlir::superopt {
#define GEN_PASS_DEF_CONVERTTORVSDGPASS
#include "superopt/Conversion/Passes.h.inc"
} // namespace mlir::superopt

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::rvsdg;

/// Replaces a terminator with a yield of `state`, if any, and its operands.
static void replaceWithYield(Operation *terminator, Value state) {
  SmallVector<Value> values(terminator->getOperands());
  if (state)
    values.insert(values.begin(), state);
  OpBuilder builder(terminator);
  YieldOp::create(builder, terminator->getLoc(), values)
      ->setDiscardableAttrs(terminator->getDiscardableAttrDictionary());
  terminator->erase();
}

/// Keeps a question about a size from holding on to the tensor's contents.
static void resolveSize(tensor::DimOp op, SizeSources &known) {
  auto type = dyn_cast<RankedTensorType>(op.getSource().getType());
  std::optional<int64_t> dim = op.getConstantIndex();
  if (!type || !dim || *dim < 0 || *dim >= type.getRank() ||
      !op.getSource().getDefiningOp())
    return;
  OpBuilder builder(op);
  op.replaceAllUsesWith(getValueOrCreateConstantIndexOp(
      builder, op.getLoc(),
      getSize(builder, op.getLoc(), op.getSource(), *dim, &known)));
  op.erase();
}

/// A bound of an `affine.for`: a constant, or the extremum of its map.
template <typename ExtremumOp>
static Value createBound(OpBuilder &builder, Location loc,
                         affine::AffineBound bound) {
  AffineMap map = bound.getMap();
  if (map.isSingleConstant())
    return arith::ConstantIndexOp::create(builder, loc,
                                          map.getSingleConstantResult());
  return ExtremumOp::create(builder, loc, map, bound.getOperands());
}

static void convertLambdas(ArrayRef<LambdaOp> lambdas,
                           const llvm::StringSet<> &pureOps);

namespace {
class Converter {
public:
  Converter(LambdaOp lambda, const llvm::StringSet<> &pureOps)
      : lambda(lambda), pureOps(pureOps),
        stateType(StateType::get(lambda.getContext())) {}

  /// Threads a state through the one block of `region`.
  void convertRegion(Region &region) {
    if (region.empty()) {
      OpBuilder builder = OpBuilder::atBlockEnd(&region.emplaceBlock());
      YieldOp::create(builder, region.getLoc(), ValueRange());
    }
    Block &block = region.front();
    Value state = block.insertArgument(0u, stateType, region.getLoc());
    for (Operation &op : llvm::make_early_inc_range(block.without_terminator()))
      state = convertOp(&op, state);
    replaceWithYield(&block.back(), state);
  }

private:
  /// Returns the state after `op`.
  Value convertOp(Operation *op, Value state) {
    if (op->hasAttr(keepAttrName))
      return putOnChain(op, state);
    if (Operation *structural = createStructural(op, state)) {
      structural->setDiscardableAttrs(op->getDiscardableAttrDictionary());
      op->replaceAllUsesWith(structural->getResults().drop_front());
      for (auto [to, from] :
           llvm::zip_equal(structural->getRegions(), getRegionsInOrder(op))) {
        to.takeBody(*from);
        convertRegion(to);
      }
      op->erase();
      return structural->getResult(0);
    }
    if (auto linalg = dyn_cast<linalg::LinalgOp>(op);
        linalg && (succeeded(importElementwise(linalg, state, sizeSources)) ||
                   succeeded(importReduction(linalg, sizeSources)))) {
      lambda.setLinalg(true);
      return state;
    }
    if (auto softmax = dyn_cast<linalg::SoftmaxOp>(op);
        softmax && succeeded(convertSoftmax(softmax, state)))
      return state;
    if (succeeded(importReshape(op, sizeSources)))
      return state;
    if (pureOps.contains(op->getName().getStringRef()) && isValueOp(op))
      return state;
    // A parallel loop is always on the chain, where the skeleton looks for it.
    bool needsState = !isStateless(op) || isa<LoopLikeOpInterface>(op);
    convertLambdas(wrapBlocksOf(op), pureOps);
    if (needsState)
      return putOnChain(op, state);
    if (auto dim = dyn_cast<tensor::DimOp>(op);
        dim && dim->getDiscardableAttrDictionary().empty())
      resolveSize(dim, sizeSources);
    return state;
  }

  /// Converts the ops that upstream defines a softmax by.
  LogicalResult convertSoftmax(linalg::SoftmaxOp op, Value &state) {
    if (!llvm::all_of(op->getOperandTypes(), isPlainTensor) ||
        !isa<FloatType>(op.getInputOperandType().getElementType()) ||
        !op->getDiscardableAttrDictionary().empty())
      return failure();
    Operation *previous = op->getPrevNode();
    OpBuilder builder(op);
    FailureOr<SmallVector<Value>> results = op.decomposeOperation(builder);
    if (failed(results))
      return failure();
    op->replaceAllUsesWith(*results);
    Block::iterator first =
        previous ? std::next(previous->getIterator()) : op->getBlock()->begin();
    for (Operation &part :
         llvm::make_early_inc_range(llvm::make_range(first, op->getIterator())))
      state = convertOp(&part, state);
    op.erase();
    return success();
  }

  /// The rvsdg op, with empty regions, for a branch or a loop; else null.
  Operation *createStructural(Operation *op, Value state) {
    OpBuilder builder(op);
    Location loc = op->getLoc();
    TypeRange types = op->getResultTypes();
    return TypeSwitch<Operation *, Operation *>(op)
        .Case([&](scf::IfOp branch) {
          return GammaOp::create(builder, loc, stateType, types, state,
                                 branch.getCondition(), /*cases=*/nullptr,
                                 /*armsCount=*/2);
        })
        .Case([&](scf::IndexSwitchOp branch) {
          return GammaOp::create(builder, loc, stateType, types, state,
                                 branch.getArg(), branch.getCasesAttr(),
                                 branch->getNumRegions());
        })
        .Case([&](scf::ForOp loop) {
          return ForOp::create(builder, loc, stateType, types, state,
                               loop.getLowerBound(), loop.getUpperBound(),
                               loop.getStep(), loop.getInitArgs(),
                               loop.getUnsignedCmp());
        })
        .Case([&](affine::AffineForOp loop) {
          Value lower = createBound<affine::AffineMaxOp>(builder, loc,
                                                         loop.getLowerBound());
          Value upper = createBound<affine::AffineMinOp>(builder, loc,
                                                         loop.getUpperBound());
          Value step =
              arith::ConstantIndexOp::create(builder, loc, loop.getStepAsInt());
          return ForOp::create(builder, loc, stateType, types, state, lower,
                               upper, step, loop.getInits(),
                               /*unsignedCmp=*/false, /*affine=*/true);
        })
        .Case([&](scf::WhileOp loop) {
          return ThetaOp::create(builder, loc, stateType, types, state,
                                 loop.getInits());
        })
        .Default(nullptr);
  }

  /// A switch holds its default first, and a gamma last.
  static SmallVector<Region *> getRegionsInOrder(Operation *op) {
    SmallVector<Region *> regions(llvm::make_pointer_range(op->getRegions()));
    if (isa<scf::IndexSwitchOp>(op))
      std::rotate(regions.begin(), regions.begin() + 1, regions.end());
    return regions;
  }

  Value putOnChain(Operation *op, Value state) {
    OpBuilder builder(op);
    auto effect = EffectOp::create(builder, op->getLoc(), stateType,
                                   op->getResultTypes(), state);
    op->replaceAllUsesWith(effect.getOutputs());
    Block *body = builder.createBlock(&effect.getBody());
    op->moveBefore(body, body->end());
    YieldOp::create(builder, op->getLoc(), op->getResults());
    return effect.getNext();
  }

  LambdaOp lambda;
  const llvm::StringSet<> &pureOps;
  StateType stateType;
  SizeSources sizeSources;
};
} // namespace

/// Converts the lambdas of some sibling blocks.
static void convertLambdas(ArrayRef<LambdaOp> lambdas,
                           const llvm::StringSet<> &pureOps) {
  // A constant from another block is only known as one if it is repeated.
  for (LambdaOp lambda : lambdas) {
    OpBuilder builder = OpBuilder::atBlockBegin(&lambda.getBody().front());
    if (lambda->getParentRegion()->hasOneBlock())
      continue;
    SetVector<Value> captured;
    getUsedValuesDefinedAbove(lambda.getBody(), captured);
    for (Value value : captured) {
      auto other = value.getDefiningOp<LambdaOp>();
      if (!other || other->getParentRegion() != lambda->getParentRegion())
        continue;
      Value yielded = other.getBody().front().back().getOperand(
          cast<OpResult>(value).getResultNumber());
      if (auto constant = yielded.getDefiningOp<arith::ConstantOp>())
        replaceAllUsesInRegionWith(
            value, builder.clone(*constant)->getResult(0), lambda.getBody());
    }
  }
  for (LambdaOp lambda : lambdas) {
    Converter(lambda, pureOps).convertRegion(lambda.getBody());
    eraseDeadValues(lambda.getBody());
  }
}

/// Gives `lambda` a copy of the blocks that its function was structured from.
static void attachOriginal(LambdaOp lambda, Region &original) {
  IRMapping mapping;
  mapping.map(original.getArguments(), lambda->getBlock()->getArguments());
  original.cloneInto(&lambda.getOriginal(), mapping);
  for (Block &block : lambda.getOriginal())
    if (block.back().getNumSuccessors() == 0)
      replaceWithYield(&block.back(), /*state=*/nullptr);
}

namespace {
struct ConvertToRVSDGPass
    : superopt::impl::ConvertToRVSDGPassBase<ConvertToRVSDGPass> {
  using Base::Base;

  LogicalResult initialize(MLIRContext *context) override {
    if (rulesFile.empty())
      return success();
    FailureOr<llvm::StringSet<>> declared = loadPureOps(rulesFile, context);
    pureOps = declared.value_or(llvm::StringSet<>());
    return declared;
  }

  LogicalResult convert(FunctionOpInterface function, Region &original) {
    // A failure only means that the function stays as it is.
    std::thread::id thread = std::this_thread::get_id();
    ScopedDiagnosticHandler silence(&getContext(), [&](Diagnostic &) {
      return success(std::this_thread::get_id() == thread);
    });

    Region &body = function.getFunctionBody();
    bool isRestructured = !body.hasOneBlock() && canStructure(function);
    if (isRestructured && failed(structure(function)))
      return failure();
    SmallVector<LambdaOp> lambdas = wrapBlocks(body);
    for (LambdaOp lambda : lambdas) {
      if (keepOriginal && isRestructured) {
        attachOriginal(lambda, original);
      } else if (keepOriginal) {
        IRMapping mapping;
        lambda.getBody().cloneInto(&lambda.getOriginal(), mapping);
      }
    }
    convertLambdas(lambdas, pureOps);
    // Nothing but its verifier says that an op needs a certain parent.
    return verify(function);
  }

  LogicalResult runOnFunction(FunctionOpInterface function) override {
    Region &body = function.getFunctionBody();
    if (function.isExternal() || !getOutermostLambdas(function).empty() ||
        mixesTensorsWithBuffers(function))
      return success();

    Region original;
    IRMapping mapping;
    body.cloneInto(&original, mapping);
    if (failed(convert(function, original)))
      body.takeBody(original);
    return success();
  }

  llvm::StringSet<> pureOps;
};
} // namespace
