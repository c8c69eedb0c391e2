//===- Views.cpp - Composing views and reshapes ---------------------------===//

#include "Nodes.h"
#include "Rewrites.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Builders.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::eqsat;

static RuleSet explain(ValueGraph &graph, Node node) {
  RuleSets &sets = graph.ruleSets;
  ClassId source = graph.tables.getChildren(node).front();
  return sets.join(sets.get("compose-views"),
                   sets.getAssumed(graph[source].unionRules));
}

static bool isCollapse(const ValueGraph &graph, Node node) {
  return isOp(graph, node, tensor::CollapseShapeOp::getOperationName());
}

static bool isReshape(const ValueGraph &graph, Node node) {
  return isCollapse(graph, node) ||
         isOp(graph, node, tensor::ExpandShapeOp::getOperationName());
}

/// Reshapes keep the order of the elements, so two that end in the shape that
/// they began with do nothing. One dynamic size is fixed by the others.
static void cancelReshapes(ValueGraph &graph, Node outer) {
  egraph::EGraph &tables = graph.tables;
  auto type = dyn_cast<RankedTensorType>(graph.getPayload(outer).type);
  for (Node inner : tables.getNodes(tables.getChildren(outer).front())) {
    if (!type || !isReshape(graph, inner))
      continue;
    ClassId source = tables.getChildren(inner).front();
    bool regroupsAlike =
        isCollapse(graph, outer) && !isCollapse(graph, inner) &&
        getProperty<ArrayAttr>(graph, outer, "reassociation") ==
            getProperty<ArrayAttr>(graph, inner, "reassociation");
    bool isDetermined =
        type.getNumDynamicDims() <= !llvm::is_contained(type.getShape(), 0);
    if (graph.getType(source) == type && (regroupsAlike || isDetermined))
      graph.merge(
          tables.getClass(outer), source,
          graph.ruleSets.join(explain(graph, outer), explain(graph, inner)));
  }
}

void eqsat::simplifyViews(ValueGraph &graph) {
  egraph::EGraph &tables = graph.tables;
  // Only the view of the oldest source stands for its class. That halves a
  // chain in each step, where composing all pairs would be quadratic.
  llvm::MapVector<ClassId, ViewNode> views;
  for (Node node : tables.getNodes()) {
    if (graph.getOperator(node).scalarOp)
      continue;
    if (isReshape(graph, node))
      cancelReshapes(graph, node);
    std::optional<ViewNode> view = ViewNode::get(graph, node);
    if (!view)
      continue;
    ClassId id = tables.getClass(node);
    if (view->shape.map.isIdentity() &&
        view->shape.source == view->shape.result) {
      graph.merge(id, view->source, explain(graph, node));
      continue;
    }
    ViewNode &best = views.try_emplace(id, *view).first->second;
    if (view->source < best.source)
      best = *view;
  }

  Builder builder(graph.getContext());
  for (auto &[id, outer] : views) {
    auto *found = views.find(outer.source);
    if (found == views.end())
      continue;
    const ViewNode &inner = found->second;
    DictionaryAttr properties = builder.getDictionaryAttr(builder.getNamedAttr(
        "map", AffineMapAttr::get(inner.shape.map.compose(outer.shape.map))));
    SmallVector<ClassId> children{inner.source};
    llvm::append_range(children, outer.sizes);
    graph.addNode(outer.node.op, outer.shape.result, properties, children,
                  outer.node, id,
                  graph.ruleSets.join(explain(graph, outer.node),
                                      explain(graph, inner.node)));
  }
  graph.rebuild();
}
