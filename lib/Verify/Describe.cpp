//===- Describe.cpp - Types and counterexamples in words ------------------===//

#include "Describe.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::verify;

/// The shortest digits that give `x` back, or all those of a modest integer.
static std::string describeFloat(const APFloat &x) {
  if (x.isNaN())
    return x.isNegative() ? "-nan" : "nan";
  if (x.isInfinity())
    return x.isNegative() ? "-inf" : "inf";
  double value = x.convertToDouble();
  char text[32];
  int digits = x.isInteger() && std::abs(value) < 1e10 ? 10 : 1;
  do
    std::snprintf(text, sizeof(text), "%.*g", digits++, value);
  while (!APFloat(x.getSemantics(), text).bitwiseIsEqual(x));
  return text;
}

static std::string describeValue(const Evaluator::Result &value, Type type,
                                 int realDigits = 17) {
  if (value.real) {
    char text[128];
    mpfr_snprintf(text, sizeof(text), "%.*Rg", realDigits,
                  value.real->hi.value);
    return text;
  }
  if (auto floatType = dyn_cast<FloatType>(type))
    return describeFloat(APFloat(floatType.getFloatSemantics(), value.bits));
  if (type.isInteger(1))
    return value.bits.isOne() ? "true" : "false";
  return toString(value.bits, 10, /*Signed=*/true);
}

std::string verify::describeTypes(const Instance &instance) {
  if (instance.real)
    return "the reals";
  const Rule &rule = *instance.rule;
  // The types that could be others, the variables' first.
  llvm::SetVector<unsigned> open;
  for (const Rule::Variable &variable : rule.variables)
    open.insert(variable.type);
  rule.pattern.contains([&](const Term &term) {
    if (term.op)
      open.insert(term.type);
    return false;
  });
  open.remove_if([&](unsigned i) { return !rule.types[i].fixed.empty(); });
  if (open.empty())
    open.insert(rule.variables.empty() ? rule.pattern.type
                                       : rule.variables[0].type);
  auto types = llvm::map_to_vector(open, [&](unsigned i) {
    return llvm::formatv("{0}", instance.types[i]).str();
  });
  return types.size() == 1 ? types[0] : "(" + llvm::join(types, ", ") + ")";
}

std::string verify::describeInputs(const Claim &claim, const Sample &sample) {
  const Instance &instance = *claim.instance;
  SmallVector<std::string> parts;
  for (auto [input, bits] : llvm::zip(claim.inputs, sample)) {
    if (input.kind == Input::Kind::Value)
      parts.push_back(input.constant.is_real()
                          ? describeFloat(APFloat(APFloat::IEEEdouble(), bits))
                          : describeValue({.bits = bits},
                                          instance.getType(input.variable)));
    else if (input.kind == Input::Kind::Poison && bits.isOne())
      parts[input.variable] = "poison";
  }
  for (auto [part, variable] : llvm::zip(parts, instance.rule->variables))
    part = variable.name + " = " + part;
  for (const Claim::Fact &fact : claim.facts) {
    Evaluator evaluator(claim.getConstants(), {fact.value});
    evaluator.run(sample);
    parts.push_back(fact.name + " = " +
                    (isa<FloatType>(fact.type)
                         ? describeValue(evaluator.get(0), fact.type)
                         : toString(evaluator.get(0).bits, 10, fact.isSigned)));
  }
  return parts.empty() ? "no inputs" : llvm::join(parts, ", ");
}

std::string verify::describeSides(const Claim &claim, const Sample &sample) {
  const Claim::Side &a = claim.pattern, &b = claim.replacement;
  Evaluator evaluator(claim.getConstants(), {a.value, a.poison, a.undefined,
                                             b.value, b.poison, b.undefined});
  evaluator.run(sample);
  Type type = claim.instance->types[claim.instance->rule->pattern.type];
  auto describe = [&](unsigned side, int digits) -> std::string {
    if (evaluator.holds(3 * side + 2))
      return "has undefined behavior";
    if (evaluator.holds(3 * side + 1))
      return "gives poison";
    return "gives " + describeValue(evaluator.get(3 * side), type, digits);
  };
  int digits = describe(0, 17) == describe(1, 17) ? 70 : 17;
  return "the pattern " + describe(0, digits) + " and the replacement " +
         describe(1, digits);
}
