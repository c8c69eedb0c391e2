//===- FusionPlan.h - Which maps are inlined, and where -------------------===//

#ifndef SUPEROPT_LIB_SCHEDULE_FUSIONPLAN_H
#define SUPEROPT_LIB_SCHEDULE_FUSIONPLAN_H

#include "Fusable.h"
#include "superopt/Target/Target.h"

namespace mlir::superopt {

/// An array, and the element of it that belongs to each point of a group.
using Element = std::pair<Value, AffineMap>;

/// One evaluation of a map's body within a group.
struct Member {
  linalg::GenericOp op;
  /// From the group's loops to those of `op`.
  AffineMap loops;
  /// Whether its outputs are outputs of the group.
  bool isStored;
};

/// Ops that become one, in the place and with the loops of the first member.
/// All others are maps.
struct FusionGroup {
  /// Consumers come before their producers.
  SmallVector<Member> members;

  linalg::GenericOp getAnchor() const { return members.front().op; }
};

/// Groups the fusable maps and the consumers of `block`, last group first. A
/// map whose outputs are never read is in none. Each temporary must have one
/// writer at most.
std::vector<FusionGroup> planFusion(Block &block, const Target &target);

/// Whether the target is a GPU that does `work` additions in far less time than
/// a launch takes.
bool isLessThanLaunch(double work, const Target &target);

/// Turns into maps the small products of few terms that could then share a
/// kernel with another product. Returns whether there were any.
bool unrollShortProducts(Operation *root, const Target &target);

/// Carries out the plan for each block under `root`.
void fuseMaps(Operation *root, const Target &target);

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_SCHEDULE_FUSIONPLAN_H
