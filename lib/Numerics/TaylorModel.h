//===- TaylorModel.h - Rigorous polynomial enclosures ---------------------===//

#ifndef SUPEROPT_LIB_NUMERICS_TAYLORMODEL_H
#define SUPEROPT_LIB_NUMERICS_TAYLORMODEL_H

#include "Interval.h"
#include "superopt/Numerics/Program.h"

namespace mlir::superopt::numerics {

/// The monomials in some variables up to a total degree, lowest first.
class Basis {
public:
  static constexpr unsigned maxVariables = 4, maxSize = 35;

  explicit Basis(unsigned numVariables);

private:
  friend class TaylorModel;

  unsigned order;
  SmallVector<unsigned> degrees;
  /// The positions of two monomials and of their product.
  std::vector<std::array<uint8_t, 3>> products;
};

/// A function of variables that each range over [-1, 1]. It is within `radius`
/// of a polynomial, and within an interval. Unlike intervals alone, two models
/// of nearly the same function have a small difference.
class TaylorModel {
public:
  /// Some function with these values.
  TaylorModel(const Basis &basis, Interval values);
  /// The function that takes variable `index` linearly onto `values`.
  static TaylorModel getVariable(const Basis &basis, unsigned index,
                                 Interval values);

  /// A failure if nothing is known.
  Interval getRange() const { return range; }

  TaylorModel operator-() const;
  TaylorModel operator+(const TaylorModel &other) const;
  TaylorModel operator-(const TaylorModel &other) const {
    return *this + -other;
  }
  TaylorModel operator*(const TaylorModel &other) const;
  TaylorModel square() const { return (*this * *this).within(range.square()); }
  /// Applies a function of one variable.
  TaylorModel apply(Opcode opcode) const;

  /// Any function within `error` of this one.
  TaylorModel widen(double error) const;
  /// The same function, of which the caller knows `values`.
  TaylorModel within(Interval values) const;

private:
  /// No less than the sum of the absolute coefficients from `first` on.
  double getNorm(unsigned first) const;
  /// Tightens the interval by the polynomial, or replaces a useless polynomial.
  TaylorModel &settle();

  const Basis *basis;
  std::array<double, Basis::maxSize> coefficients = {};
  double radius;
  Interval range;
};

} // namespace mlir::superopt::numerics

#endif // SUPEROPT_LIB_NUMERICS_TAYLORMODEL_H
