//===- Plans.h - Ways to compute a tensor, with their costs ---------------===//

#ifndef SUPEROPT_LIB_DIALECT_EQSAT_TRANSFORMS_TENSORS_PLANS_H
#define SUPEROPT_LIB_DIALECT_EQSAT_TRANSFORMS_TENSORS_PLANS_H

#include "Writer.h"

#include "superopt/Dialect/RVSDG/IR/Work.h"

namespace mlir::superopt::eqsat {

/// What a value takes, in additions or multiply-adds. It is the same on every
/// target; extraction then prices the forms for one.
struct Price {
  /// The price of doing `work` on two values.
  static Price after(rvsdg::Work work, Price lhs, Price rhs = {0, 0});

  double cost = 0;
  /// How many elements it holds, if it folds to a constant.
  std::optional<double> constantSize;
};

/// A tree of real tensor ops that is not in the graph yet.
struct Plan {
  enum Kind { Given, Number, Reciprocal, Reduce, Multiply, Add, Subtract };

  Kind kind;
  /// Of its result. Any other index of its operands is summed.
  Subscripts indices;
  Price price;
  const Plan *lhs = nullptr, *rhs = nullptr;

  /// Of a given class, which has `groups` of the subscripts for each dimension.
  ClassId id = noClass;
  Subscripts subscripts;
  SmallVector<unsigned, 4> groups;
  /// How many more subscripts follow, along which it is repeated.
  unsigned numRepeats = 0;
  /// Set if that equals a sum over which a product may be distributed.
  ClassId sum = noClass;

  Rational number;
};

/// Makes plans, and owns them.
class Plans {
public:
  /// All arithmetic is done in `element`.
  Plans(const ValueGraph &graph, Type element)
      : indices(graph), element(element), graph(graph) {}

  const Plan *getGiven(ClassId id, ArrayRef<Index> subscripts, Price price,
                       ClassId sum = noClass);
  /// Broadcasts a given class, so that it stays inside the sums along
  /// `repeats`.
  const Plan *repeat(const Plan *given, ArrayRef<Index> repeats);
  const Plan *getNumber(const Rational &number);
  const Plan *invert(const Plan *divisor);
  const Plan *reduce(const Plan *terms, ArrayRef<Index> kept);
  const Plan *multiply(const Plan *lhs, const Plan *rhs, ArrayRef<Index> kept);
  const Plan *add(const Plan *lhs, const Plan *rhs, Plan::Kind kind);
  /// Multiplies the smallest tensor in a product by `factor`.
  const Plan *scale(const Plan *product, const Rational &factor);
  /// Replaces the indices in `names`, and enters a new one for every other.
  const Plan *rename(const Plan *plan, DenseMap<Index, Index> &names);

  /// Makes `plan`, with the dimensions `order`, equal to the writer's root,
  /// whose elements are of type `result`.
  void write(TensorWriter &writer, const Plan *plan, ArrayRef<Index> order,
             Type result) const;

  Indices indices;
  const Type element;

private:
  const Plan *keep(Plan plan) { return &plans.emplace_back(std::move(plan)); }
  double getScalingCost(const Plan *product) const;
  /// `order` is empty if any will do.
  Labelled write(TensorWriter &writer, const Plan *plan,
                 ArrayRef<Index> order) const;

  const ValueGraph &graph;
  std::deque<Plan> plans;
};

/// The most factors that `orderProduct` takes.
constexpr size_t maxFactors = 62;

/// The cheapest way to multiply `factors` and to sum the indices that are not
/// `kept`, by dynamic programming.
const Plan *orderProduct(Plans &plans, ArrayRef<const Plan *> factors,
                         ArrayRef<Index> kept);

} // namespace mlir::superopt::eqsat

#endif // SUPEROPT_LIB_DIALECT_EQSAT_TRANSFORMS_TENSORS_PLANS_H
