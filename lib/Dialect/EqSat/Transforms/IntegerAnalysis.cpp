//===- IntegerAnalysis.cpp - Known bits and ranges of classes -------------===//
//
// Facts start from nothing and only grow, so they are true after any number of
// sweeps, also around cycles.
//
//===----------------------------------------------------------------------===//

#include "DialectHooks.h"
#include "ValueGraph.h"

#include "superopt/Dialect/RVSDG/IR/RVSDG.h"

#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::eqsat;
using Form = ValueGraph::Form;

/// The facts about result `index` of the op `node`.
static std::optional<IntegerFacts> inferOp(ValueGraph &graph, Node node,
                                           unsigned width, unsigned index) {
  const ValueGraph::Operator &op = graph.getOperator(node);
  ArrayRef<ClassId> children = graph.tables.getChildren(node);
  if (op.form != Form::Op || !op.plain)
    return std::nullopt;
  if (!op.scalarOp) {
    if (op.name != rvsdg::ViewOp::getOperationName() || children.empty())
      return inferFactsByDialect(graph, node, index);
    const std::optional<IntegerFacts> &source = graph[children[0]].facts;
    return source && source->bits.getBitWidth() == width ? source
                                                         : std::nullopt;
  }
  SmallVector<const IntegerFacts *, 3> operands;
  for (ClassId child : children) {
    if (!graph[child].facts)
      return std::nullopt;
    operands.push_back(&*graph[child].facts);
  }
  return inferFacts(*op.scalarOp, operands,
                    graph.getPayload(node).otherProperties, width, index);
}

/// Refines the class `id` by result `index` of the op `node`.
static void refine(ValueGraph &graph, ClassId id, Node node, unsigned index) {
  if (!graph.hasChanged(id, node))
    return;
  ValueGraph::Class &known = graph[id];
  std::optional<IntegerFacts> facts =
      inferOp(graph, node, known.facts->bits.getBitWidth(), index);
  if (!facts || !known.facts->refine(*facts))
    return;

  graph.noteRefinement(id, node);
  if (!known.facts->bits.isConstant())
    return;
  RuleSets &sets = graph.ruleSets;
  Constant value(IntegerAttr::get(getElementTypeOrSelf(known.type),
                                  known.facts->bits.getConstant()));
  graph.addConstant(
      value, known.type, node, id,
      sets.join(sets.get("known-bits-and-ranges"), known.factRules));
}

void eqsat::inferIntegerFacts(ValueGraph &graph) {
  for (Node node : graph.tables.getNodes()) {
    ClassId id = graph.tables.getClass(node);
    if (!graph[id].facts || graph.getConstant(id))
      continue;
    const ValueGraph::Operator &op = graph.getOperator(node);
    if (op.form == Form::Project && op.plain) {
      ClassId tuple = graph.tables.getChildren(node)[0];
      for (Node results : graph.tables.getNodes(tuple))
        refine(graph, id, results, op.variant);
    } else {
      refine(graph, id, node, /*index=*/0);
    }
  }
}
