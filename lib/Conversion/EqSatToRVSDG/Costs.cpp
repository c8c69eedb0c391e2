//===- Costs.cpp - What nodes and source ops cost -------------------------===//

#include "Costs.h"

#include "superopt/Dialect/RVSDG/IR/Values.h"
#include "superopt/Target/Elements.h"

#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace mlir::superopt;

/// What an op costs by its presence alone, in additions.
constexpr double sizeCost = 1.0 / 64;

/// A division in the graph has a constant divisor. LLVM turns it into x86's
/// high product of 16- and 32-bit lanes, but misses that instruction in a form
/// that rules have spelled out, which then takes half as long again.
static double getElementCost(StringRef name, Type element, const Target &target,
                             bool approximate) {
  double cost = target.getCost(name, element, approximate);
  bool isRemainder = name == "arith.remsi" || name == "arith.remui";
  if (target.getKind() != Target::Kind::X86 ||
      !(element.isInteger(16) || element.isInteger(32)) ||
      !(isRemainder || name == "arith.divsi" || name == "arith.divui"))
    return cost;
  return std::min(
      cost, target.getCost("arith.mului_extended", element) +
                (isRemainder ? target.getCost("arith.subi", element) : 0));
}

double superopt::getOpCost(const OpShape &op, const Target &target,
                           bool approximate, bool isStored) {
  // Constants and sizes are addressing, of which no form has less.
  if (llvm::is_contained<StringRef>(
          {"", "arith.constant", "memref.dim", "tensor.dim"}, op.name))
    return 0;
  if (std::optional<double> cost = getTensorCost(op, target, isStored))
    return *cost;
  Type operand = op.operands.empty() ? op.result : op.operands[0];
  return getElementCost(op.name, getElementTypeOrSelf(operand), target,
                        approximate) *
         countElements(op.result);
}

double superopt::getCost(const Graph &graph, const Graph::Node &node,
                         const Target &target, bool approximate) {
  double cost = getOpCost(OpShape::get(graph, node), target, approximate,
                          graph.classes[node.eclass].stored);
  return node.folds ? std::min(cost, nominalCost) : cost;
}

double superopt::getCostAt(double once, const Scope &scope) {
  return once == 0 ? 0 : once * scope.frequency + sizeCost;
}

double superopt::getSourceCost(const Graph &graph, const Skeleton &skeleton,
                               const Target &target) {
  SetVector<Operation *> ops;
  auto visit = [&](Value value) {
    Operation *op = value.getDefiningOp();
    if (op && skeleton.getScope(op) && rvsdg::isValueOp(op))
      ops.insert(op);
  };
  for (Graph::Root root : graph.roots)
    if (root.strict)
      visit(root.use.getSource());
  double cost = 0;
  for (size_t index = 0; index != ops.size(); ++index) {
    Operation *op = ops[index];
    llvm::for_each(op->getOperands(), visit);
    cost += getCostAt(getOpCost(OpShape::get(op), target, /*approximate=*/false,
                                isStoredView(op)),
                      *skeleton.getScope(op));
  }
  return cost;
}
