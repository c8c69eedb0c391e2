//===- WrapBlock.cpp - The ops of a block in a lambda ---------------------===//

#include "WrapBlock.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/RegionKindInterface.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::rvsdg;

/// Whether each value of `block` is defined before its uses there, as it need
/// not be in a graph region or an unreachable block.
static bool isInProgramOrder(Block &block) {
  return llvm::all_of(block, [&](Operation &op) {
    return llvm::all_of(op.getUsers(), [&](Operation *user) {
      Operation *ancestor = block.findAncestorOpInBlock(*user);
      return !ancestor || op.isBeforeInBlock(ancestor);
    });
  });
}

static LambdaOp wrapBlock(Block &block) {
  Operation *terminator = block.mightHaveTerminator() ? &block.back() : nullptr;
  auto end = terminator ? terminator->getIterator() : block.end();
  auto *body = new Block;
  body->getOperations().splice(body->end(), block.getOperations(),
                               block.begin(), end);

  SmallVector<Value> outputs;
  if (terminator)
    outputs = terminator->getOperands();
  size_t numPassed = outputs.size();
  auto escapes = [&](OpOperand &use) {
    return use.getOwner() != terminator &&
           !body->findAncestorOpInBlock(*use.getOwner());
  };
  for (Operation &op : *body)
    for (Value result : op.getResults())
      if (llvm::any_of(result.getUses(), escapes))
        outputs.push_back(result);

  OpBuilder builder = OpBuilder::atBlockBegin(&block);
  auto lambda = LambdaOp::create(builder, block.getParent()->getLoc(),
                                 TypeRange(ValueRange(outputs)));
  lambda.getBody().push_back(body);
  if (terminator)
    terminator->setOperands(lambda.getOutputs().take_front(numPassed));
  for (size_t index : llvm::seq(numPassed, outputs.size()))
    outputs[index].replaceUsesWithIf(lambda.getResult(index), escapes);
  builder.setInsertionPointToEnd(body);
  YieldOp::create(builder, lambda.getLoc(), outputs);
  return lambda;
}

static void unwrap(LambdaOp lambda) {
  Block &body = lambda.getBody().front();
  lambda->replaceAllUsesWith(body.back().getOperands());
  body.back().erase();
  lambda->getBlock()->getOperations().splice(lambda->getIterator(),
                                             body.getOperations());
  lambda.erase();
}

SmallVector<LambdaOp> superopt::wrapBlocks(Region &region) {
  SmallVector<LambdaOp> lambdas;
  for (Block &block : region)
    if (!block.empty() && isInProgramOrder(block))
      lambdas.push_back(wrapBlock(block));
  return lambdas;
}

static bool isValid(Operation &op) {
  return succeeded(op.getName().verifyInvariants(&op)) &&
         succeeded(op.getName().verifyRegionInvariants(&op));
}

SmallVector<LambdaOp> superopt::wrapBlocksOf(Operation *op) {
  // A named linalg op is its body, and a graph has no order to keep. The body
  // of an atomic may hold only ops that declare no effects, unlike an
  // e-graph's.
  auto kinds = dyn_cast<RegionKindInterface>(op);
  if (op->hasTrait<OpTrait::SymbolTable>() ||
      isa<memref::GenericAtomicRMWOp>(op) ||
      (isa<linalg::LinalgOp>(op) && !isa<linalg::GenericOp, linalg::MapOp>(op)))
    return {};
  SmallVector<LambdaOp> lambdas;
  for (Region &region : op->getRegions()) {
    bool isTrivial = llvm::all_of(region, [](Block &block) {
      return block.without_terminator().empty();
    });
    if (!isTrivial &&
        (!kinds || kinds.hasSSADominance(region.getRegionNumber())))
      llvm::append_range(lambdas, wrapBlocks(region));
  }
  for (LambdaOp lambda : lambdas)
    for (auto index :
         llvm::make_early_inc_range(lambda.getBody().getOps<linalg::IndexOp>()))
      index->moveBefore(lambda);

  auto holdsValidOps = [](LambdaOp lambda) {
    return llvm::all_of(lambda.getBody().front(), isValid);
  };
  if (lambdas.empty() || (isValid(*op) && llvm::all_of(lambdas, holdsValidOps)))
    return lambdas;
  llvm::for_each(lambdas, unwrap);
  return {};
}
