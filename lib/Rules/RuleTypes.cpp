//===- RuleTypes.cpp - Which terms of a rule have one type ----------------===//

#include "RuleTypes.h"

#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::superopt;

using VariableKind = TypeVariable::Kind;

unsigned RuleTypes::add(VariableKind kind) {
  types.push_back({kind});
  classes.grow(types.size());
  return types.size() - 1;
}

unsigned RuleTypes::addFixed(StringRef text, Position position) {
  auto isSized = [&](StringRef prefix) {
    return text.starts_with(prefix) && text.size() > prefix.size() &&
           llvm::isDigit(text[prefix.size()]);
  };
  unsigned type = add(text == "index" || isSized("i") ? VariableKind::Integer
                      : isSized("f") || isSized("bf") ? VariableKind::Float
                                                      : VariableKind::Any);
  types[type].fixed = text;
  types[type].position = position;
  return type;
}

LogicalResult RuleTypes::unify(unsigned a, unsigned b) {
  TypeVariable both = types[classes.findLeader(a)];
  const TypeVariable &other = types[classes.findLeader(b)];
  if (both.kind == VariableKind::Any)
    both.kind = other.kind;
  if (both.fixed.empty()) {
    both.fixed = other.fixed;
    both.position = other.position;
  }
  if ((other.kind != VariableKind::Any && other.kind != both.kind) ||
      (!other.fixed.empty() && other.fixed != both.fixed))
    return failure();
  types[classes.join(a, b)] = std::move(both);
  return success();
}

LogicalResult RuleTypes::constrain(const Term &op) {
  if (!op.op)
    return success();
  auto relate = [&](ArrayRef<Term> operands, unsigned operandType,
                    unsigned resultType) {
    return success(succeeded(unify(op.type, resultType)) &&
                   llvm::all_of(operands, [&](const Term &operand) {
                     return succeeded(unify(operand.type, operandType));
                   }));
  };
  ArrayRef<Term> operands = op.operands;
  auto bit = [&] { return addFixed("i1", op.position); };
  switch (op.op->signature) {
  case ScalarOp::Float:
    return relate(operands, op.type, add(VariableKind::Float));
  case ScalarOp::Integer:
  case ScalarOp::Extended:
    return relate(operands, op.type, add(VariableKind::Integer));
  case ScalarOp::Select:
    return success(succeeded(unify(operands[0].type, bit())) &&
                   succeeded(relate(operands.drop_front(), op.type, op.type)));
  case ScalarOp::FloatPower:
    return success(
        succeeded(unify(operands[1].type, add(VariableKind::Integer))) &&
        succeeded(
            relate(operands.take_front(), op.type, add(VariableKind::Float))));
  case ScalarOp::FloatComparison:
    return relate(operands, add(VariableKind::Float), bit());
  case ScalarOp::IntegerComparison:
    return relate(operands, add(VariableKind::Integer), bit());
  case ScalarOp::FloatCast:
    return relate(operands, add(VariableKind::Float), add(VariableKind::Float));
  case ScalarOp::IntegerCast:
    return relate(operands, add(VariableKind::Integer),
                  add(VariableKind::Integer));
  case ScalarOp::FloatToInteger:
    return relate(operands, add(VariableKind::Float),
                  add(VariableKind::Integer));
  case ScalarOp::IntegerToFloat:
    return relate(operands, add(VariableKind::Integer),
                  add(VariableKind::Float));
  case ScalarOp::Other:
    return success();
  }
  llvm_unreachable("unknown signature");
}

const Term *RuleTypes::findUntyped(const Rule &rule) const {
  llvm::BitVector known(types.size());
  auto learn = [&](const Term &term) {
    known.set(classes.findLeader(term.type));
    return false;
  };
  rule.pattern.contains(learn);
  // Other ops tell their own types, and those of their numbers.
  rule.replacement.contains([&](const Term &term) {
    if (term.kind == Term::Kind::Op &&
        (!term.op || term.op->signature == ScalarOp::Other)) {
      learn(term);
      for (const Term &operand : term.operands)
        if (operand.kind != Term::Kind::Op)
          learn(operand);
    }
    return false;
  });
  const Term *found = nullptr;
  rule.replacement.contains([&](const Term &term) {
    unsigned type = classes.findLeader(term.type);
    if (!known[type] && types[type].fixed.empty())
      found = &term;
    return found != nullptr;
  });
  return found;
}

void RuleTypes::renumber(RuleExpr &expr) const {
  if (expr.readsType())
    expr.index = classes[expr.index];
  for (RuleExpr &operand : expr.operands)
    renumber(operand);
}

void RuleTypes::renumber(Term &term) const {
  term.type = classes[term.type];
  renumber(term.computed);
  for (Term &operand : term.operands)
    renumber(operand);
}

void RuleTypes::finish(Rule &rule) {
  // Compression numbers the classes in the order of their leaders.
  for (auto [index, type] : llvm::enumerate(types))
    if (classes.findLeader(index) == index)
      rule.types.push_back(type);
  classes.compress();
  renumber(rule.pattern);
  renumber(rule.replacement);
  for (Rule::Variable &variable : rule.variables)
    variable.type = classes[variable.type];
  for (Guard &guard : rule.guards)
    renumber(guard.condition);
}
