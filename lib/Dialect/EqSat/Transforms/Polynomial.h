//===- Polynomial.h - Sums of products, and cheap ways to write them ------===//

#ifndef SUPEROPT_LIB_DIALECT_EQSAT_TRANSFORMS_POLYNOMIAL_H
#define SUPEROPT_LIB_DIALECT_EQSAT_TRANSFORMS_POLYNOMIAL_H

#include "Derivation.h"

namespace mlir::superopt::eqsat {

struct Monomial {
  Rational coefficient;
  /// Sorted, with a power as repeats.
  SmallVector<ClassId, 2> factors;

  bool operator==(const Monomial &) const = default;
};
using Polynomial = std::vector<Monomial>;

/// The wrapping integers of one type, or the reals.
struct Ring {
  Type type;
  bool real;

  /// An integer as its type wraps it.
  Rational reduce(const Rational &number) const;
  /// In additions. An integer product is dearer, unless it is a shift.
  unsigned getProductCost() const { return real ? 1 : 2; }
};

/// Sorts the terms and adds up like ones. Those that cancel keep a coefficient
/// of zero.
void gatherTerms(Polynomial &polynomial, const Ring &ring);

/// Writes polynomials as steps of a derivation.
class PolynomialWriter {
public:
  PolynomialWriter(ValueGraph &graph, Derivation &derivation, const Ring &ring)
      : graph(graph), derivation(derivation), ring(ring) {}

  /// Terms with one coefficient share its product. With `factor`, so do those
  /// with common factors.
  Derivation::StepId write(Polynomial polynomial, bool factor);
  /// A polynomial in one variable that is not a constant, lowest degree first.
  Derivation::StepId writeEstrin(ArrayRef<Rational> coefficients,
                                 ClassId variable);
  /// Of all that has been written.
  unsigned getCost() const { return cost; }

private:
  using StepId = Derivation::StepId;
  /// A value times a number, or just the number.
  struct Scaled {
    Rational scale;
    std::optional<StepId> value;
  };

  StepId addOp(StringRef name, ArrayRef<StepId> operands, unsigned price = 1);
  StepId addNumber(const Rational &number);
  StepId multiply(StepId a, StepId b);
  StepId multiply(StepId value, const Rational &scale);
  std::optional<StepId> writeProduct(ArrayRef<ClassId> factors);
  Scaled writeSignedSum(ArrayRef<Scaled> parts);
  Scaled writeSum(ArrayRef<Scaled> parts);
  Scaled writeFactored(Polynomial polynomial, unsigned depthLeft);

  ValueGraph &graph;
  Derivation &derivation;
  Ring ring;
  unsigned cost = 0;
};

} // namespace mlir::superopt::eqsat

#endif // SUPEROPT_LIB_DIALECT_EQSAT_TRANSFORMS_POLYNOMIAL_H
