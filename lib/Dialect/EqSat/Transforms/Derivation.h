//===- Derivation.h - One new form of a class -----------------------------===//

#ifndef SUPEROPT_LIB_DIALECT_EQSAT_TRANSFORMS_DERIVATION_H
#define SUPEROPT_LIB_DIALECT_EQSAT_TRANSFORMS_DERIVATION_H

#include "ValueGraph.h"

namespace mlir::superopt::eqsat {

/// A term that is put together first and then, if it is wanted, added to the
/// class of `root`, together with what it rests on.
class Derivation {
public:
  using StepId = unsigned;
  /// An existing class, a constant, or else a node.
  struct Step {
    Type type;
    ClassId existing = noClass;
    std::optional<Constant> constant;
    OperatorId op = 0;
    DictionaryAttr properties;
    SmallVector<StepId, 3> operands;

    bool isNode() const { return existing == noClass && !constant; }
  };

  Derivation(ValueGraph &graph, Node root, RuleSet rule)
      : graph(graph), root(root), rules(rule) {}

  /// Notes that the equality depends on what `node` is.
  void lookThrough(Node node);
  /// Notes that it depends on the known bits or the range of a class.
  void useFacts(ClassId id);

  StepId addClass(ClassId id);
  StepId addConstant(const Constant &constant, Type type);
  StepId addNode(OperatorId op, Type type, ArrayRef<StepId> operands,
                 DictionaryAttr properties = nullptr);
  Step &operator[](StepId step) { return steps[step]; }
  /// Null unless the step is known to be constant.
  const Constant *getConstant(StepId step) const;

  /// Adds `step` now, for a caller that needs its class.
  ClassId addToGraph(StepId step) {
    return build(step, noClass, /*oneWay=*/false);
  }

  /// `result` is equal to the root. Returns whether that is news.
  bool unite(StepId result);
  /// The same, for a result that lacks some operand of the root and so may be
  /// poison less often. The root must not compute it, and leaves the graph.
  void uniteAndRetireRoot(StepId result);
  /// The node `result` may compute the root, but not the other way round.
  void offer(StepId result);
  /// `result` takes the place of the root's whole class.
  void replace(StepId result);

private:
  /// Adds the steps that `result` needs, and returns its class.
  ClassId build(StepId result, ClassId into, bool oneWay);
  bool finish(uint64_t version);

  ValueGraph &graph;
  Node root;
  RuleSet rules;
  SmallVector<Step, 4> steps;
  /// The classes whose nodes it looks through or reuses.
  SmallVector<ClassId> involved;
  /// Whether all the classes that it starts from are older than the root's.
  bool restsOnOlder = true;
};

} // namespace mlir::superopt::eqsat

#endif // SUPEROPT_LIB_DIALECT_EQSAT_TRANSFORMS_DERIVATION_H
