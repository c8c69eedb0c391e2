//===- FoldInteger.cpp - The meaning of the integer ops -------------------===//

#include "Fold.h"

using namespace mlir;
using namespace mlir::superopt;

using Folded = std::optional<APInt>;

static Folded unless(bool poison, const APInt &value) {
  return poison ? std::nullopt : Folded(value);
}

static Folded foldUnary(const FoldRequest &request, const APInt &a,
                        unsigned width) {
  StringRef name = request.name;
  if (name == "absi")
    return a.abs();
  if (name == "ctlz")
    return APInt(width, a.countl_zero());
  if (name == "cttz")
    return APInt(width, a.countr_zero());
  if (name == "ctpop")
    return APInt(width, a.popcount());
  if (name == "extsi" || name == "index_cast" || name == "bitcast")
    return a.sextOrTrunc(width);
  if (name == "extui" || name == "index_castui")
    return a.zextOrTrunc(width);
  if (name == "trunci")
    return unless((request.noSignedWrap && !a.isSignedIntN(width)) ||
                      (request.noUnsignedWrap && !a.isIntN(width)),
                  a.zextOrTrunc(width));
  return std::nullopt;
}

static Folded foldDivision(const FoldRequest &request, const APInt &a,
                           const APInt &b) {
  StringRef name = request.name;
  bool isSigned = name.ends_with("si");
  if (b.isZero() || (isSigned && a.isMinSignedValue() && b.isAllOnes()))
    return std::nullopt;
  APInt remainder = isSigned ? a.srem(b) : a.urem(b);
  if (name.starts_with("rem"))
    return remainder;
  APInt::Rounding rounding = name.starts_with("ceil") ? APInt::Rounding::UP
                             : name.starts_with("floor")
                                 ? APInt::Rounding::DOWN
                                 : APInt::Rounding::TOWARD_ZERO;
  return unless(request.exact && !remainder.isZero(),
                isSigned ? llvm::APIntOps::RoundingSDiv(a, b, rounding)
                         : llvm::APIntOps::RoundingUDiv(a, b, rounding));
}

static Folded foldPower(APInt base, const APInt &exponent) {
  APInt power(base.getBitWidth(), 1);
  // The reciprocal is truncated, so it is 0 unless the base is 1 or -1.
  if (exponent.isNegative() && !base.isOne() && !base.isAllOnes())
    return unless(base.isZero(), APInt::getZero(base.getBitWidth()));
  for (unsigned bit = 0; bit < exponent.getActiveBits(); ++bit, base *= base)
    if (exponent[bit])
      power *= base;
  return power;
}

static Folded foldBinary(const FoldRequest &request, const APInt &a,
                         const APInt &b) {
  using Checked = APInt (APInt::*)(const APInt &, bool &) const;
  auto wrap = [&](Checked asSigned, Checked asUnsigned) {
    bool signedWrap, unsignedWrap;
    APInt value = (a.*asSigned)(b, signedWrap);
    (void)(a.*asUnsigned)(b, unsignedWrap);
    return unless((request.noSignedWrap && signedWrap) ||
                      (request.noUnsignedWrap && unsignedWrap),
                  value);
  };
  StringRef name = request.name;
  if (name == "addi")
    return wrap(&APInt::sadd_ov, &APInt::uadd_ov);
  if (name == "subi")
    return wrap(&APInt::ssub_ov, &APInt::usub_ov);
  if (name == "muli")
    return wrap(&APInt::smul_ov, &APInt::umul_ov);
  if (name == "andi")
    return a & b;
  if (name == "ori")
    return a | b;
  if (name == "xori")
    return a ^ b;
  if (name == "maxsi")
    return llvm::APIntOps::smax(a, b);
  if (name == "maxui")
    return llvm::APIntOps::umax(a, b);
  if (name == "minsi")
    return llvm::APIntOps::smin(a, b);
  if (name == "minui")
    return llvm::APIntOps::umin(a, b);
  if (name == "ipowi")
    return foldPower(a, b);
  if (llvm::is_contained({"divsi", "divui", "ceildivsi", "ceildivui",
                          "floordivsi", "remsi", "remui"},
                         name))
    return foldDivision(request, a, b);

  if (name.starts_with("sh") && b.uge(a.getBitWidth()))
    return std::nullopt;
  if (name == "shli")
    return wrap(&APInt::sshl_ov, &APInt::ushl_ov);
  if (name == "shrsi" || name == "shrui")
    return unless(request.exact && b.ugt(a.countr_zero()),
                  name == "shrsi" ? a.ashr(b) : a.lshr(b));

  bool high = request.resultIndex == 1;
  if (name == "addui_extended")
    return high ? APInt(1, (a + b).ult(a)) : a + b;
  if (name == "mulsi_extended")
    return high ? llvm::APIntOps::mulhs(a, b) : a * b;
  if (name == "mului_extended")
    return high ? llvm::APIntOps::mulhu(a, b) : a * b;
  if (name == "cmpi" && request.predicate)
    if (auto predicate = arith::symbolizeCmpIPredicate(*request.predicate))
      return APInt(1, arith::applyCmpPredicate(*predicate, a, b));
  return std::nullopt;
}

TypedAttr superopt::foldIntegerOp(const FoldRequest &request) {
  unsigned width = getBitWidth(request.type);
  APInt a = cast<IntegerAttr>(request.operands.front()).getValue();
  APInt b = cast<IntegerAttr>(request.operands.back()).getValue();
  if (a.getBitWidth() != b.getBitWidth())
    return {};
  Folded result = request.operands.size() == 1 ? foldUnary(request, a, width)
                                               : foldBinary(request, a, b);
  if (!result || result->getBitWidth() != width)
    return {};
  return IntegerAttr::get(request.type, *result);
}
