//===- FoldViews.cpp - Clearing the way between linalg ops ----------------===//

#include "Fusable.h"
#include "Sizes.h"
#include "Views.h"
#include "superopt/Schedule/Passes.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"

namespace mlir::superopt {
#define GEN_PASS_DEF_SUPEROPTFOLDVIEWS
#include "superopt/Schedule/Passes.h.inc"
} // namespace mlir::superopt

using namespace mlir;
using namespace mlir::superopt;

/// The outputs that are used, and those that the body needs to compute them.
static llvm::BitVector findLiveOutputs(linalg::GenericOp op) {
  Block *body = op.getBody();
  llvm::BitVector live(op.getNumResults());
  SetVector<Value> needed;
  auto revive = [&](unsigned output) {
    live.set(output);
    needed.insert(body->getTerminator()->getOperand(output));
  };
  for (OpResult result : op->getResults())
    if (!result.use_empty())
      revive(result.getResultNumber());
  for (size_t next = 0; next < needed.size(); ++next) {
    Value value = needed[next];
    if (value.getParentBlock() != body)
      continue;
    if (Operation *definition = value.getDefiningOp())
      definition->walk([&](Operation *nested) {
        needed.insert_range(nested->getOperands());
      });
    else if (int64_t position = cast<BlockArgument>(value).getArgNumber();
             position >= op.getNumDpsInputs())
      revive(position - op.getNumDpsInputs());
  }
  return live;
}

/// Frontends take a maximum together with its index, and ignore the index.
static void dropDeadOutputs(linalg::GenericOp op) {
  if (op.getNumResults() < 2 || !isConsumer(op))
    return;
  llvm::BitVector dead = findLiveOutputs(op).flip();
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  SmallVector<Value> outputs = op.getOutputs();
  SmallVector<Value> results = op.getResults();
  unsigned first = op.getNumDpsInputs();
  for (unsigned output : llvm::reverse(llvm::seq(dead.size()))) {
    if (!dead[output])
      continue;
    maps.erase(maps.begin() + first + output);
    outputs.erase(outputs.begin() + output);
    results.erase(results.begin() + output);
  }
  if (dead.all() || dead.none() ||
      !inversePermutation(concatAffineMaps(maps, op.getContext())))
    return;
  OpBuilder builder(op);
  auto smaller = linalg::GenericOp::create(
      builder, op.getLoc(), TypeRange(ValueRange(outputs)), op.getInputs(),
      outputs, maps, op.getIteratorTypesArray());
  smaller.getRegion().takeBody(op.getRegion());
  Block *body = smaller.getBody();
  body->getTerminator()->eraseOperands(dead);
  for (Operation &nested : llvm::make_early_inc_range(llvm::reverse(*body)))
    if (nested.use_empty() && &nested != body->getTerminator())
      nested.erase();
  body->eraseArguments([&](BlockArgument argument) {
    return argument.getArgNumber() >= first &&
           dead[argument.getArgNumber() - first];
  });
  for (auto [result, replacement] : llvm::zip(results, smaller.getResults()))
    result.replaceAllUsesWith(replacement);
  op.erase();
}

/// No view can be taken of a dimension whose static size is 0, so nothing that
/// is empty by its type may be a part of a larger tensor.
static void dropEmptyParts(Operation *op) {
  if (!isa<tensor::ConcatOp, tensor::PadOp>(op) ||
      llvm::none_of(op->getOperands(), isStaticallyEmpty))
    return;
  ImplicitLocOpBuilder builder(op->getLoc(), op);
  auto type = cast<RankedTensorType>(op->getResult(0).getType());
  ReifiedRankedShapedTypeDims shapes;
  if (failed(reifyResultShapes(builder, op, shapes)))
    return;
  SmallVector<Value> sizes;
  for (auto [dim, size] : llvm::enumerate(shapes[0]))
    if (type.isDynamicDim(dim))
      sizes.push_back(
          getValueOrCreateConstantIndexOp(builder, op->getLoc(), size));
  Operation *replacement = nullptr;
  if (auto concat = dyn_cast<tensor::ConcatOp>(op)) {
    auto pieces = llvm::filter_to_vector(concat.getInputs(),
                                         std::not_fn(isStaticallyEmpty));
    if (pieces.empty() || isStaticallyEmpty(concat))
      replacement = tensor::EmptyOp::create(builder, type, sizes);
    else
      replacement =
          tensor::ConcatOp::create(builder, type, concat.getDim(), pieces);
  } else {
    replacement = tensor::GenerateOp::create(builder, type, sizes);
    replacement->getRegion(0).takeBody(op->getRegion(0));
  }
  op->replaceAllUsesWith(replacement);
  op->erase();
}

void superopt::foldViews(func::FuncOp function) {
  if (function.isExternal())
    return;
  function.walk(dropDeadOutputs);
  function.walk(dropEmptyParts);
  moveMapsAcrossSlices(function);
  absorbReshapes(function);
  foldSizes(function);
}

namespace {
struct FoldViews : superopt::impl::SuperoptFoldViewsBase<FoldViews> {
  void runOnOperation() override { foldViews(getOperation()); }
};
} // namespace
