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

double superopt::getOpCost(StringRef name, Type operandType, Type resultType,
                           const Target &target, bool approximate) {
  // Constants, sizes and views are addressing, of which no form has less.
  if (llvm::is_contained<StringRef>(
          {"", "arith.constant", "memref.dim", "tensor.dim", "rvsdg.view"},
          name))
    return 0;
  return getElementCost(name, getElementTypeOrSelf(operandType), target,
                        approximate) *
         countElements(resultType);
}

double superopt::getCost(const Graph &graph, const Graph::Node &node,
                         const Target &target, bool approximate) {
  uint32_t operand = node.children.empty() ? node.eclass : node.children[0];
  return getOpCost(node.getOpName(), graph.classes[operand].type,
                   graph.classes[node.eclass].type, target, approximate);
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
    Type type = op->getResult(0).getType();
    cost += getCostAt(
        getOpCost(op->getName().getStringRef(),
                  op->getNumOperands() ? op->getOperand(0).getType() : type,
                  type, target, /*approximate=*/false),
        *skeleton.getScope(op));
  }
  return cost;
}
