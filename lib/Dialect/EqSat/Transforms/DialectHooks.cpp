//===- DialectHooks.cpp - Asks other dialects about their ops -------------===//

#include "DialectHooks.h"

#include "superopt/Dialect/RVSDG/IR/Values.h"
#include "superopt/DialectSuperoptInterface.h"

#include "mlir/IR/TypeUtilities.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::eqsat;
using numerics::FloatRange;

FailureOr<std::vector<Rule>> eqsat::getDialectRules(Dialect *dialect) {
  auto *hooks = dyn_cast<DialectSuperoptInterface>(dialect);
  StringRef text = hooks ? hooks->getRules() : "";
  if (text.empty())
    return std::vector<Rule>();

  StringRef prefix = dialect->getNamespace();
  std::string file = ("<rules of " + prefix + ">").str();
  auto emitErrorAt = [&](unsigned line, unsigned column) {
    return emitError(
        FileLineColLoc::get(dialect->getContext(), file, line, column));
  };
  FailureOr<std::vector<Rule>> rules =
      parseRules(*llvm::MemoryBuffer::getMemBufferCopy(text, file),
                 [&](const llvm::SMDiagnostic &mistake) {
                   emitErrorAt(mistake.getLineNo(), mistake.getColumnNo() + 1)
                       << mistake.getMessage().str();
                 });
  if (failed(rules))
    return failure();

  auto isDeclaredPure = [](const Term &term) { return term.declaredPure; };
  for (Rule &rule : *rules) {
    if (rule.kind == Rule::Kind::Approx ||
        rule.pattern.contains(isDeclaredPure) ||
        rule.replacement.contains(isDeclaredPure))
      return emitErrorAt(rule.position.line, rule.position.column)
             << "'approx' rules and 'pure' declarations need a rule file";
    rule.name = (prefix + "." + rule.name).str();
  }
  return rules;
}

/// Null unless `node` is an op whose bits its dialect alone decides, and whose
/// result could be replaced with a constant.
static const DialectSuperoptInterface *getHooks(const ValueGraph &graph,
                                                Node node, Type resultType) {
  const ValueGraph::Operator &op = graph.getOperator(node);
  if (!op.name || op.scalarOp || op.real || !op.plain || graph.isOneWay(node) ||
      !(rvsdg::isData(resultType) || rvsdg::isPlainTensor(resultType)))
    return nullptr;
  return dyn_cast_if_present<DialectSuperoptInterface>(
      op.name.getReferencedDialect());
}

static Type getResultType(const ValueGraph &graph, Node node, unsigned index) {
  Type type = graph.getPayload(node).type;
  auto results = dyn_cast<TupleType>(type);
  return results ? results.getType(index) : type;
}

static OperandFacts getFacts(const ValueGraph &graph, ClassId id) {
  Binding known = graph.getBinding(id);
  OperandFacts facts{graph.getType(id)};
  if (known.constant)
    facts.constant = known.constant->bits;
  if (known.facts)
    facts.integers = known.facts->range;
  if (known.range)
    facts.floats = {known.range->lo, known.range->hi, known.range->mayBeNaN};
  return facts;
}

/// Calls `hook`, or gives the default of its answer if there is none to call.
template <typename Answer>
static Answer ask(const ValueGraph &graph, Node node, unsigned index,
                  Answer (DialectSuperoptInterface::*hook)(const ResultQuery &)
                      const) {
  Type type = getResultType(graph, node, index);
  const DialectSuperoptInterface *hooks = getHooks(graph, node, type);
  if (!hooks)
    return {};
  MLIRContext *context = graph.getContext();
  OperationName name(graph.getOperator(node).name, context);
  // The graph holds only the properties that differ from their defaults.
  NamedAttrList properties(getDefaultProperties(name));
  if (DictionaryAttr others = graph.getPayload(node).otherProperties)
    for (NamedAttribute property : others)
      properties.set(property.getName(), property.getValue());
  SmallVector<OperandFacts, 3> operands;
  for (ClassId child : graph.tables.getChildren(node))
    operands.push_back(getFacts(graph, child));
  return (hooks->*hook)(
      {name, properties.getDictionary(context), operands, index, type});
}

static void warnOfAnswer(const ValueGraph &graph, Node node, unsigned index,
                         StringRef what) {
  emitWarning(graph.getLoc(node))
      << "the dialect of '" << graph.getOperator(node).name.getValue()
      << "' gives " << what << " that a result of type "
      << getResultType(graph, node, index) << " cannot have; it is ignored";
}

std::optional<Constant> eqsat::foldByDialect(const ValueGraph &graph, Node node,
                                             unsigned index) {
  if (!llvm::all_of(graph.tables.getChildren(node), [&](ClassId child) {
        return graph.getBinding(child).constant;
      }))
    return std::nullopt;
  TypedAttr value = ask(graph, node, index, &DialectSuperoptInterface::fold);
  if (!value)
    return std::nullopt;
  Type element = getElementTypeOrSelf(getResultType(graph, node, index));
  if (!isa<IntegerAttr, FloatAttr>(value) || value.getType() != element) {
    warnOfAnswer(graph, node, index, "a constant");
    return std::nullopt;
  }
  // `arith.constant` cannot write signed and unsigned integers.
  if (!element.isSignlessIntOrIndexOrFloat())
    return std::nullopt;
  return Constant(value);
}

std::optional<IntegerFacts>
eqsat::inferFactsByDialect(const ValueGraph &graph, Node node, unsigned index) {
  std::optional<llvm::ConstantRange> range =
      ask(graph, node, index, &DialectSuperoptInterface::inferIntegerRange);
  if (!range)
    return std::nullopt;
  unsigned width =
      getBitWidth(getElementTypeOrSelf(getResultType(graph, node, index)));
  if (range->getBitWidth() == width)
    return IntegerFacts(llvm::KnownBits(width), *range);
  warnOfAnswer(graph, node, index, "a range");
  return std::nullopt;
}

FloatRange eqsat::inferRangeByDialect(const ValueGraph &graph, Node node,
                                      unsigned index) {
  FloatBounds bounds =
      ask(graph, node, index, &DialectSuperoptInterface::inferFloatBounds);
  FloatRange range{bounds.min, bounds.max, bounds.mayBeNaN};
  if (!std::isnan(range.lo) && !std::isnan(range.hi) &&
      (range.hasNumbers() || range.mayBeNaN))
    return range;
  warnOfAnswer(graph, node, index, "a range");
  return {};
}
