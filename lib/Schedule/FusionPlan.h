//===- FusionPlan.h - Which maps become one -------------------------------===//

#ifndef SUPEROPT_LIB_SCHEDULE_FUSIONPLAN_H
#define SUPEROPT_LIB_SCHEDULE_FUSIONPLAN_H

#include "superopt/Target/Target.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::superopt {

/// One evaluation of a map's body within a group.
struct Member {
  linalg::GenericOp op;
  /// From the group's loops to those of `op`.
  AffineMap loops;
  /// Whether its outputs are outputs of the group.
  bool isStored;
};

/// Maps that become one, in the place and with the loops of the first member.
struct FusionGroup {
  /// Consumers come before their producers.
  SmallVector<Member> members;
  /// The cost of the work that is done more often than in the source.
  double repeatedCost = 0;

  linalg::GenericOp getAnchor() const { return members.front().op; }
};

/// Whether `op` is a map without effects that does not read its outputs.
bool isFusable(Operation *op);

/// Whether `memref` is a local buffer that only fusable maps of its own block
/// touch.
bool isTemporary(Value memref);

/// The value through which later ops read an output of a map.
Value getOutput(linalg::GenericOp op, unsigned position);

/// Groups the fusable maps of `block`, last group first. A map whose outputs
/// are never read is in none. Each temporary must have one writer at most.
std::vector<FusionGroup> planFusion(Block &block, const Target &target);

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_SCHEDULE_FUSIONPLAN_H
