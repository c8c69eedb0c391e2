//===- Match.cpp - Rules on the nodes of a graph --------------------------===//

#include "Match.h"

#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::eqsat;
using Form = ValueGraph::Form;

static bool matchesLiteral(const ValueGraph &graph, const Term &term,
                           ClassId id) {
  const Constant *constant = graph.getBinding(id).constant;
  return constant && term.literal.matches(*constant);
}

static OperatorId getOperator(ValueGraph &graph, const PreparedTerm &term,
                              bool real) {
  return graph.getOperator(term.name->getIdentifier(), term.operands.size(),
                           real, term.variant);
}

/// A literal is one more variable, which admits only classes of its value.
static egraph::Pattern::TermId addTerm(egraph::Pattern &pattern,
                                       ValueGraph &graph,
                                       const PreparedTerm &prepared,
                                       bool real) {
  const Term &term = *prepared.term;
  if (term.kind == Term::Kind::Variable)
    return term.variable;
  if (term.kind == Term::Kind::Literal)
    return pattern.addVariable([&graph, &term](ClassId id) {
      return matchesLiteral(graph, term, id);
    });
  SmallVector<egraph::Pattern::TermId> children;
  for (const PreparedTerm &operand : prepared.operands)
    children.push_back(addTerm(pattern, graph, operand, real));
  egraph::Pattern::TermId node =
      pattern.addNode(getOperator(graph, prepared, real), children);
  if (!term.result)
    return node;
  return pattern.addNode(graph.getOperator(Form::Project, real, *term.result),
                         node);
}

egraph::Pattern eqsat::makePattern(ValueGraph &graph, const PreparedRule &rule,
                                   bool real) {
  egraph::Pattern pattern;
  for (auto [variable, needsConstant] :
       llvm::zip_equal(rule.rule->variables, rule.needsConstant)) {
    Type fixed = rule.fixedTypes[variable.type];
    if (needsConstant)
      pattern.addVariable([&graph](ClassId id) {
        return graph.getBinding(id).constant != nullptr;
      });
    else if (fixed)
      pattern.addVariable([&graph, fixed](ClassId id) {
        return getElementTypeOrSelf(graph.getType(id)) ==
               getElementTypeOrSelf(fixed);
      });
    else
      pattern.addVariable();
  }
  addTerm(pattern, graph, rule.pattern, real);
  return pattern;
}

bool Match::bindType(unsigned index, Type type) {
  Type element = getElementTypeOrSelf(type), fixed = rule.fixedTypes[index];
  if (fixed && fixed != type && fixed != element)
    return false;
  if (!types[index] && rule.rule->types[index].admits(element))
    types[index] = element;
  return types[index] == element;
}

bool Match::tryTo(function_ref<bool()> attempt) {
  SmallVector<Type, 4> oldTypes = types;
  size_t numNodes = nodes.size();
  Flags oldFlags = missingFlags;
  if (attempt())
    return true;
  types = oldTypes;
  nodes.truncate(numNodes);
  missingFlags = oldFlags;
  return false;
}

bool Match::matchOp(const PreparedTerm &term, Node node) {
  const ValueGraph::Payload &payload = graph.getPayload(node);
  missingFlags |= term.term->flags & ~payload.flags;
  if (!graph.tables.isVisible(node) ||
      payload.otherProperties != term.properties ||
      (missingFlags != Flags::None && !ignoresFlags))
    return false;
  nodes.push_back(node);

  ArrayRef<ClassId> children = graph.tables.getChildren(node);
  auto matchChildren = [&](bool swapped) {
    for (auto [index, operand] : llvm::enumerate(term.operands))
      if (!matchClass(operand,
                      children[swapped && index < 2 ? 1 - index : index]))
        return false;
    return true;
  };
  if (!graph.tables.isCommutative(node.op))
    return matchChildren(false);
  return tryTo([&] { return matchChildren(false); }) || matchChildren(true);
}

bool Match::matchNode(const PreparedTerm &term, Node node) {
  if (!term.term->result)
    return matchOp(term, node);
  nodes.push_back(node);
  ClassId tuple = graph.tables.getChildren(node)[0];
  return llvm::any_of(
      graph.tables.getNodes(tuple, getOperator(graph, term, real)),
      [&](Node op) { return tryTo([&] { return matchOp(term, op); }); });
}

bool Match::matchClass(const PreparedTerm &prepared, ClassId id) {
  const Term &term = *prepared.term;
  if (term.kind == Term::Kind::Variable && bindings[term.variable] != id)
    return false;
  if (!bindType(term.type, graph.getType(id)))
    return false;
  if (term.kind != Term::Kind::Op)
    return term.kind == Term::Kind::Variable || matchesLiteral(graph, term, id);
  OperatorId op = term.result
                      ? graph.getOperator(Form::Project, real, *term.result)
                      : getOperator(graph, prepared, real);
  return llvm::any_of(graph.tables.getNodes(id, op), [&](Node node) {
    return tryTo([&] { return matchNode(prepared, node); });
  });
}

bool Match::findNodes(bool ignoreFlags) {
  ignoresFlags = ignoreFlags;
  for (auto [type, fixed] : llvm::zip_equal(types, rule.fixedTypes))
    type = fixed ? getElementTypeOrSelf(fixed) : nullptr;
  return bindType(rule.rule->pattern.type, graph.getPayload(root).type) &&
         matchNode(rule.pattern, root);
}

SmallVector<Binding> Match::getVariables() const {
  return llvm::map_to_vector(bindings.take_front(rule.rule->variables.size()),
                             [&](ClassId id) { return graph.getBinding(id); });
}
