//===- Substitution.cpp - Forms with some ops replaced --------------------===//

#include "Substitution.h"
#include "Pricing.h"
#include "superopt/Dialect/RVSDG/IR/RVSDG.h"
#include "superopt/Dialect/RVSDG/IR/Values.h"
#include "superopt/Dialect/Superopt/IR/Superopt.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/IRMapping.h"

#include <cmath>

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::numerics;

/// Whether `value` is a constant so large that adding it rounds to an integer.
static bool isRoundingConstant(Value value) {
  auto constant =
      dyn_cast_if_present<FloatAttr>(rvsdg::getSplatConstant(value));
  if (!constant)
    return false;
  int precision = cast<FloatType>(constant.getType()).getFPMantissaWidth();
  return std::abs(constant.getValueAsDouble()) >=
         std::ldexp(1.0, precision - 1);
}

static bool isRelaxable(Operation *op) {
  if (op->hasAttr(rvsdg::keepAttrName))
    return false;
  if (isa<rvsdg::ViewOp>(op))
    return true;
  std::optional<Opcode> opcode = getOpcode(op);
  if (!opcode)
    return false;
  if (*opcode == Opcode::AddF || *opcode == Opcode::SubF)
    return llvm::none_of(op->getOperands(), isRoundingConstant);
  OpcodeKind kind = getKind(*opcode);
  return kind == OpcodeKind::Arithmetic || kind == OpcodeKind::Function;
}

SmallVector<Operation *> superopt::getRelaxableOps(Value form) {
  Value last = form;
  while (last.getDefiningOp() && rvsdg::isRearrangement(last.getDefiningOp()) &&
         last.getDefiningOp()->getNumOperands())
    last = last.getDefiningOp()->getOperand(0);
  auto collect = [&](bool isSummed) {
    return getCone(form, [&](Operation *op) {
      if (!isConeOp(op))
        return isSummed && !op->hasAttr(rvsdg::keepAttrName);
      // A truncation inside a computation is deliberate rounding. Only a norm
      // forgives an operand that then rounds another way.
      return isRelaxable(op) && (isSummed || !isa<arith::TruncFOp>(op) ||
                                 op == last.getDefiningOp());
    });
  };
  // A rearrangement is a leaf unless the result has a sum or follows a part.
  SmallVector<Operation *> ops = collect(/*isSummed=*/true);
  bool isSummed = llvm::any_of(ops, [](Operation *op) {
    return isa<rvsdg::ReduceOp, rvsdg::ContractOp>(op) ||
           llvm::any_of(getElementOperands(op), [](Value operand) {
             return operand.getDefiningOp<CandidatesOp>();
           });
  });
  return isSummed ? ops : collect(/*isSummed=*/false);
}

/// An implementation may end in a product, which the rules never saw. Returns
/// an fma if `op` adds such a product, and else null.
static Value fuseProduct(OpBuilder &builder, Operation *op, ValueRange operands,
                         const Substitutions &substitutions) {
  if (!isa<arith::AddFOp>(op))
    return {};
  for (unsigned index : {0, 1}) {
    auto product = operands[index].getDefiningOp<arith::MulFOp>();
    if (product &&
        substitutions.contains(op->getOperand(index).getDefiningOp()))
      return math::FmaOp::create(builder, op->getLoc(), product.getLhs(),
                                 product.getRhs(), operands[1 - index]);
  }
  return {};
}

/// The ops of `form` that a variant still needs, or else their substitutions.
static SmallVector<Operation *> getLiveOps(Value form,
                                           const Substitutions &substitutions) {
  DenseSet<Value> live = {form};
  SmallVector<Operation *> ops;
  SmallVector<Operation *> all = getRelaxableOps(form);
  for (Operation *op : llvm::reverse(all)) {
    if (!live.contains(op->getResult(0)))
      continue;
    ops.push_back(op);
    const Substitution *substitution = substitutions.lookup(op);
    live.insert_range(substitution ? ValueRange(substitution->inputs)
                                   : ValueRange(op->getOperands()));
  }
  std::reverse(ops.begin(), ops.end());
  return ops;
}

SmallVector<std::pair<Operation *, const Substitution *>>
superopt::getUsedSubstitutions(Value form, const Substitutions &substitutions) {
  SmallVector<std::pair<Operation *, const Substitution *>> used;
  for (Operation *op : getLiveOps(form, substitutions))
    if (const Substitution *substitution = substitutions.lookup(op))
      used.emplace_back(op, substitution);
  return used;
}

Value VariantBuilder::build(Value form, const Substitutions &substitutions) {
  IRMapping variants;
  for (Operation *op : getLiveOps(form, substitutions)) {
    const Substitution *substitution = substitutions.lookup(op);
    ValueRange inputs = substitution ? ValueRange(substitution->inputs)
                                     : ValueRange(op->getOperands());
    SmallVector<Value> operands = llvm::map_to_vector(
        inputs, [&](Value input) { return variants.lookupOrDefault(input); });
    // The sign that is copied is a decision, and so is whether an exponent is
    // an integer.
    if (!substitution &&
        (getOpcode(op) == Opcode::CopySign || getOpcode(op) == Opcode::PowF))
      operands[1] = op->getOperand(1);
    if (!substitution && llvm::equal(operands, inputs))
      continue;

    Key key(op, substitution, {});
    for (Value operand : operands)
      std::get<2>(key).push_back(operand.getAsOpaquePointer());
    Value &variant = built[key];
    if (!variant) {
      // Right before the original, it is available wherever that is.
      OpBuilder builder(op);
      if (substitution) {
        variant =
            substitution->implementation.build(builder, op->getLoc(), operands);
      } else if (Value fused =
                     fuseProduct(builder, op, operands, substitutions)) {
        variant = fused;
      } else {
        Operation *copy = builder.clone(*op);
        copy->setOperands(operands);
        variant = copy->getResult(0);
      }
    }
    variants.map(op->getResult(0), variant);
  }
  return variants.lookupOrDefault(form);
}
