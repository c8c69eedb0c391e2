//===- Landmarks.cpp - Lower bounds on the cost of an extraction ----------===//
//
// Extraction is planning without deletions: a node is an action that achieves
// its class once its children are achieved. So the planners' LM-cut bound
// applies. It finds a set of nodes of which every choice has one, charges the
// least cost in the set to all of them, and repeats on what remains.
//
//===----------------------------------------------------------------------===//

#include "Landmarks.h"
#include "ProblemIndex.h"

#include "llvm/ADT/STLExtras.h"

#include <cmath>
#include <queue>

using namespace egraph;
using llvm::ArrayRef;

/// How many nodes the search may visit, over all its sets.
constexpr size_t maxVisits = 1 << 24;

namespace {
using Offer = std::pair<double, uint32_t>;
using Offers = std::priority_queue<Offer, std::vector<Offer>, std::greater<>>;

class LandmarkFinder {
public:
  explicit LandmarkFinder(const ExtractionProblem &problem)
      : problem(problem), index(problem), dearestChild(problem.nodes.size()) {
    for (auto [id, node] : llvm::enumerate(problem.nodes)) {
      result.remainders.push_back(node.cost);
      arities.push_back(node.children.size());
      if (node.children.empty())
        leaves.push_back(id);
    }
  }
  Landmarks run(llvm::function_ref<bool()> shouldStop);

private:
  void measureHeights();
  std::vector<double> measureDepths() const;
  std::vector<uint32_t> findSet(uint32_t root) const;

  const ExtractionProblem &problem;
  ProblemIndex index;
  std::vector<uint32_t> arities, leaves;
  Landmarks result;
  /// The dearest path down from a class, in the term that makes it cheapest.
  std::vector<double> heights;
  /// The child of each node that has the greatest height.
  std::vector<uint32_t> dearestChild;
};
} // namespace

void LandmarkFinder::measureHeights() {
  heights.assign(problem.numClasses, INFINITY);
  std::vector<uint32_t> waiting = arities;
  Offers offers;
  auto offer = [&](uint32_t node, double below) {
    uint32_t eclass = problem.nodes[node].eclass;
    if (double height = below + result.remainders[node];
        height < heights[eclass])
      offers.emplace(heights[eclass] = height, eclass);
  };
  for (uint32_t leaf : leaves)
    offer(leaf, 0);
  while (!offers.empty()) {
    auto [height, eclass] = offers.top();
    offers.pop();
    if (height != heights[eclass])
      continue;
    for (uint32_t user : index.getUsers(eclass)) {
      dearestChild[user] = eclass;
      if (--waiting[user] == 0)
        offer(user, height);
    }
  }
}

/// The cheapest path from a root down to each class.
std::vector<double> LandmarkFinder::measureDepths() const {
  std::vector<double> depths(problem.numClasses, INFINITY);
  Offers offers;
  for (uint32_t root : problem.roots)
    offers.emplace(depths[root] = 0, root);
  while (!offers.empty()) {
    auto [depth, eclass] = offers.top();
    offers.pop();
    if (depth != depths[eclass])
      continue;
    for (uint32_t node : index.getMembers(eclass))
      for (uint32_t child : problem.nodes[node].children)
        if (double next = depth + result.remainders[node]; next < depths[child])
          offers.emplace(depths[child] = next, child);
  }
  return depths;
}

/// Gathers the classes from which free nodes lead up to `root`. A choice has a
/// lowest one of those, whose node is computed without any of them.
std::vector<uint32_t> LandmarkFinder::findSet(uint32_t root) const {
  enum class State : uint8_t { Unseen, Gathered, Computed };
  std::vector<State> states(problem.numClasses);
  std::vector<uint32_t> gathered = {root};
  for (size_t i = 0; i < gathered.size(); ++i) {
    if (std::exchange(states[gathered[i]], State::Gathered) != State::Unseen)
      continue;
    for (uint32_t node : index.getMembers(gathered[i]))
      if (result.remainders[node] == 0 && arities[node] != 0)
        gathered.push_back(dearestChild[node]);
  }

  std::vector<uint32_t> set, waiting = arities, ready = leaves;
  for (size_t i = 0; i < ready.size(); ++i) {
    uint32_t eclass = problem.nodes[ready[i]].eclass;
    if (states[eclass] == State::Gathered)
      set.push_back(ready[i]);
    if (states[eclass] != State::Unseen)
      continue;
    states[eclass] = State::Computed;
    for (uint32_t user : index.getUsers(eclass))
      if (--waiting[user] == 0)
        ready.push_back(user);
  }
  return set;
}

Landmarks LandmarkFinder::run(llvm::function_ref<bool()> shouldStop) {
  measureHeights();
  for (size_t visits = 0;
       !problem.roots.empty() && visits < maxVisits && !shouldStop();
       visits += problem.nodes.size() + problem.numClasses) {
    uint32_t root = *llvm::max_element(
        problem.roots, [&](auto a, auto b) { return heights[a] < heights[b]; });
    if (heights[root] == 0 || std::isinf(heights[root])) {
      result.bound += heights[root];
      break;
    }
    ArrayRef<uint32_t> set = result.sets.emplace_back(findSet(root));
    double least = INFINITY;
    for (uint32_t node : set)
      least = std::min(least, result.remainders[node]);
    for (uint32_t node : set)
      result.remainders[node] -= least;
    result.bound += least;
    measureHeights();
  }

  // In an acyclic choice, a path to a node and one from it share no node.
  std::vector<double> depths = measureDepths();
  for (auto [node, remainder] :
       llvm::zip_equal(problem.nodes, result.remainders)) {
    double below = 0;
    for (uint32_t child : node.children)
      below = std::max(below, heights[child]);
    result.excess.push_back(depths[node.eclass] + remainder + below);
  }
  return std::move(result);
}

Landmarks egraph::findLandmarks(const ExtractionProblem &problem,
                                llvm::function_ref<bool()> shouldStop) {
  return LandmarkFinder(problem).run(shouldStop);
}
