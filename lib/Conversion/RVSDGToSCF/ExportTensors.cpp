//===- ExportTensors.cpp - Tensor values as linalg ops --------------------===//

#include "ExportTensors.h"
#include "GenericBuilder.h"
#include "NamedOps.h"

#include "superopt/Dialect/RVSDG/IR/Skeleton.h"
#include "superopt/Dialect/RVSDG/IR/Values.h"
#include "superopt/Dialect/RVSDG/IR/Views.h"
#include "superopt/Dialect/Superopt/IR/Superopt.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::rvsdg;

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

static Value exportSplat(OpBuilder &builder, ViewOp view, bool useLinalg) {
  Location loc = view.getLoc();
  // Another dialect's op may need its operand to be a constant.
  auto isForeign = [](Operation *user) {
    return isValueOp(user) && !isa<ViewOp, ReduceOp, ContractOp>(user) &&
           !isTensorArithmetic(user) &&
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

/// The tensor that `result` accumulates into.
static Value createInit(OpBuilder &builder, Value init, Value result) {
  if (isa<TensorType>(init.getType()))
    return init;
  return linalg::FillOp::create(builder, result.getLoc(), init,
                                createEmptyLike(builder, result))
      .getResult(0);
}

namespace {
class Exporter {
public:
  Exporter(ArrayRef<Operation *> ops, bool useLinalg)
      : ops(ops), useLinalg(useLinalg) {}

  void run() {
    for (Operation *op : findMaterialized())
      materialize(op);
  }

private:
  bool isElementwise(Operation *op) const {
    return op && isInSkeleton(op) &&
           (isa<ViewOp>(op) || (useLinalg && isTensorArithmetic(op)));
  }

  /// Whether the user can compute this operand as it goes.
  bool isFusable(OpOperand &use) const {
    return isa<ReduceOp>(use.getOwner()) ? use.getOperandNumber() == 0
                                         : isElementwise(use.getOwner());
  }

  /// Whether the users of `op` had better each read its narrower operand.
  bool isRepeatedExtension(Operation *op) const {
    return isa<arith::ExtFOp, arith::ExtSIOp, arith::ExtUIOp>(op) &&
           llvm::all_of(op->getUses(), [&](OpOperand &use) {
             return isFusable(use) && !isa<ViewOp>(use.getOwner());
           });
  }

  DenseSet<Operation *> findInflated() const;
  SmallVector<Operation *> findMaterialized() const;
  SmallVector<Value> createTensors(Operation *op) const;
  void materialize(Operation *op) const;

  ArrayRef<Operation *> ops;
  bool useLinalg;
};
} // namespace

/// The ops whose results are larger than all that they are computed from.
DenseSet<Operation *> Exporter::findInflated() const {
  DenseSet<Operation *> inflated;
  auto isInflated = [&](Value value) {
    return inflated.contains(value.getDefiningOp());
  };
  for (Operation *op : ops) {
    auto view = dyn_cast<ViewOp>(op);
    if (view ? ViewShape{view.getMap(), view.getSource().getType(),
                         view.getType()}
                   .broadcasts()
             : isElementwise(op) && llvm::all_of(op->getOperands(), isInflated))
      inflated.insert(op);
  }
  return inflated;
}

/// The ops whose results must exist, in program order. A view costs nothing to
/// repeat. Arithmetic fuses into its users if they all end in one generic, and
/// none of them would repeat it by broadcasting. Several reductions each repeat
/// work on broadcasts, whose result might not fit into memory.
SmallVector<Operation *> Exporter::findMaterialized() const {
  SmallVector<Operation *> materialized;
  DenseSet<Operation *> inflated = findInflated();
  DenseMap<Operation *, Operation *> fusedInto;
  for (Operation *op : llvm::reverse(ops)) {
    if (isa<ReduceOp, ContractOp>(op)) {
      fusedInto[op] = op;
      materialized.push_back(op);
    }
    if (!isElementwise(op))
      continue;
    Operation *generic = fusedInto.lookup(*op->user_begin());
    bool isFused = llvm::all_of(op->getUses(), [&](OpOperand &use) {
      if (isa<ViewOp>(op) || !isFusable(use))
        return isFusable(use);
      Operation *other = fusedInto.lookup(use.getOwner());
      return other && use.getOwner()->getBlock() == op->getBlock() &&
             (inflated.contains(op) && isa<ReduceOp>(other)
                  ? isa_and_present<ReduceOp>(generic)
                  : other == generic);
    });
    if (!isFused && isRepeatedExtension(op))
      continue;
    if (!isa<ViewOp>(op))
      fusedInto[op] = isFused ? generic : op;
    if (!isFused)
      materialized.push_back(op);
  }
  std::reverse(materialized.begin(), materialized.end());
  return materialized;
}

SmallVector<Value> Exporter::createTensors(Operation *op) const {
  OpBuilder builder(op);
  if (auto contract = dyn_cast<ContractOp>(op))
    return {createProduct(builder, contract,
                          createInit(builder, contract.getInit(), contract))};
  if (auto reduce = dyn_cast<ReduceOp>(op)) {
    Value init = createInit(builder, reduce.getInit(), reduce);
    ViewShape kept{reduce.getResultMap(), reduce.getType(),
                   reduce.getSource().getType()};
    if (!isElementwise(reduce.getSource().getDefiningOp()) && !kept.casts())
      return {createReduction(builder, reduce, init)};
    return GenericBuilder(op, useLinalg).build(reduce, init).getResults();
  }
  if (auto view = dyn_cast<ViewOp>(op)) {
    if (!isa<TensorType>(view.getSource().getType()))
      return {exportSplat(builder, view, useLinalg)};
    if (Value named = createNamedView(builder, view))
      return {named};
  }
  SmallVector<Value> empties;
  for (Value result : op->getResults())
    empties.push_back(createEmptyLike(builder, result));
  return GenericBuilder(op, useLinalg)
      .build(op->getResults(), empties)
      .getResults();
}

/// Makes the results of `op` exist as tensors.
void Exporter::materialize(Operation *op) const {
  op->replaceUsesWithIf(createTensors(op), [&](OpOperand &use) {
    return !isa<ViewOp>(op) || !isFusable(use);
  });
}

static SmallVector<Operation *> getLiveOps(LambdaOp lambda) {
  eraseDeadValues(lambda.getBody());
  SmallVector<Operation *> ops;
  walkSkeleton(lambda.getBody(), [&](Operation *op) { ops.push_back(op); });
  return ops;
}

void superopt::exportValues(LambdaOp lambda) {
  SmallVector<Operation *> ops = getLiveOps(lambda);
  bool useLinalg = llvm::any_of(ops, [](Operation *op) {
    auto parent = dyn_cast<LambdaOp>(op->getParentOp());
    // An estimate becomes an intrinsic, which takes no tensors.
    return (parent && parent.getLinalg()) ||
           (isa<ApproxOp>(op) && isElementwiseOnTensors(op));
  });
  Exporter(ops, useLinalg).run();
  eraseDeadValues(lambda.getBody());
}

LogicalResult superopt::exportTensors(LambdaOp lambda) {
  SmallVector<WriteOp> writes;
  for (Operation *op : getLiveOps(lambda)) {
    if (auto write = dyn_cast<WriteOp>(op)) {
      if (failed(exportWrite(write)))
        return failure();
      writes.push_back(write);
    }
  }
  llvm::for_each(writes, eraseFromChain);

  for (Operation *op : getLiveOps(lambda)) {
    auto read = dyn_cast<ReadOp>(op);
    if (read && !read.getValue().use_empty())
      return read.emitOpError("must lead only to a write");
    if (read)
      eraseFromChain(read);
  }
  exportValues(lambda);
  return success();
}
