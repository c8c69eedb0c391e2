//===- ExportTensors.cpp - Tensor values as linalg ops --------------------===//

#include "ExportTensors.h"

#include "superopt/Dialect/RVSDG/IR/Skeleton.h"
#include "superopt/Dialect/RVSDG/IR/Values.h"
#include "superopt/Dialect/Superopt/IR/Superopt.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::rvsdg;

static bool isTensorArithmetic(Operation *op) {
  return op && isElementwiseOnTensors(op) && isValueOp(op);
}

namespace {
/// Builds one generic from everything that is elementwise behind some tensors.
class GenericBuilder {
public:
  GenericBuilder(Operation *before, bool fuseArithmetic)
      : outside(before), inside(before->getContext()), loc(before->getLoc()),
        fuseArithmetic(fuseArithmetic) {
    inside.setInsertionPointToEnd(body.get());
  }

  /// Computes `values` into `outputs`, which are all tensors or all memrefs.
  linalg::GenericOp build(ValueRange values, ValueRange outputs) {
    unsigned rank = cast<ShapedType>(outputs[0].getType()).getRank();
    AffineMap identity = outside.getMultiDimIdentityMap(rank);
    for (Value output : outputs)
      arguments.try_emplace(
          {output, identity},
          body->addArgument(getElementTypeOrSelf(output), loc));

    SmallVector<Value> yielded;
    for (Value value : values)
      yielded.push_back(getElement({value, identity}));
    linalg::YieldOp::create(inside, loc, yielded);

    maps.append(outputs.size(), identity);
    bool onTensors = isa<TensorType>(outputs[0].getType());
    auto generic = linalg::GenericOp::create(
        outside, loc, onTensors ? TypeRange(outputs) : TypeRange(), inputs,
        outputs, maps, SmallVector(rank, utils::IteratorType::parallel));
    generic.getRegion().push_back(body.release());
    return generic;
  }

  ArrayRef<ReadOp> getReads() const { return reads; }

private:
  /// A tensor, and where the generic's index points into it.
  using Access = std::pair<Value, AffineMap>;

  Value getElement(Access root) {
    SmallVector<Access> stack{root};
    while (!stack.empty()) {
      Access access = stack.back();
      SmallVector<Access> operands = getOperands(access);
      size_t depth = stack.size();
      for (Access operand : llvm::reverse(operands))
        if (!elements.contains(operand))
          stack.push_back(operand);
      if (stack.size() != depth)
        continue;
      if (!elements.contains(access))
        emit(access, operands);
      stack.pop_back();
    }
    return elements.at(root);
  }

  /// What the element is computed from; nothing for an input.
  SmallVector<Access> getOperands(Access access) const {
    auto [value, map] = access;
    if (!isa<TensorType>(value.getType()))
      return {};
    if (auto view = value.getDefiningOp<ViewOp>())
      return {{view.getSource(), view.getMap().compose(map)}};
    SmallVector<Access> operands;
    if (fuseArithmetic && isTensorArithmetic(value.getDefiningOp()))
      for (Value operand : value.getDefiningOp()->getOperands())
        operands.emplace_back(operand, map);
    return operands;
  }

  void emit(Access access, ArrayRef<Access> operands) {
    auto [value, map] = access;
    if (operands.empty()) {
      elements[access] = getInput(access);
      return;
    }
    Operation *op = value.getDefiningOp();
    if (isa<ViewOp>(op)) {
      Value element = elements.at(operands[0]);
      elements[access] = element;
      return;
    }
    IRMapping mapping;
    for (Access operand : operands)
      mapping.map(operand.first, elements.at(operand));
    Operation *scalar = inside.clone(*op, mapping);
    for (auto [tensor, element] :
         llvm::zip_equal(op->getResults(), scalar->getResults())) {
      element.setType(getElementTypeOrSelf(tensor));
      elements[{tensor, map}] = element;
    }
  }

  Value getInput(Access access) {
    auto [value, map] = access;
    if (!isa<TensorType>(value.getType()))
      return value;
    if (TypedAttr constant = getSplatConstant(value))
      return arith::ConstantOp::create(outside, value.getLoc(), constant);
    if (auto read = value.getDefiningOp<ReadOp>()) {
      reads.push_back(read);
      value = read.getBuffer();
    }
    Value &argument = arguments[{value, map}];
    if (!argument) {
      argument =
          body->insertArgument(inputs.size(), getElementTypeOrSelf(value), loc);
      inputs.push_back(value);
      maps.push_back(map);
    }
    return argument;
  }

  std::unique_ptr<Block> body = std::make_unique<Block>();
  OpBuilder outside, inside;
  Location loc;
  bool fuseArithmetic;
  SmallVector<Value> inputs;
  SmallVector<AffineMap> maps;
  SmallVector<ReadOp> reads;
  DenseMap<Access, Value> elements, arguments;
};
} // namespace

/// The generic reads its buffers in the place of the write, so only reads may
/// stand between the two.
static LogicalResult exportWrite(WriteOp write) {
  GenericBuilder builder(write, /*fuseArithmetic=*/true);
  linalg::GenericOp generic =
      builder.build(write.getValues(), write.getBuffers());

  SmallPtrSet<Operation *, 8> fresh;
  for (auto read = write.getState().getDefiningOp<ReadOp>(); read;
       read = read.getState().getDefiningOp<ReadOp>())
    fresh.insert(read);
  if (!generic.hasPureBufferSemantics() ||
      !llvm::all_of(builder.getReads(),
                    [&](ReadOp read) { return fresh.contains(read); }))
    return write.emitOpError(
        "must be computed from scalars and the reads just before it");
  return success();
}

static Value createEmptyLike(OpBuilder &builder, Value tensor) {
  return tensor::EmptyOp::create(
      builder, tensor.getLoc(), tensor.getType(),
      getDynamicSizes(builder, tensor.getLoc(), tensor));
}

static Value exportSplat(OpBuilder &builder, ViewOp view, bool useLinalg) {
  Location loc = view.getLoc();
  // Another dialect's op may need its operand to be a constant.
  auto isForeign = [](Operation *user) {
    return isValueOp(user) && !isa<ViewOp>(user) && !isTensorArithmetic(user) &&
           !isa_and_present<tensor::TensorDialect>(user->getDialect());
  };
  if (useLinalg && llvm::none_of(view->getUsers(), isForeign))
    return linalg::FillOp::create(builder, loc, view.getSource(),
                                  createEmptyLike(builder, view))
        .getResult(0);
  if (TypedAttr constant = getSplatConstant(view);
      constant && view.getSizes().empty())
    return arith::ConstantOp::create(
        builder, loc, DenseElementsAttr::get(view.getType(), constant));
  return tensor::SplatOp::create(builder, loc, view.getSource(), view.getType(),
                                 view.getSizes());
}

static bool isFusable(Operation *op, bool useLinalg) {
  return isInSkeleton(op) &&
         (isa<ViewOp>(op) || (useLinalg && isTensorArithmetic(op)));
}

/// Makes the results of `op` exist as tensors.
static void materialize(Operation *op, bool useLinalg) {
  OpBuilder builder(op);
  auto view = dyn_cast<ViewOp>(op);
  SmallVector<Value> tensors;
  if (view && !isa<TensorType>(view.getSource().getType())) {
    tensors = {exportSplat(builder, view, useLinalg)};
  } else {
    for (Value result : op->getResults())
      tensors.push_back(createEmptyLike(builder, result));
    tensors = GenericBuilder(op, useLinalg)
                  .build(op->getResults(), tensors)
                  .getResults();
  }
  op->replaceUsesWithIf(tensors, [&](OpOperand &use) {
    return !view || !isFusable(use.getOwner(), useLinalg);
  });
}

/// The ops whose results must exist, in program order. A view costs nothing to
/// repeat. Arithmetic fuses into its users if they all end in one generic, and
/// none of them would repeat it by broadcasting.
static SmallVector<Operation *> findMaterialized(ArrayRef<Operation *> ops,
                                                 bool useLinalg) {
  SmallVector<Operation *> materialized;
  DenseMap<Operation *, Operation *> fusedInto;
  for (Operation *op : llvm::reverse(ops)) {
    if (!isFusable(op, useLinalg))
      continue;
    Operation *generic = fusedInto.lookup(*op->user_begin());
    bool isFused = llvm::all_of(op->getUsers(), [&](Operation *user) {
      if (isa<ViewOp>(op))
        return isFusable(user, useLinalg);
      return generic && fusedInto.lookup(user) == generic &&
             user->getBlock() == op->getBlock();
    });
    if (!isa<ViewOp>(op))
      fusedInto[op] = isFused ? generic : op;
    if (!isFused)
      materialized.push_back(op);
  }
  std::reverse(materialized.begin(), materialized.end());
  return materialized;
}

static SmallVector<Operation *> getLiveOps(LambdaOp lambda) {
  eraseDeadValues(lambda.getBody());
  SmallVector<Operation *> ops;
  walkSkeleton(lambda.getBody(), [&](Operation *op) { ops.push_back(op); });
  return ops;
}

LogicalResult superopt::exportTensors(LambdaOp lambda) {
  SmallVector<WriteOp> writes;
  bool useLinalg = lambda.getLinalg();
  for (Operation *op : getLiveOps(lambda)) {
    useLinalg |= isa<LambdaOp>(op->getParentOp()) &&
                 cast<LambdaOp>(op->getParentOp()).getLinalg();
    if (auto write = dyn_cast<WriteOp>(op)) {
      if (failed(exportWrite(write)))
        return failure();
      writes.push_back(write);
    }
    // An estimate becomes an intrinsic, which takes no tensors.
    useLinalg |= isa<ApproxOp>(op) && isElementwiseOnTensors(op);
  }
  llvm::for_each(writes, eraseFromChain);

  for (Operation *op : getLiveOps(lambda)) {
    auto read = dyn_cast<ReadOp>(op);
    if (read && !read.getValue().use_empty())
      return read.emitOpError("must lead only to a write");
    if (read)
      eraseFromChain(read);
  }

  for (Operation *op : findMaterialized(getLiveOps(lambda), useLinalg))
    materialize(op, useLinalg);
  eraseDeadValues(lambda.getBody());
  return success();
}
