//===- ApproxRules.cpp - A user's approx rules as substitutions -----------===//

#include "ApproxRules.h"

#include "superopt/Dialect/RVSDG/IR/Values.h"
#include "superopt/Rules/Rule.h"

#include "mlir/IR/TypeUtilities.h"
#include "llvm/Support/FormatVariadic.h"

#include <deque>
#include <map>

using namespace mlir;
using namespace mlir::superopt;

/// Bounds the search through the orders of commutative operands.
constexpr unsigned maxMatchSteps = 4096;
/// The greatest power in a replacement that is written as products.
constexpr int64_t maxExponent = 32;

/// The value of each literal and computed constant of a replacement.
using Numbers = DenseMap<const Term *, FloatAttr>;

namespace {
/// Matches one rule at one op. All the terms of such a rule have one type.
class Matcher {
public:
  Matcher(const Rule &rule, Operation *op)
      : rule(rule), op(op), element(getElementTypeOrSelf(op->getResult(0))) {}

  bool run() {
    const std::string &fixed = rule.types[rule.pattern.type].fixed;
    return (fixed.empty() || fixed == llvm::formatv("{0}", element).str()) &&
           match({{&rule.pattern, op->getResult(0)}},
                 SmallVector<Value, 2>(rule.variables.size()));
  }

  SmallVector<Value, 2> inputs;
  Numbers numbers;

private:
  using Goals = SmallVector<std::pair<const Term *, Value>>;

  bool match(Goals goals, SmallVector<Value, 2> bound);
  /// Checks the guards, and computes the numbers.
  bool accept(ArrayRef<Value> bound);

  const Rule &rule;
  Operation *op;
  Type element;
  unsigned steps = 0;
  numerics::FloatRanges ranges;
};

/// Builds a replacement. A term that it has twice is computed once.
class Writer {
public:
  Writer(OpBuilder &builder, Location loc, ValueRange inputs,
         const Numbers &numbers)
      : builder(builder), loc(loc), inputs(inputs), numbers(numbers) {}

  Value write(const Term &term);

private:
  Value create(StringRef name, ArrayRef<Value> operands);
  Value raise(Value base, int64_t exponent);

  OpBuilder &builder;
  Location loc;
  ValueRange inputs;
  const Numbers &numbers;
  DenseMap<Attribute, Value> constants;
  std::map<std::pair<StringRef, std::vector<void *>>, Value> created;
};
} // namespace

bool Matcher::match(Goals goals, SmallVector<Value, 2> bound) {
  while (!goals.empty()) {
    auto [term, value] = goals.pop_back_val();
    if (++steps > maxMatchSteps)
      return false;
    if (term->kind == Term::Kind::Variable) {
      Value earlier = std::exchange(bound[term->variable], value);
      if (earlier && earlier != value)
        return false;
      continue;
    }
    if (term->kind == Term::Kind::Literal) {
      TypedAttr constant = rvsdg::getSplatConstant(value);
      if (!constant || !term->literal.matches(Constant(constant)))
        return false;
      continue;
    }
    Operation *inner = value.getDefiningOp();
    if (!inner || inner->getName().getStringRef() != term->name ||
        !inner->getDiscardableAttrDictionary().empty())
      return false;
    size_t first = goals.size();
    for (auto [operand, input] :
         llvm::zip(term->operands, inner->getOperands()))
      goals.emplace_back(&operand, input);
    if (term->op->trait != ScalarOp::Commutative)
      continue;
    if (match(goals, bound))
      return true;
    std::swap(goals[first].second, goals[first + 1].second);
  }
  return accept(bound);
}

bool Matcher::accept(ArrayRef<Value> bound) {
  std::deque<Constant> constants;
  std::deque<numerics::FloatRange> known;
  SmallVector<Binding> variables;
  for (Value value : bound) {
    Binding &variable = variables.emplace_back();
    if (TypedAttr constant = rvsdg::getSplatConstant(value))
      variable.constant = &constants.emplace_back(constant);
    if (!rule.guards.empty())
      variable.range = &known.emplace_back(ranges.get(value));
  }
  SmallVector<Type> types(rule.types.size(), element);
  auto lacksValue = [&](const Term &term) {
    if (term.kind == Term::Kind::Variable || term.kind == Term::Kind::Op)
      return false;
    std::optional<Rational> number =
        term.kind == Term::Kind::Literal
            ? term.literal.number
            : term.computed.evaluate(variables, types);
    if (number)
      numbers[&term] = FloatAttr::get(
          element, number->round(cast<FloatType>(element).getFloatSemantics()));
    return !number;
  };
  inputs.assign(bound);
  return llvm::all_of(rule.guards,
                      [&](const Guard &guard) {
                        return guard.holds(variables, types);
                      }) &&
         !rule.replacement.contains(lacksValue);
}

Value Writer::create(StringRef name, ArrayRef<Value> operands) {
  std::vector<void *> key;
  for (Value operand : operands)
    key.push_back(operand.getAsOpaquePointer());
  Value &value = created[{name, key}];
  if (!value)
    value = builder
                .create(loc, builder.getStringAttr(name), operands,
                        operands.front().getType())
                ->getResult(0);
  return value;
}

Value Writer::raise(Value base, int64_t exponent) {
  if (exponent == 1)
    return base;
  if (exponent % 2)
    return create("arith.mulf", {raise(base, exponent - 1), base});
  Value root = raise(base, exponent / 2);
  return create("arith.mulf", {root, root});
}

Value Writer::write(const Term &term) {
  if (term.kind == Term::Kind::Variable)
    return inputs[term.variable];
  if (FloatAttr number = numbers.lookup(&term)) {
    Value &constant = constants[number];
    if (!constant)
      constant = rvsdg::createSplat(builder, loc, number, inputs.front());
    return constant;
  }
  if (term.name == "math.powf" && term.operands[1].kind == Term::Kind::Literal)
    if (int64_t exponent =
            term.operands[1].literal.number.getInteger().value_or(0);
        exponent > 0 && exponent <= maxExponent)
      return raise(write(term.operands[0]), exponent);
  return create(term.name,
                llvm::map_to_vector(term.operands, [&](const Term &operand) {
                  return write(operand);
                }));
}

FailureOr<SubstitutionSource> superopt::loadApproxRules(StringRef path,
                                                        MLIRContext *context) {
  FailureOr<std::vector<Rule>> all = loadRules(path, context);
  if (failed(all))
    return failure();
  llvm::erase_if(*all, [](const Rule &rule) {
    return rule.kind != Rule::Kind::Approx || rule.variables.empty();
  });
  auto rules = std::make_shared<const std::vector<Rule>>(std::move(*all));
  return SubstitutionSource([rules](Operation *op,
                                    std::vector<Substitution> &found) {
    for (const Rule &rule : *rules) {
      Matcher matcher(rule, op);
      if (!matcher.run())
        continue;
      auto build = [rules, &rule, numbers = matcher.numbers](
                       OpBuilder &builder, Location loc, ValueRange inputs) {
        return Writer(builder, loc, inputs, numbers).write(rule.replacement);
      };
      found.push_back(
          {.inputs = matcher.inputs,
           .implementation = {.name = "rule " + rule.name, .build = build},
           .rule = StringAttr::get(op->getContext(), rule.name)});
    }
  });
}
