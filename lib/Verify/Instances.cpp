//===- Instances.cpp - The types at which a rule is checked ---------------===//

#include "Claim.h"

#include "mlir/AsmParser/AsmParser.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::verify;

constexpr unsigned maxIntegerWidth = 128;
constexpr size_t maxCombinations = 1 << 16, maxInstances = 512;

static bool containsTerm(const Rule &rule,
                         function_ref<bool(const Term &)> test) {
  return rule.pattern.contains(test) || rule.replacement.contains(test);
}

/// Elsewhere an index is just an `i64`.
static bool tellsIndexApart(const Rule &rule) {
  auto asks = [](const RuleExpr &source) {
    return source.contains([](const RuleExpr &part) {
      return part.kind == RuleExpr::Kind::IsIndex ||
             part.kind == RuleExpr::Kind::IsInteger;
    });
  };
  return llvm::any_of(
             rule.guards,
             [&](const Guard &guard) { return asks(guard.condition); }) ||
         containsTerm(rule, [&](const Term &term) {
           return asks(term.computed) ||
                  StringRef(term.name).starts_with("arith.index_cast");
         });
}

static bool isLegal(const Term &term, const Instance &instance) {
  Type to = instance.types[term.type];
  if (term.kind == Term::Kind::Literal)
    return (instance.real && isa<FloatType>(to)) || term.literal.getAs(to);
  if (term.operands.empty())
    return true;
  StringRef name = term.name;
  Type from = instance.types[term.operands[0].type];
  bool hasIndex = from.isIndex() || to.isIndex();
  if (name.starts_with("arith.index_cast"))
    return from.isIndex() != to.isIndex();
  if (name.starts_with("arith.ext"))
    return !hasIndex && getBitWidth(from) < getBitWidth(to);
  if (name.starts_with("arith.trunc"))
    return !hasIndex && getBitWidth(from) > getBitWidth(to);
  if (name == "arith.bitcast")
    return !hasIndex && getBitWidth(from) == getBitWidth(to);
  if (name.starts_with("math.is"))
    return isa<FloatType>(from) && to.isInteger(1);
  if (name.ends_with("tofp") || name.starts_with("arith.fpto"))
    return !hasIndex;
  return true;
}

/// Whether the rule claims nothing of the bits.
static bool isOnlyReal(const Rule &rule) {
  return rule.kind == Rule::Kind::Real ||
         rule.pattern.contains([](const Term &term) {
           return hasAny(term.flags, Flags::Reassoc | Flags::ARcp |
                                         Flags::Contract | Flags::AFn);
         });
}

/// Whether an exact rule also applies to real classes, which hold floats that
/// reach no comparison and no cast to or from an integer.
static bool isAlsoReal(const Instance &instance) {
  const Rule &rule = *instance.rule;
  auto isFloat = [&](const Term &term) {
    return isa<FloatType>(instance.types[term.type]);
  };
  return isFloat(rule.pattern) && !containsTerm(rule, [&](const Term &term) {
           return term.op &&
                  (term.name == "arith.bitcast" ||
                   isFloat(term) != llvm::any_of(term.operands, isFloat));
         });
}

llvm::Expected<std::vector<Instance>>
verify::instantiate(const Rule &rule, MLIRContext &context) {
  Builder builder(&context);
  SmallVector<Type> floats = {builder.getBF16Type(), builder.getF16Type(),
                              builder.getF32Type(), builder.getF64Type()};
  SmallVector<Type> standard;
  for (unsigned width : {1, 8, 16, 32, 64})
    standard.push_back(builder.getIntegerType(width));
  if (tellsIndexApart(rule))
    standard.push_back(builder.getIndexType());
  llvm::append_range(standard, floats);

  SmallVector<SmallVector<Type>> candidates;
  size_t numCombinations = 1;
  for (unsigned index : llvm::seq(rule.types.size())) {
    const TypeVariable &variable = rule.types[index];
    SmallVector<Type> &types = candidates.emplace_back();
    if (!containsTerm(rule,
                      [&](const Term &term) { return term.type == index; })) {
      types.push_back(standard.front());
    } else if (variable.fixed.empty()) {
      llvm::copy_if(standard, std::back_inserter(types),
                    [&](Type type) { return variable.admits(type); });
    } else {
      Type type = parseType(variable.fixed, &context);
      if (!type || !(llvm::is_contained(floats, type) ||
                     (type.isSignlessIntOrIndex() && getBitWidth(type) != 0 &&
                      getBitWidth(type) <= maxIntegerWidth)))
        return llvm::createStringError("the type '" + variable.fixed +
                                       "' has no encoding");
      types.push_back(type);
    }
    numCombinations = std::min(numCombinations * types.size(), maxCombinations);
  }
  auto tooMany = [] {
    return llvm::createStringError("it has too many combinations of types");
  };
  if (numCombinations == maxCombinations)
    return tooMany();

  std::vector<Instance> instances;
  auto add = [&](const Instance &instance) {
    if (!containsTerm(
            rule, [&](const Term &term) { return !isLegal(term, instance); }))
      instances.push_back(instance);
  };
  bool onlyReal = isOnlyReal(rule);
  for (size_t combination = 0; combination != numCombinations; ++combination) {
    Instance instance{&rule};
    size_t rest = combination;
    for (ArrayRef<Type> types : candidates) {
      instance.types.push_back(types[rest % types.size()]);
      rest /= types.size();
    }
    if (!onlyReal)
      add(instance);
    instance.real = true;
    if (onlyReal || isAlsoReal(instance))
      add(instance);
    if (instances.size() > maxInstances)
      return tooMany();
  }
  auto getKey = [&](const Instance &instance) {
    auto ranks = llvm::map_to_vector(instance.types, [&](Type type) {
      return llvm::find(standard, type) - standard.begin();
    });
    return std::tuple(instance.real, instance.getSize(), ranks);
  };
  llvm::sort(instances, [&](const Instance &a, const Instance &b) {
    return getKey(a) < getKey(b);
  });
  return instances;
}

unsigned Instance::getSize() const {
  return llvm::sum_of(llvm::map_range(types, getBitWidth));
}
