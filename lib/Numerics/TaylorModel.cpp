//===- TaylorModel.cpp - Rigorous polynomial enclosures -------------------===//
//
// Coefficients are rounded to nearest, and the radius takes their errors.
//
//===----------------------------------------------------------------------===//

#include "TaylorModel.h"
#include "Series.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::numerics;

/// Covers the rounding of up to a thousand sums and products of magnitudes.
static double roundUp(double magnitude) {
  return magnitude == 0 ? 0 : magnitude * (1 + 0x1p-40) + 0x1p-1000;
}

Basis::Basis(unsigned numVariables) {
  assert(numVariables >= 1 && numVariables <= maxVariables);
  // The greatest orders whose monomials fit, but no more than pays.
  order = std::array{8u, 6u, 4u, 3u}[numVariables - 1];
  // A monomial is a number with a hexadecimal digit for each exponent.
  SmallVector<unsigned> monomials = {0};
  degrees = {0};
  for (unsigned next = 0; degrees[next] < order; ++next) {
    for (unsigned variable : llvm::seq(numVariables)) {
      unsigned monomial = monomials[next] + (1u << 4 * variable);
      if (llvm::is_contained(monomials, monomial))
        continue;
      monomials.push_back(monomial);
      degrees.push_back(degrees[next] + 1);
    }
  }
  for (auto [i, a] : llvm::enumerate(monomials))
    for (auto [j, b] : llvm::enumerate(monomials))
      if (degrees[i] + degrees[j] <= order)
        products.push_back(
            {uint8_t(i), uint8_t(j),
             uint8_t(llvm::find(monomials, a + b) - monomials.begin())});
}

TaylorModel::TaylorModel(const Basis &basis, Interval values)
    : basis(&basis), radius(values.getRadius()), range(values) {
  coefficients[0] = values.getMiddle();
}

TaylorModel TaylorModel::getVariable(const Basis &basis, unsigned index,
                                     Interval values) {
  TaylorModel model(basis, values);
  model.coefficients[1 + index] = std::exchange(model.radius, 0);
  return model;
}

double TaylorModel::getNorm(unsigned first) const {
  double norm = 0;
  for (unsigned i = first; i < basis->degrees.size(); ++i)
    norm += std::abs(coefficients[i]);
  return roundUp(norm);
}

TaylorModel &TaylorModel::settle() {
  if (!range.isFinite())
    return *this = TaylorModel(*basis, Interval::failure());
  double reach = roundUp(getNorm(1) + radius);
  range = range.meet(Interval(coefficients[0]).widen(reach));
  if (!std::isfinite(reach + coefficients[0]) || radius > range.getRadius())
    *this = TaylorModel(*basis, range);
  return *this;
}

TaylorModel TaylorModel::operator-() const {
  TaylorModel result = *this;
  for (double &coefficient : result.coefficients)
    coefficient = -coefficient;
  result.range = -range;
  return result;
}

TaylorModel TaylorModel::operator+(const TaylorModel &other) const {
  TaylorModel sum = *this;
  sum.radius += other.radius;
  for (unsigned i = 0; i < basis->degrees.size(); ++i) {
    sum.radius +=
        std::abs(Interval::getSumError(coefficients[i], other.coefficients[i]));
    sum.coefficients[i] += other.coefficients[i];
  }
  sum.radius = roundUp(sum.radius);
  sum.range = range + other.range;
  return sum.settle();
}

TaylorModel TaylorModel::operator*(const TaylorModel &other) const {
  TaylorModel product(*basis, 0);
  // Each product and each partial sum is off by at most 2^-53 of itself.
  double magnitudes = 0;
  for (auto [i, j, k] : basis->products) {
    double term = coefficients[i] * other.coefficients[j];
    product.coefficients[k] += term;
    magnitudes += std::abs(term) + std::abs(product.coefficients[k]);
  }
  std::array<double, 16> mine = {}, theirs = {};
  for (auto [i, degree] : llvm::enumerate(basis->degrees)) {
    mine[degree] += std::abs(coefficients[i]);
    theirs[degree] += std::abs(other.coefficients[i]);
  }
  double dropped = 0;
  for (unsigned i = 1; i <= basis->order; ++i)
    for (unsigned j = basis->order + 1 - i; j <= basis->order; ++j)
      dropped += mine[i] * theirs[j];
  product.radius =
      roundUp(magnitudes * 0x1p-53 + dropped + 0x1p-1000 +
              getNorm(0) * other.radius + radius * other.range.getMagnitude());
  product.range = range * other.range;
  return product.settle();
}

TaylorModel TaylorModel::apply(Opcode opcode) const {
  using enum Opcode;
  Interval values = encloseFunction(opcode, range);
  if (!values.isFinite())
    return {*basis, Interval::failure()};
  // Far out, these are nearer to 1 than any double can tell.
  if (double far = range.getMignitude();
      (opcode == Tanh || opcode == Erf) && far > 8) {
    Interval gap =
        2 * encloseFunction(Exp, -Interval(far) * (opcode == Erf ? far : 2));
    if (gap.hi < 0x1p-53)
      return TaylorModel(*basis, std::copysign(1.0, range.lo)).widen(gap.hi);
  }

  // A series around the middle, in a variable of at most 1.
  double middle = range.getMiddle();
  int exponent = 0;
  std::frexp(range.getRadius(), &exponent);
  if (range.lo == range.hi || std::abs(exponent) > 900)
    return {*basis, values};
  double scale = std::ldexp(1.0, exponent);
  TaylorModel offset =
      (*this - TaylorModel(*basis, middle)) * TaylorModel(*basis, 1 / scale);
  auto series = expandFunction(opcode, middle, scale, basis->order + 1);
  // By Lagrange, the last coefficient is that of some point in between.
  TaylorModel result(
      *basis, expandFunction(opcode, range, scale, basis->order + 2).back());
  for (Interval coefficient : llvm::reverse(series))
    result = result * offset + TaylorModel(*basis, coefficient);
  return result.range.isFinite() ? result.within(values)
                                 : TaylorModel(*basis, values);
}

TaylorModel TaylorModel::widen(double error) const {
  TaylorModel result = *this;
  result.radius = roundUp(radius + error);
  result.range = range.widen(error);
  return result;
}

TaylorModel TaylorModel::within(Interval values) const {
  TaylorModel result = *this;
  if (range.isFinite())
    result.range = range.meet(values);
  return result.settle();
}
