//===- Decisions.h - What extraction and selection decided ----------------===//
//
// Actions that tell a context's action handler which nodes of an e-graph end up
// in the program, which the IR does not show. They do nothing themselves, and
// what they refer to lasts only as long as the handler's call.
//
//===----------------------------------------------------------------------===//

#ifndef SUPEROPT_SUPPORT_DECISIONS_H
#define SUPEROPT_SUPPORT_DECISIONS_H

#include "mlir/IR/Action.h"
#include "mlir/IR/Operation.h"

namespace mlir::superopt {

/// A decision about `op`.
template <typename Derived>
struct DecisionAction : tracing::ActionImpl<Derived> {
  explicit DecisionAction(Operation *op) : op(op) {}

  void announce() const {
    op->getContext()->executeAction([] {}, *this);
  }

  Operation *op;
};

/// Forms were taken from an `eqsat.graph`.
struct ExtractionAction : DecisionAction<ExtractionAction> {
  static constexpr StringLiteral tag = "superopt-extraction";
  using DecisionAction::DecisionAction;

  struct Form {
    /// One of each class that the form needs.
    std::vector<Operation *> nodes;
    std::string rules;
  };
  struct Root {
    /// The `eqsat.use`.
    Operation *use;
    /// Its classes, or null.
    Value strict, relaxed;
    /// The `superopt.candidates` op that replaces it, if any, and the index in
    /// `forms` of each of that op's relaxed operands.
    Operation *candidates;
    SmallVector<unsigned> forms;
  };

  /// The strict one comes first.
  std::vector<Form> forms;
  std::vector<Root> roots;
  double sourceCost = 0, strictCost = 0;
  /// Whether the strict form takes the place of the source.
  bool replacesSource = false;
};

/// A `superopt.candidates` op got a further form, made from its form `origin`.
struct DerivationAction : DecisionAction<DerivationAction> {
  static constexpr StringLiteral tag = "superopt-derivation";
  DerivationAction(Operation *op, Value origin)
      : DecisionAction(op), origin(origin) {}

  Value origin;
};

/// A `superopt.candidates` op gives way to its form `choice`.
struct SelectionAction : DecisionAction<SelectionAction> {
  static constexpr StringLiteral tag = "superopt-selection";
  SelectionAction(Operation *op, Value choice)
      : DecisionAction(op), choice(choice) {}

  Value choice;
  /// Per element.
  double sourceCost = 0, strictCost = 0, cost = 0;
};

} // namespace mlir::superopt

#endif // SUPEROPT_SUPPORT_DECISIONS_H
