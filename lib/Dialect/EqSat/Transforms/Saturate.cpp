//===- Saturate.cpp - Adds equal forms to e-graphs ------------------------===//

#include "DialectHooks.h"
#include "Match.h"
#include "Tensors/Rewrites.h"

#include "superopt/Dialect/EqSat/Transforms/Passes.h"
#include "superopt/Support/Remarks.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "llvm/ADT/ScopeExit.h"

namespace mlir::superopt::eqsat {
#define GEN_PASS_DEF_SATURATEPASS
#include "superopt/Dialect/EqSat/Transforms/Passes.h.inc"
} // namespace mlir::superopt::eqsat

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::eqsat;
using egraph::StopReason;

/// Hides nodes that only undo what made their child, as `h * 2` does in the
/// class of `x` where `h = x * 0.5`. Rules that looked through such a cycle
/// would go on to make every `x * 2^k`.
static void hideShortCycles(egraph::EGraph &tables) {
  DenseSet<std::pair<ClassId, ClassId>> edgesToOlder;
  for (Node node : tables.getNodes())
    for (ClassId child : tables.getChildren(node))
      if (child <= tables.getClass(node))
        edgesToOlder.insert({tables.getClass(node), child});
  for (Node node : tables.getNodes())
    for (ClassId child : tables.getChildren(node))
      if (child >= tables.getClass(node) &&
          edgesToOlder.contains({child, tables.getClass(node)}))
        tables.hide(node);
}

static bool hasFlags(GraphOp op) {
  WalkResult walk = op.walk([](NodeOp node) {
    if (DictionaryAttr properties = node.getOpPropertiesAttr())
      for (NamedAttribute property : properties)
        if (getFlags(property).value_or(Flags::None) != Flags::None)
          return WalkResult::interrupt();
    return WalkResult::advance();
  });
  return walk.wasInterrupted();
}

/// Whether `rule` only regroups sums, products and quotients. Such rules fill a
/// graph in a few iterations.
static bool regroups(const Rule &rule) {
  auto isFunction = [](const Term &term) {
    return term.op && !term.op->name.starts_with("arith.") &&
           term.op->name != "math.fma";
  };
  return rule.kind == Rule::Kind::Real && rule.pattern.countOps() > 1 &&
         !rule.pattern.contains(isFunction) &&
         (rule.guards.empty() || rule.replacement.countOps() > 3);
}

static bool isAlternative(const PreparedRule &rule) {
  return !rule.assumed && rule.rule->file == "alternatives.rules";
}

namespace {
class SaturatePass : public eqsat::impl::SaturatePassBase<SaturatePass> {
public:
  using Base::Base;

  LogicalResult initialize(MLIRContext *context) override;

  LogicalResult runOnFunction(FunctionOpInterface function) override {
    bool changed = false;
    WalkResult walk = function.walk<WalkOrder::PreOrder>([&](GraphOp op) {
      changed = true;
      return failed(saturate(op)) ? WalkResult::interrupt()
                                  : WalkResult::skip();
    });
    return changed ? failure(walk.wasInterrupted()) : unchanged();
  }

private:
  struct Rules {
    /// Those of the rule file and of the dialects.
    std::deque<Rule> user;
    /// The user's go first, so that a full graph does not shut them out.
    std::vector<PreparedRule> all;
  };

  LogicalResult saturate(GraphOp op);
  bool spendFlags(GraphOp op, OpChecker &checker);
  /// Applies the rules that `selects` admits, with `analyze` between rounds, up
  /// to `share` of the limit on nodes.
  egraph::RunReport run(ValueGraph &graph, size_t inputSize, OpChecker &checker,
                        function_ref<bool(const PreparedRule &)> selects,
                        function_ref<bool()> analyze, double share = 1,
                        unsigned iterations = ~0u);

  /// Shared by the copies of the pass that run on other threads.
  std::shared_ptr<const Rules> rules;
};
} // namespace

static bool createsDialectOps(const Rule &rule) {
  return rule.replacement.contains(
      [](const Term &term) { return term.kind == Term::Kind::Op && !term.op; });
}

LogicalResult SaturatePass::initialize(MLIRContext *context) {
  auto loaded = std::make_shared<Rules>();
  if (!rulesFile.empty()) {
    FailureOr<std::vector<Rule>> user = loadRules(rulesFile, context);
    if (failed(user))
      return failure();
    if (trustRules)
      llvm::move(*user, std::back_inserter(loaded->user));
    else if (!user->empty())
      emitWarning(FileLineColLoc::get(context, rulesFile,
                                      user->front().position.line,
                                      user->front().position.column))
          << "the rules of this file are not used, since nothing proves them "
             "and evidence=proved";
  }

  // Only now is it known which dialects the rules name. The pass manager has
  // already declared that threads run, though it has yet to start them.
  context->exitMultiThreadedExecution();
  llvm::scope_exit reenter([&] { context->enterMultiThreadedExecution(); });
  auto prepare = [&](const auto &from, bool assumed) {
    for (const Rule &rule : from) {
      if (rule.kind == Rule::Kind::Approx)
        continue;
      FailureOr<PreparedRule> prepared =
          PreparedRule::get(rule, assumed, context);
      if (failed(prepared))
        return false;
      loaded->all.push_back(std::move(*prepared));
    }
    return true;
  };
  rules = loaded;
  if (!prepare(loaded->user, /*assumed=*/true))
    return failure();

  // A dialect's rules may load further dialects that have some.
  DenseSet<Dialect *> asked;
  while (trustRules && asked.size() != context->getLoadedDialects().size()) {
    for (Dialect *dialect : context->getLoadedDialects()) {
      if (!asked.insert(dialect).second)
        continue;
      FailureOr<std::vector<Rule>> own = getDialectRules(dialect);
      if (failed(own))
        return failure();
      if (!dialectOps)
        llvm::erase_if(*own, createsDialectOps);
      size_t first = loaded->user.size();
      llvm::move(*own, std::back_inserter(loaded->user));
      if (!prepare(llvm::drop_begin(loaded->user, first), /*assumed=*/true))
        return failure();
    }
  }
  return success(!builtinRules ||
                 prepare(getBuiltinRules(), /*assumed=*/false));
}

egraph::RunReport
SaturatePass::run(ValueGraph &graph, size_t inputSize, OpChecker &checker,
                  function_ref<bool(const PreparedRule &)> selects,
                  function_ref<bool()> analyze, double share,
                  unsigned iterations) {
  // A name is assumed or not as it is first seen.
  for (const Rule &rule : rules->user)
    graph.ruleSets.get(rule.name, /*assumed=*/true);
  std::vector<egraph::Rewrite> rewrites;
  for (const PreparedRule &rule :
       llvm::make_filter_range(rules->all, selects)) {
    if (rule.rule->kind == Rule::Kind::Exact)
      rewrites.push_back(makeRewrite(graph, rule, /*real=*/false, checker));
    if (rule.holdsOverReals && graph.hasRealClasses())
      rewrites.push_back(makeRewrite(graph, rule, /*real=*/true, checker));
  }

  egraph::Limits limits;
  limits.iterations = std::min<unsigned>(iterations, maxIterations);
  limits.nodes =
      size_t(share * double(maxNodes ? maxNodes : 5000 + 4 * inputSize));
  limits.matches = maxMatches ? maxMatches : 2000 + 2 * inputSize;
  return egraph::saturate(graph.tables, rewrites, limits, [&] {
    graph.rebuild();
    return !checker.hasFailed() && analyze();
  });
}

/// Applies the rules that require flags, before any equality can take those
/// away, and reports what was missed. Returns false if it had to give up.
bool SaturatePass::spendFlags(GraphOp op, OpChecker &checker) {
  bool reports = reportMisses && Remark::areMissesWanted(op);
  bool flagged = hasFlags(op);
  if (!flagged && !reports)
    return true;

  ValueGraph graph(op, /*keyPoisonFlags=*/true);
  egraph::RunReport report = run(
      graph, graph.tables.getNumNodes(), checker,
      [](const PreparedRule &rule) { return rule.requiresFlags; },
      [&] { return succeeded(foldConstants(graph)); });
  if (report.reason == StopReason::Aborted)
    return false;
  if (reports)
    remarkOnMisses(graph, rules->all);
  if (flagged)
    graph.writeBack();
  return true;
}

LogicalResult SaturatePass::saturate(GraphOp op) {
  OpChecker checker;
  if (!spendFlags(op, checker))
    return failure(checker.hasFailed());

  ValueGraph graph(op, /*keyPoisonFlags=*/false);
  size_t inputSize = graph.tables.getNumNodes();
  Leaves leaves = getLeaves(op);
  auto analyze = [&] {
    simplifyViews(graph);
    if (failed(foldConstants(graph)))
      return false;
    if (builtinRules)
      moveViews(graph, leaves);
    hideShortCycles(graph.tables);
    return true;
  };
  // A one-way class keeps its flags or is replaced, so its rules can go on.
  auto mayRun = [](const PreparedRule &rule) {
    return !isAlternative(rule) &&
           (!rule.requiresFlags ||
            hasAny(rule.rule->pattern.flags, Flags::FastMath));
  };

  // The rules that add no op run first, so that no limit keeps them from any
  // part of a large graph, and sums are flattened without what they remove.
  egraph::RunReport report = run(
      graph, inputSize, checker,
      [&](const PreparedRule &rule) {
        return mayRun(rule) && rule.rule->replacement.kind != Term::Kind::Op;
      },
      analyze);
  if (report.reason != StopReason::Aborted) {
    if (builtinRules) {
      narrowSlices(graph);
      addProductForms(graph, leaves);
      addNormalForms(graph);
    }
    // Identities of functions build on one another, so they get a head start.
    if (graph.hasRealClasses())
      report = run(
          graph, inputSize, checker,
          [&](const PreparedRule &rule) {
            return mayRun(rule) && !regroups(*rule.rule);
          },
          analyze, /*share=*/0.5);
  }
  if (report.reason != StopReason::Aborted)
    report = run(graph, inputSize, checker, mayRun, analyze);
  if (report.reason != StopReason::Aborted && graph.hasRealClasses()) {
    uint64_t version = graph.tables.getVersion();
    auto runOnce = [&](function_ref<bool(const PreparedRule &)> selects) {
      if (report.reason != StopReason::Aborted &&
          run(graph, inputSize, checker, selects, analyze, /*share=*/1.25,
              /*iterations=*/1)
                  .reason == StopReason::Aborted)
        report.reason = StopReason::Aborted;
    };
    runOnce(isAlternative);
    // Signs and fused products only tidy up.
    if (graph.tables.getVersion() != version)
      runOnce([&](const PreparedRule &rule) {
        return mayRun(rule) && (rule.rule->kind == Rule::Kind::Exact ||
                                rule.rule->replacement.name == "math.fma");
      });
  }
  if (checker.hasFailed())
    return failure();
  if (report.reason != StopReason::Aborted)
    graph.writeBack();

  Remark::analysis(op, "Saturate")
      << remark::metric("Stop", toString(report.reason))
      << remark::metric("Iterations", report.iterations)
      << remark::metric("InputNodes", inputSize)
      << remark::metric("Nodes", graph.tables.getNumNodes())
      << remark::metric("Classes", graph.tables.getNumClasses());
  return success();
}
