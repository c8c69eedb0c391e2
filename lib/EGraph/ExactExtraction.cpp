//===- ExactExtraction.cpp - The cheapest choice, with a proof ------------===//
//
// The search is for a choice that beats the best one known. Presolving removes
// the nodes that no such choice can have, which often leaves nothing. The rest
// is an integer program, which learns of a cycle when a solution has it.
//
//===----------------------------------------------------------------------===//

#include "Landmarks.h"
#include "Presolve.h"
#include "ProblemIndex.h"
#include "Solver.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"

#include <chrono>
#include <cmath>
#include <map>

using namespace egraph;
using llvm::ArrayRef;
using llvm::SmallVector;

constexpr unsigned maxPresolveRounds = 8;
/// The share of the nodes that must go for another round to be worth its time.
constexpr double minProgress = 0.02;
/// Costs this close, relatively, count as equal.
constexpr double tolerance = 1e-9;

/// The greatest whole number that divides all costs, or 0 if there is none.
static double getCostUnit(const ExtractionProblem &problem) {
  uint64_t unit = 0;
  for (const ExtractionProblem::Node &node : problem.nodes) {
    if (node.cost != std::floor(node.cost) || node.cost > 0x1p53)
      return 0;
    unit = std::gcd(unit, uint64_t(node.cost));
  }
  return unit;
}

namespace {
/// A variable for each node, which has the node's number, and for each class.
class Encoding {
public:
  Encoding(const ExtractionProblem &problem, const Landmarks &landmarks);

  std::vector<uint32_t> decode(ArrayRef<uint8_t> values) const;
  /// Rules out cycles that the roots reach in `choices`. False if there is
  /// none.
  bool forbidCycles(ArrayRef<uint32_t> choices);

  BinaryProgram program;

private:
  void requireExit(ArrayRef<uint32_t> cycle);

  const ExtractionProblem &problem;
  ProblemIndex index;
  std::vector<uint32_t> classVariables;
};
} // namespace

Encoding::Encoding(const ExtractionProblem &problem, const Landmarks &landmarks)
    : problem(problem), index(problem),
      classVariables(problem.numClasses, none) {
  std::map<std::pair<uint32_t, uint32_t>, SmallVector<uint32_t, 2>> edges;
  for (const ExtractionProblem::Node &node : problem.nodes) {
    uint32_t variable = program.addVariable(node.cost);
    for (uint32_t child : node.children)
      edges[{node.eclass, child}].push_back(variable);
  }
  for (auto [eclass, variable] : llvm::enumerate(classVariables)) {
    if (index.getMembers(eclass).empty() && index.getUsers(eclass).empty())
      continue;
    variable = program.addVariable(0);
    program.addConstraint(index.getMembers(eclass), variable, 0, 0);
  }
  for (uint32_t root : problem.roots)
    program.addConstraint(index.getMembers(root), {}, 1, 1);
  // One row for all the nodes of a class is tighter than a row for each.
  for (const auto &[edge, nodes] : edges) {
    auto [parent, child] = edge;
    program.addConstraint(classVariables[child], nodes, 0, INFINITY);
    if (parent < child && edges.contains({child, parent}))
      requireExit({parent, child});
  }
  for (ArrayRef<uint32_t> set : landmarks.sets)
    program.addConstraint(set, {}, 1, INFINITY);
}

/// If any class of `cycle` is used, the lowest such has no child among them.
void Encoding::requireExit(ArrayRef<uint32_t> cycle) {
  llvm::SmallDenseSet<uint32_t> inside(cycle.begin(), cycle.end());
  SmallVector<uint32_t> exits;
  for (uint32_t eclass : cycle)
    for (uint32_t node : index.getMembers(eclass))
      if (llvm::none_of(problem.nodes[node].children,
                        [&](uint32_t child) { return inside.contains(child); }))
        exits.push_back(node);
  // Any one of these rows rules the cycle out, and more only tighten.
  for (uint32_t eclass : cycle.take_front(8))
    program.addConstraint(exits, classVariables[eclass], 0, INFINITY);
}

std::vector<uint32_t> Encoding::decode(ArrayRef<uint8_t> values) const {
  std::vector<uint32_t> choices(problem.numClasses, none);
  for (auto [id, node] : llvm::enumerate(problem.nodes))
    if (values[id])
      choices[node.eclass] = id;
  return choices;
}

bool Encoding::forbidCycles(ArrayRef<uint32_t> choices) {
  bool found = false;
  std::vector<uint32_t> path, nextChild(problem.numClasses, none);
  std::vector<uint32_t> placeInPath(problem.numClasses, none);
  auto enter = [&](uint32_t eclass) {
    if (placeInPath[eclass] != none) {
      requireExit(ArrayRef(path).drop_front(placeInPath[eclass]));
      found = true;
    } else if (nextChild[eclass] == none && choices[eclass] != none) {
      nextChild[eclass] = 0;
      placeInPath[eclass] = path.size();
      path.push_back(eclass);
    }
  };
  for (uint32_t root : problem.roots) {
    enter(root);
    while (!path.empty()) {
      uint32_t eclass = path.back();
      ArrayRef<uint32_t> children = problem.nodes[choices[eclass]].children;
      if (nextChild[eclass] < children.size()) {
        enter(children[nextChild[eclass]++]);
      } else {
        placeInPath[eclass] = none;
        path.pop_back();
      }
    }
  }
  return found;
}

namespace {
class ExactExtractor {
public:
  ExactExtractor(const ExtractionProblem &original, Extraction start,
                 const SolverLimits &limits)
      : original(original), limits(limits), best(std::move(start)),
        presolved(original, best), unit(getCostUnit(original)) {
    if (limits.seconds)
      startTime = Clock::now();
  }

  Extraction run() {
    best.optimal = presolve() || solve();
    return std::move(best);
  }

private:
  using Clock = std::chrono::steady_clock;

  /// Each returns whether it has proved `best` optimal.
  bool presolve();
  bool solve();

  /// A better choice costs less than this in the presolved problem.
  double getCutoff() const {
    return best.cost - std::max(0.99 * unit, tolerance * best.cost) -
           presolved.paid;
  }
  /// Completes and polishes choices for the presolved problem.
  void consider(ArrayRef<uint32_t> choices) {
    Extraction found = extractGreedy(original, presolved.restore(choices));
    if (found.cost < best.cost * (1 - tolerance))
      best = std::move(found);
  }
  std::optional<double> getSecondsLeft() const {
    if (!limits.seconds)
      return std::nullopt;
    return *limits.seconds -
           std::chrono::duration<double>(Clock::now() - startTime).count();
  }
  bool isLate() const { return getSecondsLeft().value_or(1) <= 0; }

  const ExtractionProblem &original;
  SolverLimits limits;
  Clock::time_point startTime;
  Extraction best;
  Presolved presolved;
  Landmarks landmarks;
  double unit;
};
} // namespace

bool ExactExtractor::presolve() {
  for (unsigned round = 1; !isLate(); ++round) {
    presolved.simplify();
    landmarks = findLandmarks(presolved.problem, [&] { return isLate(); });
    if (landmarks.bound >= getCutoff())
      return true;

    // The nodes that the bound has paid for are those of a good choice.
    ExtractionProblem guide = presolved.problem;
    for (auto [node, rest] : llvm::zip_equal(guide.nodes, landmarks.remainders))
      node.cost = rest + node.cost / 64;
    consider(extractGreedy(guide).choices);

    double slack = getCutoff() - landmarks.bound;
    if (slack <= 0)
      return true;
    auto isHopeless = [&](double excess) { return excess >= slack; };
    if (round == maxPresolveRounds ||
        llvm::count_if(landmarks.excess, isHopeless) <=
            minProgress * landmarks.excess.size())
      break;
    presolved.removeNodes(
        [&](uint32_t node) { return isHopeless(landmarks.excess[node]); });
  }
  return false;
}

bool ExactExtractor::solve() {
  if (isLate() || presolved.problem.nodes.size() > limits.nodes)
    return false;
  Encoding encoding(presolved.problem, landmarks);
  for (unsigned round = 0; round < limits.rounds && !isLate(); ++round) {
    auto [values, complete] =
        encoding.program.solve(getCutoff(), limits.branches, getSecondsLeft());
    if (values.empty())
      return complete;
    std::vector<uint32_t> choices = encoding.decode(values);
    consider(choices);

    double cost = 0;
    for (uint32_t node : choices)
      cost += node == none ? 0 : presolved.problem.nodes[node].cost;
    if (getCutoff() <= (complete ? cost : landmarks.bound))
      return true;
    if (!encoding.forbidCycles(choices))
      return false;
  }
  return false;
}

Extraction egraph::extractExact(const ExtractionProblem &problem,
                                Extraction start, const SolverLimits &limits) {
  if (!std::isfinite(start.cost))
    return start;
  return ExactExtractor(problem, std::move(start), limits).run();
}
