//===- Reshapes.cpp - Loops in the place of reshapes ----------------------===//
//
// Both sides of a reshape have dimensions that are products of the same
// factors. An op that gets a loop for each factor reads or writes either side.
// Its other operands then need expansions, which are views whatever the
// strides, and which their producers absorb in turn.
//
//===----------------------------------------------------------------------===//

#include "Factors.h"
#include "Fusable.h"
#include "Generics.h"
#include "Maps.h"
#include "Sizes.h"
#include "Views.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::superopt;

static constexpr unsigned maxLoops = 8;

static bool isSplit(const Factors &factors) {
  return llvm::any_of(factors, [](auto &list) { return list.size() > 1; });
}

/// Whether a dimension of `size` can be expanded into `factors`.
static bool fits(int64_t size, ArrayRef<OpFoldResult> factors) {
  return factors.size() <= 1 ||
         ShapedType::isStatic(size) ==
             llvm::all_of(factors, llvm::IsaPred<Attribute>);
}

namespace {
class Absorber {
public:
  explicit Absorber(func::FuncOp function)
      : function(function), builder(function.getLoc(), function.getContext()) {}

  void run() {
    function.walk([&](func::ReturnOp op) {
      for (OpOperand &result : op->getOpOperands())
        copyIfReshaped(result);
    });
    function.walk([&](linalg::GenericOp op) { worklist.insert(op); });
    while (!worklist.empty())
      visit(worklist.pop_back_val());
  }

private:
  /// A copy can absorb the reshape of a result, and then becomes the place
  /// where the producer writes.
  void copyIfReshaped(OpOperand &result) {
    Value view = result.get();
    if (!getReshaped(view) ||
        !isElementType(cast<ShapedType>(view.getType()).getElementType()))
      return;
    builder.setLoc(view.getLoc());
    builder.setInsertionPoint(result.getOwner());
    result.set(createCopy(builder, view));
  }

  /// Dimensions with fewer than two factors stay as they are.
  Value expand(Value tensor, const Factors &factors,
               SmallVector<ReassociationIndices> &groups) {
    auto type = cast<RankedTensorType>(tensor.getType());
    SmallVector<OpFoldResult> sizes;
    for (auto [dim, list] : llvm::enumerate(factors)) {
      int64_t begin = sizes.size();
      if (list.size() > 1)
        llvm::append_range(sizes, list);
      else if (type.isDynamicDim(dim))
        sizes.push_back(getValueOrCreateConstantIndexOp(
            builder, builder.getLoc(), tracer.getSize(tensor, dim)));
      else
        sizes.push_back(builder.getIndexAttr(type.getDimSize(dim)));
      groups.emplace_back(llvm::seq<int64_t>(begin, sizes.size()).begin(),
                          llvm::seq<int64_t>(begin, sizes.size()).end());
    }
    if (tensor.getDefiningOp<tensor::EmptyOp>())
      return tensor::EmptyOp::create(builder, sizes, type.getElementType());
    return tensor::ExpandShapeOp::create(
        builder, type.clone(decomposeMixedValues(sizes).first), tensor, groups,
        sizes);
  }

  static bool canSplit(linalg::GenericOp op, const Factors &loops) {
    size_t count = 0;
    for (auto &list : loops)
      count += std::max<size_t>(list.size(), 1);
    if (count > maxLoops || !op.hasPureTensorSemantics() ||
        (!isFusable(op) && !isConsumer(op)))
      return false;
    for (OpOperand &operand : op->getOpOperands()) {
      // What a loop carries is updated in place, in its own shape.
      auto type = dyn_cast<RankedTensorType>(operand.get().getType());
      if ((op.isDpsInit(&operand) && isa<BlockArgument>(operand.get())) ||
          (type && type.getEncoding()))
        return false;
      for (auto [subscript, size] :
           llvm::zip(op.getMatchingIndexingMap(&operand).getResults(),
                     op.getShape(&operand)))
        for (auto [loop, list] : llvm::enumerate(loops))
          if (list.size() > 1 && subscript.isFunctionOfDim(loop) &&
              (!isa<AffineDimExpr>(subscript) || !fits(size, list)))
            return false;
    }
    return true;
  }

  /// Gives `op` a loop for each of the factors of an operand's dimensions.
  bool trySplit(linalg::GenericOp op, OpOperand &model, const Factors &dims) {
    Factors loops(op.getNumLoops());
    for (auto [subscript, list] :
         llvm::zip(op.getMatchingIndexingMap(&model).getResults(), dims)) {
      auto loop = dyn_cast<AffineDimExpr>(subscript);
      if (list.size() > 1 && (!loop || !loops[loop.getPosition()].empty()))
        return false;
      if (list.size() > 1)
        loops[loop.getPosition()] = list;
    }
    if (!canSplit(op, loops))
      return false;
    split(op, loops);
    return true;
  }

  void split(linalg::GenericOp op, const Factors &loops) {
    builder.setLoc(op.getLoc());
    builder.setInsertionPoint(op);
    SmallVector<AffineExpr> firsts;
    SmallVector<utils::IteratorType> kinds;
    for (auto [list, kind] : llvm::zip(loops, op.getIteratorTypesArray())) {
      firsts.push_back(builder.getAffineDimExpr(kinds.size()));
      kinds.append(std::max<size_t>(list.size(), 1), kind);
    }
    auto getFirst = [&](unsigned loop) {
      return cast<AffineDimExpr>(firsts[loop]).getPosition();
    };
    SmallVector<Value> operands;
    SmallVector<AffineMap> maps;
    SmallVector<SmallVector<ReassociationIndices>> groups(op->getNumOperands());
    for (OpOperand &operand : op->getOpOperands()) {
      Factors dims;
      SmallVector<AffineExpr> subscripts;
      for (AffineExpr index :
           op.getMatchingIndexingMap(&operand).getResults()) {
        subscripts.push_back(index.replaceDims(firsts));
        dims.emplace_back();
        auto loop = dyn_cast<AffineDimExpr>(index);
        if (!loop)
          continue;
        dims.back() = loops[loop.getPosition()];
        for (size_t next = 1; next < dims.back().size(); ++next)
          subscripts.push_back(
              builder.getAffineDimExpr(getFirst(loop.getPosition()) + next));
      }
      maps.push_back(
          AffineMap::get(kinds.size(), 0, subscripts, op.getContext()));
      operands.push_back(
          isSplit(dims)
              ? expand(operand.get(), dims, groups[operand.getOperandNumber()])
              : operand.get());
    }
    size_t numInputs = op.getNumDpsInputs();
    ValueRange outputs = ArrayRef(operands).drop_front(numInputs);
    auto finer = linalg::GenericOp::create(
        builder, TypeRange(outputs), ArrayRef(operands).take_front(numInputs),
        outputs, maps, kinds,
        [&](OpBuilder &outer, Location loc, ValueRange arguments) {
          ImplicitLocOpBuilder nested(loc, outer);
          auto getIndex = [&](unsigned loop) -> Value {
            Int index(nested, linalg::IndexOp::create(nested, getFirst(loop)));
            for (size_t next = 1; next < loops[loop].size(); ++next)
              index =
                  index * getValueOrCreateConstantIndexOp(nested, loc,
                                                          loops[loop][next]) +
                  Value(linalg::IndexOp::create(nested, getFirst(loop) + next));
            return index;
          };
          linalg::YieldOp::create(nested,
                                  cloneBody(nested, op, arguments, getIndex));
        });
    replaced.insert(op);
    for (auto [result, fine, group] :
         llvm::zip(op.getResults(), finer.getResults(),
                   ArrayRef(groups).drop_front(numInputs))) {
      Value coarse = fine;
      if (!group.empty())
        coarse = tensor::CollapseShapeOp::create(builder, result.getType(),
                                                 fine, group);
      result.replaceAllUsesWith(coarse);
      enqueueReaders(coarse);
    }
    worklist.insert(finer);
  }

  void enqueueReaders(Value tensor) {
    for (Operation *user : tensor.getUsers()) {
      if (auto reader = dyn_cast<linalg::GenericOp>(user))
        worklist.insert(reader);
      else if (user->getNumResults() == 1 && getReshaped(user->getResult(0)))
        enqueueReaders(user->getResult(0));
    }
  }

  /// Dynamic factors must be at hand where the producer is, and checked there.
  /// An entry makes the checks first that follow from its arguments.
  bool trySplitProducer(const Reshape &reshape, Operation *reader) {
    auto producer = reshape.source.getDefiningOp<linalg::GenericOp>();
    if (!producer || producer->getBlock() != reader->getBlock())
      return false;
    auto isEarly = [&](OpFoldResult size) {
      auto value = dyn_cast<Value>(size);
      if (!value)
        return true;
      Operation *op = value.getDefiningOp();
      return function.isPublic() && producer->getBlock() == &function.front() &&
             succeeded(getSizeSlice(value, function)) &&
             (!op || op->isBeforeInBlock(producer));
    };
    for (auto [dim, list] : llvm::enumerate(reshape.ofSource))
      if (list.size() > 1 && (!llvm::all_of(list, isEarly) ||
                              !isEarly(tracer.getSize(reshape.source, dim))))
        return false;
    return trySplit(producer,
                    *producer.getTiedOpOperand(cast<OpResult>(reshape.source)),
                    reshape.ofSource);
  }

  /// For a view whose dimensions have one factor at most.
  void readSource(linalg::GenericOp op, OpOperand &operand,
                  const Reshape &reshape) {
    Value view = operand.get(), source = reshape.source;
    if (source.getType() == view.getType() && !isSplit(reshape.ofSource))
      return operand.set(source);
    if (op.isDpsInit(&operand) ||
        (isSplit(reshape.ofSource) && getReshaped(view) == source &&
         view.getDefiningOp<tensor::ExpandShapeOp>()) ||
        !llvm::all_of_zip(cast<ShapedType>(source.getType()).getShape(),
                          reshape.ofSource, fits))
      return;
    SmallVector<AffineMap> maps = op.getIndexingMapsArray();
    AffineMap &map = maps[operand.getOperandNumber()];
    SmallVector<AffineExpr> moving, subscripts;
    for (auto [subscript, list] : llvm::zip(map.getResults(), reshape.ofView))
      if (!list.empty())
        moving.push_back(subscript);
    ArrayRef<AffineExpr> rest = moving;
    for (auto &list : reshape.ofSource) {
      if (list.empty())
        subscripts.push_back(builder.getAffineConstantExpr(0));
      llvm::append_range(subscripts, rest.take_front(list.size()));
      rest = rest.drop_front(list.size());
    }
    map = AffineMap::get(map.getNumDims(), 0, subscripts, op.getContext());
    if (!inversePermutation(concatAffineMaps(maps, op.getContext())))
      return;
    if (isSplit(reshape.ofSource)) {
      builder.setInsertionPoint(op);
      SmallVector<ReassociationIndices> groups;
      source = expand(source, reshape.ofSource, groups);
    }
    operand.set(source);
    op.setIndexingMapsAttr(builder.getAffineMapArrayAttr(maps));
  }

  void visit(linalg::GenericOp op) {
    if (replaced.contains(op))
      return;
    for (OpOperand &operand : op->getOpOperands()) {
      std::optional<Reshape> reshape = tracer.trace(operand.get());
      if (!reshape)
        continue;
      if (isSplit(reshape->ofView)) {
        // A constant is contiguous, so its reshape is free as it is.
        if (!reshape->source.getDefiningOp<arith::ConstantOp>() &&
            trySplit(op, operand, reshape->ofView))
          return;
      } else if (isSplit(reshape->ofSource) && trySplitProducer(*reshape, op)) {
        worklist.insert(op);
        return;
      } else {
        Value view = operand.get();
        readSource(op, operand, *reshape);
        if (operand.get() != view)
          worklist.insert(op);
      }
    }
  }

  func::FuncOp function;
  ImplicitLocOpBuilder builder;
  SetVector<linalg::GenericOp> worklist;
  /// They are dead, but must outlive the tracer.
  DenseSet<Operation *> replaced;
  ReshapeTracer tracer;
};
} // namespace

void superopt::absorbReshapes(func::FuncOp function) {
  Absorber(function).run();
}
