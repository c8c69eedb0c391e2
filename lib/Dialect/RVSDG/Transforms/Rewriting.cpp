//===- Rewriting.cpp - Shared by the passes on rvsdg regions --------------===//

#include "Rewriting.h"

#include "superopt/Support/Remarks.h"

#include "mlir/IR/Matchers.h"
#include "mlir/IR/PatternMatch.h"

using namespace mlir;
using namespace mlir::superopt;

void rvsdg::recordGain(Operation *op, StringRef name) {
  Remark::passed(op, name);
  op->getParentOfType<LambdaOp>().markImproved();
}

void rvsdg::recordCleanup(Operation *op, StringRef name) {
  auto lambda = op->getParentOfType<LambdaOp>();
  if (lambda.getOriginal().empty() || lambda.getOriginal().hasOneBlock())
    return recordGain(op, name);
  lambda.setSettled(false);
}

SmallVector<Value> rvsdg::inlineRegion(Region &region, Operation *op,
                                       ValueRange arguments) {
  Operation *yield = region.front().getTerminator();
  IRRewriter(op).inlineBlockBefore(&region.front(), op, arguments);
  SmallVector<Value> yielded(yield->getOperands());
  yield->erase();
  return yielded;
}

Operation *rvsdg::recreate(Operation *op, ValueRange operands,
                           TypeRange resultTypes) {
  OperationState state(op->getLoc(), op->getName(), operands, resultTypes,
                       op->getAttrs());
  for (Region &region : op->getRegions())
    state.addRegion()->takeBody(region);
  return OpBuilder(op).create(state);
}

bool rvsdg::isDefinedOutside(Value value, Operation *op) {
  return !op->isAncestor(value.getParentBlock()->getParentOp());
}

bool rvsdg::isSameValue(Value a, Value b) {
  Attribute first, second;
  return a == b ||
         (a.getType() == b.getType() && matchPattern(a, m_Constant(&first)) &&
          matchPattern(b, m_Constant(&second)) && first == second);
}
