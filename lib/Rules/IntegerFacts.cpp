//===- IntegerFacts.cpp - Known bits and ranges ---------------------------===//

#include "superopt/Rules/IntegerFacts.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "llvm/IR/InstrTypes.h"

using namespace mlir;
using namespace mlir::superopt;
using llvm::ConstantRange;
using llvm::KnownBits;

IntegerFacts::IntegerFacts(const KnownBits &known, const ConstantRange &within)
    : bits(known), range(within) {
  if (!bits.hasConflict() && !bits.isUnknown())
    range = range.intersectWith(
        ConstantRange::fromKnownBits(bits, /*IsSigned=*/!bits.isNonNegative()));
  if (!range.isEmptySet() && !range.isFullSet())
    bits = bits.unionWith(range.toKnownBits());
  if (bits.hasConflict() || range.isEmptySet())
    *this = IntegerFacts(known.getBitWidth());
}

bool IntegerFacts::refine(const IntegerFacts &other) {
  if (other.bits == bits && other.range == range)
    return false;
  IntegerFacts both(bits.unionWith(other.bits),
                    range.intersectWith(other.range));
  bool keepsAll = bits.Zero.isSubsetOf(both.bits.Zero) &&
                  bits.One.isSubsetOf(both.bits.One);
  if (!keepsAll || range.isSizeStrictlySmallerThan(both.range) ||
      (both.bits == bits && !both.range.isSizeStrictlySmallerThan(range)))
    return false;
  *this = std::move(both);
  return true;
}

static IntegerFacts fromRange(const ConstantRange &range) {
  return {KnownBits(range.getBitWidth()), range};
}

static IntegerFacts compare(arith::CmpIPredicate predicate,
                            const IntegerFacts &a, const IntegerFacts &b) {
  using LLVMPredicate = llvm::CmpInst::Predicate;
  // In the order of arith's enumeration.
  static constexpr LLVMPredicate predicates[] = {
      LLVMPredicate::ICMP_EQ,  LLVMPredicate::ICMP_NE,  LLVMPredicate::ICMP_SLT,
      LLVMPredicate::ICMP_SLE, LLVMPredicate::ICMP_SGT, LLVMPredicate::ICMP_SGE,
      LLVMPredicate::ICMP_ULT, LLVMPredicate::ICMP_ULE, LLVMPredicate::ICMP_UGT,
      LLVMPredicate::ICMP_UGE};
  auto alwaysHolds = [&](arith::CmpIPredicate tested) {
    return a.range.icmp(predicates[static_cast<unsigned>(tested)], b.range) ||
           (tested == arith::CmpIPredicate::ne &&
            KnownBits::ne(a.bits, b.bits).value_or(false));
  };
  if (alwaysHolds(predicate))
    return IntegerFacts(APInt(1, 1));
  if (alwaysHolds(arith::invertPredicate(predicate)))
    return IntegerFacts(APInt(1, 0));
  return IntegerFacts(1);
}

static IntegerFacts inferUnary(StringRef name, const IntegerFacts &a,
                               unsigned width) {
  if (name == "extsi" || name == "index_cast" || name == "trunci")
    return {a.bits.sextOrTrunc(width), a.range.sextOrTrunc(width)};
  if (name == "extui" || name == "index_castui")
    return {a.bits.zextOrTrunc(width), a.range.zextOrTrunc(width)};
  if (a.bits.getBitWidth() != width)
    return IntegerFacts(width);
  if (name == "absi")
    return {a.bits.abs(), a.range.abs()};
  if (name == "ctlz" || name == "cttz" || name == "ctpop")
    return fromRange(ConstantRange::getNonEmpty(APInt::getZero(width),
                                                APInt(width, width) + 1));
  return IntegerFacts(width);
}

static IntegerFacts inferBinary(StringRef name, const IntegerFacts &a,
                                const IntegerFacts &b) {
  const KnownBits &x = a.bits, &y = b.bits;
  const ConstantRange &r = a.range, &s = b.range;
  if (name == "addi")
    return {KnownBits::add(x, y), r.add(s)};
  if (name == "subi")
    return {KnownBits::sub(x, y), r.sub(s)};
  if (name == "muli")
    return {KnownBits::mul(x, y), r.multiply(s)};
  if (name == "andi")
    return {x & y, r.binaryAnd(s)};
  if (name == "ori")
    return {x | y, r.binaryOr(s)};
  if (name == "xori")
    return {x ^ y, r.binaryXor(s)};
  if (name == "maxsi")
    return {KnownBits::smax(x, y), r.smax(s)};
  if (name == "minsi")
    return {KnownBits::smin(x, y), r.smin(s)};
  if (name == "maxui")
    return {KnownBits::umax(x, y), r.umax(s)};
  if (name == "minui")
    return {KnownBits::umin(x, y), r.umin(s)};

  // LLVM's rules for the rest leave out the operands that give poison or trap.
  unsigned width = x.getBitWidth();
  if (s.getUnsignedMax().ult(width)) {
    if (name == "shli")
      return {KnownBits::shl(x, y), r.shl(s)};
    if (name == "shrui")
      return {KnownBits::lshr(x, y), r.lshr(s)};
    if (name == "shrsi")
      return {KnownBits::ashr(x, y), r.ashr(s)};
  }
  if (!s.contains(APInt::getZero(width)) &&
      !s.contains(APInt::getAllOnes(width))) {
    if (name == "divui")
      return fromRange(r.udiv(s));
    if (name == "divsi")
      return fromRange(r.sdiv(s));
    if (name == "remui")
      return {KnownBits::urem(x, y), r.urem(s)};
    if (name == "remsi")
      return {KnownBits::srem(x, y), r.srem(s)};
  }
  return IntegerFacts(width);
}

static IntegerFacts inferHighProduct(bool isSigned, const IntegerFacts &a,
                                     const IntegerFacts &b) {
  unsigned width = a.bits.getBitWidth();
  auto widen = [&](const ConstantRange &range) {
    return isSigned ? range.signExtend(2 * width) : range.zeroExtend(2 * width);
  };
  ConstantRange product = widen(a.range).multiply(widen(b.range));
  APInt shift(2 * width, width);
  return fromRange(
      (isSigned ? product.ashr(shift) : product.lshr(shift)).truncate(width));
}

IntegerFacts superopt::inferFacts(const ScalarOp &op,
                                  ArrayRef<const IntegerFacts *> operands,
                                  DictionaryAttr properties, unsigned width,
                                  unsigned resultIndex) {
  StringRef name = op.name.split('.').second;
  if (operands.size() == 1)
    return inferUnary(name, *operands[0], width);

  const IntegerFacts &a = **(operands.end() - 2), &b = *operands.back();
  if (a.bits.getBitWidth() != b.bits.getBitWidth())
    return IntegerFacts(width);
  if (op.signature == ScalarOp::IntegerComparison && properties && width == 1)
    if (auto number = properties.getAs<IntegerAttr>("predicate"))
      if (auto predicate = arith::symbolizeCmpIPredicate(
              number.getValue().getLimitedValue()))
        return compare(*predicate, a, b);

  if (a.bits.getBitWidth() != width)
    return IntegerFacts(width);
  if (op.signature == ScalarOp::Select)
    return {a.bits.intersectWith(b.bits), a.range.unionWith(b.range)};
  if (op.signature == ScalarOp::Extended)
    return resultIndex == 0 ? inferBinary("muli", a, b)
                            : inferHighProduct(name == "mulsi_extended", a, b);
  return inferBinary(name, a, b);
}
