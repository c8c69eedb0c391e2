//===- Conditioning.cpp - Nodes that magnify rounding errors --------------===//

#include "Conditioning.h"

#include "superopt/Dialect/EqSat/Transforms/ClassRange.h"
#include "superopt/Rules/Rational.h"

using namespace mlir;
using namespace mlir::superopt;
using numerics::FloatRange;

/// The most by which a sum may be smaller than its terms.
constexpr double maxCancellation = 4;

static FloatRange getValues(const Graph::Class &eclass) {
  eqsat::ClassOp op = eclass.op;
  for (auto constant : op.getOps<eqsat::RationalOp>())
    return FloatRange::get(
        roundRational(constant.getValue(), APFloat::IEEEdouble())
            .convertToDouble());
  return eqsat::getClassRange(op);
}

/// Whether the class was written as a machine value, or a view of one.
static bool isInput(eqsat::ClassOp eclass) {
  auto view = dyn_cast<eqsat::NodeOp>(eclass.getBody()->front());
  if (view && view.getOpName() == "rvsdg.view" && view->getNumOperands() > 0)
    eclass = view->getOperand(0).getDefiningOp<eqsat::ClassOp>();
  return isa<eqsat::LiftOp>(eclass.getBody()->front());
}

bool superopt::isIllConditioned(const Graph &graph, const Graph::Node &node) {
  StringRef name = node.getOpName();
  if (llvm::all_of(node.children, [&](uint32_t child) {
        return graph.classes[child].constant ||
               isInput(graph.classes[child].op);
      }))
    return false;
  auto getOperand = [&](unsigned index) {
    return getValues(graph.classes[node.children[index]]);
  };
  if (name == "math.log" || name == "math.log2" || name == "math.log10")
    return getOperand(0).contains(1);
  if (name != "arith.addf" && name != "arith.subf" && name != "math.fma")
    return false;

  // A sine of a sum keeps its absolute error when it is expanded.
  eqsat::ClassOp eclass = graph.classes[node.eclass].op;
  for (auto other : eclass.getOps<eqsat::NodeOp>())
    if (other.getOpName() == "math.sin")
      return false;

  FloatRange a = getOperand(0), b = getOperand(node.children.size() - 1);
  if (name == "math.fma")
    a = numerics::applyExactly(numerics::Opcode::MulF, {a, getOperand(1)},
                               node.children[0] == node.children[1]);
  if (name == "arith.subf")
    b = -b;
  // The most that can cancel.
  double overlap = std::max(std::min(a.hi, -b.lo), std::min(-a.lo, b.hi));
  return overlap >
         maxCancellation *
             getValues(graph.classes[node.eclass]).getLeastMagnitude();
}
