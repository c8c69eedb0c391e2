//===- Proposals.cpp - The cheapest forms of a graph ----------------------===//

#include "Proposals.h"
#include "Conditioning.h"
#include "Costs.h"

#include "superopt/Dialect/EqSat/Transforms/TensorRules.h"
#include "superopt/Target/Elements.h"

#include "llvm/ADT/BitVector.h"

#include <random>

using namespace mlir;
using namespace mlir::superopt;
using egraph::Extraction;
using egraph::ExtractionProblem;

/// How many of the cheapest form's functions get a form that avoids them.
constexpr unsigned maxAvoidedFunctions = 3;
/// The surcharges, in additions, for a function that is to be avoided and for
/// an intermediate value that the source does not have.
constexpr double avoidanceCost = 1000, noveltyCost = 1.5;
/// The surcharge that outweighs those.
constexpr double prohibitiveCost = 1e6;
/// Counts, so that the output does not depend on the machine's speed.
constexpr egraph::SolverLimits solverLimits{
    .nodes = 2000, .rounds = 20, .branches = 200};

/// Whether `node` rests on `rule`.
static bool comesFrom(const Graph::Node &node, StringRef rule) {
  auto op = dyn_cast<eqsat::NodeOp>(node.op);
  return op && op.getRules() &&
         llvm::is_contained(op.getRules()->getAsValueRange<StringAttr>(), rule);
}

/// Whether `node` is a scalar op beyond sums and products.
static bool isFunction(const Graph::Node &node) {
  StringRef name = node.getOpName();
  return name == "arith.divf" ||
         (name.starts_with("math.") && name != "math.fma");
}

namespace {
class Proposer {
public:
  Proposer(const Graph &graph, const Target &target, bool exact)
      : graph(graph), exact(exact) {
    hasBudget = llvm::any_of(graph.roots, [](Graph::Root root) {
      return root.use.getRtol() || root.use.getAtol();
    });
    problem.numClasses = graph.classes.size();
    for (const Graph::Node &node : graph.nodes) {
      const Graph::Class &eclass = graph.classes[node.eclass];
      double cost = getCost(graph, node, target, hasBudget && eclass.real);
      problem.nodes.push_back(
          {node.eclass, cost * eclass.scope->frequency, node.children});
    }
  }

  /// Makes the costs bad on purpose.
  void distort(Stress stress, unsigned seed) {
    std::mt19937 random(seed);
    for (ExtractionProblem::Node &node : problem.nodes)
      node.cost =
          stress == Stress::Random ? random() % 100 : 1 / (1 + node.cost);
  }

  Extraction extractStrict() {
    for (const Graph::Root &root : graph.roots)
      if (root.strict)
        problem.roots.push_back(*root.strict);
    return extractCheapest();
  }

  SmallVector<Extraction, 0> extractRelaxed(const Extraction &strict) {
    problem.roots.clear();
    for (const Graph::Root &root : graph.roots)
      if (root.relaxed)
        problem.roots.push_back(*root.relaxed);
    if (problem.roots.empty())
      return {};
    // The strict values that the islands read are there already.
    for (uint32_t eclass : strict.order)
      problem.nodes[strict.choices[eclass]].cost = 0;

    // Forms that lose NaN and infinity mostly fail, so only one may have them.
    SmallVector<Extraction, 0> forms{extractCheapest()};
    auto isFinite = [](const Graph::Node &node) {
      auto lift = dyn_cast<eqsat::LiftOp>(node.op);
      return lift && lift.getFinite();
    };
    if (llvm::any_of(graph.nodes, isFinite)) {
      addSurcharge(problem, prohibitiveCost, isFinite);
      forms.push_back(extractCheapest());
    }
    const Extraction cheapest = forms.back();
    for (StringRef function : getFunctions(cheapest))
      forms.push_back(extractWith(avoidanceCost, [&](const Graph::Node &node) {
        return node.getOpName() == function;
      }));
    llvm::BitVector inSource = findSourceClasses();
    auto avoid = [&](function_ref<bool(const Graph::Node &)> applies) {
      if (llvm::any_of(cheapest.order, [&](uint32_t eclass) {
            return graph.classes[eclass].real &&
                   applies(graph.nodes[cheapest.choices[eclass]]);
          }))
        forms.push_back(extractWith(avoidanceCost, applies));
    };
    // One form keeps the source's functions, and one may meet a budget that the
    // source misses.
    std::vector<uint32_t> first = getFirstNodes();
    avoid([&](const Graph::Node &node) {
      return isFunction(node) && (!inSource[node.eclass] ||
                                  &node != &graph.nodes[first[node.eclass]]);
    });
    if (hasBudget)
      avoid([&](const Graph::Node &node) {
        return isIllConditioned(graph, node);
      });
    for (StringRef rule : {eqsat::scaleResultRule, eqsat::joinProductsRule})
      addFormWith(rule, forms);
    addSurcharge(problem, noveltyCost, [&](const Graph::Node &node) {
      return !inSource[node.eclass] && !node.children.empty();
    });
    forms.push_back(egraph::extractGreedy(problem));
    // No surcharge on new values outweighs what a reordered product saves.
    auto mayOverflow = [](const Graph::Node &node) {
      return comesFrom(node, eqsat::reorderProductsRule) ||
             comesFrom(node, eqsat::hoistReciprocalRule);
    };
    if (llvm::any_of(graph.nodes, mayOverflow))
      forms.push_back(extractWithout(mayOverflow));
    return forms;
  }

private:
  /// Uses a node to which `applies` only where there is no way around it.
  Extraction extractWithout(function_ref<bool(const Graph::Node &)> applies) {
    ExtractionProblem changed = problem;
    double total = 0;
    for (const ExtractionProblem::Node &node : problem.nodes)
      total += node.cost;
    for (auto [node, priced] : llvm::zip_equal(graph.nodes, changed.nodes))
      if (applies(node))
        priced.cost += total;
    return egraph::extractGreedy(changed);
  }

  /// Adds the cheapest form that uses `rule` wherever it has applied, if it
  /// has.
  void addFormWith(StringRef rule, SmallVector<Extraction, 0> &forms) {
    llvm::BitVector applied(graph.classes.size());
    for (const Graph::Node &node : graph.nodes)
      if (comesFrom(node, rule))
        applied.set(node.eclass);
    if (applied.any())
      forms.push_back(extractWithout([&](const Graph::Node &node) {
        return applied[node.eclass] && !comesFrom(node, rule);
      }));
  }

  /// The first node of each class, which is the source's if it has one.
  std::vector<uint32_t> getFirstNodes() const {
    std::vector<uint32_t> first(graph.classes.size(), Extraction::none);
    for (uint32_t node = graph.nodes.size(); node-- != 0;)
      first[graph.nodes[node].eclass] = node;
    return first;
  }

  Extraction extractCheapest() const {
    Extraction greedy = egraph::extractGreedy(problem, getFirstNodes());
    return exact
               ? egraph::extractExact(problem, std::move(greedy), solverLimits)
               : greedy;
  }

  double getWeight(const Graph::Node &node) const {
    const Graph::Class &eclass = graph.classes[node.eclass];
    return countElements(eclass.type) * eclass.scope->frequency;
  }

  /// Makes some of the real nodes dearer.
  void addSurcharge(ExtractionProblem &changed, double surcharge,
                    function_ref<bool(const Graph::Node &)> applies) const {
    for (auto [node, priced] : llvm::zip_equal(graph.nodes, changed.nodes))
      if (graph.classes[node.eclass].real && applies(node))
        priced.cost += surcharge * getWeight(node);
  }

  Extraction extractWith(double surcharge,
                         function_ref<bool(const Graph::Node &)> applies) {
    ExtractionProblem changed = problem;
    addSurcharge(changed, surcharge, applies);
    return egraph::extractGreedy(changed);
  }

  /// The real ops in `form` beyond sums and products, nearest the roots first.
  SmallVector<StringRef> getFunctions(const Extraction &form) const {
    SmallVector<StringRef> functions;
    for (uint32_t eclass : llvm::reverse(form.order)) {
      const Graph::Node &node = graph.nodes[form.choices[eclass]];
      StringRef name = node.getOpName();
      if (graph.classes[eclass].real && isFunction(node) &&
          !llvm::is_contained(functions, name) &&
          functions.size() < maxAvoidedFunctions)
        functions.push_back(name);
    }
    return functions;
  }

  /// The classes that the roots reach by way of each class's first node.
  llvm::BitVector findSourceClasses() const {
    std::vector<uint32_t> first = getFirstNodes();
    llvm::BitVector reached(graph.classes.size());
    SmallVector<uint32_t> stack(problem.roots.begin(), problem.roots.end());
    while (!stack.empty()) {
      uint32_t eclass = stack.pop_back_val();
      if (!reached[eclass])
        llvm::append_range(stack, graph.nodes[first[eclass]].children);
      reached.set(eclass);
    }
    return reached;
  }

  const Graph &graph;
  bool exact, hasBudget;
  ExtractionProblem problem;
};
} // namespace

Proposals superopt::propose(const Graph &graph, const Target &target,
                            bool exact, Stress stress, unsigned seed) {
  Proposer proposer(graph, target, exact);
  if (stress != Stress::None)
    proposer.distort(stress, seed);
  Proposals proposals{proposer.extractStrict()};
  proposals.relaxed = proposer.extractRelaxed(proposals.strict);
  return proposals;
}
