//===- Extraction.cpp - Choosing one node for each class ------------------===//
//
// Two steps alternate. The first settles classes from the leaves up, cheapest
// first, so its choice is acyclic. The second tries the other nodes of each
// class in use and counts references to learn what a swap really saves. Every
// walk has a budget, which keeps both steps linear in the size of the graph.
//
//===----------------------------------------------------------------------===//

#include "superopt/EGraph/Extraction.h"
#include "ProblemIndex.h"

#include "llvm/ADT/STLExtras.h"

#include <algorithm>
#include <cmath>
#include <queue>

using namespace egraph;
using llvm::ArrayRef;

namespace {
constexpr unsigned maxRounds = 6;
/// Some swap is always left in a large problem, so there a round must gain this
/// share of the cost to be followed by another.
constexpr size_t largeProblem = 50000;
constexpr double minGain = 0.01;
/// The steps that all the walks of one round share, and the share of one walk.
constexpr size_t totalSteps = 1 << 21, minSteps = 16, maxSteps = 1024;

class GreedyExtractor {
public:
  explicit GreedyExtractor(const ExtractionProblem &problem);
  /// Starts from what `initial` computes, which may be nothing.
  Extraction run(ArrayRef<uint32_t> initial);

private:
  std::vector<uint32_t> adopt(ArrayRef<uint32_t> initial);
  void settleUnused(ArrayRef<uint32_t> used);
  double estimate(uint32_t node, double settledCost);

  bool improve(ArrayRef<uint32_t> used);
  bool trySwap(uint32_t eclass, uint32_t node);
  bool placeBelow(uint32_t eclass, uint32_t node);

  Extraction getResult() const;
  const ExtractionProblem::Node &chosen(uint32_t eclass) const {
    return problem.nodes[choices[eclass]];
  }
  /// Marks `eclass`, and says whether the current walk had not seen it.
  bool visit(uint32_t eclass) {
    return std::exchange(lastWalk[eclass], walk) != walk;
  }

  const ExtractionProblem &problem;
  size_t budget;
  ProblemIndex index;

  std::vector<uint32_t> choices;
  /// No class ranks below a child of its chosen node.
  std::vector<uint32_t> ranks;
  /// What computing a class adds to the classes in use.
  std::vector<double> costs;
  /// How often the roots and the nodes in use refer to a class.
  std::vector<uint32_t> references;

  std::vector<uint64_t> lastWalk;
  uint64_t walk = 0;
};
} // namespace

GreedyExtractor::GreedyExtractor(const ExtractionProblem &problem)
    : problem(problem),
      budget(std::clamp(totalSteps / (problem.nodes.size() + 1), minSteps,
                        maxSteps)),
      index(problem), choices(problem.numClasses, none),
      ranks(problem.numClasses), costs(problem.numClasses),
      references(problem.numClasses), lastWalk(problem.numClasses) {}

/// Takes the choices that lead to no cycle and to no class without a choice.
/// Returns their classes, children first.
std::vector<uint32_t> GreedyExtractor::adopt(ArrayRef<uint32_t> initial) {
  std::vector<uint32_t> order, waiting(initial.size());
  for (auto [eclass, node] : llvm::enumerate(initial)) {
    if (node == none)
      continue;
    waiting[eclass] = problem.nodes[node].children.size();
    if (waiting[eclass] == 0)
      order.push_back(eclass);
  }
  for (size_t i = 0; i < order.size(); ++i) {
    choices[order[i]] = initial[order[i]];
    for (uint32_t user : index.getUsers(order[i]))
      if (uint32_t parent = problem.nodes[user].eclass;
          initial[parent] == user && --waiting[parent] == 0)
        order.push_back(parent);
  }
  return order;
}

/// The cost of `node` and of everything under it that is not in use yet. The
/// walk descends by rank, so it is exact once its paths have met in one class.
double GreedyExtractor::estimate(uint32_t node, double settledCost) {
  llvm::SmallVector<uint64_t, 32> frontier;
  double cost = 0;
  auto expand = [&](const ExtractionProblem::Node &parent) {
    cost += parent.cost;
    for (uint32_t child : parent.children) {
      if (costs[child] == 0 || !visit(child))
        continue;
      frontier.push_back(uint64_t(ranks[child]) << 32 | child);
      std::push_heap(frontier.begin(), frontier.end());
    }
  };
  ++walk;
  expand(problem.nodes[node]);
  for (size_t step = 0; frontier.size() > 1 && step < budget; ++step) {
    std::pop_heap(frontier.begin(), frontier.end());
    expand(chosen(uint32_t(frontier.pop_back_val())));
  }
  // What the rest shares is counted twice, which would compound exponentially
  // in a deep graph without the cap.
  double rest = 0;
  for (uint64_t entry : frontier)
    rest += costs[uint32_t(entry)];
  return cost + std::min(rest, settledCost);
}

/// Chooses anew for all classes but `used`, which come children first and are
/// taken to be free.
void GreedyExtractor::settleUnused(ArrayRef<uint32_t> used) {
  using Offer = std::pair<double, uint32_t>;
  std::priority_queue<Offer, std::vector<Offer>, std::greater<>> offers;
  std::vector<Offer> bestOffers(problem.numClasses, {INFINITY, none});
  auto offer = [&](Offer next) {
    Offer &best = bestOffers[problem.nodes[next.second].eclass];
    if (next < best)
      offers.push(best = next);
  };
  std::vector<bool> settled(problem.numClasses);
  std::vector<uint32_t> waiting(problem.nodes.size());
  uint32_t rank = 0;
  double settledCost = 0;

  for (uint32_t eclass : used) {
    settled[eclass] = true;
    ranks[eclass] = rank++;
    costs[eclass] = 0;
  }
  for (auto [id, node] : llvm::enumerate(problem.nodes)) {
    for (uint32_t child : node.children)
      waiting[id] += !settled[child];
    if (waiting[id] == 0 && !settled[node.eclass])
      offer({node.cost, id});
  }
  while (!offers.empty()) {
    auto [cost, node] = offers.top();
    offers.pop();
    uint32_t eclass = problem.nodes[node].eclass;
    if (settled[eclass])
      continue;
    settled[eclass] = true;
    choices[eclass] = node;
    ranks[eclass] = rank++;
    costs[eclass] = cost;
    settledCost += problem.nodes[node].cost;
    for (uint32_t user : index.getUsers(eclass))
      if (--waiting[user] == 0 && !settled[problem.nodes[user].eclass])
        offer({estimate(user, settledCost), user});
  }
}

/// Lowers the ranks under `node` so that `eclass` can choose it. Fails if that
/// choice may close a cycle.
bool GreedyExtractor::placeBelow(uint32_t eclass, uint32_t node) {
  llvm::SmallVector<uint32_t, 32> above;
  auto expand = [&](const ExtractionProblem::Node &parent) {
    for (uint32_t child : parent.children)
      if (ranks[child] >= ranks[eclass] && visit(child))
        above.push_back(child);
  };
  ++walk;
  expand(problem.nodes[node]);
  for (size_t i = 0; i < above.size(); ++i) {
    if (above[i] == eclass || i > budget)
      return false;
    expand(chosen(above[i]));
  }
  for (uint32_t lowered : above)
    ranks[lowered] = ranks[eclass];
  return true;
}

/// Makes `node` the choice of `eclass` if the whole gets cheaper, or stays as
/// cheap with an earlier node.
bool GreedyExtractor::trySwap(uint32_t eclass, uint32_t node) {
  if (llvm::any_of(problem.nodes[node].children,
                   [&](uint32_t child) { return choices[child] == none; }))
    return false;

  // Taking the new references first keeps both walks out of what is shared.
  llvm::SmallVector<uint32_t, 32> taken, dropped, pending = {node};
  double added = 0, freed = 0;
  for (size_t step = 0; !pending.empty() && step < budget; ++step) {
    const ExtractionProblem::Node &next = problem.nodes[pending.pop_back_val()];
    added += next.cost;
    for (uint32_t child : next.children) {
      taken.push_back(child);
      if (references[child]++ == 0)
        pending.push_back(choices[child]);
    }
  }
  // The margin keeps the rounding of the two sums from breaking a tie.
  double margin = node < choices[eclass] ? 1 + 1e-12 : 1 - 1e-12;
  auto pays = [&] {
    return added < freed * margin || (added == freed && margin > 1);
  };
  auto dropNext = [&] {
    const ExtractionProblem::Node &next = problem.nodes[pending.pop_back_val()];
    freed += next.cost;
    for (uint32_t child : next.children) {
      dropped.push_back(child);
      if (--references[child] == 0)
        pending.push_back(choices[child]);
    }
  };
  if (pending.empty()) {
    pending.push_back(choices[eclass]);
    for (size_t step = 0; !pending.empty() && step < budget; ++step)
      dropNext();
    if (pays() && placeBelow(eclass, node)) {
      while (!pending.empty())
        dropNext();
      choices[eclass] = node;
      return true;
    }
  }
  for (uint32_t child : dropped)
    ++references[child];
  for (uint32_t child : taken)
    --references[child];
  return false;
}

bool GreedyExtractor::improve(ArrayRef<uint32_t> used) {
  llvm::fill(references, 0);
  for (uint32_t root : problem.roots)
    ++references[root];
  for (uint32_t eclass : used)
    for (uint32_t child : chosen(eclass).children)
      ++references[child];

  bool changed = false;
  for (uint32_t eclass : used)
    for (uint32_t node : index.getMembers(eclass))
      if (references[eclass] != 0 && node != choices[eclass])
        changed |= trySwap(eclass, node);
  return changed;
}

Extraction GreedyExtractor::getResult() const {
  std::optional<Extraction> result = checkChoices(problem, choices);
  if (!result)
    llvm::reportFatalInternalError("extraction chose a cycle");
  return std::move(*result);
}

Extraction GreedyExtractor::run(ArrayRef<uint32_t> initial) {
  settleUnused(adopt(initial));
  for (unsigned round = 1;; ++round) {
    Extraction before = getResult();
    bool changed = improve(before.order);
    Extraction result = getResult();
    if (problem.nodes.size() > largeProblem)
      changed = result.cost < before.cost * (1 - minGain);
    // The first round has settled without knowing what is in use.
    if (round == maxRounds || (!changed && round > 1))
      return result;
    settleUnused(result.order);
  }
}

Extraction egraph::extractGreedy(const ExtractionProblem &problem,
                                 ArrayRef<uint32_t> initial) {
  Extraction fresh = GreedyExtractor(problem).run({});
  if (initial.empty())
    return fresh;
  std::optional<Extraction> given = checkChoices(problem, initial);
  if (given && given->cost >= fresh.cost)
    return fresh;
  Extraction improved = GreedyExtractor(problem).run(initial);
  return improved.cost < fresh.cost ? improved : fresh;
}

std::optional<Extraction> egraph::checkChoices(const ExtractionProblem &problem,
                                               ArrayRef<uint32_t> choices) {
  enum class State : uint8_t { Unseen, Open, Done };
  Extraction result{choices};
  std::vector<State> states(problem.numClasses);
  llvm::SmallVector<std::pair<uint32_t, unsigned>> stack;
  auto enter = [&](uint32_t eclass) {
    if (states[eclass] != State::Unseen || choices[eclass] == none)
      return states[eclass] == State::Done;
    states[eclass] = State::Open;
    stack.emplace_back(eclass, 0);
    return true;
  };
  for (uint32_t root : problem.roots) {
    enter(root);
    while (!stack.empty()) {
      auto &[eclass, next] = stack.back();
      const ExtractionProblem::Node &node = problem.nodes[choices[eclass]];
      if (next < node.children.size()) {
        if (!enter(node.children[next++]))
          return std::nullopt;
        continue;
      }
      states[eclass] = State::Done;
      result.order.push_back(eclass);
      result.cost += node.cost;
      stack.pop_back();
    }
  }
  return result;
}
