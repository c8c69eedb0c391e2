//===- Elaborator.h - Chosen nodes as ops in the skeleton -----------------===//

#ifndef SUPEROPT_LIB_CONVERSION_EQSATTORVSDG_ELABORATOR_H
#define SUPEROPT_LIB_CONVERSION_EQSATTORVSDG_ELABORATOR_H

#include "Graph.h"

#include "superopt/Dialect/RVSDG/IR/Values.h"
#include "superopt/EGraph/Extraction.h"

#include "mlir/IR/Builders.h"

#include <map>

namespace mlir::superopt {

/// Turns several extractions of one graph into ops. They share the terms that
/// they have in common.
class Elaborator {
public:
  using TermId = uint32_t;

  Elaborator(const Graph &graph, const Skeleton &skeleton)
      : graph(graph), skeleton(skeleton) {}

  /// Returns the term of each class that `extraction` needs.
  DenseMap<uint32_t, TermId> addTerms(const egraph::Extraction &extraction);

  /// Asks for `term` to be computed before `point`.
  void demand(TermId term, Operation *point);

  /// Finds a place for each term that is needed; for constants, `entry`.
  void place(Operation *entry);

  /// Calls `callback` with the node and the place of each placed term.
  void forEachPlaced(
      function_ref<void(const Graph::Node &, Operation *point)> callback) const;

  /// Creates the ops of the placed terms.
  LogicalResult build();

  /// The ops that were built for real classes, each after its operands.
  SmallVector<Operation *> getRealOps() const;

  /// The value of `term` at `use`, once it is built.
  Value getValue(TermId term, eqsat::UseOp use);

private:
  struct Term {
    const Graph::Node *node;
    SmallVector<TermId, 3> children;
    /// The op before which it is computed; null if nothing needs it.
    Operation *point = nullptr;
    /// One value, or the elements of a tuple.
    SmallVector<Value, 1> values;
  };

  TermId intern(Term term);
  LogicalResult buildTerm(Term &term);
  LogicalResult buildOp(Term &term, OpBuilder &builder);
  /// The value of `term` for a user whose tensors have the sizes of `like`.
  Value getValue(TermId term, OpBuilder &builder, Value like);

  const Graph &graph;
  const Skeleton &skeleton;
  /// Children come before their users.
  std::vector<Term> terms;
  std::map<std::pair<const Graph::Node *, SmallVector<TermId, 3>>, TermId>
      known;
  DenseMap<std::pair<Attribute, Type>, Value> constants;
  rvsdg::SizeSources sizeSources;
};

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_CONVERSION_EQSATTORVSDG_ELABORATOR_H
