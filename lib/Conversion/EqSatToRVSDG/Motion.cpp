//===- Motion.cpp - Remarks on ops that changed their region --------------===//

#include "Motion.h"

#include "superopt/Dialect/RVSDG/IR/Skeleton.h"
#include "superopt/Dialect/RVSDG/IR/Values.h"
#include "superopt/Support/Remarks.h"

using namespace mlir;
using namespace mlir::superopt;

static StringRef describeMotion(Operation *source, Operation *op) {
  if (source->getBlock() == op->getBlock())
    return "";
  if (source->getBlock()->findAncestorOpInBlock(*op))
    return "Sunk";
  if (!op->getBlock()->findAncestorOpInBlock(*source))
    return "";
  while (source->getBlock() != op->getBlock()) {
    source = rvsdg::getSkeletonParent(source);
    if (!isa<rvsdg::GammaOp>(source))
      return "Hoisted";
  }
  return "MergedArms";
}

void superopt::reportMotion(rvsdg::LambdaOp lambda, const Skeleton &skeleton) {
  if (!lambda.getContext()->getRemarkEngine())
    return;
  // Null where several source ops share a name and a location.
  DenseMap<std::pair<Location, OperationName>, Operation *> sources;
  SmallVector<Operation *> created;
  rvsdg::walkSkeleton(lambda.getBody(), [&](Operation *op) {
    if (!rvsdg::isValueOp(op) || op->getNumOperands() == 0)
      return;
    if (!skeleton.getScope(op))
      return created.push_back(op);
    auto [entry, isNew] =
        sources.try_emplace({op->getLoc(), op->getName()}, op);
    if (!isNew)
      entry->second = nullptr;
  });
  for (Operation *op : created)
    if (Operation *source = sources.lookup({op->getLoc(), op->getName()}))
      if (StringRef motion = describeMotion(source, op); !motion.empty())
        Remark::passed(op, motion);
}
