//===- Graph.cpp - An eqsat.graph, indexed for extraction -----------------===//

#include "Graph.h"
#include "TensorCosts.h"

#include "superopt/Dialect/RVSDG/IR/RVSDG.h"
#include "superopt/Dialect/RVSDG/IR/Skeleton.h"

#include "llvm/ADT/BitVector.h"

#include <queue>

using namespace mlir;
using namespace mlir::superopt;

static bool isConstant(Operation *node) {
  return isa<eqsat::ConstantOp, eqsat::RationalOp>(node);
}

/// A constant tensor takes its dynamic sizes from another operand of its user,
/// which must then be elementwise and have one.
static bool hasSizes(const Graph &graph, const Graph::Node &node,
                     const llvm::BitVector &splats) {
  auto lacksSizes = [&](uint32_t child) {
    auto tensor = dyn_cast<TensorType>(graph.classes[child].type);
    return tensor && !tensor.hasStaticShape() && splats[child];
  };
  if (!isa<eqsat::NodeOp>(node.op) || llvm::none_of(node.children, lacksSizes))
    return true;
  OperationName name(node.getOpName(), node.op->getContext());
  return name.hasTrait<OpTrait::Elementwise>() &&
         llvm::any_of(node.children, [&](uint32_t child) {
           return isa<TensorType>(graph.classes[child].type) &&
                  !lacksSizes(child);
         });
}

/// Finds the scope of each class, outermost first as Dijkstra's algorithm
/// would, and drops the nodes that are not available in all of it.
static void keepAvailableNodes(Graph &graph, const Skeleton &skeleton) {
  std::vector<Scope> scopes(graph.nodes.size());
  std::vector<unsigned> waiting(graph.nodes.size());
  std::vector<SmallVector<uint32_t, 2>> users(graph.classes.size());
  using Entry = std::pair<unsigned, uint32_t>;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> ready;
  for (auto [index, node] : llvm::enumerate(graph.nodes)) {
    if (auto leaf = dyn_cast<eqsat::LeafOp>(node.op))
      scopes[index] = *skeleton.getScope(graph.binds.at(leaf.getId()));
    waiting[index] = node.children.size();
    for (uint32_t child : node.children)
      users[child].push_back(index);
    if (node.children.empty())
      ready.emplace(scopes[index].begin, index);
  }

  while (!ready.empty()) {
    uint32_t index = ready.top().second, eclass = graph.nodes[index].eclass;
    ready.pop();
    if (graph.classes[eclass].scope)
      continue;
    graph.classes[eclass].scope = scopes[index];
    for (uint32_t user : users[eclass]) {
      scopes[user] = scopes[user].intersect(scopes[index]);
      if (--waiting[user] == 0 && !scopes[user].empty())
        ready.emplace(scopes[user].begin, user);
    }
  }

  std::vector<Graph::Node> available;
  for (auto [node, scope, missing] :
       llvm::zip_equal(graph.nodes, scopes, waiting))
    if (std::optional<Scope> needed = graph.classes[node.eclass].scope;
        needed && !missing && scope.contains(*needed))
      available.push_back(std::move(node));
  graph.nodes = std::move(available);
}

static LogicalResult verifyNode(Operation *node, Type type, Graph &graph) {
  if (auto leaf = dyn_cast<eqsat::LeafOp>(node)) {
    eqsat::BindOp bind = graph.binds.lookup(leaf.getId());
    if (!bind || bind.getValue().getType() != type)
      return leaf.emitOpError("has no 'eqsat.bind' of its number and type");
  }
  auto op = dyn_cast<eqsat::NodeOp>(node);
  MLIRContext *context = node->getContext();
  if (op && !context->allowsUnregisteredDialects()) {
    OperationName name(op.getOpName(), context);
    if (!name.isRegistered() &&
        !(name.getDialect() && name.getDialect()->allowsUnknownOperations()))
      return op.emitOpError("names an op that no loaded dialect has");
  }
  return success();
}

FailureOr<Graph> Graph::load(eqsat::GraphOp op, const Skeleton &skeleton) {
  Graph graph;
  rvsdg::walkSkeleton(*op->getParentRegion(), [&](Operation *tie) {
    if (auto bind = dyn_cast<eqsat::BindOp>(tie))
      graph.binds[bind.getId()] = bind;
    else if (auto use = dyn_cast<eqsat::UseOp>(tie))
      graph.roots.push_back({use});
  });

  DenseMap<Value, uint32_t> ids;
  for (auto eclass : op.getOps<eqsat::ClassOp>()) {
    ids[eclass] = graph.classes.size();
    graph.classes.push_back(
        {eclass.getValueType(), eclass.getReal(), std::nullopt,
         llvm::any_of(llvm::make_pointer_range(eclass.getOps()), isConstant),
         eclass});
  }
  // An infinity has no real constant, and is lifted instead.
  llvm::BitVector splats(graph.classes.size());
  for (auto eclass : op.getOps<eqsat::ClassOp>()) {
    splats[ids[eclass]] = graph.classes[ids[eclass]].constant;
    for (auto lift : eclass.getOps<eqsat::LiftOp>())
      if (graph.classes[ids[lift.getInput()]].constant)
        splats.set(ids[eclass]);
  }
  for (auto eclass : op.getOps<eqsat::ClassOp>()) {
    uint32_t id = ids[eclass];
    for (Operation &op : eclass.getOps()) {
      if (failed(verifyNode(&op, eclass.getValueType(), graph)))
        return failure();
      Node node{&op, id};
      for (Value child : op.getOperands())
        node.children.push_back(ids[child]);
      if (graph.classes[id].constant == isConstant(&op) &&
          hasSizes(graph, node, splats))
        graph.nodes.push_back(std::move(node));
    }
  }
  keepAvailableNodes(graph, skeleton);

  DenseMap<uint32_t, eqsat::RootOp> roots;
  for (auto root : op.getOps<eqsat::RootOp>())
    roots[root.getId()] = root;
  for (Root &root : graph.roots) {
    eqsat::RootOp classes = roots.lookup(root.use.getId());
    if (!classes ||
        graph.classes[ids[classes.getStrict()]].type != root.use.getType())
      return root.use.emitOpError("has no 'eqsat.root' of its number and type");
    auto ifAvailable = [&](Value eclass) -> std::optional<uint32_t> {
      if (!eclass)
        return std::nullopt;
      std::optional<Scope> scope = graph.classes[ids[eclass]].scope;
      if (!scope || !scope->contains(*skeleton.getScope(root.use)))
        return std::nullopt;
      return ids[eclass];
    };
    root.strict = ifAvailable(classes.getStrict());
    root.relaxed = ifAvailable(classes.getRelaxed());
  }
  markTensors(graph);
  return graph;
}
