//===- Sites.cpp - The places of a form where a fit can stand -------------===//

#include "Sites.h"
#include "Pricing.h"
#include "superopt/Dialect/RVSDG/IR/Values.h"
#include "superopt/Dialect/Superopt/IR/Superopt.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::numerics;

bool superopt::isHeavy(Operation *op) {
  std::optional<Opcode> opcode = getOpcode(op);
  return opcode && !isa<ApproxOp>(op) &&
         (opcode == Opcode::DivF || opcode == Opcode::Sqrt ||
          getKind(*opcode) == OpcodeKind::Function);
}

/// Whether `op` is a function of reals that keeps their type.
static bool isPlain(Operation *op) {
  std::optional<Opcode> opcode = getOpcode(op);
  if (!opcode || isa<ApproxOp>(op) ||
      op->getOperand(0).getType() != op->getResult(0).getType())
    return false;
  // These second operands are decisions.
  return (opcode != Opcode::CopySign && opcode != Opcode::PowF &&
          opcode != Opcode::PowI) ||
         rvsdg::getSplatConstant(op->getOperand(1));
}

namespace {
/// Links each value to the nearest one that all its variable inputs pass.
class Dominators {
public:
  explicit Dominators(ArrayRef<Operation *> ops) {
    for (Operation *op : llvm::make_filter_range(ops, isPlain)) {
      std::optional<Value> common;
      for (Value operand : op->getOperands())
        if (!rvsdg::getSplatConstant(operand))
          common = common ? meet(*common, operand) : operand;
      if (common && *common)
        links[op->getResult(0)] = {*common, getDepth(*common) + 1};
    }
  }

  Value getParent(Value value) const { return links.lookup(value).first; }

  /// The nearest value that both are functions of, or null.
  Value meet(Value a, Value b) const {
    while (a && b && a != b) {
      Value &deeper = getDepth(a) < getDepth(b) ? b : a;
      deeper = getParent(deeper);
    }
    return a == b ? a : Value();
  }

private:
  unsigned getDepth(Value value) const { return links.lookup(value).second; }

  DenseMap<Value, std::pair<Value, unsigned>> links;
};
} // namespace

std::vector<Site> superopt::findSites(Value form, ArrayRef<Operation *> ops) {
  Dominators dominators(ops);
  DenseMap<Value, SmallVector<Value, 2>> users;
  for (Operation *op : ops)
    for (Value operand : op->getOperands())
      users[operand].push_back(op->getResult(0));

  std::vector<Site> sites;
  for (Operation *op : ops) {
    Value value = op->getResult(0);
    for (Value variable = dominators.getParent(value); variable;
         variable = dominators.getParent(variable)) {
      if (dominators.getParent(variable) && !isHeavy(variable.getDefiningOp()))
        continue;
      if (value != form && llvm::all_of(users.lookup(value), [&](Value user) {
            return dominators.meet(user, variable) == variable;
          }))
        break;
      SmallVector<Operation *> between = getCone(value, [&](Operation *inner) {
        Value result = inner->getResult(0);
        return result != variable && !rvsdg::getSplatConstant(result);
      });
      if (llvm::any_of(between, isHeavy))
        sites.push_back({std::move(between), variable});
    }
  }
  return sites;
}
