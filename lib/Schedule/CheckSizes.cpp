//===- CheckSizes.cpp - Run-time checks of dynamic sizes ------------------===//

#include "Sizes.h"
#include "superopt/Schedule/Passes.h"

#include "mlir/Dialect/Affine/Utils.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"

namespace mlir::superopt {
#define GEN_PASS_DEF_SUPEROPTCHECKSIZES
#include "superopt/Schedule/Passes.h.inc"
} // namespace mlir::superopt

using namespace mlir;
using namespace mlir::superopt;

static void checkLinalg(ImplicitLocOpBuilder &builder, linalg::LinalgOp op) {
  if (!op.hasDynamicShape())
    return;
  SmallVector<Value> loops(op.getNumLoops());
  SmallVector<std::pair<AffineExpr, Int>> computed;
  for (OpOperand &operand : op->getOpOperands()) {
    for (auto [dim, subscript] :
         llvm::enumerate(op.getMatchingIndexingMap(&operand).getResults())) {
      Int size = createSize(builder, operand.get(), dim);
      auto loop = dyn_cast<AffineDimExpr>(subscript);
      if (!loop)
        computed.emplace_back(subscript, size);
      else if (Value &known = loops[loop.getPosition()])
        require(builder, Int(builder, known).eq(size));
      else
        known = size;
    }
  }

  // Like linalg's verifier, judge other subscripts by the first and last trip.
  Int isEmpty = Int::boolean(builder, false);
  SmallVector<Value> first, last;
  for (Value loop : loops) {
    Int size(builder, loop);
    isEmpty = isEmpty | size.eq(0);
    first.push_back(size * 0);
    last.push_back(size - 1);
  }
  for (auto [subscript, size] : computed) {
    auto isInside = [&](ValueRange trip) {
      return Int(builder, affine::expandAffineExpr(builder, op.getLoc(),
                                                   subscript, trip, {}))
          .lt(size);
    };
    Int isValid = isInside(first) & isInside(last);
    if (!isValid.isTrue())
      require(builder, isEmpty | isValid);
  }
}

static void checkSlice(ImplicitLocOpBuilder &builder,
                       OffsetSizeAndStrideOpInterface op, Value whole) {
  auto get = [&](OpFoldResult value) {
    return Int(builder,
               getValueOrCreateConstantIndexOp(builder, op.getLoc(), value));
  };
  for (auto [dim, offset, count, stride] : llvm::enumerate(
           op.getMixedOffsets(), op.getMixedSizes(), op.getMixedStrides())) {
    Int size = createSize(builder, whole, dim);
    Int last = get(offset) + (get(count) - 1) * get(stride);
    Int isInside = get(offset).lt(size) & last.lt(size) & get(count).le(size);
    require(builder, get(count).eq(0) | isInside);
  }
}

/// A stride that never separates two elements may be anything.
static void checkLayout(ImplicitLocOpBuilder &builder, Value memref,
                        MemRefType to) {
  auto from = cast<MemRefType>(memref.getType());
  if (!from.isStrided() || !to.isStrided() ||
      from.getLayout() == to.getLayout())
    return;
  auto [knownStrides, knownOffset] = from.getStridesAndOffset();
  auto [strides, offset] = to.getStridesAndOffset();
  memref::ExtractStridedMetadataOp actual;
  auto getActual = [&] {
    if (!actual)
      actual = memref::ExtractStridedMetadataOp::create(builder, memref);
    return actual;
  };
  Int isEmpty = Int::boolean(builder, false);
  Int fits = Int::boolean(builder, true);
  if (ShapedType::isStatic(offset) && offset != knownOffset)
    fits = Int(builder, getActual().getOffset()).eq(offset);
  Int dense(builder, builder.getIndexType(), 1);
  for (int64_t dim : llvm::reverse(llvm::seq(to.getRank()))) {
    Int size = createSize(builder, memref, dim);
    isEmpty = isEmpty | size.eq(0);
    bool isFixed = ShapedType::isStatic(strides[dim]);
    if (isFixed ? strides[dim] != knownStrides[dim]
                : to.getLayout().isIdentity()) {
      Int stride(builder, getActual().getStrides()[dim]);
      fits = fits & (size.eq(1) |
                     (isFixed ? stride.eq(strides[dim]) : stride.eq(dense)));
    }
    dense = dense * size;
  }
  if (actual)
    require(builder, isEmpty | fits, Status::LayoutMismatch);
}

static void checkCast(ImplicitLocOpBuilder &builder, Operation *op) {
  auto from = cast<ShapedType>(op->getOperand(0).getType());
  auto to = cast<ShapedType>(op->getResult(0).getType());
  if (!from.hasRank() || !to.hasRank())
    return;
  for (auto [dim, size] : llvm::enumerate(to.getShape()))
    if (ShapedType::isStatic(size))
      require(builder, createSize(builder, op->getOperand(0), dim).eq(size));
  if (auto memref = dyn_cast<MemRefType>(to))
    checkLayout(builder, op->getOperand(0), memref);
}

static void checkExpansion(ImplicitLocOpBuilder &builder, auto op) {
  SmallVector<Value> sizes = getValueOrCreateConstantIndexOp(
      builder, op.getLoc(), op.getMixedOutputShape());
  for (auto [dim, group] : llvm::enumerate(op.getReassociationIndices())) {
    Int product(builder, builder.getIndexType(), 1);
    for (int64_t part : group)
      product = product * sizes[part];
    require(builder, createSize(builder, op.getSrc(), dim).eq(product));
  }
}

/// The sizes of the result may be data, so this check follows the op.
static void checkReshape(ImplicitLocOpBuilder &builder, Operation *op) {
  Value source = op->getOperand(0), result = op->getResult(0);
  if (!cast<ShapedType>(source.getType()).hasRank() ||
      !cast<ShapedType>(result.getType()).hasRank())
    return;
  builder.setInsertionPointAfter(op);
  auto count = [&](Value shaped) {
    Int product(builder, builder.getIndexType(), 1);
    for (int64_t dim : llvm::seq(cast<ShapedType>(shaped.getType()).getRank()))
      product = product * createSize(builder, shaped, dim);
    return product;
  };
  Int before = count(source);
  require(builder, before.eq(count(result)));
}

static bool hasNegativePadding(Operation *op) {
  auto pad = dyn_cast<tensor::PadOp>(op);
  auto isNegative = [](OpFoldResult amount) {
    return getConstantIntValue(amount).value_or(0) < 0;
  };
  return pad && (llvm::any_of(pad.getMixedLowPad(), isNegative) ||
                 llvm::any_of(pad.getMixedHighPad(), isNegative));
}

static void check(Operation *op) {
  // A kernel holds nothing but its linalg ops.
  ImplicitLocOpBuilder builder(
      op->getLoc(), isa<KernelOp>(op->getParentOp()) ? op->getParentOp() : op);
  if (auto structured = dyn_cast<linalg::LinalgOp>(op)) {
    checkLinalg(builder, structured);
  } else if (isa<tensor::ExtractSliceOp, memref::SubViewOp>(op)) {
    checkSlice(builder, cast<OffsetSizeAndStrideOpInterface>(op),
               op->getOperand(0));
  } else if (auto insert = dyn_cast<tensor::InsertSliceOp>(op)) {
    checkSlice(builder, insert, insert.getDest());
    llvm::SmallBitVector dropped = insert.getDroppedDims();
    int64_t dim = 0;
    for (auto [position, size] : llvm::enumerate(insert.getMixedSizes()))
      if (!dropped.test(position))
        require(builder, createSize(builder, insert.getSource(), dim++)
                             .eq(getValueOrCreateConstantIndexOp(
                                 builder, op->getLoc(), size)));
  } else if (isa<tensor::CastOp, memref::CastOp>(op)) {
    checkCast(builder, op);
  } else if (auto expand = dyn_cast<tensor::ExpandShapeOp>(op)) {
    checkExpansion(builder, expand);
  } else if (auto expand = dyn_cast<memref::ExpandShapeOp>(op)) {
    checkExpansion(builder, expand);
  } else if (isa<tensor::ReshapeOp, memref::ReshapeOp>(op) ||
             (isa<tensor::CollapseShapeOp, memref::CollapseShapeOp>(op) &&
              cast<ShapedType>(op->getResult(0).getType()).getRank() == 0)) {
    checkReshape(builder, op);
  } else if (auto pad = dyn_cast<tensor::PadOp>(op)) {
    for (ValueRange amounts : {pad.getLow(), pad.getHigh()})
      for (Value amount : amounts)
        require(builder, Int(builder, amount).le(INT64_MAX));
  } else if (auto concat = dyn_cast<tensor::ConcatOp>(op)) {
    for (Value input : concat.getInputs().drop_front())
      for (int64_t dim : llvm::seq(concat.getRank()))
        if (dim != static_cast<int64_t>(concat.getDim()))
          require(builder, createSize(builder, concat.getInputs()[0], dim)
                               .eq(createSize(builder, input, dim)));
  } else if (isa<bufferization::MaterializeInDestinationOp>(op)) {
    if (cast<ShapedType>(op->getOperand(0).getType()).hasRank())
      requireSameSizes(builder, op->getOperand(0), op->getOperand(1));
  } else if (isa<tensor::EmptyOp, memref::AllocOp>(op)) {
    for (Value size : op->getOperands())
      if (!size.getDefiningOp<ShapedDimOpInterface>())
        require(builder, Int(builder, size).le(INT64_MAX));
  } else if (auto loop = dyn_cast<scf::ForOp>(op)) {
    builder.setInsertionPoint(loop.getBody()->getTerminator());
    for (auto [init, next] :
         llvm::zip(loop.getInitArgs(), loop.getYieldedValues()))
      if (isa<RankedTensorType>(init.getType()))
        requireSameSizes(builder, init, next);
  }
}

namespace {
struct CheckSizes : superopt::impl::SuperoptCheckSizesBase<CheckSizes> {
  void runOnOperation() override {
    auto visit = [](Operation *op) -> WalkResult {
      if (hasNegativePadding(op))
        return emitError(op->getLoc(),
                         "the back end cannot pad by a negative amount");
      check(op);
      // The body of a map may become a GPU kernel, which returns no status.
      return isa<linalg::LinalgOp>(op) ? WalkResult::skip()
                                       : WalkResult::advance();
    };
    if (getOperation().walk<WalkOrder::PreOrder>(visit).wasInterrupted())
      return signalPassFailure();
    foldSizes(getOperation());
  }
};
} // namespace
