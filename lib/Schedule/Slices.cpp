//===- Slices.cpp - Maps across slices and concatenations -----------------===//

#include "Fusable.h"
#include "Generics.h"
#include "Int.h"
#include "Maps.h"
#include "Views.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Tensor/Utils/Utils.h"

using namespace mlir;
using namespace mlir::superopt;

/// Bounds the copies of one map.
static constexpr unsigned maxParts = 4;

/// The piece of a concatenation that `ranges` select, or null.
static Value findPiece(Value tensor, ArrayRef<Range> ranges) {
  auto concat = tensor.getDefiningOp<tensor::ConcatOp>();
  if (!concat)
    return {};
  int64_t offset = 0;
  for (Value piece : concat.getInputs()) {
    auto type = cast<RankedTensorType>(piece.getType());
    if (!type.hasStaticShape())
      break;
    if (llvm::all_of(llvm::enumerate(ranges), [&](auto range) {
          auto [start, size, stride] = range.value();
          return isConstantIntValue(
                     start, range.index() == concat.getDim() ? offset : 0) &&
                 isConstantIntValue(size, type.getDimSize(range.index())) &&
                 isOneInteger(stride);
        }))
      return piece;
    offset += type.getDimSize(concat.getDim());
  }
  return {};
}

static Value createSlice(ImplicitLocOpBuilder &builder, Value tensor,
                         ArrayRef<Range> ranges) {
  if (Value piece = findPiece(tensor, ranges))
    return piece;
  if (llvm::all_of_zip(ranges, cast<ShapedType>(tensor.getType()).getShape(),
                       [](Range range, int64_t size) {
                         return isZeroInteger(range.offset) &&
                                isConstantIntValue(range.size, size) &&
                                isOneInteger(range.stride);
                       }))
    return tensor;
  return tensor::ExtractSliceOp::create(builder, tensor, ranges);
}

/// Builds a map that computes only a part of the result of `op`.
static Value createPart(ImplicitLocOpBuilder &builder, linalg::GenericOp op,
                        ArrayRef<Range> ofResult) {
  SmallVector<Range> loops(op.getNumLoops());
  for (auto [subscript, range] :
       llvm::zip(op.getIndexingMapsArray().back().getResults(), ofResult))
    if (auto loop = dyn_cast<AffineDimExpr>(subscript))
      loops[loop.getPosition()] = range;
  Range first = {builder.getIndexAttr(0), builder.getIndexAttr(1),
                 builder.getIndexAttr(1)};
  SmallVector<Value> inputs;
  for (OpOperand *input : op.getDpsInputOperands()) {
    auto ranges = llvm::map_to_vector(
        op.getMatchingIndexingMap(input).getResults(), [&](AffineExpr index) {
          auto loop = dyn_cast<AffineDimExpr>(index);
          return loop ? loops[loop.getPosition()] : first;
        });
    inputs.push_back(ranges.empty()
                         ? input->get()
                         : createSlice(builder, input->get(), ranges));
  }
  auto type = cast<RankedTensorType>(op.getResult(0).getType());
  Value empty = tensor::EmptyOp::create(
      builder, llvm::map_to_vector(ofResult, std::mem_fn(&Range::size)),
      type.getElementType(), type.getEncoding());
  auto part = linalg::GenericOp::create(
      builder, op.getLoc(), empty.getType(), inputs, empty,
      op.getIndexingMapsArray(), op.getIteratorTypesArray(),
      [&](OpBuilder &outer, Location loc, ValueRange arguments) {
        ImplicitLocOpBuilder nested(loc, outer);
        auto get = [&](OpFoldResult value) {
          return getValueOrCreateConstantIndexOp(nested, loc, value);
        };
        linalg::YieldOp::create(
            nested,
            cloneBody(nested, op, arguments, [&](unsigned loop) -> Value {
              Int index(nested, linalg::IndexOp::create(nested, loop));
              return index * get(loops[loop].stride) + get(loops[loop].offset);
            }));
      });
  dropUnitLoops(part);
  return part.getResult(0);
}

static bool canSplit(linalg::GenericOp op) {
  return op.getNumResults() == 1 && isFusable(op) &&
         llvm::none_of(op->getOperands(), isStaticallyEmpty);
}

/// Returns the concatenation that `op` alone reads, once and whole.
static OpOperand *findConcat(linalg::GenericOp op) {
  for (OpOperand *input : op.getDpsInputOperands()) {
    auto concat = input->get().getDefiningOp<tensor::ConcatOp>();
    if (concat && concat->getBlock() == op->getBlock() &&
        concat.getInputs().size() <= maxParts &&
        llvm::all_of(concat->getUsers(),
                     [&](Operation *user) { return user == op; }) &&
        llvm::all_of(concat.getInputs().getTypes(),
                     [](Type type) {
                       return cast<ShapedType>(type).hasStaticShape();
                     }) &&
        coversOutput(op, *input) &&
        inversePermutation(op.getMatchingIndexingMap(input)))
      return input;
  }
  return nullptr;
}

static void distribute(linalg::GenericOp op) {
  OpOperand *input = canSplit(op) ? findConcat(op) : nullptr;
  if (!input || !cast<ShapedType>(op.getResult(0).getType()).hasStaticShape())
    return;
  auto concat = input->get().getDefiningOp<tensor::ConcatOp>();
  AffineExpr loop = op.getMatchingIndexingMap(input).getResult(concat.getDim());
  std::optional<unsigned> dim =
      op.getIndexingMapsArray().back().getResultPosition(loop);
  if (!dim)
    return;
  ImplicitLocOpBuilder builder(op.getLoc(), op);
  SmallVector<Range> ranges;
  for (int64_t size : op.getShape(op.getDpsInitOperand(0)))
    ranges.push_back({builder.getIndexAttr(0), builder.getIndexAttr(size),
                      builder.getIndexAttr(1)});
  SmallVector<Value> parts;
  int64_t offset = 0;
  for (Type type : concat.getInputs().getTypes()) {
    int64_t size = cast<ShapedType>(type).getDimSize(concat.getDim());
    ranges[*dim].offset = builder.getIndexAttr(offset);
    ranges[*dim].size = builder.getIndexAttr(size);
    parts.push_back(createPart(builder, op, ranges));
    offset += size;
  }
  op->replaceAllUsesWith(tensor::ConcatOp::create(
      builder, op.getResult(0).getType(), *dim, parts));
  op.erase();
  if (concat->use_empty())
    concat.erase();
}

/// The distinct slices of the result, if they are all that reads it and are no
/// more work than the whole.
static SmallVector<tensor::ExtractSliceOp> findSlices(linalg::GenericOp op) {
  SmallVector<tensor::ExtractSliceOp> all, distinct;
  AffineMap subscripts = op.getIndexingMapsArray().back();
  for (Operation *user : op->getUsers()) {
    auto slice = dyn_cast<tensor::ExtractSliceOp>(user);
    if (!slice || slice->getBlock() != op->getBlock() ||
        !llvm::all_of_zip(subscripts.getResults(), slice.getStaticSizes(),
                          [](AffineExpr subscript, int64_t size) {
                            return subscript != 0 || size == 1;
                          }))
      return {};
    all.push_back(slice);
  }
  if (all.size() > 1)
    llvm::sort(all, [](Operation *lhs, Operation *rhs) {
      return lhs->isBeforeInBlock(rhs);
    });
  double bytes = 0;
  for (tensor::ExtractSliceOp slice : all) {
    auto *twin = llvm::find_if(distinct, [&](Operation *other) {
      return OperationEquivalence::isEquivalentTo(
          slice, other, OperationEquivalence::exactValueMatch, nullptr,
          OperationEquivalence::IgnoreLocations);
    });
    if (twin != distinct.end()) {
      slice->replaceAllUsesWith(*twin);
      slice.erase();
      continue;
    }
    distinct.push_back(slice);
    bytes += guessBytes(slice);
    if (distinct.size() > maxParts ||
        (distinct.size() > 1 && bytes > guessBytes(op.getResult(0))))
      return {};
  }
  return distinct;
}

static void computeSlices(linalg::GenericOp op) {
  // An epilogue costs nothing where it is.
  if (!canSplit(op) || llvm::any_of(op.getInputs(), [](Value input) {
        return input.getDefiningOp() && isConsumer(input.getDefiningOp());
      }))
    return;
  SmallVector<tensor::ExtractSliceOp> slices = findSlices(op);
  for (tensor::ExtractSliceOp slice : slices) {
    ImplicitLocOpBuilder builder(slice.getLoc(), slice);
    SmallVector<Range> ranges;
    for (auto [offset, size, stride] :
         llvm::zip(slice.getMixedOffsets(), slice.getMixedSizes(),
                   slice.getMixedStrides()))
      ranges.push_back({offset, size, stride});
    Value part = createPart(builder, op, ranges);
    if (slice.getDroppedDims().any())
      part = tensor::dropGivenUnitDims(builder, slice.getLoc(), part,
                                       slice.getDroppedDims());
    if (part.getType() != slice.getType())
      part = tensor::CastOp::create(builder, slice.getType(), part);
    slice.replaceAllUsesWith(part);
    slice.erase();
  }
  if (!slices.empty())
    op.erase();
}

void superopt::moveMapsAcrossSlices(func::FuncOp function) {
  auto getGenerics = [&] {
    SmallVector<linalg::GenericOp> generics;
    function.walk([&](linalg::GenericOp op) { generics.push_back(op); });
    return generics;
  };
  for (linalg::GenericOp op : getGenerics())
    distribute(op);
  SmallVector<linalg::GenericOp> generics = getGenerics();
  for (linalg::GenericOp op : llvm::reverse(generics))
    computeSlices(op);
}
