//===- ProblemIndex.h - The nodes in and over each class ------------------===//

#ifndef SUPEROPT_LIB_EGRAPH_PROBLEMINDEX_H
#define SUPEROPT_LIB_EGRAPH_PROBLEMINDEX_H

#include "superopt/EGraph/Extraction.h"

#include <numeric>

namespace egraph {

inline constexpr uint32_t none = Extraction::none;

/// Both lists of a class are in the order of the problem's nodes.
class ProblemIndex {
public:
  explicit ProblemIndex(const ExtractionProblem &problem)
      : starts(2 * size_t(problem.numClasses) + 2) {
    auto forEachEntry = [&](auto record) {
      for (uint32_t node = 0; node < problem.nodes.size(); ++node) {
        record(2 * problem.nodes[node].eclass, node);
        for (uint32_t child : problem.nodes[node].children)
          record(2 * child + 1, node);
      }
    };
    forEachEntry([&](size_t list, uint32_t) { ++starts[list + 2]; });
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    nodes.resize(starts.back());
    forEachEntry(
        [&](size_t list, uint32_t node) { nodes[starts[list + 1]++] = node; });
  }

  llvm::ArrayRef<uint32_t> getMembers(uint32_t eclass) const {
    return getList(2 * eclass);
  }
  /// A node is listed once for each of its children that is `eclass`.
  llvm::ArrayRef<uint32_t> getUsers(uint32_t eclass) const {
    return getList(2 * eclass + 1);
  }

private:
  llvm::ArrayRef<uint32_t> getList(size_t list) const {
    return {nodes.data() + starts[list], nodes.data() + starts[list + 1]};
  }

  std::vector<uint32_t> starts, nodes;
};

} // namespace egraph

#endif // SUPEROPT_LIB_EGRAPH_PROBLEMINDEX_H
