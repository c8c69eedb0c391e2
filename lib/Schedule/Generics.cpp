//===- Generics.cpp - The kinds of linalg ops that kernels hold -----------===//

#include "Generics.h"
#include "Maps.h"
#include "Sketches.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::superopt;

bool superopt::isStage(linalg::LinalgOp op) {
  for (Type type : op->getOperandTypes()) {
    if (!isElementType(getElementTypeOrSelf(type)) || isa<VectorType>(type))
      return false;
    if (auto memref = dyn_cast<MemRefType>(type);
        memref && (!memref.isStrided() || memref.getMemorySpace()))
      return false;
  }
  return op.getNumDpsInits() > 0 &&
         !op.getBlock()
              ->walk([](linalg::LinalgOp) { return WalkResult::interrupt(); })
              .wasInterrupted();
}

bool superopt::hasPlainSubscripts(AffineMap map) {
  return llvm::all_of(map.getResults(), [](AffineExpr subscript) {
    return isa<AffineDimExpr>(subscript) || subscript == 0;
  });
}

bool superopt::coversOutput(linalg::LinalgOp op, OpOperand &output) {
  AffineMap map = op.getMatchingIndexingMap(&output);
  SmallPtrSet<const void *, 4> loops;
  return llvm::all_of_zip(
      map.getResults(), op.getShape(&output),
      [&](AffineExpr subscript, int64_t size) {
        if (isa<AffineDimExpr>(subscript))
          return loops.insert(subscript.getAsOpaquePointer()).second;
        return subscript == 0 && size == 1;
      });
}

bool superopt::isRegularReduction(linalg::GenericOp op) {
  if (op.getNumReductionLoops() == 0)
    return false;
  SmallVector<utils::IteratorType> kinds = op.getIteratorTypesArray();
  for (OpOperand &output : op.getDpsInitsMutable()) {
    if (!coversOutput(op, output))
      return false;
    AffineMap map = op.getMatchingIndexingMap(&output);
    for (auto [loop, kind] : llvm::enumerate(kinds))
      if (map.isFunctionOfDim(loop) != (kind == utils::IteratorType::parallel))
        return false;
  }
  return true;
}

static Value stripCasts(Value value) {
  while (Operation *op = value.getDefiningOp()) {
    if (!isa<CastOpInterface>(op) || op->getNumOperands() != 1)
      break;
    value = op->getOperand(0);
  }
  return value;
}

bool superopt::isMatrixProduct(linalg::GenericOp op) {
  if (op.getNumDpsInputs() != 2 || op.getNumDpsInits() != 1 ||
      !isRegularReduction(op) ||
      !llvm::all_of(op.getIndexingMapsArray(), hasPlainSubscripts))
    return false;
  Block *body = op.getBody();
  Operation *sum = body->getTerminator()->getOperand(0).getDefiningOp();
  if (!isa_and_nonnull<arith::AddFOp, arith::AddIOp>(sum) ||
      !llvm::is_contained(sum->getOperands(), body->getArgument(2)))
    return false;
  Operation *product =
      stripCasts(sum->getOperand(sum->getOperand(0) == body->getArgument(2)))
          .getDefiningOp();
  if (!isa_and_nonnull<arith::MulFOp, arith::MulIOp>(product))
    return false;
  auto factors = llvm::map_to_vector(product->getOperands(), stripCasts);
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  return llvm::all_of(llvm::seq(2u), [&](unsigned side) {
    return llvm::is_contained(factors, body->getArgument(side)) &&
           llvm::any_of(llvm::seq(op.getNumLoops()), [&](unsigned loop) {
             return maps[2].isFunctionOfDim(loop) &&
                    maps[side].isFunctionOfDim(loop) &&
                    !maps[1 - side].isFunctionOfDim(loop);
           });
  });
}

SmallVector<int64_t> superopt::getStaticTrips(linalg::LinalgOp op) {
  SmallVector<int64_t> trips(op.getNumLoops(), ShapedType::kDynamic);
  for (OpOperand &operand : op->getOpOperands())
    for (auto [subscript, size] :
         llvm::zip(op.getMatchingIndexingMap(&operand).getResults(),
                   op.getShape(&operand)))
      if (auto loop = dyn_cast<AffineDimExpr>(subscript);
          loop && ShapedType::isStatic(size))
        trips[loop.getPosition()] = size;
  return trips;
}

double superopt::guessCount(ArrayRef<int64_t> sizes) {
  double count = 1;
  for (int64_t size : sizes)
    count *= double(ShapedType::isStatic(size) ? size : typicalSize);
  return count;
}

double superopt::guessBytes(Value value) {
  auto type = dyn_cast<ShapedType>(value.getType());
  if (!type || !type.hasRank() || !isElementType(type.getElementType()))
    return 0;
  return guessCount(type.getShape()) * getStorageBytes(type.getElementType());
}

void superopt::replaceLoops(linalg::GenericOp op, AffineMap loops) {
  if (loops.isIdentity())
    return;
  OpBuilder builder(op);
  SmallVector<Attribute> kinds(loops.getNumDims());
  for (auto [loop, kind] : llvm::zip(loops.getResults(), op.getIteratorTypes()))
    if (auto dim = dyn_cast<AffineDimExpr>(loop))
      kinds[dim.getPosition()] = kind;
  op.setIteratorTypesAttr(builder.getArrayAttr(kinds));
  op.setIndexingMapsAttr(builder.getAffineMapArrayAttr(
      llvm::map_to_vector(op.getIndexingMapsArray(),
                          [&](AffineMap map) { return map.compose(loops); })));
  op.getBody()->walk([&](linalg::IndexOp index) {
    if (auto dim = dyn_cast<AffineDimExpr>(loops.getResult(index.getDim())))
      return index.setDim(dim.getPosition());
    builder.setInsertionPoint(index);
    index->replaceAllUsesWith(
        arith::ConstantIndexOp::create(builder, index.getLoc(), 0));
    index.erase();
  });
}

void superopt::dropUnitLoops(linalg::GenericOp op) {
  SmallVector<int64_t> trips = getStaticTrips(op);
  // Nothing has checked yet that a dynamic size is 1.
  for (OpOperand &operand : op->getOpOperands())
    for (auto [subscript, size] :
         llvm::zip(op.getMatchingIndexingMap(&operand).getResults(),
                   op.getShape(&operand)))
      if (auto loop = dyn_cast<AffineDimExpr>(subscript);
          loop && ShapedType::isDynamic(size) && trips[loop.getPosition()] == 1)
        trips[loop.getPosition()] = size;
  Builder builder(op.getContext());
  SmallVector<AffineExpr> old;
  SmallVector<int64_t> kept;
  for (int64_t count : trips) {
    old.push_back(count == 1 ? builder.getAffineConstantExpr(0)
                             : builder.getAffineDimExpr(kept.size()));
    if (count != 1)
      kept.push_back(count);
  }
  auto loops = AffineMap::get(kept.size(), 0, old, op.getContext());
  // A subscript that shrinks to one loop claims that the loop fills it.
  for (OpOperand &operand : op->getOpOperands()) {
    AffineMap map = op.getMatchingIndexingMap(&operand);
    for (auto [before, after, size] :
         llvm::zip(map.getResults(), map.compose(loops).getResults(),
                   op.getShape(&operand)))
      if (auto loop = dyn_cast<AffineDimExpr>(after);
          loop && !isa<AffineDimExpr>(before) &&
          (ShapedType::isDynamic(size) || size != kept[loop.getPosition()]))
        return;
  }
  replaceLoops(op, loops);
}

std::optional<Precision> superopt::findPrecision(linalg::GenericOp op) {
  for (auto product : op.getBody()->getOps<arith::MulFOp>())
    if (product.getType().isF32())
      return getPrecision(product);
  return std::nullopt;
}
