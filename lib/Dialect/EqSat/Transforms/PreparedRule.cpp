//===- PreparedRule.cpp - A rule with its names looked up -----------------===//

#include "PreparedRule.h"
#include "ValueGraph.h"

#include "mlir/AsmParser/AsmParser.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::eqsat;

Location PreparedRule::getLoc(Position position, MLIRContext *context) const {
  return FileLineColLoc::get(context, rule->file, position.line,
                             position.column);
}

/// Runs one of MLIR's parsers, whose errors would point into no file.
template <typename T>
static T parseAt(Location loc, StringRef text,
                 T (*parse)(StringRef, MLIRContext *, size_t *)) {
  std::string message;
  T result;
  {
    ScopedDiagnosticHandler handler(loc.getContext(), [&](Diagnostic &error) {
      if (message.empty())
        message = error.str();
    });
    result = parse(text, loc.getContext(), /*numRead=*/nullptr);
  }
  if (!result)
    emitError(loc) << "cannot read '" << text << "': " << message;
  return result;
}

static std::optional<unsigned> getFixedArity(OperationName name) {
  if (name.hasTrait<OpTrait::ZeroOperands>())
    return 0;
  if (name.hasTrait<OpTrait::OneOperand>())
    return 1;
  if (name.hasTrait<OpTrait::NOperands<2>::Impl>())
    return 2;
  if (name.hasTrait<OpTrait::NOperands<3>::Impl>())
    return 3;
  return std::nullopt;
}

/// Reads the properties of `term` as its op would hold them.
static FailureOr<DictionaryAttr>
readProperties(const Term &term, OperationName name, Location loc) {
  auto written = cast_if_present<DictionaryAttr>(parseAt<Attribute>(
      loc, term.properties,
      [](StringRef text, MLIRContext *context, size_t *read) {
        return parseAttribute(text, context, Type(), read);
      }));
  if (!written)
    return failure();
  if (!name.isRegistered())
    return written;
  OwningOpRef<Operation *> op = Operation::create(OperationState(loc, name));
  for (NamedAttribute property : written) {
    if (getFlags(property))
      return emitError(loc) << "write flags as in 'arith.addi<nsw>(x, y)'";
    if (!op->getPropertiesStorage() || !op->getInherentAttr(property.getName()))
      return emitError(loc) << "'" << name << "' has no property '"
                            << property.getName().getValue() << "'";
  }
  if (written.empty())
    return DictionaryAttr();
  if (failed(op->setPropertiesFromAttribute(written,
                                            [&] { return emitError(loc); })))
    return failure();
  return dyn_cast_if_present<DictionaryAttr>(op->getPropertiesAsAttribute());
}

static LogicalResult prepareOp(PreparedTerm &prepared, bool inPattern,
                               Location loc) {
  const Term &term = *prepared.term;
  MLIRContext *context = loc.getContext();
  StringRef dialect = StringRef(term.name).split('.').first;
  bool hasDialect = context->getOrLoadDialect(dialect);
  if (!hasDialect && !term.declaredPure)
    return emitError(loc) << "there is no dialect named '" << dialect
                          << "'; to rewrite an unregistered op, declare 'pure "
                          << term.name << "' first";
  OperationName name(term.name, context);
  if (hasDialect && !name.isRegistered() &&
      !(term.declaredPure && name.getDialect()->allowsUnknownOperations()))
    return emitError(loc) << "the dialect '" << dialect << "' has no op '"
                          << term.name << "'";
  if (std::optional<unsigned> arity = getFixedArity(name);
      arity && *arity != term.operands.size())
    return emitError(loc) << "'" << name << "' takes " << *arity
                          << (*arity == 1 ? " operand" : " operands");
  if (term.result && !term.op && name.hasTrait<OpTrait::OneResult>())
    return emitError(loc) << "'" << name << "' has one result";
  if (term.result && !term.op && !inPattern)
    return emitError(loc) << "a rule cannot create '" << name
                          << "', since it cannot tell all its result types";
  prepared.name = name;

  DictionaryAttr defaults = getDefaultProperties(name);
  if (defaults)
    for (NamedAttribute property : defaults)
      if (isa<arith::FastMathFlagsAttr>(property.getValue()))
        prepared.fastMathName = property.getName();
  if (!term.properties.empty()) {
    FailureOr<DictionaryAttr> all = readProperties(term, name, loc);
    if (failed(all))
      return failure();
    prepared.properties = filterProperties(*all, [&](NamedAttribute property) {
      return !defaults ||
             defaults.get(property.getName()) != property.getValue();
    });
  }

  if (!term.predicate)
    return success();
  prepared.variant = *term.predicate;
  if (std::optional<unsigned> mirrored = getMirroredPredicate(prepared.variant);
      mirrored && term.op->signature == ScalarOp::IntegerComparison) {
    prepared.variant = *mirrored;
    std::ranges::reverse(prepared.operands);
  }
  prepared.properties =
      withPredicate(context, prepared.properties, prepared.variant);
  return success();
}

static LogicalResult prepare(const PreparedRule &rule, const Term &term,
                             bool inPattern, MLIRContext *context,
                             PreparedTerm &prepared) {
  prepared.term = &term;
  for (const Term &operand : term.operands)
    if (failed(prepare(rule, operand, inPattern, context,
                       prepared.operands.emplace_back())))
      return failure();
  if (term.kind != Term::Kind::Op)
    return success();
  return prepareOp(prepared, inPattern, rule.getLoc(term.position, context));
}

static void classifyVariables(PreparedRule &prepared) {
  const Rule &rule = *prepared.rule;
  for (unsigned variable = 0; variable < rule.variables.size(); ++variable) {
    auto readsConstant = [&](const RuleExpr &expr) {
      return expr.readsConstant() && expr.index == variable;
    };
    auto readsFacts = [&](const RuleExpr &expr) {
      return expr.readsFacts() && expr.index == variable;
    };
    auto inGuards = [&](function_ref<bool(const RuleExpr &)> test) {
      return llvm::any_of(rule.guards, [&](const Guard &guard) {
        return guard.condition.contains(test);
      });
    };
    bool constant = inGuards(readsConstant) ||
                    rule.replacement.contains([&](const Term &term) {
                      return term.computed.contains(readsConstant);
                    });
    bool isKept = rule.replacement.contains([&](const Term &term) {
      return term.kind == Term::Kind::Variable && term.variable == variable;
    });
    prepared.needsConstant.push_back(constant);
    prepared.needsFacts.push_back(inGuards(readsFacts));
    prepared.dropsVariable |= !constant && !isKept;
  }
}

FailureOr<PreparedRule> PreparedRule::get(const Rule &rule, bool assumed,
                                          MLIRContext *context) {
  PreparedRule prepared{&rule, assumed};
  if (failed(prepare(prepared, rule.pattern, /*inPattern=*/true, context,
                     prepared.pattern)) ||
      failed(prepare(prepared, rule.replacement, /*inPattern=*/false, context,
                     prepared.replacement)))
    return failure();

  for (const TypeVariable &type : rule.types) {
    Type &fixed = prepared.fixedTypes.emplace_back();
    if (type.fixed.empty())
      continue;
    fixed =
        parseAt<Type>(prepared.getLoc(type.position, context), type.fixed,
                      [](StringRef text, MLIRContext *context, size_t *read) {
                        return parseType(text, context, read);
                      });
    if (!fixed)
      return failure();
  }

  classifyVariables(prepared);
  prepared.requiresFlags = rule.requiresFlags();
  prepared.supersedes = rule.supersedes();
  auto isMachineOp = [](const Term &term) {
    return term.kind == Term::Kind::Op &&
           (!term.op || term.op->signature != ScalarOp::Float);
  };
  prepared.holdsOverReals = !prepared.requiresFlags &&
                            !rule.pattern.contains(isMachineOp) &&
                            !rule.replacement.contains(isMachineOp);
  return prepared;
}
