//===- Terms.h - A tensor as a sum of products ----------------------------===//

#ifndef SUPEROPT_LIB_DIALECT_EQSAT_TRANSFORMS_TENSORS_TERMS_H
#define SUPEROPT_LIB_DIALECT_EQSAT_TRANSFORMS_TENSORS_TERMS_H

#include "Plans.h"
#include "Survey.h"

namespace mlir::superopt::eqsat {

/// A product, summed along some indices.
struct Product {
  Rational coefficient = 1;
  SmallVector<const Plan *> factors;
  /// No factor has an index along which the source only broadcasts.
  Subscripts summed;
};
using Products = SmallVector<Product, 2>;

/// Flattens an expression as it was written. It stops at values with other
/// uses, so reading all expressions takes near-linear time.
class TermReader {
public:
  /// What else it opens.
  enum class Reach {
    Own,
    /// A few contractions that have other uses.
    SharedProducts,
    /// Truncations that have no product behind them.
    Truncations,
  };

  TermReader(const ValueGraph &graph, Survey &survey, Plans &plans, Reach reach)
      : graph(graph), survey(survey), plans(plans), reach(reach) {}

  /// The terms of `root`, whose dimensions are `at`. They are yet to be summed
  /// along `summed`.
  Products read(ClassId root, ArrayRef<Index> at, ArrayRef<Index> summed = {});

  /// The nodes that it has looked through, and what the expression costs.
  SmallVector<Node> opened;
  double cost = 0;

private:
  /// A class, where it is read, and whether others use it through a view.
  struct Place {
    ClassId id;
    Subscripts at;
    bool isShared = false;
    /// The indices of dynamic size along which views repeat it.
    Subscripts repeats = {};
  };

  bool isOwn(const Place &place) const;
  /// The sums that repeat `place` and may have no terms.
  Subscripts getEmptySums(const Place &place, const Product &product) const;
  bool mayOpen(const Place &place);
  /// Notes the form of `id` as opened, and returns its operands.
  ArrayRef<ClassId> open(ClassId id);
  Place skipViews(Place place);
  const Plan *getLeaf(const Place &place, ClassId sum = noClass);
  void readTerms(Place place, const Rational &sign, Products &terms);
  void readFactors(Place place, Product &product);
  void readDivisor(const Place &place, Product &product);
  void readAccumulated(const Place &place, Product &product);

  const ValueGraph &graph;
  Survey &survey;
  Plans &plans;
  Reach reach;
  ClassId root = noClass;
  Subscripts outerSums;
  /// Of the current sum and product, and in all.
  size_t numTerms = 1, numFactors = 1, numShared = 0;
};

} // namespace mlir::superopt::eqsat

#endif // SUPEROPT_LIB_DIALECT_EQSAT_TRANSFORMS_TENSORS_TERMS_H
