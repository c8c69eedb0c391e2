//===- Roles.h - What a source does with its leaves -----------------------===//

#ifndef SUPEROPT_LIB_NUMERICS_SUMMED_ROLES_H
#define SUPEROPT_LIB_NUMERICS_SUMMED_ROLES_H

#include "TensorTape.h"

namespace mlir::superopt::numerics {

/// The size at which a dynamic dimension is tested. It has many divisors.
constexpr int64_t testedSize = 960;

/// Of one dimension of a node.
struct Role {
  /// The size that the source's types force on it, or else `testedSize`.
  int64_t size = testedSize;
  bool isSummed = false;
  bool isSliced = false;
  /// A node and its dimension of the same size, which a reshape, a slice or a
  /// concatenation computes from other sizes.
  std::optional<std::pair<NodeId, unsigned>> origin;
};

class Roles {
public:
  Roles() = default;
  Roles(const TensorTape &tape, NodeId source);

  Role get(NodeId id, unsigned dim) const {
    auto found = starts.find(id);
    return found == starts.end() ? Role() : roles[found->second + dim];
  }

  /// The contraction of which a leaf holds the weights. Each has at most one
  /// such leaf, so that scaling it keeps the result as large as the data.
  std::optional<NodeId> getWeighted(NodeId leaf) const {
    auto found = weights.find(leaf);
    return found == weights.end() ? std::nullopt : std::optional(found->second);
  }

  /// The least and the greatest element of a constant that is no weight.
  SmallVector<Cell, 2> getExtremes(NodeId id) const {
    return extremes.lookup(id);
  }

private:
  void findWeights(const TensorTape &tape, NodeId contraction);

  DenseMap<NodeId, unsigned> starts;
  std::vector<Role> roles;
  DenseMap<NodeId, NodeId> weights;
  DenseMap<NodeId, SmallVector<Cell, 2>> extremes;
};

} // namespace mlir::superopt::numerics

#endif // SUPEROPT_LIB_NUMERICS_SUMMED_ROLES_H
