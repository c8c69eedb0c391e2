//===- Misses.cpp - Remarks on rules that almost fired --------------------===//

#include "Match.h"

#include "superopt/Support/Remarks.h"

#include <map>

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::eqsat;

static bool readsFacts(const Guard &guard) {
  return guard.condition.contains(
      [](const RuleExpr &expr) { return expr.readsFacts(); });
}

static bool isWorthReporting(const PreparedRule &prepared, bool relaxed) {
  const Rule &rule = *prepared.rule;
  unsigned before = rule.pattern.countOps(),
           after = rule.replacement.countOps();
  // Machine classes do not know the ranges that a user can declare.
  if (rule.kind == Rule::Kind::Exact &&
      llvm::any_of(rule.guards, [](const Guard &guard) {
        return guard.condition.contains(
            std::mem_fn(&RuleExpr::readsFloatFacts));
      }))
    return false;
  if (rule.kind == Rule::Kind::Real)
    return !relaxed &&
           (prepared.assumed ||
            (after < before && (before > 1 || rule.guards.empty())));
  if (prepared.requiresFlags)
    return !relaxed || !hasAny(rule.pattern.flags, Flags::FastMath);
  // That one op might be redundant, as every mask and minimum might, is no
  // news.
  return llvm::any_of(rule.guards, readsFacts) &&
         (prepared.assumed || before > 1 || after > 0);
}

/// What `match` lacks. Empty if it lacks nothing, or more than a user can give.
static std::string findNeeds(Match &match) {
  if (!match.findNodes(/*ignoreFlags=*/true))
    return "";
  SmallVector<std::string> needs;
  if (match.rule.rule->kind == Rule::Kind::Real)
    needs.push_back("fp=relaxed");
  if (match.missingFlags != Flags::None)
    needs.push_back("the flags " + toString(match.missingFlags));
  SmallVector<Binding> variables = match.getVariables();
  for (const Guard &guard : match.rule.rule->guards) {
    if (guard.holds(variables, match.types))
      continue;
    if (!readsFacts(guard))
      return "";
    needs.push_back("a range with " + guard.text);
  }
  return llvm::join(needs, " and ");
}

void eqsat::remarkOnMisses(ValueGraph &graph, ArrayRef<PreparedRule> rules) {
  struct Miss {
    Operation *op = nullptr;
    std::string needs;
    /// The rule did fire, with the operands the other way round.
    bool fired = false;
  };
  // In the order of the ops, then of the rules.
  std::map<std::pair<uint32_t, size_t>, Miss> misses;
  for (auto [index, rule] : llvm::enumerate(rules)) {
    if (!isWorthReporting(rule, graph.hasRealClasses()))
      continue;
    std::optional<egraph::Matches> matches =
        makePattern(graph, rule, /*real=*/false).search(graph.tables, SIZE_MAX);
    for (size_t i = 0, end = matches ? matches->size() : 0; i < end; ++i) {
      Node root = matches->getRoot(i);
      Match match(graph, rule, /*real=*/false, root, matches->getBindings(i));
      Miss &miss = misses[{graph.getRank(root), index}];
      miss.op = graph.getSource(root);
      miss.needs = findNeeds(match);
      miss.fired |= miss.needs.empty();
    }
  }
  for (const auto &[key, miss] : misses)
    if (miss.op && !miss.fired)
      Remark::missed(miss.op, "RuleMissed")
          << remark::metric("Rule", rules[key.second].rule->name)
          << remark::metric("Needs", miss.needs);
}
