//===- Polynomial.cpp - Sums of products, and cheap ways to write them ----===//

#include "Polynomial.h"

#include "superopt/Rules/Rule.h"

#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/MapVector.h"

#include <map>

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::eqsat;
using StepId = Derivation::StepId;

/// How deeply factored sums may nest.
constexpr unsigned maxFactorDepth = 32;

Rational Ring::reduce(const Rational &number) const {
  if (real)
    return number;
  return {number.wrap(getBitWidth(getElementTypeOrSelf(type))),
          /*isSigned=*/true};
}

void eqsat::gatherTerms(Polynomial &polynomial, const Ring &ring) {
  std::map<SmallVector<ClassId, 2>, Rational> sums;
  for (Monomial &term : polynomial) {
    llvm::sort(term.factors);
    Rational &sum = sums[std::move(term.factors)];
    sum = sum + term.coefficient;
  }
  polynomial.clear();
  for (const auto &[factors, sum] : sums)
    polynomial.push_back({ring.reduce(sum), factors});
}

StepId PolynomialWriter::addOp(StringRef name, ArrayRef<StepId> operands,
                               unsigned price) {
  cost += price;
  auto fullName = StringAttr::get(graph.getContext(),
                                  "arith." + name + (ring.real ? "f" : "i"));
  return derivation.addNode(
      graph.getOperator(fullName, operands.size(), ring.real), ring.type,
      operands);
}

StepId PolynomialWriter::addNumber(const Rational &number) {
  return derivation.addConstant(
      ring.real
          ? Constant(number)
          : *Literal{number}.getWrappedAs(getElementTypeOrSelf(ring.type)),
      ring.type);
}

StepId PolynomialWriter::multiply(StepId a, StepId b) {
  return addOp("mul", {a, b}, ring.getProductCost());
}

StepId PolynomialWriter::multiply(StepId value, const Rational &scale) {
  if (scale == 1)
    return value;
  if (scale == -1)
    return ring.real ? addOp("neg", value)
                     : addOp("sub", {addNumber(0), value});
  if (!ring.real && scale.getSign() > 0 && (scale & (scale - 1)) == 0)
    return addOp("shl", {value, addNumber(scale.log2())});
  return multiply(value, addNumber(scale));
}

/// Squares from the highest bit of the exponents down, for all factors at once.
std::optional<StepId>
PolynomialWriter::writeProduct(ArrayRef<ClassId> factors) {
  llvm::SmallMapVector<ClassId, unsigned, 4> exponents;
  unsigned highest = 0;
  for (ClassId factor : factors)
    highest = std::max(highest, ++exponents[factor]);
  std::optional<StepId> product;
  for (unsigned bit = llvm::bit_floor(highest); bit != 0; bit /= 2) {
    if (product)
      product = multiply(*product, *product);
    for (auto [factor, exponent] : exponents) {
      if (exponent & bit) {
        StepId next = derivation.addClass(factor);
        product = product ? multiply(*product, next) : next;
      }
    }
  }
  return product;
}

/// Adds or subtracts the values, by the signs of their scales alone.
PolynomialWriter::Scaled
PolynomialWriter::writeSignedSum(ArrayRef<Scaled> parts) {
  auto isNegative = [](const Scaled &part) { return part.scale.getSign() < 0; };
  const Scaled *first = llvm::find_if_not(parts, isNegative);
  if (first == parts.end())
    first = parts.begin();
  StepId sum = *first->value;
  for (const Scaled &part : parts)
    if (&part != first)
      sum = addOp(isNegative(part) == isNegative(*first) ? "add" : "sub",
                  {sum, *part.value});
  return {isNegative(*first) ? -1 : 1, sum};
}

PolynomialWriter::Scaled PolynomialWriter::writeSum(ArrayRef<Scaled> parts) {
  Rational constant;
  std::map<Rational, std::vector<Scaled>> byMagnitude;
  for (const Scaled &part : parts) {
    if (part.value)
      byMagnitude[part.scale.getSign() < 0 ? -part.scale : part.scale]
          .push_back(part);
    else
      constant = constant + part.scale;
  }
  if (byMagnitude.empty())
    return {constant, std::nullopt};

  std::vector<Scaled> groups;
  for (const auto &[magnitude, group] : byMagnitude) {
    Scaled sum = writeSignedSum(group);
    if (byMagnitude.size() == 1 && constant == 0)
      return {sum.scale * magnitude, sum.value};
    groups.push_back({sum.scale, multiply(*sum.value, magnitude)});
  }
  if (constant != 0)
    groups.push_back({1, addNumber(constant)});
  return writeSignedSum(groups);
}

/// Each term goes with the others that have its most frequent factor.
PolynomialWriter::Scaled PolynomialWriter::writeFactored(Polynomial polynomial,
                                                         unsigned depthLeft) {
  llvm::SmallDenseMap<ClassId, unsigned> frequencies;
  for (const Monomial &term : polynomial)
    for (auto [index, factor] : llvm::enumerate(term.factors))
      if (index == 0 || term.factors[index - 1] != factor)
        ++frequencies[factor];

  std::vector<Scaled> parts;
  std::map<ClassId, Polynomial> groups;
  for (Monomial &term : polynomial) {
    if (term.factors.empty() || depthLeft == 0) {
      parts.push_back({term.coefficient, writeProduct(term.factors)});
      continue;
    }
    ClassId best = *llvm::max_element(term.factors, [&](ClassId a, ClassId b) {
      return frequencies[a] < frequencies[b];
    });
    groups[best].push_back(std::move(term));
  }

  for (Polynomial &group : llvm::make_second_range(groups)) {
    SmallVector<ClassId, 2> common = group.front().factors, rest;
    for (const Monomial &term : group) {
      std::ranges::set_intersection(common, term.factors,
                                    std::back_inserter(rest));
      common = std::exchange(rest, {});
    }
    for (Monomial &term : group) {
      std::ranges::set_difference(term.factors, common,
                                  std::back_inserter(rest));
      term.factors = std::exchange(rest, {});
    }
    StepId outer = *writeProduct(common);
    Scaled inner = writeFactored(std::move(group), depthLeft - 1);
    parts.push_back(
        {inner.scale, inner.value ? multiply(outer, *inner.value) : outer});
  }
  return writeSum(parts);
}

StepId PolynomialWriter::write(Polynomial polynomial, bool factor) {
  Scaled sum =
      writeFactored(std::move(polynomial), factor ? maxFactorDepth : 0);
  return sum.value ? multiply(*sum.value, sum.scale) : addNumber(sum.scale);
}

/// Pairs of terms are the coefficients of a polynomial in the square.
StepId PolynomialWriter::writeEstrin(ArrayRef<Rational> coefficients,
                                     ClassId variable) {
  SmallVector<std::optional<StepId>> terms;
  for (const Rational &coefficient : coefficients)
    terms.push_back(coefficient == 0 ? std::nullopt
                                     : std::optional(addNumber(coefficient)));
  for (StepId power = derivation.addClass(variable); terms.size() > 1;
       power = multiply(power, power)) {
    terms.resize(llvm::alignTo(terms.size(), 2));
    for (size_t index = 0; index < terms.size(); index += 2) {
      std::optional<StepId> low = terms[index], high = terms[index + 1];
      if (high)
        high = multiply(*high, power);
      terms[index / 2] = low && high ? addOp("add", {*high, *low})
                         : low       ? low
                                     : high;
    }
    terms.truncate(terms.size() / 2);
  }
  return *terms.front();
}
