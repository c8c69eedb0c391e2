//===- RuleRewrite.cpp - A rule as a rewrite of the engine ----------------===//

#include "Match.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "llvm/Support/xxhash.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::eqsat;
using StepId = Derivation::StepId;

/// Replaces the class of a one-way node by that of its plain twin.
static void dropFastMath(ValueGraph &graph, Node node) {
  const ValueGraph::Payload &payload = graph.getPayload(node);
  SmallVector<ClassId> children(graph.tables.getChildren(node));
  ClassId twin = graph.addNode(node.op, payload.type, payload.otherProperties,
                               children, node);
  graph.replace(graph.tables.getClass(node), twin, graph.getRules(node));
}

/// Gives the new root the fast-math flags that all the matched ops have.
static void inheritFastMath(const Match &match, Derivation &derivation,
                            StepId result) {
  Derivation::Step &step = derivation[result];
  Flags flags = Flags::FastMath;
  for (Node node : match.nodes)
    flags &= match.graph.getPayload(node).flags;
  // These also speak of the operands, and new ones have made no such promise.
  if (llvm::any_of(step.operands, [&](StepId operand) {
        return derivation[operand].isNode();
      }))
    flags &= ~(Flags::NNaN | Flags::NInf);
  StringAttr name = match.rule.replacement.fastMathName;
  if (flags == Flags::None || !name)
    return;
  NamedAttrList properties(step.properties);
  properties.set(
      name, arith::FastMathFlagsAttr::get(
                name.getContext(), static_cast<arith::FastMathFlags>(flags)));
  step.properties = properties.getDictionary(name.getContext());
}

static void apply(Match &match, Derivation &derivation, StepId result) {
  ValueGraph &graph = match.graph;
  const PreparedRule &rule = match.rule;
  if (graph.isOneWay(match.root)) {
    if (!derivation[result].isNode() || rule.rule->replacement.result)
      return derivation.replace(result);
    inheritFastMath(match, derivation, result);
    return derivation.offer(result);
  }

  // What holds only by a flag is no equality. A class of one node has not been
  // found equal to anything, so it can still be replaced.
  if (rule.requiresFlags) {
    if (graph.tables.getNodes(graph.tables.getClass(match.root)).size() == 1)
      derivation.replace(result);
    return;
  }

  // A plain class must not come to depend on flags. Once they are gone, the
  // rule matches again.
  bool allPlain = true;
  for (Node node : match.nodes) {
    if (graph.isOneWay(node)) {
      dropFastMath(graph, node);
      allPlain = false;
    }
  }
  if (!allPlain)
    return;

  if (rule.dropsVariable && !match.real)
    return derivation.uniteAndRetireRoot(result);
  derivation.unite(result);
  if (rule.supersedes && !match.real)
    graph.tables.erase(match.root);
}

/// Stands for a match. Its top bit is clear, unlike a `DenseSet`'s own keys.
static uint64_t getFingerprint(ClassId root, ArrayRef<ClassId> bindings) {
  SmallVector<ClassId, 8> ids(bindings);
  ids.push_back(root);
  return llvm::xxh3_64bits(
             ArrayRef(reinterpret_cast<const uint8_t *>(ids.data()),
                      ids.size_in_bytes())) >>
         1;
}

egraph::Rewrite eqsat::makeRewrite(ValueGraph &graph, const PreparedRule &rule,
                                   bool real, OpChecker &checker) {
  RuleSet name = graph.ruleSets.get(rule.rule->name, rule.assumed);
  // Each iteration finds the old matches again. In a real class, applying one
  // twice adds nothing.
  auto rewrite = [&graph, &rule, &checker, real, name,
                  applied = DenseSet<uint64_t>()](
                     Node root, ArrayRef<ClassId> bindings) mutable {
    uint64_t fingerprint =
        real ? getFingerprint(graph.tables.getClass(root), bindings) : 0;
    if (applied.contains(fingerprint))
      return;
    Match match(graph, rule, real, root, bindings);
    if (!match.findNodes())
      return;
    SmallVector<Binding> variables = match.getVariables();
    for (const Guard &guard : rule.rule->guards)
      if (!guard.holds(variables, match.types))
        return;

    Derivation derivation(graph, root, name);
    std::optional<StepId> result = planReplacement(match, derivation, checker);
    if (!result)
      return;
    for (Node node : match.nodes)
      derivation.lookThrough(node);
    for (auto [id, needsFacts] : llvm::zip(bindings, rule.needsFacts))
      if (needsFacts)
        derivation.useFacts(id);
    apply(match, derivation, *result);
    if (real)
      applied.insert(fingerprint);
  };
  return {makePattern(graph, rule, real), rewrite};
}
