//===- Match.h - Rules on the nodes of a graph ----------------------------===//

#ifndef SUPEROPT_LIB_DIALECT_EQSAT_TRANSFORMS_MATCH_H
#define SUPEROPT_LIB_DIALECT_EQSAT_TRANSFORMS_MATCH_H

#include "Derivation.h"
#include "PreparedRule.h"

#include "superopt/EGraph/Runner.h"

namespace mlir::superopt::eqsat {

/// The shape of a rule's pattern, in the machine or the real classes. The
/// rule's variables come first among the bindings.
egraph::Pattern makePattern(ValueGraph &graph, const PreparedRule &rule,
                            bool real);

/// The engine matches only shapes, and gives only the root and the variables.
/// This finds the nodes between them, with the right types, properties and
/// flags.
class Match {
public:
  Match(ValueGraph &graph, const PreparedRule &rule, bool real, Node root,
        ArrayRef<ClassId> bindings)
      : graph(graph), rule(rule), real(real), root(root), bindings(bindings),
        types(rule.fixedTypes.size()) {}

  /// With `ignoreFlags`, lets the required flags that are not there go by, and
  /// collects them in `missingFlags`.
  bool findNodes(bool ignoreFlags = false);
  /// What guards and computed constants can know of the variables.
  SmallVector<Binding> getVariables() const;

  ValueGraph &graph;
  const PreparedRule &rule;
  bool real;
  Node root;
  ArrayRef<ClassId> bindings;

  /// The element type for each of the rule's types, or null if it is open.
  SmallVector<Type, 4> types;
  SmallVector<Node, 4> nodes;
  Flags missingFlags = Flags::None;

private:
  bool bindType(unsigned index, Type type);
  bool matchClass(const PreparedTerm &term, ClassId id);
  bool matchNode(const PreparedTerm &term, Node node);
  bool matchOp(const PreparedTerm &term, Node node);
  /// Undoes what `attempt` has found, unless it succeeds.
  bool tryTo(function_ref<bool()> attempt);

  bool ignoresFlags = false;
};

/// Checks the ops that rules create, and remembers its verdicts.
class OpChecker {
public:
  /// Whether the op is valid and cannot trap. An invalid or effectful op is an
  /// error at `term`.
  bool mayCreate(const PreparedRule &rule, const PreparedTerm &term,
                 FunctionType type, ArrayRef<const Constant *> operands);

  bool hasFailed() const { return foundError; }

private:
  /// Whether an op of each type is safe on any operands.
  DenseMap<std::pair<const PreparedTerm *, Type>, bool> verdicts;
  bool foundError = false;
};

/// Puts together the replacement of `match`. Gives nothing where a number does
/// not fit its type, shapes differ, or an op could trap.
std::optional<Derivation::StepId>
planReplacement(Match &match, Derivation &derivation, OpChecker &checker);

/// `rule` for the machine or the real classes of `graph`.
egraph::Rewrite makeRewrite(ValueGraph &graph, const PreparedRule &rule,
                            bool real, OpChecker &checker);

/// Emits a remark for each op of the input that a rule would rewrite, but for a
/// flag, a range or `fp=relaxed`.
void remarkOnMisses(ValueGraph &graph, ArrayRef<PreparedRule> rules);

} // namespace mlir::superopt::eqsat

#endif // SUPEROPT_LIB_DIALECT_EQSAT_TRANSFORMS_MATCH_H
