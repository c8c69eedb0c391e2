//===- Pricing.cpp - What a form adds to the cost of a function -----------===//

#include "Pricing.h"
#include "superopt/Dialect/RVSDG/IR/RVSDG.h"
#include "superopt/Dialect/Superopt/IR/Superopt.h"
#include "superopt/Target/Elements.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::numerics;

SmallVector<Operation *>
superopt::getCone(Value root, function_ref<bool(Operation *)> follow) {
  SmallVector<Operation *> cone;
  DenseSet<Operation *> seen;
  SmallVector<std::pair<Operation *, unsigned>> stack;
  auto visit = [&](Value value) {
    Operation *op = value.getDefiningOp();
    if (isConeOp(op) && seen.insert(op).second && follow(op))
      stack.emplace_back(op, 0);
  };
  visit(root);
  while (!stack.empty()) {
    auto &[op, next] = stack.back();
    OperandRange operands = getElementOperands(op);
    if (next < operands.size())
      visit(operands[next++]);
    else
      cone.push_back(stack.pop_back_val().first);
  }
  return cone;
}

Pricing::Pricing(FunctionOpInterface function, const Platform &platform)
    : platform(platform) {
  function.walk([&](Operation *op) {
    if (!isConeOp(op) && !isa<CandidatesOp, tensor::DimOp>(op) &&
        !isOpTriviallyDead(op))
      for (Value operand : op->getOperands())
        add(operand);
  });
}

void Pricing::count(Value form, int change) {
  SmallVector<Value> stack = {form};
  while (!stack.empty()) {
    Operation *op = stack.pop_back_val().getDefiningOp();
    if (isConeOp(op) && (uses[op] += change) == unsigned(change > 0))
      llvm::append_range(stack, getElementOperands(op));
  }
}

double Pricing::getCost(Value form, bool approximate) const {
  // Work before a broadcast is shared among elements, but is never quite free.
  constexpr double leastShare = 1.0 / 64;
  double total = 0, elements = countElements(form.getType());
  for (Operation *op :
       getCone(form, [&](Operation *op) { return !uses.lookup(op); })) {
    if (isa<rvsdg::ViewOp, arith::ConstantOp>(op))
      continue;
    const Target &target = platform.getTarget(op);
    double cost = target.getCost(op);
    if (approximate && !isa<ApproxOp>(op))
      cost =
          std::min(cost, target.getCost(op->getName().getStringRef(),
                                        getElementTypeOrSelf(op->getOperand(0)),
                                        /*approximate=*/true));
    total +=
        cost * std::clamp(countElements(op->getResult(0).getType()) / elements,
                          leastShare, 1.0);
  }
  return total;
}
