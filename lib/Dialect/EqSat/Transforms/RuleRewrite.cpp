//===- RuleRewrite.cpp - A rule as a rewrite of the engine ----------------===//

#include "ValueGraph.h"

#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::eqsat;

/// The rule's variables are the first terms of `pattern`. A literal is one more
/// variable, which admits only classes of its value.
static egraph::Pattern::TermId addTerm(egraph::Pattern &pattern,
                                       ValueGraph &graph, const Term &term,
                                       bool real) {
  if (term.kind == Term::Kind::Variable)
    return term.variable;
  if (term.kind == Term::Kind::Literal)
    return pattern.addVariable([&graph, &term](ClassId id) {
      const Constant *constant = graph.getConstant(id);
      return constant && term.literal.matches(*constant);
    });
  SmallVector<egraph::Pattern::TermId> children;
  for (const Term &operand : term.operands)
    children.push_back(addTerm(pattern, graph, operand, real));
  return pattern.addNode(graph.getOperator(*term.op, real), children);
}

static egraph::Pattern::Filter makeFilter(const ValueGraph &graph,
                                          const Rule &rule, unsigned variable) {
  SmallVector<const Guard *> guards;
  for (const Guard &guard : rule.guards)
    if (guard.variable == variable)
      guards.push_back(&guard);
  if (guards.empty())
    return nullptr;
  return [&graph, guards](ClassId id) {
    const Constant *constant = graph.getConstant(id);
    return constant && llvm::all_of(guards, [&](const Guard *guard) {
             return guard->holds(*constant);
           });
  };
}

namespace {
/// The replacement of one match. All its ops and literals have the root's type.
struct Instance {
  ValueGraph &graph;
  bool real;
  Node root;
  ArrayRef<ClassId> bindings;
  Type type = graph.getPayload(root).type;
  Type element = getElementTypeOrSelf(type);

  std::optional<Constant> getConstant(const Literal &literal) const {
    return real ? Constant(literal.number) : literal.getAs(element);
  }

  bool isCondition(Type condition) const {
    Type bit = IntegerType::get(type.getContext(), 1);
    auto shaped = dyn_cast<ShapedType>(type);
    return condition == bit || (shaped && condition == shaped.clone(bit));
  }

  /// Rules have no types, so a match can bind what `term` cannot take.
  bool isWellTyped(const Term &term) const {
    if (term.kind == Term::Kind::Variable)
      return graph.getType(bindings[term.variable]) == type;
    if (term.kind == Term::Kind::Literal)
      return real || term.literal.getAs(element);
    ArrayRef<Term> operands = term.operands;
    if (term.op->signature == ScalarOp::Select) {
      if (!isCondition(graph.getType(bindings[operands[0].variable])))
        return false;
      operands = operands.drop_front();
    } else if (term.op->signature == ScalarOp::Float
                   ? !isa<FloatType>(element)
                   : !element.isSignlessIntOrIndex()) {
      return false;
    }
    return llvm::all_of(
        operands, [&](const Term &operand) { return isWellTyped(operand); });
  }

  /// Ops on constants fold at once, which is how a rule computes a constant.
  ClassId build(const Term &term, ClassId into = egraph::noClass) {
    if (term.kind == Term::Kind::Variable) {
      ClassId id = bindings[term.variable];
      return into == egraph::noClass ? id : graph.tables.merge(id, into);
    }
    if (term.kind == Term::Kind::Literal)
      return graph.addConstant(*getConstant(term.literal), type, root, into);

    SmallVector<ClassId, 3> children;
    SmallVector<const Constant *, 3> constants;
    for (const Term &operand : term.operands) {
      children.push_back(build(operand));
      constants.push_back(graph.getConstant(children.back()));
    }
    if (!llvm::is_contained(constants, nullptr))
      if (auto value = fold(*term.op, constants, nullptr, element))
        return graph.addConstant(*value, type, root, into);
    return graph.addOp(graph.getOperator(*term.op, real), type,
                       /*properties=*/nullptr, children, root, into);
  }
};
} // namespace

egraph::Rewrite eqsat::makeRewrite(ValueGraph &graph, const Rule &rule,
                                   bool real, bool &fired) {
  egraph::Rewrite rewrite;
  for (unsigned variable = 0; variable < rule.numVariables; ++variable)
    rewrite.pattern.addVariable(makeFilter(graph, rule, variable));
  addTerm(rewrite.pattern, graph, rule.pattern, real);

  bool supersedes = !real && rule.supersedes();
  rewrite.apply = [&graph, &rule, &fired, real,
                   supersedes](Node root, ArrayRef<ClassId> bindings) {
    Instance instance{graph, real, root, bindings};
    if (!instance.isWellTyped(rule.replacement))
      return;
    uint64_t version = graph.tables.getVersion();
    instance.build(rule.replacement, graph.tables.getClass(root));
    if (supersedes)
      graph.tables.erase(root);
    fired |= graph.tables.getVersion() != version;
  };
  return rewrite;
}
