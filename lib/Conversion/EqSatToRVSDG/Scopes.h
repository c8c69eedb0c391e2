//===- Scopes.h - Where in the skeleton a value is available --------------===//

#ifndef SUPEROPT_LIB_CONVERSION_EQSATTORVSDG_SCOPES_H
#define SUPEROPT_LIB_CONVERSION_EQSATTORVSDG_SCOPES_H

#include "superopt/Dialect/RVSDG/IR/RVSDG.h"

#include <limits>

namespace mlir::superopt {

/// The ops that some point dominates, as an interval of positions in program
/// order. Two scopes are nested or disjoint.
struct Scope {
  unsigned begin = 0, end = std::numeric_limits<unsigned>::max();
  /// How often the point is reached for each run of the unit.
  double frequency = 1;

  bool empty() const { return begin >= end; }
  bool contains(const Scope &other) const {
    return begin <= other.begin && other.end <= end;
  }
  Scope intersect(const Scope &other) const {
    Scope inner = begin >= other.begin ? *this : other;
    inner.end = std::min(end, other.end);
    return inner;
  }
};

/// The regions and effects of a lambda, numbered.
class Skeleton {
public:
  explicit Skeleton(rvsdg::LambdaOp lambda);

  /// The scope that starts just before `op`; nothing if `op` is inside an op
  /// that is not modelled.
  std::optional<Scope> getScope(Operation *op) const;

  /// The last op that is, or comes before, both `a` and `b` on every path.
  static Operation *findCommonPoint(Operation *a, Operation *b);

  /// The outermost loop around `point` that `scope` reaches, or else `point`.
  Operation *hoist(Operation *point, const Scope &scope) const;

private:
  void number(Block &block, double frequency);

  DenseMap<Operation *, Scope> scopes;
  unsigned next = 0;
};

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_CONVERSION_EQSATTORVSDG_SCOPES_H
