//===- Claim.cpp - What a rule says at one choice of types ----------------===//

#include "Claim.h"

#include "EncodeExpr.h"

#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::verify;
using z3::expr;

/// The claim repeats the pattern for each way to make its choices.
constexpr size_t maxPatternChoices = 8;

namespace {
class ClaimBuilder {
public:
  ClaimBuilder(const Instance &instance, z3::context &context)
      : instance(instance), rule(*instance.rule), context(context),
        fires(context.bool_val(true)), mayFire(fires), exceeds(!fires) {}

  llvm::Expected<Claim> build(ArrayRef<expr> constants);

private:
  void declareVariables(ArrayRef<expr> constants);
  expr getFact(const RuleExpr &source);
  /// Adds a guard or, given its type, a computed constant.
  std::optional<EncodedExpr> addExpr(const RuleExpr &source, Type type);
  std::optional<TypedOp> encodeOperands(const Term &term, Encoder &encoder);
  std::optional<Symbolic> encode(const Term &term, Encoder &encoder);
  bool isReal(Type type) const { return instance.real && isa<FloatType>(type); }

  const Instance &instance;
  const Rule &rule;
  z3::context &context;
  std::vector<Input> inputs;
  std::vector<Claim::Fact> facts;
  SmallVector<bool> isConstant;
  SmallVector<Symbolic> variables;
  std::map<unsigned, Bounded> integers;
  /// `mayFire` passes over the expressions that are too large.
  expr fires, mayFire, exceeds;
  /// Why encoding failed.
  std::string problem;
};
} // namespace

void ClaimBuilder::declareVariables(ArrayRef<expr> constants) {
  for (auto [index, variable] : llvm::enumerate(rule.variables)) {
    auto readsIt = [&, index = index](const RuleExpr &source) {
      return source.contains([&](const RuleExpr &part) {
        return part.readsConstant() && part.index == index;
      });
    };
    isConstant.push_back(
        llvm::any_of(rule.guards,
                     [&](const Guard &g) { return readsIt(g.condition); }) ||
        rule.replacement.contains(
            [&](const Term &term) { return readsIt(term.computed); }));
    Type type = instance.types[variable.type];
    expr value =
        context.constant(variable.name.c_str(),
                         isReal(type) ? context.real_sort()
                                      : context.bv_sort(getBitWidth(type)));
    inputs.push_back({Input::Kind::Value, value, unsigned(index)});
    if (!constants.empty()) {
      fires = fires && value == constants[index];
      value = constants[index];
    }
    variables.push_back({type, value, context.bool_val(false)});
  }
  for (auto [index, variable] : llvm::enumerate(variables)) {
    if (isConstant[index] || instance.real)
      continue;
    std::string name = rule.variables[index].name + " is poison";
    variable.poison = context.bool_const(name.c_str());
    inputs.push_back({Input::Kind::Poison, variable.poison, unsigned(index)});
  }
}

/// A fact is true of the value, but it need not be the tightest.
expr ClaimBuilder::getFact(const RuleExpr &source) {
  using Kind = RuleExpr::Kind;
  const expr &x = variables[source.index].value;
  if (isConstant[source.index])
    return x;
  static constexpr StringLiteral names[] = {"smin", "smax",       "umin",
                                            "umax", "maybe_ones", "known_ones",
                                            "fmin", "fmax"};
  std::string name =
      llvm::formatv("{0}({1})", names[int(source.kind) - int(Kind::SignedMin)],
                    rule.variables[source.index].name);
  for (const Claim::Fact &fact : facts)
    if (fact.name == name)
      return fact.value;
  expr slack = context.constant(name.c_str(), x.get_sort());
  inputs.push_back({Input::Kind::Slack, slack, source.index});
  Kind kind = source.kind;
  Type type = variables[source.index].type;
  if (source.readsFloatFacts()) {
    const expr &low = kind == Kind::FloatMin ? slack : x;
    const expr &high = kind == Kind::FloatMin ? x : slack;
    // The floats are in the order of these integers.
    auto getRank = [&](const expr &bits) {
      FloatBits fields(bits, type);
      expr magnitude = zext(fields.magnitude, 1);
      return ite(fields.isNegative(), -magnitude, magnitude);
    };
    expr isBound = x.is_real() ? low < high
                               : FloatBits(x, type).isNaN() ||
                                     getRank(low) < getRank(high);
    facts.push_back({name, ite(isBound, slack, x), type});
    return facts.back().value;
  }
  expr value = kind == Kind::SignedMin     ? ite(slack < x, slack, x)
               : kind == Kind::SignedMax   ? ite(x < slack, slack, x)
               : kind == Kind::UnsignedMin ? ite(ult(slack, x), slack, x)
               : kind == Kind::UnsignedMax ? ite(ult(x, slack), slack, x)
               : kind == Kind::MaybeOnes   ? x | slack
                                           : x & slack;
  facts.push_back({name, value, type, /*isSigned=*/kind <= Kind::SignedMax});
  return value;
}

std::optional<EncodedExpr> ClaimBuilder::addExpr(const RuleExpr &source,
                                                 Type type) {
  auto readFact = [&](const RuleExpr &part) { return getFact(part); };
  std::optional<EncodedExpr> encoded = encodeExpr(
      source, type, {instance, context, variables, readFact, integers});
  if (!encoded) {
    problem = "an expression mixes reals with integers or bits";
    return std::nullopt;
  }
  fires = fires && encoded->holds && !encoded->exceeds;
  mayFire = mayFire && (encoded->holds || encoded->exceeds);
  exceeds = exceeds || encoded->exceeds;
  return encoded;
}

std::optional<TypedOp> ClaimBuilder::encodeOperands(const Term &term,
                                                    Encoder &encoder) {
  TypedOp op{term.name, instance.types[term.type], term.flags,
             term.result.value_or(0)};
  if (term.predicate)
    op.predicate = term.name == "arith.cmpi"
                       ? stringifyEnum(arith::CmpIPredicate(*term.predicate))
                       : stringifyEnum(arith::CmpFPredicate(*term.predicate));
  for (const Term &operand : term.operands) {
    std::optional<Symbolic> value = encode(operand, encoder);
    if (!value)
      return std::nullopt;
    op.operands.push_back(*value);
  }
  // With a known exponent, the claim is the same whatever its type.
  if (term.name == "math.fpowi" && op.operands[1].value.is_numeral())
    op.operands[1].value =
        resize(op.operands[1].value, 128, /*isSigned=*/true).simplify();
  return op;
}

std::optional<Symbolic> ClaimBuilder::encode(const Term &term,
                                             Encoder &encoder) {
  Type type = instance.types[term.type];
  auto constant = [&](const expr &value) {
    return Symbolic{type, value, context.bool_val(false)};
  };
  if (term.kind == Term::Kind::Variable)
    return variables[term.variable];
  if (term.kind == Term::Kind::Computed) {
    std::optional<EncodedExpr> encoded = addExpr(term.computed, type);
    return encoded ? std::optional(constant(*encoded->value)) : std::nullopt;
  }
  if (term.kind == Term::Kind::Literal) {
    if (isReal(type))
      return constant(getReal(context, term.literal.number));
    TypedAttr bits = term.literal.getAs(type)->bits;
    return constant(
        getBits(context, isa<FloatAttr>(bits)
                             ? cast<FloatAttr>(bits).getValue().bitcastToAPInt()
                             : cast<IntegerAttr>(bits).getValue()));
  }
  std::optional<TypedOp> op = encodeOperands(term, encoder);
  if (!op)
    return std::nullopt;
  std::optional<Symbolic> result = encoder.encode(*op);
  if (!result)
    problem = "the meaning of '" + term.name + "'" +
              (instance.real ? " over the reals" : "") + " is unknown";
  return result;
}

llvm::Expected<Claim> ClaimBuilder::build(ArrayRef<expr> constants) {
  declareVariables(constants);
  for (const Guard &guard : rule.guards)
    if (!addExpr(guard.condition, Type()))
      return llvm::createStringError(problem);
  Encoder left(context, instance.real, "pattern");
  Encoder right(context, instance.real, "replacement");
  std::optional<Symbolic> a = encode(rule.pattern, left);
  std::optional<Symbolic> b = encode(rule.replacement, right);
  if (!a || !b)
    return llvm::createStringError(problem);
  if (left.choices.size() > maxPatternChoices)
    return llvm::createStringError("its pattern leaves too many signs open");
  for (const expr &choice : right.choices)
    inputs.push_back({Input::Kind::Choice, choice});

  bool withinUlps = !instance.real && rule.supersedes();
  expr agrees = a->value == b->value;
  if (withinUlps)
    agrees =
        agrees || left.admits(*encodeOperands(rule.pattern, left), b->value);
  if (isa<FloatType>(a->type) && !instance.real)
    agrees = agrees || (FloatBits(a->value, a->type).isNaN() &&
                        FloatBits(b->value, b->type).isNaN());
  expr hasLeft = !left.undefined && !a->poison;
  expr hasRight = !right.undefined && !b->poison;
  // A machine op is evaluated even where its result is not used, so a new trap
  // is wrong although the pattern is poison.
  expr wrong = instance.real ? hasLeft && hasRight && !agrees
                             : !left.undefined &&
                                   (right.undefined ||
                                    (!a->poison && (b->poison || !agrees)));

  auto choose = [&](expr formula, unsigned way) {
    z3::expr_vector from(context), to(context);
    for (auto [i, choice] : llvm::enumerate(left.choices)) {
      from.push_back(choice);
      to.push_back(context.bool_val(way >> i & 1));
    }
    return formula.substitute(from, to);
  };
  expr violated = fires;
  for (unsigned way = 0; way != 1u << left.choices.size(); ++way)
    violated = violated && choose(wrong, way);
  hasLeft = choose(hasLeft, 0);
  bool mayTrap = !right.undefined.simplify().is_false();
  return Claim{.instance = &instance,
               .inputs = inputs,
               .facts = facts,
               .isConstant = isConstant,
               .pattern = {choose(a->value, 0), choose(a->poison, 0),
                           choose(left.undefined, 0)},
               .replacement = {b->value, b->poison, right.undefined},
               .fires = fires,
               .applies = instance.real ? fires && hasLeft && hasRight
                                        : fires && hasLeft,
               .violated = violated,
               .gains = fires && hasRight && !hasLeft,
               .loses = fires && hasLeft && !hasRight,
               .exceeds =
                   mayFire && exceeds && (hasLeft || context.bool_val(mayTrap)),
               .withinUlps = withinUlps};
}

llvm::Expected<Claim> Claim::build(const Instance &instance,
                                   z3::context &context,
                                   ArrayRef<expr> constants) {
  return ClaimBuilder(instance, context).build(constants);
}
