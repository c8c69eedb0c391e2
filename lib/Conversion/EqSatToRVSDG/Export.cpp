//===- Export.cpp - From e-graphs to the formats of other tools -----------===//

#include "Costs.h"

#include "superopt/Conversion/Passes.h"
#include "superopt/EGraph/Serialization.h"
#include "superopt/Support/PricingPass.h"

#include "mlir/IR/BuiltinOps.h"

namespace mlir::superopt {
#define GEN_PASS_DEF_EQSATEXPORTPASS
#include "superopt/Conversion/Passes.h.inc"
} // namespace mlir::superopt

using namespace mlir;
using namespace mlir::superopt;

/// The node as it is written, less its operands.
static std::string getLabel(Operation *node) {
  std::string label;
  llvm::raw_string_ostream os(label);
  if (auto op = dyn_cast<eqsat::NodeOp>(node)) {
    os << op.getOpName();
    if (op.getOpPropertiesAttr())
      os << ' ' << op.getOpPropertiesAttr();
  } else {
    os << node->getName().stripDialect();
    if (auto properties = dyn_cast_if_present<DictionaryAttr>(
            node->getPropertiesAsAttribute()))
      for (NamedAttribute property : properties)
        property.getValue().print(os << ' ', /*elideType=*/true);
  }
  if (DictionaryAttr attributes = node->getDiscardableAttrDictionary();
      !attributes.empty())
    os << ' ' << attributes;
  return label;
}

static void addGraph(eqsat::GraphOp graph, const Target &target,
                     egraph::LabeledProblem &labeled) {
  egraph::ExtractionProblem &problem = labeled.problem;
  DenseMap<Value, uint32_t> ids;
  for (auto eclass : graph.getOps<eqsat::ClassOp>()) {
    ids[eclass] = problem.numClasses++;
    llvm::raw_string_ostream(labeled.classLabels.emplace_back())
        << (eclass.getReal() ? "real " : "") << eclass.getValueType();
  }
  for (auto eclass : graph.getOps<eqsat::ClassOp>()) {
    for (Operation &node : eclass.getOps()) {
      problem.nodes.push_back({ids[eclass], /*cost=*/0});
      labeled.nodeLabels.push_back(getLabel(&node));
      for (Value child : node.getOperands())
        problem.nodes.back().children.push_back(ids[child]);
      auto op = dyn_cast<eqsat::NodeOp>(node);
      if (!op)
        continue;
      OpShape shape{op.getOpName(), op.getOpPropertiesAttr(), /*operands=*/{},
                    eclass.getValueType()};
      for (Value child : node.getOperands())
        shape.operands.push_back(
            child.getDefiningOp<eqsat::ClassOp>().getValueType());
      problem.nodes.back().cost =
          getOpCost(shape, target, /*approximate=*/false);
    }
  }
  for (auto root : graph.getOps<eqsat::RootOp>())
    problem.roots.push_back(
        ids[root.getRelaxed() ? root.getRelaxed() : root.getStrict()]);
}

namespace {
struct EqSatExportPass
    : PricingPass<superopt::impl::EqSatExportPassBase<EqSatExportPass>> {
  using PricingPass::PricingPass;

  LogicalResult initialize(MLIRContext *context) override {
    if (format != "json" && format != "dot")
      return emitError(UnknownLoc::get(context))
             << "format must be 'json' or 'dot', not '" << format << "'";
    return PricingPass::initialize(context);
  }

  void runOnOperation() override {
    markAllAnalysesPreserved();
    egraph::LabeledProblem labeled;
    bool found = false;
    getOperation()->walk([&](eqsat::GraphOp graph) {
      addGraph(graph, target, labeled);
      found = true;
    });
    if (!found) {
      emitError(UnknownLoc::get(&getContext()))
          << "there is no 'eqsat.graph' to export; superopt-opt makes them "
             "with "
             "--convert-to-rvsdg --convert-rvsdg-to-eqsat --eqsat-saturate";
      return signalPassFailure();
    }
    (format == "json" ? egraph::writeJSON : egraph::writeDot)(labeled,
                                                              llvm::outs());
  }
};
} // namespace
