//===- Scopes.cpp - Where in the skeleton a value is available ------------===//

#include "Scopes.h"

#include "superopt/Dialect/EqSat/IR/EqSat.h"
#include "superopt/Dialect/RVSDG/IR/Values.h"

using namespace mlir;
using namespace mlir::superopt;

static bool isLoop(Operation *op) {
  return isa<rvsdg::ForOp, rvsdg::ThetaOp>(op);
}

Skeleton::Skeleton(rvsdg::LambdaOp lambda) {
  number(lambda.getBody().front(), /*loopDepth=*/0);
}

void Skeleton::number(Block &block, unsigned loopDepth) {
  for (Operation &op : block) {
    scopes[&op] = {next, next, loopDepth};
    // Values that are bound in one place have one scope.
    if (!isa<eqsat::BindOp, eqsat::GraphOp>(op))
      ++next;
    if (rvsdg::isStructural(&op))
      for (Region &region : op.getRegions())
        number(region.front(), loopDepth + isLoop(&op));
  }
  for (Operation &op : block)
    scopes[&op].end = next;
}

std::optional<Scope> Skeleton::getScope(Operation *op) const {
  auto found = scopes.find(op);
  return found == scopes.end() ? std::nullopt : std::optional(found->second);
}

Operation *Skeleton::findCommonPoint(Operation *a, Operation *b) {
  llvm::SmallDenseMap<Block *, Operation *> aroundB;
  for (; !isa<rvsdg::LambdaOp>(b); b = b->getParentOp())
    aroundB[b->getBlock()] = b;
  while (!aroundB.contains(a->getBlock()))
    a = a->getParentOp();
  b = aroundB[a->getBlock()];
  return b->isBeforeInBlock(a) ? b : a;
}

Operation *Skeleton::hoist(Operation *point, const Scope &scope) const {
  for (Operation *parent = point->getParentOp();
       !isa<rvsdg::LambdaOp>(parent) && scope.contains(scopes.at(parent));
       parent = parent->getParentOp())
    if (isLoop(parent))
      point = parent;
  return point;
}
