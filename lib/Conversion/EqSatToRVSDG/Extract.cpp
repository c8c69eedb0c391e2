//===- Extract.cpp - From an e-graph back to rvsdg ------------------------===//

#include "Clamps.h"
#include "Costs.h"
#include "Elaborator.h"
#include "Explanation.h"
#include "Motion.h"
#include "Proposals.h"

#include "superopt/Conversion/Passes.h"
#include "superopt/Dialect/RVSDG/IR/Skeleton.h"
#include "superopt/Dialect/Superopt/IR/Superopt.h"
#include "superopt/Numerics/Policy.h"
#include "superopt/Support/Decisions.h"
#include "superopt/Support/PricingPass.h"
#include "superopt/Support/Remarks.h"

#include "mlir/Dialect/Math/IR/Math.h"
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
  /// The extraction that each relaxed term comes from, counting from 1.
  SmallVector<unsigned> origins;
};
} // namespace

static SmallVector<Forms> demandForms(const Graph &graph,
                                      const egraph::Extraction *strict,
                                      ArrayRef<egraph::Extraction> relaxed,
                                      Elaborator &elaborator) {
  SmallVector<Forms> forms(graph.roots.size());
  if (strict) {
    auto terms = elaborator.addTerms(*strict);
    for (auto [root, form] : llvm::zip_equal(graph.roots, forms))
      if (root.strict)
        elaborator.demand(*(form.strict = terms.at(*root.strict)), root.use);
  }
  for (auto [index, extraction] : llvm::enumerate(relaxed)) {
    auto terms = elaborator.addTerms(extraction);
    for (auto [root, form] : llvm::zip_equal(graph.roots, forms))
      if (root.relaxed && form.relaxed.insert(terms.at(*root.relaxed))) {
        elaborator.demand(form.relaxed.back(), root.use);
        form.origins.push_back(index + 1);
      }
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

/// What `extraction` costs once its ops are in their places.
static double getPlacedCost(const Graph &graph, const Skeleton &skeleton,
                            const egraph::Extraction &extraction,
                            eqsat::GraphOp op, const Target &target) {
  Elaborator elaborator(graph, skeleton);
  demandForms(graph, &extraction, /*relaxed=*/{}, elaborator);
  elaborator.place(/*entry=*/op);
  double cost = 0;
  elaborator.forEachPlaced([&](const Graph::Node &node, Operation *point) {
    cost += getCostAt(getCost(graph, node, target), *skeleton.getScope(point));
  });
  return cost;
}

/// `values` are to replace the roots.
static ExtractionAction describe(eqsat::GraphOp op, const Graph &graph,
                                 const Proposals &proposals,
                                 ArrayRef<Forms> forms,
                                 ArrayRef<Value> values) {
  ExtractionAction action(op);
  for (const egraph::Extraction &extraction :
       llvm::concat<const egraph::Extraction>(ArrayRef(proposals.strict),
                                              proposals.relaxed)) {
    action.forms.push_back({{}, Explanation(op, graph, extraction).getRules()});
    for (uint32_t eclass : extraction.order)
      action.forms.back().nodes.push_back(
          graph.nodes[extraction.choices[eclass]].op);
  }
  auto getClass = [&](std::optional<uint32_t> eclass) -> Value {
    return eclass ? eqsat::ClassOp(graph.classes[*eclass].op) : Value();
  };
  for (auto [root, form, value] : llvm::zip_equal(graph.roots, forms, values))
    action.roots.push_back(
        {root.use, getClass(root.strict), getClass(root.relaxed),
         form.relaxed.empty() ? nullptr : value.getDefiningOp(), form.origins});
  return action;
}

static LogicalResult extract(rvsdg::LambdaOp lambda, eqsat::GraphOp op,
                             const Target &target, bool exact, Stress stress,
                             unsigned seed) {
  Skeleton skeleton(lambda);
  FailureOr<Graph> graph = Graph::load(op, skeleton);
  if (failed(graph))
    return failure();
  Proposals proposals = propose(*graph, target, exact, stress, seed);
  if (exact)
    Remark::analysis(lambda, "ExactExtraction")
        << remark::metric("Optimal", proposals.isOptimal());
  double before = getSourceCost(*graph, skeleton, target);
  double after = getPlacedCost(*graph, skeleton, proposals.strict, op, target);
  double tolerance = costTolerance * before;
  bool isBetter = after < before - tolerance || stress != Stress::None;
  // A tie is not worth an assumption.
  Explanation strict(op, *graph, proposals.strict);
  bool isNoWorse =
      isBetter || (after <= before + tolerance && !strict.getAssumed());

  Elaborator elaborator(*graph, skeleton);
  SmallVector<Forms> forms =
      demandForms(*graph, isNoWorse ? &proposals.strict : nullptr,
                  proposals.relaxed, elaborator);
  elaborator.place(/*entry=*/op);
  if (failed(elaborator.build()))
    return failure();
  if (isBetter) {
    lambda.markImproved();
    Remark::passed(lambda, "Extracted")
        << remark::metric("CostBefore", before)
        << remark::metric("CostAfter", after)
        << remark::metric("Rules", strict.getRules());
    reportMotion(lambda, skeleton);
    if (ArrayAttr rules = strict.getAssumed())
      recordAssumed(lambda->getParentOfType<FunctionOpInterface>(), rules);
  }
  for (auto [index, form] : llvm::enumerate(proposals.relaxed))
    Remark::analysis(lambda, "Proposed")
        << remark::metric("Candidate", index)
        << remark::metric("Cost", form.cost)
        << remark::metric("Rules", Explanation(op, *graph, form).getRules());
  lambda.setSettled(true);

  // One root's value may be a leaf of the next, so all are made before any is
  // replaced, and they are replaced from last to first.
  ArrayAttr assumed = Explanation(op, *graph, proposals.relaxed).getAssumed();
  SmallVector<Value> values;
  for (auto [root, form] : llvm::zip_equal(graph->roots, forms))
    values.push_back(createChoice(root.use, form, elaborator, assumed));
  if (op.getContext()->hasActionHandler()) {
    ExtractionAction action = describe(op, *graph, proposals, forms, values);
    action.sourceCost = before;
    action.strictCost = after;
    action.replacesSource = isNoWorse;
    action.announce();
  }
  for (auto [root, value] :
       llvm::reverse(llvm::zip_equal(graph->roots, values))) {
    root.use.replaceAllUsesWith(value);
    root.use.erase();
  }
  clampSaturatingQuotients(elaborator.getRealOps());
  for (auto [id, bind] : graph->binds)
    bind.erase();
  op.erase();
  rvsdg::eraseDeadValues(lambda.getBody());
  return success();
}

namespace {
struct EqSatExtractPass
    : PricingPass<superopt::impl::EqSatExtractPassBase<EqSatExtractPass>> {
  using PricingPass::PricingPass;

  LogicalResult initialize(MLIRContext *context) override {
    Location loc = UnknownLoc::get(context);
    if (extractor != "greedy" && extractor != "exact")
      return emitError(loc) << "extractor must be 'greedy' or 'exact', not '"
                            << extractor << "'";
    if (extractor == "exact")
      if (llvm::Error error = egraph::loadSolver())
        return emitError(loc, toString(std::move(error)));
    return PricingPass::initialize(context);
  }

  LogicalResult runOnFunction(FunctionOpInterface function) override {
    bool changed = false;
    for (rvsdg::LambdaOp unit : rvsdg::getUnits(function)) {
      auto graph = dyn_cast<eqsat::GraphOp>(unit.getBody().front().front());
      if (graph && failed(extract(unit, graph, target, extractor == "exact",
                                  stress, seed)))
        return failure();
      changed |= static_cast<bool>(graph);
    }
    return changed ? success() : unchanged();
  }
};
} // namespace
