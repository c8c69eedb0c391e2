//===- Proposals.cpp - The cheapest forms of a graph ----------------------===//

#include "Proposals.h"

#include "superopt/Dialect/RVSDG/IR/Values.h"

#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/SetVector.h"

#include <cmath>

using namespace mlir;
using namespace mlir::superopt;
using egraph::Extraction;
using egraph::ExtractionProblem;

/// Guesses at what is not known before the program runs.
constexpr double tripsPerLoop = 8, dynamicSize = 1024;
/// Deeper loops weigh no more, so that costs stay comparable in a double.
constexpr unsigned maxLoopDepth = 6;

/// How many of the cheapest form's functions get a form that avoids them.
constexpr unsigned maxAvoidedFunctions = 3;
/// The surcharges, in additions, for a function that is to be avoided and for
/// an intermediate value that the source does not have.
constexpr double avoidanceCost = 1000, noveltyCost = 1.5;

/// How many elements an op with results of `type` computes in one call.
static double countElements(Type type, const Scope &scope) {
  double count =
      std::pow(tripsPerLoop, std::min(scope.loopDepth, maxLoopDepth));
  if (auto tuple = dyn_cast<TupleType>(type); tuple && tuple.size())
    type = tuple.getType(0);
  if (auto tensor = dyn_cast<RankedTensorType>(type))
    for (int64_t size : tensor.getShape())
      count *= ShapedType::isDynamic(size) ? dynamicSize : size;
  return count;
}

/// Constants, sizes and views are addressing, of which no form has less.
static bool isFree(StringRef name) {
  return llvm::is_contained<StringRef>(
      {"arith.constant", "memref.dim", "tensor.dim", "rvsdg.view"}, name);
}

static StringRef getOpName(const Graph::Node &node) {
  auto op = dyn_cast<eqsat::NodeOp>(node.op);
  return op ? op.getOpName() : StringRef();
}

static double getSourceCost(const Graph &graph, const Skeleton &skeleton,
                            const Target &target) {
  SetVector<Operation *> ops;
  auto visit = [&](Value value) {
    Operation *op = value.getDefiningOp();
    if (op && rvsdg::isValueOp(op) && skeleton.getScope(op))
      ops.insert(op);
  };
  for (Graph::Root root : graph.roots)
    if (root.strict)
      visit(root.use.getSource());
  double cost = 0;
  for (size_t index = 0; index != ops.size(); ++index) {
    Operation *op = ops[index];
    llvm::for_each(op->getOperands(), visit);
    StringRef name = op->getName().getStringRef();
    Value typed = op->getNumOperands() ? op->getOperand(0) : op->getResult(0);
    if (!isFree(name))
      cost += target.getCost(name, getElementTypeOrSelf(typed)) *
              countElements(op->getResult(0).getType(), *skeleton.getScope(op));
  }
  return cost;
}

namespace {
class Proposer {
public:
  Proposer(const Graph &graph, const Target &target) : graph(graph) {
    bool hasBudget = llvm::any_of(graph.roots, [](Graph::Root root) {
      return root.use.getRtol() || root.use.getAtol();
    });
    problem.numClasses = graph.classes.size();
    for (const Graph::Node &node : graph.nodes) {
      StringRef name = getOpName(node);
      uint32_t typed = node.children.empty() ? node.eclass : node.children[0];
      double cost =
          name.empty() || isFree(name)
              ? 0
              : target.getCost(name,
                               getElementTypeOrSelf(graph.classes[typed].type),
                               hasBudget && graph.classes[node.eclass].real);
      problem.nodes.push_back(
          {node.eclass, cost * getWeight(node), node.children});
    }
  }

  Extraction extractStrict() {
    for (const Graph::Root &root : graph.roots)
      if (root.strict)
        problem.roots.push_back(*root.strict);
    return egraph::extractGreedy(problem);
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

    SmallVector<Extraction, 0> forms{egraph::extractGreedy(problem)};
    for (StringRef function : getFunctions(forms[0]))
      forms.push_back(extractWith(avoidanceCost, [&](const Graph::Node &node) {
        return getOpName(node) == function;
      }));
    llvm::BitVector inSource = findSourceClasses();
    forms.push_back(extractWith(noveltyCost, [&](const Graph::Node &node) {
      return !inSource[node.eclass] && !node.children.empty();
    }));
    return forms;
  }

private:
  double getWeight(const Graph::Node &node) const {
    const Graph::Class &eclass = graph.classes[node.eclass];
    return countElements(eclass.type, *eclass.scope);
  }

  /// Extracts with a surcharge on some of the real nodes.
  Extraction extractWith(double surcharge,
                         function_ref<bool(const Graph::Node &)> applies) {
    ExtractionProblem changed = problem;
    for (auto [node, priced] : llvm::zip_equal(graph.nodes, changed.nodes))
      if (graph.classes[node.eclass].real && applies(node))
        priced.cost += surcharge * getWeight(node);
    return egraph::extractGreedy(changed);
  }

  /// The real ops in `form` beyond sums and products, nearest the roots first.
  SmallVector<StringRef> getFunctions(const Extraction &form) const {
    SmallVector<StringRef> functions;
    for (uint32_t eclass : llvm::reverse(form.order)) {
      StringRef name = getOpName(graph.nodes[form.choices[eclass]]);
      bool isPolynomial = llvm::is_contained<StringRef>(
          {"", "arith.addf", "arith.subf", "arith.mulf", "arith.negf",
           "math.fma"},
          name);
      if (graph.classes[eclass].real && !isPolynomial &&
          !llvm::is_contained(functions, name) &&
          functions.size() < maxAvoidedFunctions)
        functions.push_back(name);
    }
    return functions;
  }

  /// The classes that the roots reach by way of each class's first node.
  llvm::BitVector findSourceClasses() const {
    std::vector<const Graph::Node *> first(graph.classes.size());
    for (const Graph::Node &node : llvm::reverse(graph.nodes))
      first[node.eclass] = &node;
    llvm::BitVector reached(graph.classes.size());
    SmallVector<uint32_t> stack(problem.roots.begin(), problem.roots.end());
    while (!stack.empty()) {
      uint32_t eclass = stack.pop_back_val();
      if (!reached[eclass])
        llvm::append_range(stack, first[eclass]->children);
      reached.set(eclass);
    }
    return reached;
  }

  const Graph &graph;
  ExtractionProblem problem;
};
} // namespace

Proposals superopt::propose(const Graph &graph, const Skeleton &skeleton,
                            const Target &target) {
  Proposer proposer(graph, target);
  Proposals proposals{proposer.extractStrict(),
                      getSourceCost(graph, skeleton, target)};
  proposals.relaxed = proposer.extractRelaxed(proposals.strict);
  return proposals;
}
