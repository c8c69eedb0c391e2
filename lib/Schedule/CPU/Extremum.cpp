//===- Extremum.cpp - Quick maxima and minima that keep NaN ---------------===//
//
// The three values are the best number so far, a mask of the lanes that met a
// NaN, and the signs: a maximum is negative only if all elements are, and a
// minimum if any is. The last two take the halves of a vector together.
//
//===----------------------------------------------------------------------===//

#include "Extremum.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::cpu;

std::optional<Extremum> Extremum::match(linalg::GenericOp op,
                                        const Combiner &combiner) {
  if (op.getNumDpsInits() != 1 || combiner.getElements().size() != 1)
    return std::nullopt;
  Operation *step =
      op.getBody()->getTerminator()->getOperand(0).getDefiningOp();
  if (!isa_and_nonnull<arith::MaximumFOp, arith::MinimumFOp>(step) ||
      !llvm::is_contained(step->getOperands(), combiner.getElements()[0]))
    return std::nullopt;
  return Extremum(isa<arith::MaximumFOp>(step));
}

static std::pair<Value, Value> halve(ImplicitLocOpBuilder &builder,
                                     Value vector) {
  int64_t half = cast<VectorType>(vector.getType()).getNumElements() / 2;
  auto take = [&](int64_t first) -> Value {
    return vector::ShuffleOp::create(
        builder, vector, vector,
        llvm::to_vector(llvm::seq(first, first + half)));
  };
  return {take(0), take(half)};
}

static Value createBits(ImplicitLocOpBuilder &builder, VectorType type,
                        const APInt &bits) {
  return arith::ConstantOp::create(builder, DenseElementsAttr::get(type, bits));
}

Value Extremum::pick(ImplicitLocOpBuilder &builder, Value offer,
                     Value best) const {
  Value wins = arith::CmpFOp::create(builder,
                                     isMaximum ? arith::CmpFPredicate::OGT
                                               : arith::CmpFPredicate::OLT,
                                     offer, best);
  return arith::SelectOp::create(builder, wins, offer, best);
}

Value Extremum::joinSigns(ImplicitLocOpBuilder &builder, Value lhs,
                          Value rhs) const {
  if (isMaximum)
    return arith::AndIOp::create(builder, lhs, rhs);
  return arith::OrIOp::create(builder, lhs, rhs);
}

Partial Extremum::begin(ImplicitLocOpBuilder &builder,
                        const Partial &empty) const {
  auto type = cast<VectorType>(empty[0].getType());
  unsigned width = type.getElementTypeBitWidth();
  auto bits =
      VectorType::get(type.getNumElements() / 2, builder.getIntegerType(width));
  Value zero = createBits(builder, bits, APInt::getZero(width));
  return {empty[0], zero,
          isMaximum ? createBits(builder, bits, APInt::getAllOnes(width))
                    : zero};
}

Partial Extremum::accumulate(ImplicitLocOpBuilder &builder,
                             const Partial &partial, Value elements) const {
  if (elements.getType() != partial[0].getType())
    elements = arith::ExtFOp::create(builder, partial[0].getType(), elements);
  Type bits = partial[1].getType();
  auto [low, high] = halve(builder, elements);
  Value isNaN = arith::ExtSIOp::create(
      builder, bits,
      arith::CmpFOp::create(builder, arith::CmpFPredicate::UNO, low, high));
  low = arith::BitcastOp::create(builder, bits, low);
  high = arith::BitcastOp::create(builder, bits, high);
  return {pick(builder, elements, partial[0]),
          arith::OrIOp::create(builder, partial[1], isNaN),
          joinSigns(builder, partial[2], joinSigns(builder, low, high))};
}

Partial Extremum::finish(ImplicitLocOpBuilder &builder,
                         const Partial &partial) const {
  auto bits = cast<VectorType>(partial[1].getType());
  APInt sign = APInt::getSignMask(bits.getElementTypeBitWidth());
  auto [low, high] = halve(builder, partial[0]);
  // Only the sign bit may differ from that which changes nothing.
  Value signs =
      Extremum(!isMaximum)
          .joinSigns(builder, partial[2],
                     createBits(builder, bits, isMaximum ? ~sign : sign));
  Value best =
      arith::BitcastOp::create(builder, bits, pick(builder, high, low));
  best = arith::OrIOp::create(builder, joinSigns(builder, best, signs),
                              partial[1]);
  best = arith::BitcastOp::create(builder, low.getType(), best);
  if (bits.getNumElements() == 1)
    best = vector::ExtractOp::create(builder, best, 0);
  return {best};
}
