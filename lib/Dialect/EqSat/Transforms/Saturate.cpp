//===- Saturate.cpp - Adds equal forms to e-graphs ------------------------===//

#include "ValueGraph.h"

#include "superopt/Dialect/EqSat/Transforms/Passes.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/Remarks.h"
#include "llvm/ADT/SetVector.h"

#include <mutex>

namespace mlir::superopt::eqsat {
#define GEN_PASS_DEF_SATURATEPASS
#include "superopt/Dialect/EqSat/Transforms/Passes.h.inc"
} // namespace mlir::superopt::eqsat

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::eqsat;

constexpr StringLiteral assumedAttrName = "assumed";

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

/// Adds `names` to those that the graph already rests on.
static void recordAssumed(GraphOp op, ArrayRef<Attribute> names) {
  SetVector<Attribute> all;
  if (auto earlier = op->getAttrOfType<ArrayAttr>(assumedAttrName))
    all.insert_range(earlier);
  all.insert_range(names);
  if (!all.empty())
    op->setDiscardableAttr(assumedAttrName,
                           ArrayAttr::get(op.getContext(), all.getArrayRef()));
}

namespace {
class SaturatePass : public eqsat::impl::SaturatePassBase<SaturatePass> {
public:
  using Base::Base;

  LogicalResult initialize(MLIRContext *context) override {
    FailureOr<std::vector<Rule>> rules = std::vector<Rule>();
    if (!rulesFile.empty())
      rules = loadRules(rulesFile, context);
    if (failed(rules))
      return failure();
    userRules = std::make_shared<const std::vector<Rule>>(std::move(*rules));
    return success();
  }

  LogicalResult runOnFunction(FunctionOpInterface function) override {
    function.walk<WalkOrder::PreOrder>([&](GraphOp op) {
      saturate(op, function.getName());
      return WalkResult::skip();
    });
    return success();
  }

private:
  void saturate(GraphOp op, StringRef functionName);

  /// Shared by the copies of the pass that run on other threads.
  std::shared_ptr<const std::vector<Rule>> userRules;
};
} // namespace

void SaturatePass::saturate(GraphOp op, StringRef functionName) {
  ValueGraph graph(op);
  size_t inputSize = graph.tables.getNumNodes();
  egraph::Limits limits;
  limits.iterations = maxIterations;
  limits.nodes = maxNodes ? maxNodes : 5000 + 4 * inputSize;
  limits.matches = maxMatches ? maxMatches : 2000 + 2 * inputSize;

  // The user's rules go first, so that a full graph does not shut them out.
  std::vector<egraph::Rewrite> rewrites;
  auto addRule = [&](const Rule &rule, bool &fired) {
    if (rule.kind == Rule::Kind::Exact)
      rewrites.push_back(makeRewrite(graph, rule, /*real=*/false, fired));
    rewrites.push_back(makeRewrite(graph, rule, /*real=*/true, fired));
  };
  SmallVector<bool> userFired(userRules->size());
  bool builtinFired = false;
  for (auto [rule, fired] : llvm::zip_equal(*userRules, userFired))
    addRule(rule, fired);
  if (builtinRules)
    for (const Rule &rule : getBuiltinRules())
      addRule(rule, builtinFired);

  egraph::RunReport report =
      egraph::saturate(graph.tables, rewrites, limits, [&] {
        simplifyViews(graph);
        if (failed(foldConstants(graph)))
          return false;
        hideShortCycles(graph.tables);
        return true;
      });

  if (report.reason != egraph::StopReason::Aborted) {
    graph.writeBack();
    SmallVector<Attribute> names;
    for (auto [rule, fired] : llvm::zip_equal(*userRules, userFired))
      if (fired)
        names.push_back(StringAttr::get(&getContext(), rule.name));
    recordAssumed(op, names);
  }

  // The remark engine has no lock of its own.
  static std::mutex remarkMutex;
  std::lock_guard lock(remarkMutex);
  remark::analysis(op.getLoc(), remark::RemarkOpts::name("Saturate")
                                    .category("superopt")
                                    .function(functionName))
      << remark::metric("Stop", toString(report.reason))
      << remark::metric("Iterations", report.iterations)
      << remark::metric("InputNodes", inputSize)
      << remark::metric("Nodes", graph.tables.getNumNodes())
      << remark::metric("Classes", graph.tables.getNumClasses());
}
