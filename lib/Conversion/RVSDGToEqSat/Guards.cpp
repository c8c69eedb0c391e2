//===- Guards.cpp - Code that relies on its rounding errors ---------------===//

#include "Guards.h"

#include "superopt/Dialect/RVSDG/IR/RVSDG.h"
#include "superopt/Dialect/RVSDG/IR/Values.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/TypeUtilities.h"

#include <cmath>

using namespace mlir;
using namespace mlir::superopt;

namespace {
/// An addend. A constant is kept by its magnitude, so that `+ -c` is `- c`.
struct Term {
  Value value;
  bool negative;
  FloatAttr magnitude;

  static Term get(Value value, bool negative) {
    while (
        isa_and_present<arith::NegFOp, rvsdg::ViewOp>(value.getDefiningOp())) {
      negative ^= isa<arith::NegFOp>(value.getDefiningOp());
      value = value.getDefiningOp()->getOperand(0);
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

/// The constant in a value that is a sum, or a multiple of one.
struct Offset {
  double amount = 0;
  /// Whether the value is nothing else.
  bool isConstant = false;
  /// Whether a large constant has taken digits off the rest.
  bool hasRounded = false;

  Offset scale(double factor) const {
    return {amount * factor, isConstant, hasRounded};
  }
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

/// Whether adding `amount` drops half the digits of a number near 1.
static bool isLarge(double amount, Type type) {
  int precision =
      cast<FloatType>(getElementTypeOrSelf(type)).getFPMantissaWidth();
  return std::abs(amount) >= std::ldexp(1.0, precision / 2);
}

static Offset getOffset(Value value, unsigned depth);

static Offset getProductOffset(Operation *op, unsigned depth) {
  Offset a = getOffset(op->getOperand(0), depth);
  Offset b = getOffset(op->getOperand(1), depth);
  if (isa<arith::DivFOp>(op))
    return b.isConstant ? a.scale(1 / b.amount) : Offset();
  if (a.isConstant)
    return b.scale(a.amount);
  return b.isConstant ? a.scale(b.amount) : Offset();
}

/// The offsets of the two addends of a sum, a difference or an fma.
static std::pair<Offset, Offset> getAddendOffsets(Operation *op,
                                                  unsigned depth) {
  return {isa<math::FmaOp>(op) ? getProductOffset(op, depth)
                               : getOffset(op->getOperand(0), depth),
          getOffset(op->getOperands().back(), depth)
              .scale(isa<arith::SubFOp>(op) ? -1 : 1)};
}

/// Looks through `depth` ops, since nothing has folded constants yet.
static Offset getOffset(Value value, unsigned depth) {
  Term term = Term::get(value, /*negative=*/false);
  double sign = term.negative ? -1 : 1;
  if (term.magnitude)
    return {sign * term.magnitude.getValueAsDouble(), /*isConstant=*/true};
  Operation *op = term.value.getDefiningOp();
  if (!op || depth-- == 0)
    return {};
  if (isa<arith::ExtFOp, arith::TruncFOp>(op))
    return getOffset(op->getOperand(0), depth).scale(sign);
  if (isa<arith::MulFOp, arith::DivFOp>(op))
    return getProductOffset(op, depth).scale(sign);
  // A clamp keeps the offset of what it clamps.
  if (isa<arith::MaximumFOp, arith::MinimumFOp, arith::MaxNumFOp,
          arith::MinNumFOp>(op)) {
    for (Value operand : op->getOperands())
      if (Offset offset = getOffset(operand, depth); offset.hasRounded)
        return offset.scale(sign);
  }
  if (!isa<arith::AddFOp, arith::SubFOp, math::FmaOp>(op))
    return {};
  auto [a, b] = getAddendOffsets(op, depth);
  bool rounds = a.isConstant != b.isConstant &&
                isLarge(a.isConstant ? a.amount : b.amount, value.getType());
  return {sign * (a.amount + b.amount), a.isConstant && b.isConstant,
          a.hasRounded || b.hasRounded || rounds};
}

constexpr unsigned offsetDepth = 4;

/// Finds a large constant that is added and then mostly taken off again, with a
/// bias or a scale in between.
static bool removesLargeOffset(Operation *op) {
  auto [a, b] = getAddendOffsets(op, offsetDepth);
  return (a.hasRounded || b.hasRounded) &&
         std::abs(a.amount + b.amount) < std::abs(a.amount) / 2;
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

bool superopt::reliesOnRounding(Operation *op, numerics::FloatRanges &ranges) {
  if (!isa<arith::AddFOp, arith::SubFOp, math::FmaOp>(op))
    return false;
  if (auto fma = dyn_cast<math::FmaOp>(op); fma && isErrorOfProduct(fma))
    return true;
  if (removesLargeOffset(op))
    return true;

  Term sum = Term::get(op->getResult(0), /*negative=*/false);
  // Unless a range says that k is small, `(x + k) - k` is written to round x.
  for (const Cancellation &cancellation : getCancellations(sum))
    if (Value k = cancellation.cancelled.value;
        isLarge(ranges.get(k).getGreatestMagnitude(), k.getType()))
      return true;
  for (auto [inner, outer] : getAddends(sum))
    for (const Cancellation &cancellation : getCancellations(inner))
      if (cancellation.kept.cancels(outer))
        return true;
  return false;
}
