//===- Substitution.cpp - Forms with some ops replaced --------------------===//

#include "Substitution.h"
#include "Pricing.h"
#include "superopt/Dialect/RVSDG/IR/RVSDG.h"
#include "superopt/Dialect/RVSDG/IR/Values.h"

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
  while (auto view = last.getDefiningOp<rvsdg::ViewOp>())
    last = view.getSource();
  // A truncation inside a computation is deliberate rounding.
  return getCone(form, [&](Operation *op) {
    return isRelaxable(op) &&
           (!isa<arith::TruncFOp>(op) || op == last.getDefiningOp());
  });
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

Value VariantBuilder::build(Value form, const Substitutions &substitutions) {
  IRMapping variants;
  for (Operation *op : getRelaxableOps(form)) {
    SmallVector<Value> operands =
        llvm::map_to_vector(op->getOperands(), [&](Value operand) {
          return variants.lookupOrDefault(operand);
        });
    // The sign that is copied is a decision, and so is whether an exponent is
    // an integer.
    if (getOpcode(op) == Opcode::CopySign || getOpcode(op) == Opcode::PowF)
      operands[1] = op->getOperand(1);
    const Implementation *implementation = substitutions.lookup(op);
    if (!implementation && llvm::equal(operands, op->getOperands()))
      continue;

    Key key(op, implementation ? implementation->name : "", {});
    for (Value operand : operands)
      std::get<2>(key).push_back(operand.getAsOpaquePointer());
    Value &variant = built[key];
    if (!variant) {
      // Right before the original, it is available wherever that is.
      OpBuilder builder(op);
      if (implementation) {
        variant = implementation->build(builder, op->getLoc(), operands);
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
