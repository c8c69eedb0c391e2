//===- Elaborator.cpp - Chosen nodes as ops in the skeleton ---------------===//

#include "Elaborator.h"

#include "superopt/Rules/Rational.h"

#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::superopt;

Elaborator::TermId Elaborator::intern(Term term) {
  // A real number is computed as the machine value that it came from.
  if (isa<eqsat::LiftOp, eqsat::RoundOp>(term.node->op))
    return term.children[0];
  auto [entry, isNew] =
      known.try_emplace({term.node, term.children}, terms.size());
  if (isNew)
    terms.push_back(std::move(term));
  return entry->second;
}

DenseMap<uint32_t, Elaborator::TermId>
Elaborator::addTerms(const egraph::Extraction &extraction) {
  DenseMap<uint32_t, TermId> ids;
  for (uint32_t eclass : extraction.order) {
    const Graph::Node &node = graph.nodes[extraction.choices[eclass]];
    Term term{&node};
    for (uint32_t child : node.children)
      term.children.push_back(ids.at(child));
    ids[eclass] = intern(std::move(term));
  }
  return ids;
}

void Elaborator::demand(TermId term, Operation *point) {
  Operation *&current = terms[term].point;
  current = current ? Skeleton::findCommonPoint(current, point) : point;
}

void Elaborator::place(Operation *entry) {
  for (Term &term : llvm::reverse(terms)) {
    if (!term.point)
      continue;
    const Graph::Class &eclass = graph.classes[term.node->eclass];
    if (eclass.constant)
      term.point = entry;
    else if (!isa<TensorType>(eclass.type))
      term.point = skeleton.hoist(term.point, *eclass.scope);
    for (TermId child : term.children)
      demand(child, term.point);
  }
}

void Elaborator::forEachPlaced(
    function_ref<void(const Graph::Node &, Operation *)> callback) const {
  for (const Term &term : terms)
    if (term.point)
      callback(*term.node, term.point);
}

LogicalResult Elaborator::build() {
  for (Term &term : terms)
    if (term.point && failed(buildTerm(term)))
      return failure();
  return success();
}

SmallVector<Operation *> Elaborator::getRealOps() const {
  SmallVector<Operation *> ops;
  for (const Term &term : terms)
    if (term.point && graph.classes[term.node->eclass].real &&
        isa<eqsat::NodeOp>(term.node->op))
      ops.push_back(term.values.front().getDefiningOp());
  return ops;
}

static TypedAttr getConstant(Operation *node, Type type) {
  if (auto constant = dyn_cast<eqsat::ConstantOp>(node))
    return constant.getValue();
  auto format = cast<FloatType>(getElementTypeOrSelf(type));
  return FloatAttr::get(format,
                        roundRational(cast<eqsat::RationalOp>(node).getValue(),
                                      format.getFloatSemantics()));
}

LogicalResult Elaborator::buildTerm(Term &term) {
  OpBuilder builder(term.point);
  const Graph::Class &eclass = graph.classes[term.node->eclass];
  if (eclass.constant) {
    // A tensor's users make it from its element, each with its own sizes.
    TypedAttr scalar = getConstant(term.node->op, eclass.type);
    Type type = isa<TensorType>(eclass.type) ? scalar.getType() : eclass.type;
    Value &constant = constants[{scalar, type}];
    if (!constant)
      constant =
          rvsdg::createSplat(builder, term.node->op->getLoc(), scalar, type,
                             /*sizes=*/{});
    term.values = {constant};
  } else if (auto leaf = dyn_cast<eqsat::LeafOp>(term.node->op)) {
    eqsat::BindOp bind = graph.binds.at(leaf.getId());
    term.values = {bind.getValue()};
  } else if (auto project = dyn_cast<eqsat::ProjectOp>(term.node->op)) {
    term.values = {terms[term.children[0]].values[project.getIndex()]};
  } else {
    return buildOp(term, builder);
  }
  return success();
}

LogicalResult Elaborator::buildOp(Term &term, OpBuilder &builder) {
  auto node = cast<eqsat::NodeOp>(term.node->op);
  OperationState state(node.getLoc(), node.getOpName());
  Type type = graph.classes[term.node->eclass].type;
  if (auto tuple = dyn_cast<TupleType>(type))
    state.addTypes(tuple.getTypes());
  else
    state.addTypes(type);

  Value like;
  for (TermId child : term.children)
    if (!like && isa<TensorType>(terms[child].values[0].getType()))
      like = terms[child].values[0];
  for (TermId child : term.children)
    state.addOperands(getValue(child, builder, like));

  Operation *op = builder.create(state);
  op->setDiscardableAttrs(node->getDiscardableAttrDictionary());
  term.values = op->getResults();
  if (!node.getOpProperties())
    return success();
  return op->setPropertiesFromAttribute(*node.getOpProperties(),
                                        [&] { return node.emitOpError(); });
}

Value Elaborator::getValue(TermId id, OpBuilder &builder, Value like) {
  Value value = terms[id].values[0];
  auto type =
      dyn_cast<RankedTensorType>(graph.classes[terms[id].node->eclass].type);
  if (!type || value.getType() == type)
    return value;
  Location loc = value.getLoc();
  SmallVector<Value> sizes;
  if (!type.hasStaticShape())
    sizes = rvsdg::getDynamicSizes(builder, loc, like, &sizeSources);
  return rvsdg::ViewOp::create(
      builder, loc, type, value, sizes,
      AffineMap::get(type.getRank(), /*symbolCount=*/0, type.getContext()));
}

Value Elaborator::getValue(TermId term, eqsat::UseOp use) {
  OpBuilder builder(use);
  return getValue(term, builder, use.getSource());
}
