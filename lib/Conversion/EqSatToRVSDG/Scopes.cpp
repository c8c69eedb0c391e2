//===- Scopes.cpp - Where in the skeleton a value is available ------------===//

#include "Scopes.h"

#include "superopt/Dialect/EqSat/IR/EqSat.h"
#include "superopt/Dialect/RVSDG/IR/Skeleton.h"

using namespace mlir;
using namespace mlir::superopt;

/// The guess for a loop whose bounds are not constants.
constexpr double estimatedTrips = 16;
/// Frequencies stay within this factor of 1, so that sums of costs keep digits.
constexpr double maxFrequency = 1e9;

/// How often each region of `op` runs when `op` does.
static double countRuns(Operation *op) {
  if (isa<rvsdg::GammaOp>(op))
    return 1.0 / op->getNumRegions();
  auto loop = dyn_cast<rvsdg::ForOp>(op);
  std::optional<uint64_t> trips = loop ? loop.getTripCount() : std::nullopt;
  return trips ? std::max<double>(*trips, 1) : estimatedTrips;
}

Skeleton::Skeleton(rvsdg::LambdaOp lambda) {
  number(lambda.getBody().front(), /*frequency=*/1);
}

void Skeleton::number(Block &block, double frequency) {
  for (Operation &op : block) {
    scopes[&op] = {next, next, frequency};
    // Values that are bound in one place have one scope.
    if (!isa<eqsat::BindOp, eqsat::GraphOp>(op))
      ++next;
    for (Region *region : rvsdg::getSkeletonRegions(&op))
      number(region->front(), std::clamp(frequency * countRuns(&op),
                                         1 / maxFrequency, maxFrequency));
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
  for (; b; b = rvsdg::getSkeletonParent(b))
    aroundB[b->getBlock()] = b;
  while (!aroundB.contains(a->getBlock()))
    a = rvsdg::getSkeletonParent(a);
  b = aroundB[a->getBlock()];
  return b->isBeforeInBlock(a) ? b : a;
}

Operation *Skeleton::hoist(Operation *point, const Scope &scope) const {
  for (Operation *parent = rvsdg::getSkeletonParent(point);
       parent && scope.contains(scopes.at(parent));
       parent = rvsdg::getSkeletonParent(parent))
    if (!isa<rvsdg::GammaOp>(parent))
      point = parent;
  return point;
}
