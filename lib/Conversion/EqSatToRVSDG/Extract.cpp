//===- Extract.cpp - From an e-graph back to rvsdg ------------------------===//

#include "Elaborator.h"
#include "Proposals.h"

#include "superopt/Conversion/Passes.h"
#include "superopt/Dialect/RVSDG/IR/Values.h"
#include "superopt/Dialect/Superopt/IR/Superopt.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Remarks.h"
#include "llvm/ADT/SetVector.h"

namespace mlir::superopt {
#define GEN_PASS_DEF_EQSATEXTRACTPASS
#include "superopt/Conversion/Passes.h.inc"
} // namespace mlir::superopt

using namespace mlir;
using namespace mlir::superopt;

/// Costs this close, relatively, differ only by the order of their sums.
constexpr double costTolerance = 1e-12;

namespace {
/// The terms for one root. Without a strict one, the source serves.
struct Forms {
  std::optional<Elaborator::TermId> strict;
  llvm::SmallSetVector<Elaborator::TermId, 4> relaxed;
};
} // namespace

static SmallVector<Forms> demandForms(const Graph &graph,
                                      const Proposals &proposals,
                                      bool useStrict, Elaborator &elaborator) {
  SmallVector<Forms> forms(graph.roots.size());
  if (useStrict) {
    auto terms = elaborator.addTerms(proposals.strict);
    for (auto [root, form] : llvm::zip_equal(graph.roots, forms))
      if (root.strict)
        elaborator.demand(*(form.strict = terms.at(*root.strict)), root.use);
  }
  for (const egraph::Extraction &extraction : proposals.relaxed) {
    auto terms = elaborator.addTerms(extraction);
    for (auto [root, form] : llvm::zip_equal(graph.roots, forms))
      if (root.relaxed && form.relaxed.insert(terms.at(*root.relaxed)))
        elaborator.demand(form.relaxed.back(), root.use);
  }
  return forms;
}

static Value createChoice(eqsat::UseOp use, const Forms &forms,
                          Elaborator &elaborator, ArrayAttr assumed) {
  Value strict =
      forms.strict ? elaborator.getValue(*forms.strict, use) : use.getSource();
  if (forms.relaxed.empty())
    return strict;
  SmallVector<Value> relaxed;
  for (Elaborator::TermId term : forms.relaxed)
    relaxed.push_back(elaborator.getValue(term, use));
  OpBuilder builder(use);
  return CandidatesOp::create(builder, use.getLoc(), use.getSource(), strict,
                              relaxed, use.getRtolAttr(), use.getAtolAttr(),
                              assumed);
}

static LogicalResult extract(rvsdg::LambdaOp lambda, eqsat::GraphOp op,
                             const Target &target) {
  Skeleton skeleton(lambda);
  FailureOr<Graph> graph = Graph::load(op, skeleton);
  if (failed(graph))
    return failure();
  Proposals proposals = propose(*graph, skeleton, target);
  double gain = proposals.sourceCost - proposals.strict.cost;
  double tolerance = costTolerance * proposals.sourceCost;
  if (gain > tolerance) {
    lambda.markImproved();
    remark::passed(lambda.getLoc(),
                   remark::RemarkOpts::name("Extracted").category("superopt"))
        << remark::metric("CostBefore", proposals.sourceCost)
        << remark::metric("CostAfter", proposals.strict.cost);
  }

  Elaborator elaborator(*graph, skeleton);
  SmallVector<Forms> forms =
      demandForms(*graph, proposals, gain >= -tolerance, elaborator);
  if (failed(elaborator.build(/*entry=*/op)))
    return failure();

  // One root's value may be a leaf of the next, so all are made before any is
  // replaced, and they are replaced from last to first.
  auto assumed = op->getAttrOfType<ArrayAttr>("assumed");
  SmallVector<Value> values;
  for (auto [root, form] : llvm::zip_equal(graph->roots, forms))
    values.push_back(createChoice(root.use, form, elaborator, assumed));
  for (auto [root, value] :
       llvm::reverse(llvm::zip_equal(graph->roots, values))) {
    root.use.replaceAllUsesWith(value);
    root.use.erase();
  }
  for (auto [id, bind] : graph->binds)
    bind.erase();
  op.erase();
  rvsdg::eraseDeadValues(lambda.getBody());
  return success();
}

namespace {
struct EqSatExtractPass
    : superopt::impl::EqSatExtractPassBase<EqSatExtractPass> {
  using Base::Base;

  LogicalResult initialize(MLIRContext *context) override {
    FailureOr<Target> found = Target::get(
        targetName, [&] { return emitError(UnknownLoc::get(context)); });
    target = found.value_or(Target());
    return found;
  }

  LogicalResult runOnFunction(FunctionOpInterface function) override {
    rvsdg::LambdaOp lambda = rvsdg::getLambda(function);
    if (!lambda)
      return success();
    auto graph = dyn_cast<eqsat::GraphOp>(lambda.getBody().front().front());
    return graph ? extract(lambda, graph, target) : success();
  }

  Target target;
};
} // namespace
