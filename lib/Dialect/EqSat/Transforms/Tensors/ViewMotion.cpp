//===- ViewMotion.cpp - Work moved to the other side of views -------------===//
//
// An op on broadcasts is the broadcast of an op on less, so work ends up on the
// fewest dimensions that it depends on. Transposes sink in the same way, until
// they meet and cancel or a contraction takes them into its maps.
//
//===----------------------------------------------------------------------===//

#include "Rewrites.h"
#include "Writer.h"

#include "superopt/Dialect/EqSat/Transforms/TensorRules.h"
#include "superopt/Dialect/RVSDG/IR/RVSDG.h"
#include "superopt/Target/Elements.h"

#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::eqsat;
using Form = ValueGraph::Form;
using StepId = Derivation::StepId;

namespace {
struct View : ViewNode {
  /// The `lift` or `round` that stands between the class and the view.
  std::optional<Node> crossing;
};

class Mover {
public:
  explicit Mover(ValueGraph &graph) : graph(graph), tables(graph.tables) {}

  void run(const Leaves &leaves);

private:
  void findViews(const Leaves &leaves);
  void note(ClassId id, View view);
  const View *findView(ClassId id) const;
  bool isScalar(ClassId id) const {
    return !isa<TensorType>(graph.getType(id));
  }
  /// The source of `view`, whose result has the dimensions `dims`.
  Labelled getSource(TensorWriter &writer, const View &view,
                     ArrayRef<Index> dims);

  /// Makes `node` a view of `inner`, with the sizes of `like`. Its class gets
  /// the view at once, so that one sweep moves a whole chain of ops.
  void finish(TensorWriter &writer, Node node, Labelled inner,
              ArrayRef<Index> dims, View like);
  bool sinkCommonView(Node node, ArrayRef<ClassId> children, const View &first);
  bool hoistFromBroadcasts(Node node, ArrayRef<ClassId> children,
                           const View &first);
  void hoistReciprocal(Node node, ArrayRef<ClassId> children);
  void moveElementwise(Node node);
  void hoistReduction(Node node, const ReduceNode &reduce);
  void absorbOperands(Node node, const ContractNode &contract);
  void absorbTranspose(const ViewNode &view);

  ValueGraph &graph;
  egraph::EGraph &tables;
  /// The view of the smallest source that each class has.
  DenseMap<ClassId, View> views;
};
} // namespace

void Mover::note(ClassId id, View view) {
  auto getRank = [](const View &view) {
    return std::pair(countElements(view.shape.source), view.source);
  };
  View &best = views.try_emplace(id, view).first->second;
  if (getRank(view) < getRank(best))
    best = std::move(view);
}

const View *Mover::findView(ClassId id) const {
  auto found = views.find(id);
  return found == views.end() ? nullptr : &found->second;
}

Labelled Mover::getSource(TensorWriter &writer, const View &view,
                          ArrayRef<Index> dims) {
  writer.lookThrough(view.node);
  StepId source = writer.addClass(view.source);
  if (view.crossing)
    source = writer.addNode(view.crossing->op, view.shape.source, source);
  return {source, applyMap(view.shape.map, dims)};
}

/// `element` in the shape of `like`, which may be a scalar.
static Type withElement(Type like, Type element) {
  auto tensor = dyn_cast<RankedTensorType>(like);
  return tensor ? tensor.clone(element) : element;
}

void Mover::finish(TensorWriter &writer, Node node, Labelled inner,
                   ArrayRef<Index> dims, View like) {
  like.source = writer.addToGraph(inner.value);
  like.shape = {writer.getMap(dims, inner.subscripts),
                graph.getType(like.source),
                cast<RankedTensorType>(graph.getPayload(node).type)};
  like.crossing.reset();
  inner.value = writer.addClass(like.source);
  writer.uniteAs(inner, dims);
  note(tables.getClass(node), std::move(like));
}

/// Applies where all operands that vary are views alike.
bool Mover::sinkCommonView(Node node, ArrayRef<ClassId> children,
                           const View &first) {
  const ValueGraph::Payload &payload = graph.getPayload(node);
  Type element = getElementTypeOrSelf(payload.type);
  Type inner = withElement(first.shape.source, element);
  // Behind a cast, work would only seem to be less.
  if (first.shape.selects() || first.shape.casts() ||
      llvm::any_of(children, [&](ClassId child) {
        const View *view = findView(child);
        return view && (view->shape.map != first.shape.map ||
                        withElement(view->shape.source, element) != inner);
      }))
    return false;
  if (first.shape.onlyReshapes())
    return true;

  Indices indices(graph);
  Subscripts dims = indices.addDims(first);
  TensorWriter writer(graph, node, "sink-view", indices);
  writer.lookThrough(node);
  SmallVector<StepId> operands;
  for (ClassId child : children) {
    if (const Constant *constant = graph.getConstant(child))
      operands.push_back(writer.addConstant(
          *constant,
          withElement(inner, getElementTypeOrSelf(graph.getType(child)))));
    else if (const View *view = findView(child))
      operands.push_back(getSource(writer, *view, dims).value);
    else
      operands.push_back(writer.addClass(child));
  }
  StepId source = writer.addNode(node.op, inner, operands,
                                 cast_if_present<DictionaryAttr>(payload.data));
  finish(writer, node, {source, applyMap(first.shape.map, dims)}, dims, first);
  return true;
}

bool Mover::hoistFromBroadcasts(Node node, ArrayRef<ClassId> children,
                                const View &first) {
  Indices indices(graph);
  Subscripts dims = indices.addDims(first), used;
  for (ClassId child : children)
    if (const View *view = findView(child))
      used = unite(used, applyMap(view->shape.map, dims));
  used = intersect(dims, used);
  if (indices.count(used) >= indices.count(dims))
    return false;

  TensorWriter writer(graph, node, "hoist-from-broadcast", indices);
  writer.lookThrough(node);
  SmallVector<Labelled> operands;
  for (ClassId child : children) {
    if (const Constant *constant = graph.getConstant(child))
      operands.push_back({writer.addConstant(
          *constant, getElementTypeOrSelf(graph.getType(child)))});
    else if (const View *view = findView(child))
      operands.push_back(getSource(writer, *view, dims));
    else
      operands.push_back({writer.addClass(child)});
  }
  const ValueGraph::Payload &payload = graph.getPayload(node);
  Labelled inner =
      writer.map(node.op, operands, used, getElementTypeOrSelf(payload.type),
                 cast_if_present<DictionaryAttr>(payload.data));
  finish(writer, node, inner, dims, first);
  return true;
}

/// `x / view(s)` is `x * view(1 / s)`.
void Mover::hoistReciprocal(Node node, ArrayRef<ClassId> children) {
  const View *view = findView(children[1]);
  if (!view || !view->shape.broadcasts() || view->shape.selects())
    return;
  Indices indices(graph);
  Subscripts dims = indices.addDims(*view);
  TensorWriter writer(graph, node, hoistReciprocalRule, indices);
  writer.lookThrough(node);
  Labelled divisor = getSource(writer, *view, dims);
  Type type = view->shape.source;
  divisor.value = writer.addNode(
      node.op, type,
      {writer.addConstant(Constant(Rational(1)), type), divisor.value});
  writer.uniteAs(writer.map(writer.getOperator("arith.mulf", 2),
                            {{writer.addClass(children[0]), dims}, divisor},
                            dims, getElementTypeOrSelf(type)),
                 dims);
}

void Mover::moveElementwise(Node node) {
  SmallVector<ClassId> children(tables.getChildren(node));
  const View *first = nullptr;
  bool allViews = true;
  for (ClassId child : llvm::reverse(children)) {
    if (const View *view = findView(child))
      first = view;
    else
      allViews &= graph.getConstant(child) || isScalar(child);
  }
  if (!first || (allViews && (sinkCommonView(node, children, *first) ||
                              hoistFromBroadcasts(node, children, *first))))
    return;
  if (graph.getOperator(node).real && isOp(graph, node, "arith.divf"))
    hoistReciprocal(node, children);
}

/// Rows that are copies of one another are reduced once.
void Mover::hoistReduction(Node node, const ReduceNode &reduce) {
  const View *view = findView(reduce.source);
  if (!view || !view->shape.broadcasts() || view->shape.casts() ||
      !isScalar(reduce.init) ||
      !llvm::all_of(reduce.dimensions, [&](int64_t dim) {
        return view->shape.map.isFunctionOfDim(dim);
      }))
    return;
  Indices indices(graph);
  Subscripts dims = indices.addDims(tables.getClass(node));
  Subscripts loops = indices.addLoops(reduce, dims);
  TensorWriter writer(graph, node, "hoist-from-broadcast", indices);
  writer.lookThrough(node);
  writer.uniteAs(writer.reduce(getSource(writer, *view, loops), reduce.combiner,
                               writer.addClass(reduce.init), dims),
                 dims);
}

void Mover::absorbOperands(Node node, const ContractNode &contract) {
  Indices indices(graph);
  Subscripts dims = indices.addDims(tables.getClass(node));
  Subscripts loops = indices.addLoops(contract, dims);
  // The sum must keep its terms, and a tensor to start from its shape.
  Subscripts needed = isScalar(contract.init) ? subtract(loops, dims) : loops;
  TensorWriter writer(graph, node, "absorb-into-product", indices);
  writer.lookThrough(node);
  bool changed = false;
  auto peel = [&](ClassId operand, AffineMap map) -> Labelled {
    Subscripts at = applyMap(map, loops);
    const View *view = findView(operand);
    if (view && !view->shape.onlyReshapes() && !view->shape.casts() &&
        subtract(intersect(at, needed), applyMap(view->shape.map, at))
            .empty()) {
      changed = true;
      return getSource(writer, *view, at);
    }
    for (Node inner : tables.getNodes(operand)) {
      if (isOp(graph, inner, "arith.extf") && isElementwise(graph, inner)) {
        changed = true;
        writer.lookThrough(inner);
        return {writer.addClass(tables.getChildren(inner)[0]), at};
      }
    }
    return {writer.addClass(operand), at};
  };
  Labelled lhs = peel(contract.operands[0], contract.maps[0]);
  Labelled rhs = peel(contract.operands[1], contract.maps[1]);
  if (changed)
    writer.uniteAs(
        writer.contract(lhs, rhs, writer.addClass(contract.init), dims), dims);
}

/// The transpose of a product is a product with other maps.
void Mover::absorbTranspose(const ViewNode &view) {
  AffineMap map = view.shape.map;
  if (!map.isPermutation() || map.isIdentity())
    return;
  for (Node node : tables.getNodes(view.source)) {
    std::optional<ContractNode> contract = ContractNode::get(graph, node);
    if (!contract || !isScalar(contract->init))
      continue;
    Indices indices(graph);
    Subscripts dims = indices.addDims(view);
    Subscripts loops = indices.addLoops(*contract, applyMap(map, dims));
    TensorWriter writer(graph, view.node, "absorb-into-product", indices);
    writer.lookThrough(view.node);
    writer.lookThrough(node);
    auto get = [&](unsigned side) {
      return Labelled{writer.addClass(contract->operands[side]),
                      applyMap(contract->maps[side], loops)};
    };
    Labelled lhs = get(0), rhs = get(1);
    writer.uniteAs(
        writer.contract(lhs, rhs, writer.addClass(contract->init), dims), dims);
  }
}

/// Work on buffers leaves as one generic, with no room for a smaller
/// intermediate, so their views stay where they are.
void Mover::findViews(const Leaves &leaves) {
  std::vector<bool> isFromBuffer(tables.getNumIds());
  for (Node node : tables.getNodes()) {
    ClassId id = tables.getClass(node);
    if (isScalar(id) || graph.getConstant(id))
      continue;
    if (graph.getOperator(node).form == Form::Leaf)
      if (Value value = leaves.lookup(graph.getPayload(node).data))
        isFromBuffer[id] = value.getDefiningOp<rvsdg::ReadOp>() != nullptr;
    if (llvm::any_of(tables.getChildren(node), [&](ClassId child) -> bool {
          return isFromBuffer[child];
        }))
      isFromBuffer[id] = true;
    if (isFromBuffer[id] || graph.getOperator(node).scalarOp)
      continue;
    if (std::optional<ViewNode> view = ViewNode::get(graph, node);
        view && view->source != id && !graph.getConstant(view->source))
      note(id, {*view});
  }
}

void Mover::run(const Leaves &leaves) {
  findViews(leaves);
  for (Node node : tables.getNodes()) {
    const ValueGraph::Operator &op = graph.getOperator(node);
    ClassId id = tables.getClass(node);
    if (isScalar(id) || graph.getConstant(id))
      continue;
    if (op.scalarOp) {
      if (isElementwise(graph, node))
        moveElementwise(node);
    } else if (op.form == Form::Lift || op.form == Form::Round) {
      const View *view = findView(tables.getChildren(node)[0]);
      if (view && !view->crossing && op.plain && !graph.isOneWay(node) &&
          !views.contains(id))
        note(id, {*view, node});
    } else if (std::optional<ReduceNode> reduce =
                   ReduceNode::get(graph, node)) {
      hoistReduction(node, *reduce);
    } else if (auto contract = ContractNode::get(graph, node)) {
      absorbOperands(node, *contract);
    } else if (std::optional<ViewNode> view = ViewNode::get(graph, node)) {
      absorbTranspose(*view);
    }
  }
}

void eqsat::moveViews(ValueGraph &graph, const Leaves &leaves) {
  Mover(graph).run(leaves);
  graph.rebuild();
}
