//===- Replacement.cpp - The types and constants of a replacement ---------===//

#include "Match.h"

#include "superopt/Dialect/RVSDG/IR/Values.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/IR/Verifier.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::eqsat;
using StepId = Derivation::StepId;

bool OpChecker::mayCreate(const PreparedRule &rule, const PreparedTerm &term,
                          FunctionType type,
                          ArrayRef<const Constant *> operands) {
  if (foundError || verdicts.lookup({&term, type}))
    return !foundError;

  Location loc = rule.getLoc(term.term->position, type.getContext());
  Block block;
  OpBuilder builder = OpBuilder(type.getContext());
  builder.setInsertionPointToEnd(&block);
  OperationState state(loc, *term.name);
  for (Type input : type.getInputs())
    state.addOperands(block.addArgument(input, loc));
  state.addTypes(type.getResults());
  Operation *op = builder.create(state);
  foundError = (term.properties &&
                failed(op->setPropertiesFromAttribute(
                    term.properties, [&] { return emitError(loc); }))) ||
               failed(verify(op));
  bool isDeclared = term.term->declaredPure && rvsdg::isSilentOnEffects(op);
  if (!foundError && !isDeclared && !isMemoryEffectFree(op)) {
    emitError(loc) << "a rule cannot create '" << op->getName()
                   << "', which is not pure";
    foundError = true;
  }
  if (foundError)
    return false;
  if ((verdicts[{&term, type}] = isDeclared || rvsdg::isStateless(op)))
    return true;

  // Whether a division can trap depends on its divisor.
  builder.setInsertionPoint(op);
  for (auto [operand, constant] :
       llvm::zip_equal(op->getOpOperands(), operands))
    if (constant && constant->bits)
      operand.set(arith::ConstantOp::create(builder, loc, constant->bits));
  return rvsdg::isStateless(op);
}

/// `element` in the shape of `like`.
static Type withShapeOf(Type like, Type element) {
  auto shaped = dyn_cast<ShapedType>(like);
  if (!shaped || shaped.getElementType() == element)
    return shaped ? like : element;
  return element.isIntOrIndexOrFloat() ? shaped.clone(element) : element;
}

/// Whether the operands' types, which the parser has related, make `op` valid.
static bool isValidByItsSignature(const ScalarOp *op) {
  return op && op->trait != ScalarOp::Division &&
         llvm::is_contained({ScalarOp::Float, ScalarOp::Integer,
                             ScalarOp::Select, ScalarOp::FloatComparison,
                             ScalarOp::IntegerComparison, ScalarOp::Extended},
                            op->signature) &&
         !op->name.starts_with("math.");
}

namespace {
class Planner {
public:
  Planner(Match &match, Derivation &derivation, OpChecker &checker)
      : match(match), derivation(derivation), checker(checker) {}

  /// `like` gives the shape, and the element type, that nothing else tells.
  std::optional<StepId> plan(const PreparedTerm &term, Type like);

private:
  std::optional<StepId> planNumber(const Term &term, Type like);
  std::optional<StepId> planOp(const PreparedTerm &term, Type like);
  std::optional<StepId> addOp(const PreparedTerm &term, Type type,
                              ArrayRef<StepId> operands);
  Type getType(const Term &term, Type like, bool keepsShape = true) const;

  Match &match;
  Derivation &derivation;
  OpChecker &checker;
};
} // namespace

Type Planner::getType(const Term &term, Type like, bool keepsShape) const {
  if (Type fixed = match.rule.fixedTypes[term.type];
      isa_and_present<ShapedType>(fixed))
    return fixed;
  Type element = match.types[term.type];
  if (!element)
    return like;
  return keepsShape ? withShapeOf(like, element) : element;
}

std::optional<StepId> Planner::planNumber(const Term &term, Type like) {
  Type type = getType(term, like), element = getElementTypeOrSelf(type);
  if (!rvsdg::isData(type) && !rvsdg::isPlainTensor(type))
    return std::nullopt;
  Literal literal = term.literal;
  if (term.kind == Term::Kind::Computed) {
    std::optional<Rational> value =
        term.computed.evaluate(match.getVariables(), match.types);
    if (!value)
      return std::nullopt;
    literal.number = *value;
  }
  std::optional<Constant> constant = match.real ? Constant(literal.number)
                                     : term.kind == Term::Kind::Literal
                                         ? literal.getAs(element)
                                         : literal.getWrappedAs(element);
  if (!constant)
    return std::nullopt;
  return derivation.addConstant(*constant, type);
}

std::optional<StepId> Planner::addOp(const PreparedTerm &prepared, Type type,
                                     ArrayRef<StepId> operands) {
  const Term &term = *prepared.term;
  SmallVector<const Constant *, 3> constants;
  SmallVector<Type, 3> inputs, results = {type};
  for (StepId operand : operands) {
    constants.push_back(derivation.getConstant(operand));
    inputs.push_back(derivation[operand].type);
  }
  if (term.result) {
    results.assign(2, inputs[0]);
    if (term.name == "arith.addui_extended")
      results[1] =
          withShapeOf(inputs[0], IntegerType::get(type.getContext(), 1));
    type = results[*term.result];
  }

  // A scalar condition may stand beside vectors, and a rule cannot broadcast.
  // Nor can it apply a scalar op of another dialect to a tensor.
  auto hasShape = [&](Type input) {
    return withShapeOf(input, getElementTypeOrSelf(type)) == type;
  };
  bool scalarCondition = term.op && term.op->signature == ScalarOp::Select &&
                         !isa<ShapedType>(inputs[0]);
  if (term.op
          ? !llvm::all_of(ArrayRef(inputs).drop_front(scalarCondition),
                          hasShape)
          : isa<TensorType>(type) &&
                match.rule.pattern.name->hasTrait<OpTrait::Tensorizable>() &&
                !term.declaredPure &&
                !prepared.name->hasTrait<OpTrait::Tensorizable>())
    return std::nullopt;
  if (!match.real && (match.rule.assumed || !isValidByItsSignature(term.op)) &&
      !checker.mayCreate(match.rule, prepared,
                         FunctionType::get(type.getContext(), inputs, results),
                         constants))
    return std::nullopt;

  if (term.op && !llvm::is_contained(constants, nullptr))
    if (auto value = fold(*term.op, constants, prepared.properties,
                          getElementTypeOrSelf(type), term.result.value_or(0)))
      return derivation.addConstant(*value, type);

  ValueGraph &graph = match.graph;
  OperatorId op =
      graph.getOperator(prepared.name->getIdentifier(), operands.size(),
                        match.real, prepared.variant);
  if (!term.result)
    return derivation.addNode(op, type, operands, prepared.properties);
  StepId tuple =
      derivation.addNode(op, TupleType::get(type.getContext(), results),
                         operands, prepared.properties);
  return derivation.addNode(
      graph.getOperator(ValueGraph::Form::Project, match.real, *term.result),
      type, tuple);
}

std::optional<StepId> Planner::planOp(const PreparedTerm &prepared, Type like) {
  const Term &term = *prepared.term;
  auto isNumber = [](const PreparedTerm &operand) {
    return operand.term->kind == Term::Kind::Literal ||
           operand.term->kind == Term::Kind::Computed;
  };
  // Numbers come last, to take after the first of the other operands.
  SmallVector<StepId, 3> operands(prepared.operands.size());
  Type model;
  for (bool numbers : {false, true}) {
    for (auto [index, operand] : llvm::enumerate(prepared.operands)) {
      if (isNumber(operand) != numbers)
        continue;
      std::optional<StepId> step = plan(operand, numbers ? model : like);
      if (!step)
        return std::nullopt;
      operands[index] = *step;
      bool isCondition =
          index == 0 && term.op && term.op->signature == ScalarOp::Select;
      if (!model && !isCondition)
        model = derivation[*step].type;
    }
    if (!model)
      model = like;
  }

  bool keepsShape =
      prepared.name->hasTrait<OpTrait::Elementwise>() ||
      prepared.name->hasTrait<OpTrait::SameOperandsAndResultType>();
  bool isTop = &prepared == &match.rule.replacement;
  Type type = isTop ? like : getType(term, model, term.op || keepsShape);
  if (!match.types[term.type])
    match.types[term.type] = getElementTypeOrSelf(type);
  return addOp(prepared, type, operands);
}

std::optional<StepId> Planner::plan(const PreparedTerm &prepared, Type like) {
  const Term &term = *prepared.term;
  if (term.kind == Term::Kind::Variable)
    return derivation.addClass(match.bindings[term.variable]);
  return term.kind == Term::Kind::Op ? planOp(prepared, like)
                                     : planNumber(term, like);
}

std::optional<StepId> eqsat::planReplacement(Match &match,
                                             Derivation &derivation,
                                             OpChecker &checker) {
  Type type = match.graph.getPayload(match.root).type;
  std::optional<StepId> result =
      Planner(match, derivation, checker).plan(match.rule.replacement, type);
  return result && derivation[*result].type == type ? result : std::nullopt;
}
