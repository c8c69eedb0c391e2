//===- Pricing.cpp - What a form adds to the cost of a function -----------===//

#include "Pricing.h"
#include "superopt/Conversion/ExportForms.h"
#include "superopt/Dialect/RVSDG/IR/RVSDG.h"
#include "superopt/Dialect/RVSDG/IR/Values.h"
#include "superopt/Dialect/RVSDG/IR/Work.h"
#include "superopt/Dialect/Superopt/IR/Superopt.h"
#include "superopt/Schedule/Estimate.h"
#include "superopt/Target/Elements.h"
#include "superopt/Target/Limits.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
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
    if (isSummedConeOp(op) && seen.insert(op).second && follow(op))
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
    if (!isSummedConeOp(op) && !isa<CandidatesOp, tensor::DimOp>(op) &&
        !isOpTriviallyDead(op))
      for (Value operand : op->getOperands())
        add(operand);
  });
}

void Pricing::count(Value form, int change) {
  SmallVector<Value> stack = {form};
  while (!stack.empty()) {
    Operation *op = stack.pop_back_val().getDefiningOp();
    if (isSummedConeOp(op) && (uses[op] += change) == unsigned(change > 0))
      llvm::append_range(stack, getElementOperands(op));
  }
}

/// The cost of `op` for all the elements of its result.
static double getWholeCost(Operation *op, const Target &target,
                           bool approximate) {
  Type type = op->getResult(0).getType(), element = getElementTypeOrSelf(type);
  if (isa<arith::ConstantOp>(op) || rvsdg::isRearrangement(op))
    return 0;
  if (auto reduce = dyn_cast<rvsdg::ReduceOp>(op))
    return countElements(reduce.getSource().getType()) *
           target.getCost(reduce.getCombiner(), element);
  if (isa<rvsdg::ContractOp>(op))
    return rvsdg::Work::get(op).steps *
           target.getCost(isa<FloatType>(element) ? "math.fma" : "arith.muli",
                          element);
  double cost = target.getCost(op);
  if (approximate && !isa<ApproxOp>(op))
    cost =
        std::min(cost, target.getCost(op->getName().getStringRef(),
                                      getElementTypeOrSelf(op->getOperand(0)),
                                      /*approximate=*/true));
  return cost * countElements(type);
}

double Pricing::getCost(Value form, bool approximate) const {
  // Work before a broadcast is shared among elements, but is never quite free.
  constexpr double leastShare = 1.0 / 64;
  // Imperfect overlap still costs this part of the shorter time.
  constexpr double leak = 1.0 / 8;
  // A division costs what it adds to a mix with this many products, which
  // hide behind it.
  constexpr double hiddenProducts = 4.5;
  double total = 0, divider = 0, elements = countElements(form.getType());
  for (Operation *op :
       getCone(form, [&](Operation *op) { return !uses.lookup(op); })) {
    const Target &target = platform.getTarget(op);
    Type type = op->getResult(0).getType();
    double share = 1 / std::min(elements, countElements(type) / leastShare);
    double cost = getWholeCost(op, target, approximate) * share;
    // In a loop over tensors, an x86 core divides while it does other work.
    if (target.getKind() == Target::Kind::X86 && isa<TensorType>(type) &&
        isa<arith::DivFOp, math::SqrtOp, math::RsqrtOp>(op)) {
      double product =
          target.getCost("arith.mulf", getElementTypeOrSelf(type)) *
          countElements(type) * share;
      divider += cost + hiddenProducts * product;
      cost = std::min(cost, product);
    }
    total += cost;
  }
  return std::max(total, divider) + leak * std::min(total, divider);
}

Pricing::Price Pricing::getFusedPrice(Value form) {
  SmallVector<Operation *> cone =
      getCone(form, [&](Operation *op) { return !uses.lookup(op); });
  if (cone.empty())
    return {};
  auto [entry, isNew] = prices.try_emplace(cone);
  if (isNew) {
    // Sizes are computed from one another, whatever the form.
    DenseSet<Operation *> own(llvm::from_range, cone);
    OwningOpRef<func::FuncOp> scratch = exportForms(form, [&](Operation *op) {
      return own.contains(op) || op->getResult(0).getType().isIndex();
    });
    Estimate estimate = estimateFused(*scratch, platform.target);
    double rate = Throughput::get(platform.target).operations;
    entry->second = {estimate.microseconds * rate /
                         countElements(form.getType()),
                     estimate.operations};
  }
  return entry->second;
}
