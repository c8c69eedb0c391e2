//===- ConstantAnalysis.cpp - Which classes are constants -----------------===//

#include "DialectHooks.h"
#include "ValueGraph.h"

#include "superopt/Dialect/RVSDG/IR/RVSDG.h"

#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::eqsat;
using Form = ValueGraph::Form;

static bool isConstant(const ValueGraph &graph, Node node) {
  const ValueGraph::Operator &op = graph.getOperator(node);
  return op.form == Form::Constant && op.plain;
}

/// Tells each class of the constant node that merging has brought into it.
static LogicalResult collectConstants(ValueGraph &graph) {
  std::optional<Node> previous;
  for (Node node : graph.tables.getNodes()) {
    if (!isConstant(graph, node))
      continue;
    ClassId id = graph.tables.getClass(node);
    if (previous && graph.tables.getClass(*previous) == id) {
      emitWarning(graph.getLoc(node))
          << "the rules make " << graph.getPayload(*previous).data << " and "
          << graph.getPayload(node).data
          << " equal, so one of them is wrong; no rule is applied here";
      return failure();
    }
    graph.setConstant(id, &*graph.getPayload(node).constant);
    previous = node;
  }
  return success();
}

/// The value of result `index` of the op `node`, which has type `type`.
static std::optional<Constant> foldOp(const ValueGraph &graph, Node node,
                                      Type type, unsigned index) {
  const ValueGraph::Operator &op = graph.getOperator(node);
  const ValueGraph::Payload &payload = graph.getPayload(node);
  ArrayRef<ClassId> children = graph.tables.getChildren(node);
  if (op.form != Form::Op || payload.attributes || isa<TupleType>(type))
    return std::nullopt;

  Type element = getElementTypeOrSelf(type);
  if (!op.scalarOp) {
    // A constant has no shape, so the sizes of a view do not matter.
    if (op.name == rvsdg::ViewOp::getOperationName() && !children.empty() &&
        graph.getConstant(children[0]) &&
        element == getElementTypeOrSelf(graph.getType(children[0])))
      return *graph.getConstant(children[0]);
    return foldByDialect(graph, node, index);
  }

  SmallVector<const Constant *, 3> operands;
  for (ClassId child : children)
    operands.push_back(graph.getConstant(child));
  if (llvm::is_contained(operands, nullptr))
    return std::nullopt;
  return fold(*op.scalarOp, operands,
              cast_if_present<DictionaryAttr>(payload.data), element, index);
}

static std::optional<Constant> foldNode(const ValueGraph &graph, Node node) {
  const ValueGraph::Operator &op = graph.getOperator(node);
  const ValueGraph::Payload &payload = graph.getPayload(node);
  ArrayRef<ClassId> children = graph.tables.getChildren(node);
  if (op.form == Form::Lift && op.plain) {
    const Constant *input = graph.getConstant(children[0]);
    if (input && input->number)
      return Constant(*input->number);
  } else if (op.form == Form::Project && op.plain) {
    for (Node tuple : graph.tables.getNodes(children[0]))
      if (auto element = foldOp(graph, tuple, payload.type, op.variant))
        return element;
  }
  return foldOp(graph, node, payload.type, /*index=*/0);
}

/// The rules behind the constant that `node` folds to.
static RuleSet explainFold(ValueGraph &graph, Node node) {
  RuleSets &sets = graph.ruleSets;
  RuleSet rules = graph.getRules(node);
  auto addChildrenOf = [&](Node parent) {
    for (ClassId child : graph.tables.getChildren(parent))
      sets.add(rules, sets.getAssumed(graph[child].unionRules));
  };
  addChildrenOf(node);
  const ValueGraph::Operator &op = graph.getOperator(node);
  if (op.form == Form::Project)
    llvm::for_each(graph.tables.getNodes(graph.tables.getChildren(node)[0]),
                   addChildrenOf);
  // To lift or to broadcast a constant is only to write it in another way.
  if (op.form != Form::Lift &&
      !(op.name && op.name == rvsdg::ViewOp::getOperationName()))
    sets.add(rules, sets.get("constant-folding"));
  return rules;
}

/// Carries constants up the graph. Classes are mostly newer than their
/// children, so one sweep folds a chain of any length; a node that is met too
/// early waits for its child.
static void propagate(ValueGraph &graph) {
  egraph::EGraph &tables = graph.tables;
  DenseMap<ClassId, SmallVector<Node, 2>> waiting;
  std::vector<bool> deferred(tables.getNumIds());
  SmallVector<Node> pending;
  for (Node next : tables.getNodes()) {
    pending.push_back(next);
    while (!pending.empty()) {
      Node node = pending.pop_back_val();
      ClassId id = tables.getClass(node);
      // The nodes of a one-way class may round differently.
      if (graph.getConstant(id) && graph.isOneWay(node))
        continue;
      if (std::optional<Constant> value = foldNode(graph, node)) {
        graph.addConstant(*value, graph.getType(id), node, id,
                          explainFold(graph, node));
        if (auto entry = waiting.find(id); entry != waiting.end())
          llvm::append_range(pending, std::exchange(entry->second, {}));
        continue;
      }
      ArrayRef<ClassId> children = tables.getChildren(node);
      const ClassId *unknown = llvm::find_if(
          children, [&](ClassId child) { return !graph.getConstant(child); });
      if (unknown != children.end() && (*unknown > id || deferred[*unknown])) {
        deferred[id] = true;
        waiting[*unknown].push_back(node);
      }
    }
  }
}

LogicalResult eqsat::foldConstants(ValueGraph &graph) {
  if (failed(collectConstants(graph)))
    return failure();
  propagate(graph);
  ++graph.sweep;
  inferIntegerFacts(graph);
  inferFloatRanges(graph);
  // Other forms of a constant are never extracted, and rules would breed them
  // without end.
  for (Node node : graph.tables.getNodes())
    if (graph.getConstant(graph.tables.getClass(node)) &&
        !isConstant(graph, node))
      graph.tables.erase(node);
  graph.rebuild();
  return collectConstants(graph);
}
