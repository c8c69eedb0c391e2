//===- Pattern.h - Patterns and their matches -----------------------------===//

#ifndef SUPEROPT_EGRAPH_PATTERN_H
#define SUPEROPT_EGRAPH_PATTERN_H

#include "superopt/EGraph/EGraph.h"

#include "llvm/ADT/SmallVector.h"

#include <functional>
#include <optional>

namespace egraph {

/// The matches of one pattern. They are valid until the next rebuild.
class Matches {
public:
  size_t size() const { return cells.size() / (numVariables + 1); }
  Node getRoot(size_t match) const {
    return {op, cells[match * (numVariables + 1)]};
  }
  /// The class of each variable, in the order in which they were added.
  llvm::ArrayRef<ClassId> getBindings(size_t match) const {
    return {cells.data() + match * (numVariables + 1) + 1, numVariables};
  }

private:
  friend class Pattern;
  OperatorId op = 0;
  size_t numVariables = 0;
  std::vector<uint32_t> cells;
};

/// A term with variables, built from the leaves up. The node added last is the
/// root, and every other term is under it.
class Pattern {
public:
  using TermId = unsigned;
  using Filter = std::function<bool(ClassId)>;

  /// A variable matches any class that `filter` admits, and the same class at
  /// each of its uses.
  TermId addVariable(Filter filter = nullptr);
  /// A node is used once.
  TermId addNode(OperatorId op, llvm::ArrayRef<TermId> children);

  /// Finds all matches in a rebuilt graph. Gives up, with nothing, if there are
  /// more than `limit` or if the search takes as long as that many would.
  std::optional<Matches> search(const EGraph &graph, size_t limit) const;

private:
  class Matcher;
  struct Term {
    OperatorId op;
    llvm::SmallVector<TermId, 3> children;
    Filter filter;
  };
  std::vector<Term> terms;
  llvm::SmallVector<TermId> variables, nodes;
};

} // namespace egraph

#endif // SUPEROPT_EGRAPH_PATTERN_H
