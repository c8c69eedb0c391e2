//===- Views.cpp - Composing views ----------------------------------------===//
//
// These rewrites compute with affine maps, which rule files cannot.
//
//===----------------------------------------------------------------------===//

#include "ValueGraph.h"

#include "superopt/Dialect/RVSDG/IR/RVSDG.h"

#include "mlir/IR/Builders.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::eqsat;

constexpr StringLiteral mapName = "map";

/// Null unless `node` is a view without discardable attributes.
static AffineMap getViewMap(const ValueGraph &graph, Node node) {
  StringAttr name = graph.getOperator(node).name;
  if (!name || name != rvsdg::ViewOp::getOperationName())
    return {};
  const ValueGraph::Payload &payload = graph.getPayload(node);
  if (payload.attributes || !payload.data ||
      graph.tables.getChildren(node).empty())
    return {};
  auto map = cast<DictionaryAttr>(payload.data).getAs<AffineMapAttr>(mapName);
  return map ? map.getValue() : AffineMap();
}

void eqsat::simplifyViews(ValueGraph &graph) {
  egraph::EGraph &tables = graph.tables;
  auto getSource = [&](Node view) { return tables.getChildren(view).front(); };
  auto explain = [&](Node view) {
    RuleSets &sets = graph.ruleSets;
    return sets.join(sets.get("compose-views"),
                     sets.getAssumed(graph[getSource(view)].unionRules));
  };

  // Only the view of the oldest source stands for its class. That halves a
  // chain in each step, where composing all pairs would be quadratic.
  llvm::MapVector<ClassId, Node> views;
  for (Node node : tables.getNodes()) {
    AffineMap map = getViewMap(graph, node);
    if (!map)
      continue;
    ClassId id = tables.getClass(node), source = getSource(node);
    if (map.isIdentity() && graph.getType(source) == graph.getType(id)) {
      graph.merge(id, source, explain(node));
      continue;
    }
    Node &best = views.try_emplace(id, node).first->second;
    if (source < getSource(best))
      best = node;
  }

  for (auto [id, outer] : views) {
    auto *inner = views.find(getSource(outer));
    if (inner == views.end())
      continue;
    AffineMap outerMap = getViewMap(graph, outer);
    AffineMap innerMap = getViewMap(graph, inner->second);
    if (innerMap.getNumDims() != outerMap.getNumResults())
      continue;
    Builder builder(outerMap.getContext());
    DictionaryAttr properties = builder.getDictionaryAttr(builder.getNamedAttr(
        mapName, AffineMapAttr::get(innerMap.compose(outerMap))));
    SmallVector<ClassId> children(tables.getChildren(outer));
    children.front() = getSource(inner->second);
    graph.addNode(outer.op, graph.getType(id), properties, children, outer, id,
                  graph.ruleSets.join(explain(outer), explain(inner->second)));
  }
  graph.rebuild();
}
