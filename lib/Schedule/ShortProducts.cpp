//===- ShortProducts.cpp - Small products inside other products' kernels --===//
//
// A kernel holds one matrix product. A second one with a few terms in each sum,
// such as a low-rank update, can still join it as a map that spells them out.
//
//===----------------------------------------------------------------------===//

#include "FusionPlan.h"
#include "Generics.h"
#include "Maps.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::superopt;

/// Each term is two more streams of memory.
static constexpr int64_t maxTerms = 16;

static bool isProduct(Operation *op) {
  auto generic = dyn_cast_if_present<linalg::GenericOp>(op);
  return generic && isMatrixProduct(generic);
}

/// Whether a map in the place of `op` would be the epilogue of another product,
/// or its initial value.
static bool meetsProduct(linalg::GenericOp op) {
  auto readsOther = [&](Operation *map) {
    return map && isFusable(map) &&
           llvm::any_of(map->getOperands(), [&](Value input) {
             return input.getDefiningOp() != op &&
                    isProduct(input.getDefiningOp()) &&
                    cast<ShapedType>(input.getType()).getShape() ==
                        op.getShape(op.getDpsInitOperand(0));
           });
  };
  if (readsOther(op.getOutputs()[0].getDefiningOp()))
    return true;
  if (!op->hasOneUse())
    return false;
  Operation *user = *op->user_begin();
  return readsOther(user) ||
         (isFusable(user) && llvm::any_of(user->getUses(), [](OpOperand &use) {
            return isProduct(use.getOwner()) && use.getOperandNumber() == 2;
          }));
}

/// `loop` is the one that `op` sums over.
static void unroll(linalg::GenericOp op, unsigned loop, int64_t terms) {
  ImplicitLocOpBuilder builder(op.getLoc(), op);
  auto parallel =
      AffineMap::getMultiDimIdentityMap(op.getNumLoops() - 1, op.getContext())
          .insertResult(builder.getAffineConstantExpr(0), loop);
  SmallVector<Value> inputs;
  SmallVector<AffineMap> maps;
  for (int64_t term : llvm::seq(terms)) {
    for (OpOperand *factor : op.getDpsInputOperands()) {
      AffineMap map = op.getMatchingIndexingMap(factor);
      SmallVector<Range> ranges;
      for (auto [subscript, size] :
           llvm::zip(map.getResults(), op.getShape(factor))) {
        bool isSummed = subscript.isFunctionOfDim(loop);
        ranges.push_back({builder.getIndexAttr(isSummed ? term : 0),
                          builder.getIndexAttr(isSummed ? 1 : size),
                          builder.getIndexAttr(1)});
      }
      inputs.push_back(
          tensor::ExtractSliceOp::create(builder, factor->get(), ranges));
      maps.push_back(map.compose(parallel));
    }
  }
  inputs.push_back(op.getOutputs()[0]);
  maps.append(2, op.getIndexingMapsArray().back().compose(parallel));
  Value empty =
      tensor::EmptyOp::create(builder, inputs.back().getType(), ValueRange());
  op->replaceAllUsesWith(linalg::GenericOp::create(
      builder, empty.getType(), inputs, empty, maps,
      SmallVector<utils::IteratorType>(parallel.getNumDims(),
                                       utils::IteratorType::parallel),
      [&](OpBuilder &nested, Location loc, ValueRange arguments) {
        Value sum = arguments[2 * terms];
        for (int64_t term : llvm::seq(terms))
          sum = cloneBody(nested, op,
                          {arguments[2 * term], arguments[2 * term + 1], sum},
                          [](unsigned) { return Value(); })[0];
        linalg::YieldOp::create(nested, loc, sum);
      }));
  op.erase();
}

bool superopt::unrollShortProducts(Operation *root, const Target &target) {
  bool changed = false;
  root->walk([&](linalg::GenericOp op) {
    if (!isConsumer(op) || !isMatrixProduct(op) || op.hasDynamicShape() ||
        !op.hasPureTensorSemantics() || op.hasIndexSemantics() ||
        op.getNumReductionLoops() != 1)
      return;
    SmallVector<unsigned> summed;
    op.getReductionDims(summed);
    SmallVector<int64_t> trips = getStaticTrips(op);
    // A sum of 16-bit floats must accumulate in a wider type.
    if (trips[summed[0]] > maxTerms || llvm::is_contained(trips, 0) ||
        getStorageBytes(getElementTypeOrSelf(op.getResult(0))) < 4 ||
        !isLessThanLaunch(guessCount(trips) * getBodyCost(op, target),
                          target) ||
        !meetsProduct(op))
      return;
    unroll(op, summed[0], trips[summed[0]]);
    changed = true;
  });
  return changed;
}
