//===- Sizes.cpp - Dynamic sizes and where they come from -----------------===//

#include "Sizes.h"
#include "Maps.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Iterators.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::superopt;

Int superopt::createSize(ImplicitLocOpBuilder &builder, Value shaped,
                         int64_t dim) {
  auto type = cast<ShapedType>(shaped.getType());
  if (!type.isDynamicDim(dim))
    return {builder, builder.getIndexType(), type.getDimSize(dim)};
  if (isa<TensorType>(type))
    return {builder, tensor::DimOp::create(builder, shaped, dim)};
  return {builder, memref::DimOp::create(builder, shaped, dim)};
}

OpFoldResult superopt::traceSize(Value tensor, int64_t dim,
                                 function_ref<Value(Value, int64_t)> query) {
  while (true) {
    auto type = cast<ShapedType>(tensor.getType());
    if (!type.isDynamicDim(dim))
      return getAsIndexOpFoldResult(type.getContext(), type.getDimSize(dim));
    Operation *op = tensor.getDefiningOp();
    if (auto structured =
            dyn_cast_if_present<DestinationStyleOpInterface>(op)) {
      tensor = structured.getTiedOpOperand(cast<OpResult>(tensor))->get();
      continue;
    }
    Value size;
    if (auto empty = dyn_cast_if_present<tensor::EmptyOp>(op))
      size = empty.getDynamicSize(dim);
    else if (auto expand = dyn_cast_if_present<tensor::ExpandShapeOp>(op))
      size = dyn_cast<Value>(expand.getMixedOutputShape()[dim]);
    else if (auto slice = dyn_cast_if_present<tensor::ExtractSliceOp>(op))
      size = slice.getSizes()[type.getDynamicDimIndex(dim)];
    if (!size)
      return query(tensor, dim);
    auto earlier = size.getDefiningOp<tensor::DimOp>();
    if (!earlier || !earlier.getConstantIndex() ||
        !isa<RankedTensorType>(earlier.getSource().getType()))
      return size;
    tensor = earlier.getSource();
    dim = *earlier.getConstantIndex();
  }
}

void superopt::require(ImplicitLocOpBuilder &builder, Int condition,
                       Status status) {
  if (!condition.isTrue())
    RequireOp::create(builder, condition, status);
}

void superopt::requireSameSizes(ImplicitLocOpBuilder &builder, Value lhs,
                                Value rhs) {
  for (int64_t dim : llvm::seq(cast<ShapedType>(lhs.getType()).getRank()))
    require(builder,
            createSize(builder, lhs, dim).eq(createSize(builder, rhs, dim)));
}

void superopt::eraseDeadOps(Operation *root) {
  root->walk<WalkOrder::PostOrder, ReverseIterator>([](Operation *op) {
    // A loop without effects may still never end.
    if ((op->getNumRegions() == 0 ||
         isa<linalg::LinalgOp, tensor::PadOp>(op)) &&
        isOpTriviallyDead(op))
      op->erase();
  });
}

static bool isRanked(Value value) {
  return isa<RankedTensorType, MemRefType>(value.getType());
}

namespace {
/// Visits ops in program order, so the sizes of operands are always at hand.
class SizeFolder {
public:
  explicit SizeFolder(func::FuncOp function) : function(function) {}

  void run() {
    function.walk([&](Operation *op, const WalkStage &stage) {
      if (stage.isBeforeAllRegions())
        enter(op);
      if (auto branch = dyn_cast<scf::IfOp>(op);
          branch && stage.isAfterAllRegions())
        leave(branch);
    });
    for (RequireOp op : implied)
      op.erase();
    eraseDeadOps(function);
  }

private:
  OpFoldResult find(OpFoldResult size) {
    while (auto value = dyn_cast<Value>(size)) {
      if (std::optional<int64_t> constant = getConstantIntValue(value))
        return getAsIndexOpFoldResult(function.getContext(), *constant);
      auto it = leaders.find(value);
      if (it == leaders.end())
        break;
      size = it->second;
    }
    return size;
  }

  OpFoldResult get(Value shaped, int64_t dim) {
    auto type = cast<ShapedType>(shaped.getType());
    if (!type.isDynamicDim(dim))
      return getAsIndexOpFoldResult(type.getContext(), type.getDimSize(dim));
    OpFoldResult &size = sizes[{shaped, dim}];
    if (!size) {
      ImplicitLocOpBuilder builder(shaped.getLoc(), type.getContext());
      builder.setInsertionPointAfterValue(shaped);
      size = Value(createSize(builder, shaped, dim));
    }
    return find(size);
  }

  void set(Value shaped, ArrayRef<OpFoldResult> known) {
    for (auto [dim, size] : llvm::enumerate(known))
      sizes.try_emplace({shaped, dim}, size);
  }

  void inherit(Value shaped, Value source) {
    if (!isRanked(shaped) || !isRanked(source))
      return;
    set(shaped, llvm::map_to_vector(
                    llvm::seq(cast<ShapedType>(shaped.getType()).getRank()),
                    [&](int64_t dim) { return get(source, dim); }));
  }

  void replaceQuery(Value result, Value shaped, int64_t dim) {
    OpBuilder builder(result.getDefiningOp());
    Value size = getValueOrCreateConstantIndexOp(builder, result.getLoc(),
                                                 get(shaped, dim));
    if (size == result)
      return;
    result.replaceAllUsesWith(size);
    leaders[result] = size;
  }

  void foldQuery(ShapedDimOpInterface query) {
    Value shaped = query.getShapedValue();
    std::optional<int64_t> dim = getConstantIntValue(query.getDimension());
    if (isRanked(shaped) && dim && *dim >= 0 &&
        *dim < cast<ShapedType>(shaped.getType()).getRank())
      replaceQuery(query->getResult(0), shaped, *dim);
  }

  void foldSubView(memref::SubViewOp view) {
    llvm::SmallBitVector dropped = view.getDroppedDims();
    SmallVector<OpFoldResult> known;
    for (auto [dim, size] : llvm::enumerate(view.getMixedSizes()))
      if (!dropped.test(dim))
        known.push_back(size);
    set(view, known);
  }

  void foldCollapse(auto op) {
    ImplicitLocOpBuilder builder(op.getLoc(), op);
    SmallVector<OpFoldResult> known;
    for (ArrayRef<int64_t> group : op.getReassociationIndices()) {
      Int product(builder, builder.getIndexType(), 1);
      for (int64_t dim : group)
        product = product * getValueOrCreateConstantIndexOp(
                                builder, op.getLoc(), get(op.getSrc(), dim));
      known.push_back(Value(product));
    }
    set(op.getResult(), known);
  }

  void foldRequirement(RequireOp op) {
    auto compare = op.getCondition().getDefiningOp<arith::CmpIOp>();
    if (!compare || compare.getPredicate() != arith::CmpIPredicate::eq ||
        !compare.getLhs().getType().isIndex())
      return;
    OpFoldResult lhs = find(compare.getLhs()), rhs = find(compare.getRhs());
    if (lhs == rhs)
      return implied.push_back(op);
    // Only the entry block dominates all that is visited later.
    if (op->getBlock() != &function.front()) {
      equalities[op->getBlock()].emplace_back(lhs, rhs);
      return;
    }
    if (isa<Attribute>(rhs))
      std::swap(lhs, rhs);
    if (auto value = dyn_cast<Value>(rhs))
      leaders[value] = lhs;
  }

  void reify(Operation *op) {
    Operation *previous = op->getPrevNode();
    OpBuilder builder(op);
    ReifiedRankedShapedTypeDims shapes;
    if (failed(reifyResultShapes(builder, op, shapes)))
      return;
    for (Operation *created = previous ? previous->getNextNode()
                                       : &op->getBlock()->front();
         created != op; created = created->getNextNode())
      if (auto query = dyn_cast<ShapedDimOpInterface>(created))
        foldQuery(query);
    for (auto [result, shape] : llvm::zip(op->getResults(), shapes))
      set(result, shape);
  }

  void foldShape(tensor::ReshapeOp op) {
    OpBuilder builder(op);
    SmallVector<OpFoldResult> known;
    DenseIntElementsAttr constant;
    if (auto list = op.getShape().getDefiningOp<tensor::FromElementsOp>())
      for (Value size : list.getElements())
        known.push_back(getValueOrCreateCastToIndexLike(
            builder, op.getLoc(), builder.getIndexType(), size));
    else if (matchPattern(op.getShape(), m_Constant(&constant)))
      for (const APInt &size : constant)
        known.push_back(builder.getIndexAttr(size.getSExtValue()));
    set(op.getResult(), known);
  }

  void enter(Operation *op) {
    if (auto query = dyn_cast<ShapedDimOpInterface>(op))
      return foldQuery(query);
    if (auto metadata = dyn_cast<memref::ExtractStridedMetadataOp>(op)) {
      for (auto [dim, size] : llvm::enumerate(metadata.getSizes()))
        if (!size.use_empty())
          replaceQuery(size, metadata.getSource(), dim);
      return;
    }
    if (auto requirement = dyn_cast<RequireOp>(op))
      return foldRequirement(requirement);
    if (llvm::none_of(op->getResults(), [](Value result) {
          return isRanked(result) &&
                 !cast<ShapedType>(result.getType()).hasStaticShape();
        }))
      return;
    if (auto loop = dyn_cast<scf::ForOp>(op)) {
      // superopt-check-sizes requires carried tensors to keep their sizes.
      for (auto [init, argument, result] : llvm::zip(
               loop.getInitArgs(), loop.getRegionIterArgs(), op->getResults()))
        if (isa<TensorType>(init.getType())) {
          inherit(argument, init);
          inherit(result, init);
        }
    } else if (auto structured = dyn_cast<DestinationStyleOpInterface>(op)) {
      for (OpResult result : op->getResults())
        inherit(result, structured.getTiedOpOperand(result)->get());
    } else if (isa<tensor::CastOp, memref::CastOp, bufferization::ToTensorOp,
                   bufferization::ToBufferOp>(op)) {
      inherit(op->getResult(0), op->getOperand(0));
    } else if (auto alloc = dyn_cast<memref::AllocOp>(op)) {
      set(alloc, alloc.getMixedSizes());
    } else if (auto alloca = dyn_cast<memref::AllocaOp>(op)) {
      set(alloca, alloca.getMixedSizes());
    } else if (auto view = dyn_cast<memref::SubViewOp>(op)) {
      foldSubView(view);
    } else if (auto collapse = dyn_cast<memref::CollapseShapeOp>(op)) {
      foldCollapse(collapse);
    } else if (auto collapse = dyn_cast<tensor::CollapseShapeOp>(op)) {
      foldCollapse(collapse);
    } else if (auto reshape = dyn_cast<tensor::ReshapeOp>(op)) {
      foldShape(reshape);
    } else if (isa<ReifyRankedShapedTypeOpInterface>(op)) {
      reify(op);
    }
  }

  /// Whether the requirements in `block` make `size` equal to `other`.
  bool requiresEqual(Block *block, OpFoldResult size, OpFoldResult other) {
    SmallVector<OpFoldResult> equal = {size};
    for (size_t index = 0; index < equal.size(); ++index)
      for (auto [lhs, rhs] : equalities[block]) {
        if (rhs == equal[index])
          std::swap(lhs, rhs);
        if (lhs == equal[index] && !llvm::is_contained(equal, rhs))
          equal.push_back(rhs);
      }
    return llvm::is_contained(equal, other);
  }

  void leave(scf::IfOp branch) {
    for (OpResult result : branch.getResults()) {
      if (!isRanked(result))
        continue;
      unsigned position = result.getResultNumber();
      for (int64_t dim :
           llvm::seq(cast<ShapedType>(result.getType()).getRank())) {
        OpFoldResult size = get(branch.thenYield().getOperand(position), dim);
        OpFoldResult other = get(branch.elseYield().getOperand(position), dim);
        if (requiresEqual(branch.thenBlock(), size, other))
          sizes.try_emplace({result, dim}, other);
        else if (requiresEqual(branch.elseBlock(), size, other))
          sizes.try_emplace({result, dim}, size);
        else if (isKnownBefore(size, branch) && isKnownBefore(other, branch) &&
                 !sizes.contains({result, dim}))
          sizes[{result, dim}] = select(branch, size, other);
      }
    }
  }

  static bool isKnownBefore(OpFoldResult size, Operation *op) {
    auto value = dyn_cast<Value>(size);
    return !value || !op->isAncestor(value.getParentBlock()->getParentOp());
  }

  static Value select(scf::IfOp branch, OpFoldResult size, OpFoldResult other) {
    OpBuilder builder(branch);
    SmallVector<Value> both = getValueOrCreateConstantIndexOp(
        builder, branch.getLoc(), {size, other});
    return arith::SelectOp::create(builder, branch.getLoc(),
                                   branch.getCondition(), both[0], both[1]);
  }

  func::FuncOp function;
  DenseMap<std::pair<Value, int64_t>, OpFoldResult> sizes;
  /// Sizes that are known to equal earlier ones.
  DenseMap<Value, OpFoldResult> leaders;
  /// Sizes that are equal once a nested block has run.
  DenseMap<Block *, SmallVector<std::pair<OpFoldResult, OpFoldResult>>>
      equalities;
  SmallVector<RequireOp> implied;
};
} // namespace

void superopt::foldSizes(func::FuncOp function) {
  if (!function.isExternal())
    SizeFolder(function).run();
}

FailureOr<SmallVector<Operation *>>
superopt::getSizeSlice(Value value, func::FuncOp function) {
  SmallVector<Operation *> slice;
  DenseSet<Operation *> done;
  // Depth first; the flag says that the operands have been visited.
  SmallVector<std::pair<Value, bool>> stack = {{value, false}};
  while (!stack.empty()) {
    auto [current, isReady] = stack.pop_back_val();
    if (auto argument = dyn_cast<BlockArgument>(current)) {
      if (argument.getOwner() != &function.front() ||
          function.getArgAttr(argument.getArgNumber(), resultAttrName))
        return failure();
      continue;
    }
    Operation *op = current.getDefiningOp();
    if (done.contains(op))
      continue;
    if (isReady) {
      done.insert(op);
      slice.push_back(op);
      continue;
    }
    bool alwaysRuns = op->getBlock() == &function.front();
    bool isScalar =
        !isa<ShapedType>(current.getType()) &&
        llvm::none_of(op->getOperandTypes(), llvm::IsaPred<ShapedType>) &&
        op->getNumRegions() == 0 &&
        (alwaysRuns ? isMemoryEffectFree(op) : canSpeculate(op));
    if (!isScalar && !isa<ShapedDimOpInterface>(op))
      return failure();
    stack.emplace_back(current, true);
    for (Value operand : op->getOperands())
      stack.emplace_back(operand, false);
  }
  return slice;
}

Int superopt::cloneSizeSlice(ImplicitLocOpBuilder &builder, Value value,
                             func::FuncOp function, IRMapping &mapping) {
  FailureOr<SmallVector<Operation *>> slice = getSizeSlice(value, function);
  for (Operation *op : *slice)
    if (!mapping.contains(op->getResult(0)))
      builder.clone(*op, mapping);
  return {builder, mapping.lookupOrDefault(value)};
}

func::FuncOp superopt::createCompanion(func::FuncOp entry, StringRef role,
                                       unsigned numResults,
                                       IRMapping &mapping) {
  OpBuilder builder(entry.getContext());
  builder.setInsertionPointAfter(entry);
  auto arguments =
      llvm::filter_to_vector(entry.getArguments(), [&](BlockArgument argument) {
        return !entry.getArgAttr(argument.getArgNumber(), resultAttrName);
      });
  StringRef name = entry.getName();
  name.consume_front(getCompiledName("entry", ""));
  auto companion = func::FuncOp::create(
      builder, entry.getLoc(), getCompiledName(role, name),
      builder.getFunctionType(
          TypeRange(ArrayRef<BlockArgument>(arguments)),
          SmallVector<Type>(numResults, builder.getIndexType())));
  mapping.map(arguments, companion.addEntryBlock()->getArguments());
  return companion;
}
