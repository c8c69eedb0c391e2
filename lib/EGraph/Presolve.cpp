//===- Presolve.cpp - Shrinking an extraction problem ---------------------===//

#include "Presolve.h"
#include "ProblemIndex.h"

#include "llvm/ADT/STLExtras.h"

#include <cmath>

using namespace egraph;
using llvm::ArrayRef;

constexpr unsigned maxSweeps = 32;
/// How many nodes of its class a node is compared with.
constexpr size_t maxRivals = 256;

template <typename Range>
static void sortAndUnique(Range &range) {
  llvm::sort(range);
  range.erase(llvm::unique(range), range.end());
}

Presolved::Presolved(const ExtractionProblem &original, const Extraction &start)
    : problem(original), origins(original.nodes.size()),
      fixed(original.numClasses, none) {
  std::iota(origins.begin(), origins.end(), 0);
  for (ExtractionProblem::Node &node : problem.nodes)
    sortAndUnique(node.children);
  sortAndUnique(problem.roots);
  llvm::erase_if(problem.roots,
                 [&](uint32_t root) { return start.choices[root] == none; });
  removeNodes([&](uint32_t node) {
    return problem.nodes[node].cost > start.cost ||
           llvm::is_contained(problem.nodes[node].children,
                              problem.nodes[node].eclass);
  });
}

size_t Presolved::removeNodes(llvm::function_ref<bool(uint32_t)> condition) {
  size_t before = origins.size(), kept = 0;
  for (uint32_t node = 0; node < before; ++node) {
    if (condition(node))
      continue;
    origins[kept] = origins[node];
    std::swap(problem.nodes[kept++], problem.nodes[node]);
  }
  origins.resize(kept);
  problem.nodes.resize(kept);
  return before - kept;
}

/// Removes the nodes that are in no finite term of a root.
size_t Presolved::removeUseless() {
  ProblemIndex index(problem);
  std::vector<uint32_t> waiting, pending;
  for (auto [id, node] : llvm::enumerate(problem.nodes)) {
    waiting.push_back(node.children.size());
    if (node.children.empty())
      pending.push_back(node.eclass);
  }
  std::vector<bool> computable(problem.numClasses);
  for (size_t i = 0; i < pending.size(); ++i) {
    if (computable[pending[i]])
      continue;
    computable[pending[i]] = true;
    for (uint32_t user : index.getUsers(pending[i]))
      if (--waiting[user] == 0)
        pending.push_back(problem.nodes[user].eclass);
  }

  std::vector<bool> reached(problem.numClasses);
  pending = problem.roots;
  for (size_t i = 0; i < pending.size(); ++i) {
    if (reached[pending[i]])
      continue;
    reached[pending[i]] = true;
    for (uint32_t node : index.getMembers(pending[i]))
      if (waiting[node] == 0)
        llvm::append_range(pending, problem.nodes[node].children);
  }
  return removeNodes([&](uint32_t node) {
    return waiting[node] != 0 || !reached[problem.nodes[node].eclass];
  });
}

/// Removes a node if another of its class costs no more and needs no more.
size_t Presolved::removeDominated() {
  ProblemIndex index(problem);
  std::vector<bool> dominated(problem.nodes.size());
  auto getRank = [&](uint32_t id) {
    const ExtractionProblem::Node &node = problem.nodes[id];
    return std::tuple(node.cost, node.children.size(), id);
  };
  for (uint32_t eclass = 0; eclass < problem.numClasses; ++eclass) {
    llvm::SmallVector<uint32_t> members(index.getMembers(eclass)), rivals;
    llvm::sort(members,
               [&](uint32_t a, uint32_t b) { return getRank(a) < getRank(b); });
    for (uint32_t node : members) {
      dominated[node] = llvm::any_of(rivals, [&](uint32_t rival) {
        return llvm::includes(problem.nodes[node].children,
                              problem.nodes[rival].children);
      });
      if (!dominated[node] && rivals.size() < maxRivals)
        rivals.push_back(node);
    }
  }
  return removeNodes([&](uint32_t node) { return dominated[node]; });
}

/// Moves what every node of a class costs to whoever must pay it: to `paid` for
/// a class that is always needed, and to its users if they are of one class.
void Presolved::shiftCosts() {
  ProblemIndex index(problem);
  std::vector<bool> isRoot(problem.numClasses);
  for (uint32_t root : problem.roots)
    isRoot[root] = true;
  for (size_t i = 0; i < problem.roots.size(); ++i) {
    ArrayRef<uint32_t> members = index.getMembers(problem.roots[i]);
    if (members.empty())
      continue;
    for (uint32_t child : problem.nodes[members.front()].children) {
      auto needsChild = [&](uint32_t node) {
        return llvm::binary_search(problem.nodes[node].children, child);
      };
      if (!isRoot[child] && llvm::all_of(members, needsChild)) {
        isRoot[child] = true;
        problem.roots.push_back(child);
      }
    }
  }
  llvm::sort(problem.roots);

  for (uint32_t eclass = 0; eclass < problem.numClasses; ++eclass) {
    ArrayRef<uint32_t> members = index.getMembers(eclass);
    ArrayRef<uint32_t> users = index.getUsers(eclass);
    auto isOfFirstParent = [&](uint32_t user) {
      return problem.nodes[user].eclass == problem.nodes[users.front()].eclass;
    };
    if (members.empty() ||
        !(isRoot[eclass] || llvm::all_of(users, isOfFirstParent)))
      continue;
    double least = INFINITY;
    for (uint32_t node : members)
      least = std::min(least, problem.nodes[node].cost);
    for (uint32_t node : members)
      problem.nodes[node].cost -= least;
    if (isRoot[eclass])
      paid += least;
    else
      for (uint32_t user : users)
        problem.nodes[user].cost += least;
  }
}

/// Decides the classes that can be had for nothing, and takes them out.
size_t Presolved::fixFreeClasses() {
  ProblemIndex index(problem);
  std::vector<uint32_t> waiting, ready;
  for (auto [id, node] : llvm::enumerate(problem.nodes)) {
    waiting.push_back(node.children.size());
    if (node.children.empty())
      ready.push_back(id);
  }
  auto isFixed = [&](uint32_t eclass) { return fixed[eclass] != none; };
  for (size_t i = 0; i < ready.size(); ++i) {
    const ExtractionProblem::Node &node = problem.nodes[ready[i]];
    if (node.cost != 0 || isFixed(node.eclass))
      continue;
    fixed[node.eclass] = origins[ready[i]];
    for (uint32_t user : index.getUsers(node.eclass))
      if (--waiting[user] == 0)
        ready.push_back(user);
  }
  llvm::erase_if(problem.roots, isFixed);
  for (ExtractionProblem::Node &node : problem.nodes)
    llvm::erase_if(node.children, isFixed);
  return removeNodes(
      [&](uint32_t node) { return isFixed(problem.nodes[node].eclass); });
}

void Presolved::simplify() {
  for (unsigned sweep = 0; sweep < maxSweeps; ++sweep) {
    size_t removed = removeUseless();
    shiftCosts();
    removed += fixFreeClasses();
    removed += removeDominated();
    if (removed == 0)
      return;
  }
}

std::vector<uint32_t> Presolved::restore(ArrayRef<uint32_t> choices) const {
  std::vector<uint32_t> restored = fixed;
  for (auto [eclass, node] : llvm::enumerate(choices))
    if (node != none)
      restored[eclass] = origins[node];
  return restored;
}
