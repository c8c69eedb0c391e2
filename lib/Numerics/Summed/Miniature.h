//===- Miniature.h - A tape's nodes on data that repeat -------------------===//

#ifndef SUPEROPT_LIB_NUMERICS_SUMMED_MINIATURE_H
#define SUPEROPT_LIB_NUMERICS_SUMMED_MINIATURE_H

#include "Axis.h"
#include "Roles.h"

namespace mlir::superopt::numerics {

/// How many elements of a leaf differ along a dimension.
struct Periods {
  int64_t summed, other;
  /// Whether constants keep all their elements, as folding them needs.
  bool wholeConstants;
  /// The size of a dynamic dimension that is summed.
  int64_t dynamicLength = testedSize;
};

/// Positions among the stored elements of a tensor.
using Offsets = std::vector<uint32_t>;

/// Which elements a node stores, and which of its operands' each is made of.
struct Layout {
  Axes axes;
  /// The loops that a sum runs for each element.
  Axes summed;
  /// The value of an integer that is known without data, such as a size.
  std::optional<int64_t> number;

  /// For each operand, where each element reads it. A rearrangement has one
  /// list, into its operands end to end.
  SmallVector<Offsets, 3> offsets;
  /// For each term of a sum, what it adds to the offset of each factor, and how
  /// many terms it stands for.
  SmallVector<Offsets, 2> termOffsets;
  std::vector<double> weights;

  size_t size() const { return countStored(axes); }
};

class Miniature {
public:
  Miniature(const TensorTape &tape, const Roles &roles, AxisTable &table,
            Periods periods)
      : tape(tape), roles(roles), table(table), periods(periods) {}

  /// Finds the axes of all that `root` needs, and returns the work of
  /// evaluating it once, in about nanoseconds.
  llvm::Expected<double> add(NodeId root);

  /// The layout of a node that was added, without its offsets.
  const Layout &getAxes(NodeId id) const { return *layouts[id]; }
  /// The same with them.
  const Layout &getLayout(NodeId id);

  /// Axes in which two nodes can be compared, and where each is read.
  llvm::Expected<Layout> align(NodeId a, NodeId b);

  const TensorTape &tape;
  const Roles &roles;
  AxisTable &table;
  const Periods periods;

private:
  /// Finds the axes of all that `root` needs.
  LogicalResult findAllAxes(NodeId root);
  /// The size of an input in a dynamic dimension.
  int64_t findSize(NodeId input, const Role &role);
  LogicalResult findAxes(NodeId id, Layout &layout);
  LogicalResult findLoops(const Node &node, Layout &layout);
  LogicalResult rearrange(const Node &node, Layout &layout);
  Offsets locateRearranged(const Node &node, const Layout &layout) const;
  /// Refines `axis`, which may be null, by `other`.
  LogicalResult merge(const Axis *&axis, const Axis *other);
  /// The `statics` of a node with the dynamic ones filled in, if all are known.
  std::optional<SmallVector<int64_t>> resolve(const Node &node) const;

  std::deque<std::optional<Layout>> layouts;
  /// The inputs that have looked for their sizes, which may depend on them.
  DenseSet<std::pair<NodeId, NodeId>> sized;
};

/// Calls `visit` with the first index that each stored element stands for.
void forEachStored(ArrayRef<const Axis *> axes,
                   function_ref<void(ArrayRef<int64_t>)> visit);

} // namespace mlir::superopt::numerics

#endif // SUPEROPT_LIB_NUMERICS_SUMMED_MINIATURE_H
