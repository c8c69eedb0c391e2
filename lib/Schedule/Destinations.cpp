//===- Destinations.cpp - Computing tensors where they are needed ---------===//

#include "Destinations.h"
#include "Maps.h"
#include "Sizes.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::superopt;

/// The use of a `tensor.empty` in `block` that `tensor` is computed into.
static OpOperand *findDestination(Value tensor, Block *block) {
  while (auto result = dyn_cast<OpResult>(tensor)) {
    OpOperand *init = nullptr;
    if (auto op = dyn_cast<DestinationStyleOpInterface>(result.getOwner()))
      init = op.getTiedOpOperand(result);
    else if (auto loop = dyn_cast<scf::ForOp>(result.getOwner()))
      init = loop.getTiedLoopInit(result);
    if (!init || result.getParentBlock() != block)
      break;
    tensor = init->get();
    if (tensor.getDefiningOp<tensor::EmptyOp>())
      return init;
  }
  return nullptr;
}

static void aimAtCarried(scf::ForOp loop) {
  for (auto [carried, next] :
       llvm::zip(loop.getRegionIterArgs(), loop.getYieldedValues()))
    if (OpOperand *init = findDestination(next, loop.getBody())) {
      // The loop's own check comes after the write.
      ImplicitLocOpBuilder builder(loop.getLoc(), init->getOwner());
      requireSameSizes(builder, init->get(), carried);
      init->set(carried);
    }
}

/// Whether the buffer of `tensor` holds nothing else that is needed, and no op
/// can take it over to write in it.
static bool isOnlyRead(Value tensor) {
  Value earlier = tensor;
  while (auto op = earlier.getDefiningOp<DestinationStyleOpInterface>()) {
    earlier = op.getTiedOpOperand(cast<OpResult>(earlier))->get();
    if (!earlier.hasOneUse())
      return false;
  }
  return earlier.getDefiningOp<tensor::EmptyOp>() &&
         (tensor.hasOneUse() ||
          llvm::all_of(tensor.getUses(), [](OpOperand &use) {
            auto generic = dyn_cast<linalg::GenericOp>(use.getOwner());
            return generic
                       ? generic.isDpsInput(&use)
                       : isa<tensor::ConcatOp, tensor::PadOp>(use.getOwner());
          }));
}

namespace {
using Sizes = SmallVector<OpFoldResult>;

/// Builds its buffers and views ahead of all tensors of one block, from sizes
/// that follow from the function's arguments.
class Aimer {
public:
  Aimer(func::FuncOp function, Block *block)
      : function(function), block(block),
        early(function.getLoc(), &*llvm::find_if(*block, [](Operation &op) {
                return &op == &op.getBlock()->back() ||
                       llvm::any_of(op.getResultTypes(),
                                    llvm::IsaPred<TensorType>);
              })) {}

  /// Makes `buffer` hold `tensor` in front of `place`.
  void computeInto(Value tensor, Value buffer, Operation *place) {
    Operation *op = tensor.getDefiningOp();
    if (tensor.hasOneUse() && op && op->getBlock() == block) {
      if (tryAssemble(op, buffer))
        return;
      auto collapse = dyn_cast<tensor::CollapseShapeOp>(op);
      if (std::optional<Sizes> sizes =
              collapse ? getSizes(collapse.getSrc()) : std::nullopt)
        return computeInto(collapse.getSrc(),
                           memref::ExpandShapeOp::create(
                               early, collapse.getSrcType().getShape(), buffer,
                               collapse.getReassociationIndices(), *sizes),
                           place);
    }
    // Nothing follows the copy of a result.
    bool isFinal = isa<bufferization::MaterializeInDestinationOp>(place);
    OpOperand *init = findDestination(tensor, block);
    if (init && (isFinal || isOnlyRead(tensor)))
      init->set(toTensor(init->getOwner(), tensor.getType(), buffer,
                         /*isWritable=*/true));
    OpBuilder builder(place);
    bufferization::MaterializeInDestinationOp::create(
        builder, place->getLoc(), Type(), tensor, buffer, /*restrict=*/false,
        /*writable=*/true);
  }

  /// Builds a concatenation or a padded tensor in a new buffer.
  void assemble(Operation *op) {
    auto type = cast<RankedTensorType>(op->getResult(0).getType());
    std::optional<Sizes> sizes = getSizes(op->getResult(0));
    if (sizes)
      tryAssemble(
          op, memref::AllocOp::create(early, *sizes, type.getElementType()));
  }

private:
  static Value toTensor(Operation *place, Type type, Value buffer,
                        bool isWritable) {
    OpBuilder builder(place);
    return bufferization::ToTensorOp::create(
        builder, place->getLoc(), type, buffer, /*restrict=*/true, isWritable);
  }

  Int toInt(OpFoldResult size) {
    return {early,
            getValueOrCreateConstantIndexOp(early, early.getLoc(), size)};
  }

  /// Null unless the size can be had early.
  OpFoldResult hoist(OpFoldResult size) {
    if (!size)
      return {};
    auto value = dyn_cast<Value>(size);
    if (!value)
      return size;
    if (failed(getSizeSlice(value, function)))
      return {};
    return Value(cloneSizeSlice(early, value, function, hoisted));
  }

  OpFoldResult getSize(Value tensor, int64_t dim) {
    return hoist(traceSize(tensor, dim, [&](Value origin, int64_t position) {
      SmallVector<OpFoldResult> terms;
      auto collapse = origin.getDefiningOp<tensor::CollapseShapeOp>();
      if (collapse) {
        auto groups = collapse.getReassociationIndices();
        for (int64_t fine : groups[position])
          terms.push_back(getSize(collapse.getSrc(), fine));
      } else if (auto concat = origin.getDefiningOp<tensor::ConcatOp>()) {
        for (Value piece : concat.getInputs())
          if (terms.empty() || uint64_t(position) == concat.getDim())
            terms.push_back(getSize(piece, position));
      } else if (auto pad = origin.getDefiningOp<tensor::PadOp>()) {
        terms = {getSize(pad.getSource(), position),
                 hoist(pad.getMixedLowPad()[position]),
                 hoist(pad.getMixedHighPad()[position])};
      } else if (origin.getParentBlock() == &function.front() &&
                 isa<BlockArgument>(origin)) {
        terms = {Value(createSize(early, origin, position))};
      }
      if (terms.empty() || llvm::is_contained(terms, OpFoldResult()))
        return Value();
      Int size = toInt(terms.front());
      for (OpFoldResult term : ArrayRef(terms).drop_front())
        size = collapse ? size * Value(toInt(term)) : size + Value(toInt(term));
      return Value(size);
    }));
  }

  /// Each is an attribute just where the type has a static size.
  std::optional<Sizes> getSizes(Value tensor) {
    auto type = cast<RankedTensorType>(tensor.getType());
    if (type.getEncoding() || !isElementType(type.getElementType()))
      return std::nullopt;
    Sizes sizes;
    for (int64_t dim : llvm::seq(type.getRank())) {
      OpFoldResult size = getSize(tensor, dim);
      if (!size)
        return std::nullopt;
      sizes.push_back(type.isDynamicDim(dim) ? Value(toInt(size)) : size);
    }
    return sizes;
  }

  Value createView(Value buffer, const Sizes &offsets, const Sizes &sizes) {
    return memref::SubViewOp::create(
        early, buffer, offsets, sizes,
        Sizes(sizes.size(), early.getIndexAttr(1)));
  }

  bool tryAssemble(tensor::ConcatOp op, Value buffer) {
    auto sizes = llvm::map_to_vector(
        op.getInputs(), [&](Value piece) { return getSizes(piece); });
    if (llvm::is_contained(sizes, std::nullopt))
      return false;
    Sizes offsets(op.getRank(), early.getIndexAttr(0));
    for (auto [piece, own] : llvm::zip(op.getInputs(), sizes)) {
      computeInto(piece, createView(buffer, offsets, *own), op);
      OpFoldResult &offset = offsets[op.getDim()];
      offset =
          getAsOpFoldResult(toInt(offset) + Value(toInt((*own)[op.getDim()])));
    }
    return true;
  }

  bool tryAssemble(tensor::PadOp op, Value buffer) {
    std::optional<Sizes> sizes = getSizes(op.getSource());
    TypedAttr padding;
    auto isPadding = [](OpFoldResult count) {
      return getConstantIntValue(count).value_or(-1) >= 0;
    };
    if (!sizes || !llvm::all_of(op.getMixedLowPad(), isPadding) ||
        !llvm::all_of(op.getMixedHighPad(), isPadding) ||
        !op.getConstantPaddingValue() ||
        !matchPattern(op.getConstantPaddingValue(), m_Constant(&padding)))
      return false;
    Sizes offsets = op.getMixedLowPad();
    (void)foldDynamicIndexList(offsets);
    // The fill goes as late as it can, since the buffer lives from then on.
    OpOperand *init = findDestination(op.getSource(), block);
    ImplicitLocOpBuilder builder(op.getLoc(), init ? init->getOwner() : op);
    if (!init && !isa<BlockArgument>(op.getSource()) &&
        isa<tensor::CollapseShapeOp, tensor::ConcatOp, tensor::PadOp>(
            op.getSource().getDefiningOp()))
      builder.setInsertionPoint(block, early.getInsertionPoint());
    Value view = createView(buffer, offsets, *sizes);
    linalg::FillOp::create(
        builder, Value(arith::ConstantOp::create(builder, padding)), buffer);
    computeInto(op.getSource(), view, op);
    return true;
  }

  bool tryAssemble(Operation *op, Value buffer) {
    if (auto concat = dyn_cast<tensor::ConcatOp>(op)) {
      if (!tryAssemble(concat, buffer))
        return false;
    } else if (auto pad = dyn_cast<tensor::PadOp>(op);
               !pad || !tryAssemble(pad, buffer)) {
      return false;
    }
    // Its parts may still be read as tensors of their own.
    Value result = op->getResult(0);
    result.replaceAllUsesWith(
        toTensor(op, result.getType(), buffer, /*isWritable=*/false));
    return true;
  }

  func::FuncOp function;
  Block *block;
  ImplicitLocOpBuilder early;
  IRMapping hoisted;
};
} // namespace

void superopt::aimAtDestinations(func::FuncOp function) {
  function.walk(aimAtCarried);
  SmallVector<Operation *> ops;
  function.walk([&](Operation *op) {
    if (isa<bufferization::MaterializeInDestinationOp, tensor::ConcatOp,
            tensor::PadOp>(op))
      ops.push_back(op);
  });
  DenseMap<Block *, std::unique_ptr<Aimer>> aimers;
  SmallVector<Operation *> done;
  for (Operation *op : llvm::reverse(ops)) {
    std::unique_ptr<Aimer> &aimer = aimers[op->getBlock()];
    if (!aimer)
      aimer = std::make_unique<Aimer>(function, op->getBlock());
    auto copy = dyn_cast<bufferization::MaterializeInDestinationOp>(op);
    if (!copy) {
      if (!op->use_empty())
        aimer->assemble(op);
      continue;
    }
    auto buffer = dyn_cast<BlockArgument>(copy.getDest());
    if (!buffer || op->getBlock() != &function.front() ||
        !function.getArgAttr(buffer.getArgNumber(), resultAttrName))
      continue;
    aimer->computeInto(copy.getSource(), buffer, op);
    done.push_back(op);
  }
  for (Operation *op : done)
    op->erase();
}
