//===- Excerpt.cpp - The part of an e-graph that is worth drawing ---------===//

#include "Graph.h"

#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace mlir::superopt::report;

/// A graph within both limits is drawn whole.
constexpr size_t smallClasses = 36, smallNodes = 52;
constexpr size_t maxClasses = 56;
/// Of nodes that belong neither to a kept form nor to the source.
constexpr size_t maxOthers = 10, maxNodesInBox = 3;

static void add(Excerpt &excerpt, unsigned node) {
  unsigned eclass = excerpt.graph.nodes[node].eclass;
  auto [entry, isNew] =
      excerpt.positions.try_emplace(eclass, excerpt.boxes.size());
  if (isNew)
    excerpt.boxes.push_back({eclass});
  SmallVector<unsigned, 4> &nodes = excerpt.boxes[entry->second].nodes;
  if (llvm::is_contained(nodes, node))
    return;
  nodes.push_back(node);
  ++excerpt.numNodes;
}

/// Breadth first, so that what is cut off lies furthest from the roots.
static void addKeptForms(Excerpt &excerpt) {
  const Graph &graph = excerpt.graph;
  llvm::SetVector<std::pair<unsigned, unsigned>> pending;
  for (const Graph::Root &root : graph.roots)
    if (std::optional<unsigned> eclass = root.getDrawnClass())
      pending.insert({*eclass, root.kept});
  for (size_t index = 0; index < pending.size(); ++index) {
    auto [eclass, form] = pending[index];
    if (excerpt.boxes.size() == maxClasses &&
        !excerpt.positions.contains(eclass)) {
      excerpt.extent = Excerpt::PartOfForms;
      continue;
    }
    unsigned node = graph.forms[form].choices.at(eclass);
    add(excerpt, node);
    excerpt.extracted.insert(node);
    for (unsigned child : graph.nodes[node].children)
      pending.insert({child, form});
  }
}

/// Adds all that the boxes lead to, unless that is too much.
static bool addAll(Excerpt &excerpt) {
  const Graph &graph = excerpt.graph;
  llvm::SetVector<unsigned> classes;
  for (const Excerpt::Box &box : excerpt.boxes)
    classes.insert(box.eclass);
  SmallVector<unsigned> nodes;
  for (size_t index = 0; index < classes.size(); ++index)
    for (unsigned node : graph.classes[classes[index]].nodes) {
      nodes.push_back(node);
      classes.insert_range(graph.nodes[node].children);
      if (classes.size() > smallClasses || nodes.size() > smallNodes)
        return false;
    }
  for (unsigned node : nodes)
    add(excerpt, node);
  excerpt.extent = Excerpt::All;
  return true;
}

/// Adds the oldest nodes from `root` down, if all of them fit.
static void addSource(Excerpt &excerpt, unsigned root) {
  const Graph &graph = excerpt.graph;
  llvm::SetVector<unsigned> classes;
  classes.insert(root);
  SmallVector<unsigned> nodes;
  size_t size = excerpt.boxes.size();
  for (size_t index = 0; index < classes.size(); ++index) {
    if (!excerpt.positions.contains(classes[index]) && ++size > maxClasses)
      return;
    ArrayRef<unsigned> members = graph.classes[classes[index]].nodes;
    const unsigned *constant = llvm::find_if(members, [&](unsigned node) {
      return graph.nodes[node].kind == Graph::Node::Constant;
    });
    nodes.push_back(constant == members.end() ? members.front() : *constant);
    classes.insert_range(graph.nodes[nodes.back()].children);
  }
  for (unsigned node : nodes)
    add(excerpt, node);
}

/// Whether `node` needs no further box, and closes no cycle.
static bool fits(const Excerpt &excerpt, const Graph::Node &node) {
  llvm::SetVector<unsigned> reached(llvm::from_range, node.children);
  for (size_t index = 0; index < reached.size(); ++index) {
    auto found = excerpt.positions.find(reached[index]);
    if (found == excerpt.positions.end() || reached[index] == node.eclass)
      return false;
    for (unsigned member : excerpt.boxes[found->second].nodes)
      reached.insert_range(excerpt.graph.nodes[member].children);
  }
  return true;
}

/// One more for each box in turn.
static void addOthers(Excerpt &excerpt) {
  const Graph &graph = excerpt.graph;
  size_t limit = excerpt.numNodes + maxOthers;
  for (size_t size = 2; size <= maxNodesInBox; ++size)
    for (const Excerpt::Box &box : excerpt.boxes) {
      if (graph.nodes[box.nodes.front()].kind == Graph::Node::Constant)
        continue;
      for (unsigned node : graph.classes[box.eclass].nodes)
        if (box.nodes.size() < size && excerpt.numNodes < limit &&
            fits(excerpt, graph.nodes[node]))
          add(excerpt, node);
    }
}

Excerpt::Excerpt(const Graph &graph) : graph(graph) {
  addKeptForms(*this);
  if (addAll(*this))
    return;
  for (const Graph::Root &root : graph.roots)
    if (std::optional<unsigned> eclass = root.getDrawnClass())
      addSource(*this, *eclass);
  addOthers(*this);
}
