//===- Tester.cpp - Looks for inputs by trying them -----------------------===//

#include "Tester.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::verify;

constexpr unsigned maxExhaustiveBits = 16;

namespace {
enum Output { Goal, Fires, Applies, PatternValue, ReplacementValue };
} // namespace

/// Null for an integer or a truth value.
static const llvm::fltSemantics *getFormat(const Claim &claim,
                                           const Input &input) {
  if (input.constant.is_bool())
    return nullptr;
  if (input.constant.is_real())
    return &APFloat::IEEEdouble();
  auto type = dyn_cast<FloatType>(claim.instance->getType(input.variable));
  return type ? &type.getFloatSemantics() : nullptr;
}

/// Small numbers, and those that the rule names.
static std::vector<Rational> getNotableNumbers(const Rule &rule) {
  std::vector<Rational> numbers = {0, 1, -1, 2, -2, 3, -3, 4, 5, 7, -7, 10};
  auto addFrom = [&](const RuleExpr &source) {
    source.contains([&](const RuleExpr &part) {
      numbers.push_back(part.number);
      return false;
    });
  };
  for (const Guard &guard : rule.guards)
    addFrom(guard.condition);
  for (const Term *side : {&rule.pattern, &rule.replacement})
    side->contains([&](const Term &term) {
      numbers.push_back(term.literal.number);
      addFrom(term.computed);
      return false;
    });
  return numbers;
}

static SmallVector<APInt> getSpecials(const Claim &claim, const Input &input) {
  if (input.constant.is_bool())
    return {APInt(1, 0), APInt(1, 1)};
  SmallVector<APInt> specials;
  auto add = [&](const APInt &bits) {
    if (!llvm::is_contained(specials, bits))
      specials.push_back(bits);
  };
  std::vector<Rational> numbers = getNotableNumbers(*claim.instance->rule);

  if (const llvm::fltSemantics *format = getFormat(claim, input)) {
    bool real = input.constant.is_real();
    auto addBothSigns = [&](const APFloat &x) {
      if (real && !x.isFinite())
        return;
      add(x.bitcastToAPInt());
      if (!real || !x.isZero())
        add((-x).bitcastToAPInt());
    };
    numbers.push_back(Rational(1) / 2);
    for (const Rational &number : numbers)
      addBothSigns(abs(number.round(*format)));
    if (!real)
      for (const APFloat &x :
           {APFloat::getInf(*format), APFloat::getQNaN(*format),
            APFloat::getLargest(*format), APFloat::getSmallest(*format),
            APFloat::getSmallestNormalized(*format)})
        addBothSigns(x);
    return specials;
  }

  unsigned width = getWidth(input.constant);
  numbers.push_back(width);
  for (int offset : {0, -1, 1})
    for (const Rational &number : numbers)
      if (std::optional<int64_t> integer = (number + offset).getInteger())
        add(APInt(64, *integer, /*isSigned=*/true).sextOrTrunc(width));
  APInt least = APInt::getSignedMinValue(width);
  for (const APInt &bits : {least - 1, least, least + 1})
    add(bits);
  return specials;
}

Tester::Tester(const Claim &claim, const z3::expr &goal)
    : claim(claim), evaluator(claim.getConstants(),
                              {goal, claim.fires, claim.applies,
                               claim.pattern.value, claim.replacement.value}) {
  for (const Input &input : claim.inputs)
    specials.push_back(getSpecials(claim, input));
}

bool Tester::test(const Sample &sample) {
  evaluator.run(sample);
  if (evaluator.holds(Fires))
    anchor = sample;
  numTested += evaluator.holds(Applies) && evaluator.get(PatternValue).known &&
               evaluator.get(ReplacementValue).known;
  return evaluator.holds(Goal);
}

APInt Tester::drawInteger(unsigned width, const APInt &other) {
  uint64_t words[] = {random(), random()};
  APInt bits(width, words), nudge = APInt(8, random() % 3).zextOrTrunc(width);
  APInt power = APInt::getOneBitSet(width, random() % width);
  switch (random() % 6) {
  case 0:
    bits.lshrInPlace(random() % width);
    break;
  case 1:
    bits = power + nudge - 1;
    break;
  case 2:
    bits = APInt(64, random() % (width + 2)).zextOrTrunc(width);
    break;
  case 3:
    // An inexact division first fails next to a large multiple of its divisor.
    if (APInt divisor = other.sextOrTrunc(width); !divisor.isZero()) {
      bool isSigned = random() % 2;
      APInt large = (~bits.lshr(random() % width)).lshr(isSigned);
      bits = large - large.urem(isSigned ? divisor.abs() : divisor) + nudge - 1;
    }
    break;
  }
  return random() % 4 ? bits : -bits;
}

APFloat Tester::drawFloat(const llvm::fltSemantics &format, bool real) {
  unsigned mode = random() % 5;
  if (mode < 2 && !real)
    return APFloat(format,
                   APInt(64, random()).trunc(APFloat::getSizeInBits(format)));
  int maxExponent = real ? 40 : APFloat::semanticsMaxExponent(format);
  int range = mode == 1 || mode == 2 ? maxExponent : 5;
  int exponent = int(random() % (2 * range + 1)) - range;
  double fraction = std::ldexp(double(random() >> 11), -53);
  APFloat x(mode == 2   ? std::ldexp(1.0, exponent)
            : mode == 3 ? double(1 + random() % 20)
                        : std::ldexp(1 + fraction, exponent));
  bool losesInfo;
  x.convert(format, APFloat::rmNearestTiesToEven, &losesInfo);
  return random() % 2 ? x : -x;
}

APInt Tester::draw(unsigned index, const Sample &others) {
  const Input &input = claim.inputs[index];
  if (input.kind == Input::Kind::Poison)
    return APInt(1, random() % 16 == 0);
  if (input.kind == Input::Kind::Slack && random() % 4)
    return others[input.variable];
  unsigned mode = random() % 8;
  if (mode < 2 || input.kind == Input::Kind::Choice)
    return specials[index][random() % specials[index].size()];

  unsigned otherIndex = random() % claim.isConstant.size();
  const APInt &other = others[otherIndex];
  const llvm::fltSemantics *format = getFormat(claim, input);
  bool real = input.constant.is_real();
  if (mode == 2 && otherIndex != index &&
      eq(claim.inputs[otherIndex].constant.get_sort(),
         input.constant.get_sort()))
    return real ? other : other + random() % 3 - 1;
  return format ? drawFloat(*format, real).bitcastToAPInt()
                : drawInteger(getWidth(input.constant), other);
}

std::optional<Sample> Tester::search(unsigned count) {
  Sample sample = llvm::map_to_vector(
      specials, [](const SmallVector<APInt> &values) { return values[0]; });
  for (unsigned i = 0; i != count; ++i) {
    // Guards that chance rarely meets still hold if only some inputs change.
    bool keepsSome = anchor && i % 4 != 0;
    if (keepsSome)
      sample = *anchor;
    for (auto [index, input] : llvm::enumerate(claim.inputs)) {
      bool isConstant =
          input.kind == Input::Kind::Value && claim.isConstant[index];
      if (!keepsSome || random() % 4 < (isConstant ? 1 : 3))
        sample[index] = draw(index, sample);
    }
    if (test(sample))
      return sample;
  }
  return std::nullopt;
}

bool Tester::isSmall() const {
  unsigned bits = 0;
  for (auto [input, values] : llvm::zip(claim.inputs, specials))
    if (input.kind != Input::Kind::Poison)
      bits += values[0].getBitWidth();
  return bits <= maxExhaustiveBits && !claim.instance->real &&
         claim.inputs.size() <= maxExhaustiveBits;
}

std::optional<Sample> Tester::exhaust() {
  Sample sample = llvm::map_to_vector(
      specials, [](const SmallVector<APInt> &values) { return values[0]; });
  // Only a fact can tell the bits under poison.
  auto isRepeat = [&] {
    for (auto [input, bits] : llvm::zip(claim.inputs, sample))
      if (input.kind == Input::Kind::Poison && bits.isOne() &&
          !sample[input.variable].isZero())
        return claim.facts.empty();
    return false;
  };
  do {
    if (!isRepeat() && test(sample))
      return sample;
  } while (
      llvm::any_of(sample, [](APInt &bits) { return !(++bits).isZero(); }));
  return std::nullopt;
}

Sample Tester::simplify(Sample sample) {
  // Poison and slack come last. A second round profits from their going.
  for (unsigned round = 0; round != 2; ++round) {
    for (unsigned index : llvm::reverse(llvm::seq<unsigned>(sample.size()))) {
      for (const APInt &plainer : specials[index]) {
        Sample next = sample;
        next[index] = plainer;
        if (plainer == sample[index] || test(next)) {
          sample = next;
          break;
        }
      }
    }
  }
  return sample;
}
