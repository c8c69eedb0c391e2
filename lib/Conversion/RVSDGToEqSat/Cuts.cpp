//===- Cuts.cpp - Where a long summed computation is split ----------------===//

#include "Cuts.h"

#include "superopt/Dialect/RVSDG/IR/Skeleton.h"
#include "superopt/Dialect/RVSDG/IR/Values.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::rvsdg;

/// A part has at least this many ops that compute. It ends where a single value
/// leads on, or after many more wherever it can.
constexpr unsigned minPartSize = 20, maxPartSize = 128;

/// Whether little is lost if no rule looks through `op`: its value is shared or
/// comes from a function. So a chain of products is never cut.
static bool isSeam(Operation *op) {
  return isa<math::MathDialect>(op->getDialect()) ||
         !llvm::all_equal(op->getUsers());
}

DenseSet<Operation *> superopt::findCuts(LambdaOp lambda,
                                         const DenseSet<Operation *> &islands) {
  // Only what follows a sum is judged by a rule that parts can share.
  llvm::SetVector<Operation *> summed;
  unsigned remaining = 0;
  walkSkeleton(lambda.getBody(), [&](Operation *op) {
    if (islands.contains(op) &&
        (isa<ReduceOp, ContractOp>(op) ||
         llvm::any_of(op->getOperands(), [&](Value operand) {
           return summed.contains(operand.getDefiningOp());
         }))) {
      summed.insert(op);
      remaining += !isRearrangement(op);
    }
  });

  DenseSet<Operation *> cuts;
  // The ops since the last cut that have uses ahead, and how many.
  DenseMap<Operation *, unsigned> live;
  unsigned size = 0;
  for (Operation *op : summed) {
    for (Value operand : op->getOperands())
      if (auto found = live.find(operand.getDefiningOp());
          found != live.end() && --found->second == 0)
        live.erase(found);
    if (unsigned uses = llvm::count_if(op->getUsers(), [&](Operation *user) {
          return summed.contains(user);
        }))
      live[op] = uses;
    size += !isRearrangement(op);
    remaining -= !isRearrangement(op);
    if (std::min(size, remaining) >= minPartSize && isSeam(op) &&
        (live.size() <= 1 || size >= maxPartSize)) {
      cuts.insert_range(llvm::make_first_range(live));
      live.clear();
      size = 0;
    }
  }
  return cuts;
}
