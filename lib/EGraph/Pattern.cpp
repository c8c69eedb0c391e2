//===- Pattern.cpp - Patterns and their matches ---------------------------===//

#include "superopt/EGraph/Pattern.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace egraph;
using llvm::ArrayRef;

/// How many nodes a search may try for each match that it may find.
constexpr size_t triesPerMatch = 32;

Pattern::TermId Pattern::addVariable(Filter filter) {
  variables.push_back(terms.size());
  terms.push_back({0, {}, std::move(filter)});
  return variables.back();
}

Pattern::TermId Pattern::addNode(OperatorId op, ArrayRef<TermId> children) {
  nodes.push_back(terms.size());
  terms.push_back({op, {children.begin(), children.end()}, nullptr});
  return nodes.back();
}

/// Backtracks over the pattern's nodes from the last to the first, so that a
/// parent has bound the class of each before its turn.
class Pattern::Matcher {
public:
  Matcher(const Pattern &pattern, const EGraph &graph, size_t limit)
      : pattern(pattern), graph(graph), classes(pattern.terms.size()),
        binders(pattern.terms.size()), matchesLeft(limit) {
    for (TermId node : llvm::reverse(pattern.nodes))
      for (const TermId &child : pattern.terms[node].children)
        if (!binders[child])
          binders[child] = &child;
    matches.op = pattern.terms.back().op;
    matches.numVariables = pattern.variables.size();
    triesLeft = llvm::SaturatingMultiplyAdd<size_t>(
        limit, triesPerMatch, graph.getNumRows(matches.op));
  }

  std::optional<Matches> run() {
    for (uint32_t end = graph.getNumRows(matches.op); root < end; ++root)
      if (!tryNode(pattern.nodes.size() - 1, {matches.op, root}))
        return std::nullopt;
    return std::move(matches);
  }

private:
  /// This and `proceed` return false when the search is to give up.
  bool tryNode(unsigned step, Node node) {
    if (triesLeft-- == 0)
      return false;
    if (!graph.isVisible(node))
      return true;
    const Term &term = pattern.terms[pattern.nodes[step]];
    ArrayRef<ClassId> children = graph.getChildren(node);
    if (bind(term, children, /*swapped=*/false) && !proceed(step))
      return false;
    if (!graph.isCommutative(node.op) || children[0] == children[1])
      return true;
    return !bind(term, children, /*swapped=*/true) || proceed(step);
  }

  bool bind(const Term &term, ArrayRef<ClassId> children, bool swapped) {
    for (unsigned i = 0; i < children.size(); ++i) {
      const TermId &child = term.children[i];
      ClassId id = children[swapped && i < 2 ? 1 - i : i];
      if (binders[child] != &child) {
        if (classes[child] != id)
          return false;
        continue;
      }
      if (const Filter &filter = pattern.terms[child].filter;
          filter && !filter(id))
        return false;
      classes[child] = id;
    }
    return true;
  }

  bool proceed(unsigned finishedStep) {
    if (finishedStep == 0) {
      matches.cells.push_back(root);
      for (TermId variable : pattern.variables)
        matches.cells.push_back(classes[variable]);
      return matchesLeft-- != 0;
    }
    TermId next = pattern.nodes[finishedStep - 1];
    for (Node node : graph.getNodes(classes[next], pattern.terms[next].op))
      if (!tryNode(finishedStep - 1, node))
        return false;
    return true;
  }

  const Pattern &pattern;
  const EGraph &graph;
  /// The class of each term.
  llvm::SmallVector<ClassId> classes;
  /// The use of each term that is met first. The others compare with it.
  llvm::SmallVector<const TermId *> binders;
  uint32_t root = 0;
  size_t matchesLeft, triesLeft;
  Matches matches;
};

std::optional<Matches> Pattern::search(const EGraph &graph,
                                       size_t limit) const {
  assert(!nodes.empty() && nodes.back() == terms.size() - 1 && "no root");
  return Matcher(*this, graph, limit).run();
}
