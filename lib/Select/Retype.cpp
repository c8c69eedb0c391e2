//===- Retype.cpp - Forms that compute in f32 -----------------------------===//

#include "Retype.h"
#include "Pricing.h"
#include "Substitution.h"
#include "superopt/Dialect/RVSDG/IR/RVSDG.h"
#include "superopt/Dialect/RVSDG/IR/Values.h"
#include "superopt/Dialect/Superopt/IR/Superopt.h"
#include "superopt/Math/Expr.h"

#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::numerics;

static Value convert(OpBuilder &builder, Value value, Type type) {
  if (auto constant =
          dyn_cast_if_present<FloatAttr>(rvsdg::getSplatConstant(value)))
    return rvsdg::createSplat(
        builder, value.getLoc(),
        builder.getFloatAttr(type, constant.getValueAsDouble()), value);
  Expr x(builder, value.getLoc(), value);
  return x.getWidth() < type.getIntOrFloatBitWidth()
             ? x.cast<arith::ExtFOp>(type)
             : x.cast<arith::TruncFOp>(type);
}

/// Whether an operand of `op` other than its first is a decision.
static bool decides(Operation *op) {
  std::optional<Opcode> opcode = getOpcode(op);
  return (opcode == Opcode::CopySign || opcode == Opcode::PowF) &&
         !rvsdg::getSplatConstant(op->getOperand(1));
}

Value superopt::computeInF32(OpBuilder &builder, Value form,
                             FloatRanges &ranges) {
  Type type = getElementTypeOrSelf(form), f32 = builder.getF32Type();
  DenseSet<Operation *> relaxable(llvm::from_range, getRelaxableOps(form));
  SmallVector<Operation *> ops = getCone(form, [&](Operation *op) {
    Value result = op->getResult(0);
    return relaxable.contains(op) && getElementTypeOrSelf(result) == type &&
           !isa<CastOpInterface, ApproxOp>(op) && !decides(op) &&
           !rvsdg::getSplatConstant(result);
  });
  auto fits = [&](Value value) {
    return getElementTypeOrSelf(value) != type || !type.isF64() ||
           ranges.get(value).getGreatestMagnitude() < 0x1p127;
  };
  if (type == f32 || ops.empty() || !llvm::all_of(ops, [&](Operation *op) {
        return llvm::all_of(op->getOperands(), fits) && fits(op->getResult(0));
      }))
    return {};

  DenseMap<Value, Value> copies;
  for (Operation *op : ops) {
    SmallVector<Value> operands = op->getOperands();
    for (Value &operand : operands) {
      if (getElementTypeOrSelf(operand) != type)
        continue;
      Value &copy = copies[operand];
      operand = copy = copy ? copy : convert(builder, operand, f32);
    }
    Operation *copy = builder.clone(*op);
    copy->setOperands(operands);
    Value result = copies[op->getResult(0)] = copy->getResult(0);
    auto shaped = dyn_cast<ShapedType>(result.getType());
    result.setType(shaped ? shaped.clone(f32) : f32);
  }
  return convert(builder, copies.at(form), type);
}
