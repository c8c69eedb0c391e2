//===- Guards.cpp - Code that relies on its rounding errors ---------------===//

#include "Guards.h"

#include "superopt/Dialect/RVSDG/IR/RVSDG.h"
#include "superopt/Dialect/RVSDG/IR/Values.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::superopt;

namespace {
/// An addend. A constant is kept by its magnitude, so that `+ -c` is `- c`.
struct Term {
  Value value;
  bool negative;
  FloatAttr magnitude;

  static Term get(Value value, bool negative) {
    while (auto negation = value.getDefiningOp<arith::NegFOp>()) {
      value = negation.getOperand();
      negative = !negative;
    }
    auto constant =
        dyn_cast_if_present<FloatAttr>(rvsdg::getSplatConstant(value));
    if (!constant)
      return {value, negative, nullptr};
    return {value, negative != constant.getValue().isNegative(),
            FloatAttr::get(constant.getType(), abs(constant.getValue()))};
  }

  bool cancels(const Term &other) const;
};

/// Two addends of which the second has cancelled against its opposite.
struct Cancellation {
  Term kept, cancelled;
};
} // namespace

/// Whether two values are written alike, to a small depth: nothing has merged
/// common subexpressions yet.
static bool areAlike(Value a, Value b, unsigned depth = 3) {
  if (a == b)
    return true;
  Operation *x = a.getDefiningOp(), *y = b.getDefiningOp();
  if (depth == 0 || !x || !y || x == y || !rvsdg::isValueOp(x))
    return false;
  auto compare = [&](Value left, Value right) {
    return success(areAlike(left, right, depth - 1));
  };
  return OperationEquivalence::isEquivalentTo(
      x, y, compare, /*markEquivalent=*/nullptr,
      OperationEquivalence::IgnoreLocations);
}

bool Term::cancels(const Term &other) const {
  return negative != other.negative &&
         (magnitude ? magnitude == other.magnitude
                    : areAlike(value, other.value));
}

/// The two addends of `sum` in both orders; nothing if it is no sum. A product
/// inside an fma is stood for by the fma itself.
static SmallVector<std::pair<Term, Term>, 2> getAddends(Term sum) {
  Operation *op = sum.value.getDefiningOp();
  if (!isa_and_present<arith::AddFOp, arith::SubFOp, math::FmaOp>(op))
    return {};
  Term first = Term::get(isa<math::FmaOp>(op) ? sum.value : op->getOperand(0),
                         sum.negative);
  Term second = Term::get(op->getOperands().back(),
                          sum.negative != isa<arith::SubFOp>(op));
  return {{first, second}, {second, first}};
}

/// Finds `(kept + cancelled) - cancelled` in any order and with any signs.
static SmallVector<Cancellation, 1> getCancellations(Term sum) {
  SmallVector<Cancellation, 1> found;
  for (auto [inner, outer] : getAddends(sum))
    for (auto [kept, cancelled] : getAddends(inner))
      if (cancelled.cancels(outer))
        found.push_back({kept, cancelled});
  return found;
}

/// Whether `value` is made of constants alone, as far as a short look tells.
static bool isConstantExpression(Value value, unsigned depth = 4) {
  if (auto view = value.getDefiningOp<rvsdg::ViewOp>())
    value = view.getSource();
  Operation *op = value.getDefiningOp();
  return op && rvsdg::isValueOp(op) &&
         llvm::all_of(op->getOperands(), [&](Value operand) {
           return depth && isConstantExpression(operand, depth - 1);
         });
}

/// Whether adding `term` drops half the digits of a number near 1. A constant
/// that is not folded yet counts as large.
static bool isLargeConstant(const Term &term) {
  if (!term.magnitude)
    return isConstantExpression(term.value);
  APFloat value = term.magnitude.getValue();
  int precision = APFloat::semanticsPrecision(value.getSemantics());
  return ilogb(value) >= precision / 2;
}

/// Finds `fma(a, b, -(a * b))`, with any signs.
static bool isErrorOfProduct(math::FmaOp fma) {
  auto strip = [](Value value) { return Term::get(value, false).value; };
  auto product = strip(fma.getC()).getDefiningOp<arith::MulFOp>();
  if (!product)
    return false;
  Value a = strip(fma.getA()), b = strip(fma.getB());
  Value x = strip(product.getLhs()), y = strip(product.getRhs());
  return (areAlike(a, x) && areAlike(b, y)) ||
         (areAlike(a, y) && areAlike(b, x));
}

bool superopt::reliesOnRounding(Operation *op) {
  if (!isa<arith::AddFOp, arith::SubFOp, math::FmaOp>(op))
    return false;
  if (auto fma = dyn_cast<math::FmaOp>(op); fma && isErrorOfProduct(fma))
    return true;

  Term sum = Term::get(op->getResult(0), /*negative=*/false);
  for (const Cancellation &cancellation : getCancellations(sum))
    if (isLargeConstant(cancellation.cancelled))
      return true;
  for (auto [inner, outer] : getAddends(sum))
    for (const Cancellation &cancellation : getCancellations(inner))
      if (cancellation.kept.cancels(outer))
        return true;
  return false;
}
