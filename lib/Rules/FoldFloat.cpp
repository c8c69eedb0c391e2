//===- FoldFloat.cpp - The meaning of the float ops -----------------------===//

#include "Fold.h"

#include "llvm/ADT/APSInt.h"
#include "llvm/ADT/StringSwitch.h"

using namespace mlir;
using namespace mlir::superopt;
using llvm::RoundingMode;

/// The larger or smaller operand, for ops that may take either of two zeros.
static std::optional<APFloat> pickNumber(bool larger, const APFloat &a,
                                         const APFloat &b) {
  if (a.isSignaling() || b.isSignaling() ||
      (a.isZero() && b.isZero() && !a.bitwiseIsEqual(b)))
    return std::nullopt;
  return larger ? maxnum(a, b) : minnum(a, b);
}

/// Folds an op whose operands have the format of its result.
static std::optional<APFloat> foldArithmetic(const FoldRequest &request,
                                             ArrayRef<APFloat> operands) {
  StringRef name = request.name;
  APFloat a = operands[0];
  if (auto direction = llvm::StringSwitch<std::optional<RoundingMode>>(name)
                           .Case("ceil", RoundingMode::TowardPositive)
                           .Case("floor", RoundingMode::TowardNegative)
                           .Case("trunc", RoundingMode::TowardZero)
                           .Case("round", RoundingMode::NearestTiesToAway)
                           .Case("roundeven", RoundingMode::NearestTiesToEven)
                           .Default(std::nullopt)) {
    a.roundToIntegral(*direction);
    return a;
  }
  if (name == "negf")
    return neg(a);
  if (name == "absf")
    return abs(a);
  if (name == "sincos")
    return evaluateFunction(request.resultIndex == 0 ? "sin" : "cos", a);
  if (operands.size() == 1)
    return evaluateFunction(name, a);

  const APFloat &b = operands[1];
  if (name == "addf")
    return a + b;
  if (name == "subf")
    return a - b;
  if (name == "mulf")
    return a * b;
  if (name == "divf")
    return a / b;
  if (name == "remf") {
    a.mod(b);
    return a;
  }
  if (name == "copysign")
    return APFloat::copySign(a, b);
  if (name == "maximumf")
    return maximum(a, b);
  if (name == "minimumf")
    return minimum(a, b);
  if (name == "maxnumf" || name == "minnumf")
    return pickNumber(/*larger=*/name == "maxnumf", a, b);
  if (name == "clampf") {
    if (a.isNaN() || !(b <= operands[2]))
      return std::nullopt;
    std::optional<APFloat> raised = pickNumber(/*larger=*/true, a, b);
    return raised ? pickNumber(/*larger=*/false, *raised, operands[2]) : raised;
  }
  return evaluateFunction(name, operands);
}

static std::optional<APFloat> foldToFloat(const FoldRequest &request,
                                          const llvm::fltSemantics &format) {
  StringRef name = request.name;
  auto integer = dyn_cast<IntegerAttr>(request.operands.back());
  if (integer && (name == "sitofp" || name == "uitofp")) {
    APFloat result(format);
    result.convertFromAPInt(integer.getValue(), name == "sitofp",
                            request.rounding);
    return result;
  }
  auto first = dyn_cast<FloatAttr>(request.operands.front());
  if (first && (name == "extf" || name == "truncf")) {
    APFloat result = first.getValue();
    bool inexact;
    result.convert(format, request.rounding, &inexact);
    return result;
  }
  if (!first || first.getType() != request.type ||
      request.rounding != RoundingMode::NearestTiesToEven)
    return std::nullopt;
  if (integer && name == "fpowi") {
    APFloat exponent(APFloat::IEEEquad());
    if (exponent.convertFromAPInt(integer.getValue(), /*IsSigned=*/true,
                                  request.rounding) != APFloat::opOK)
      return std::nullopt;
    return evaluateFunction("powf", {first.getValue(), exponent});
  }
  SmallVector<APFloat, 3> operands;
  for (TypedAttr operand : request.operands) {
    if (operand.getType() != request.type)
      return std::nullopt;
    operands.push_back(cast<FloatAttr>(operand).getValue());
  }
  return foldArithmetic(request, operands);
}

static std::optional<APInt> foldToInteger(const FoldRequest &request) {
  StringRef name = request.name;
  auto first = dyn_cast<FloatAttr>(request.operands.front());
  if (!first || first.getType() != request.operands.back().getType())
    return std::nullopt;
  APFloat a = first.getValue();
  if (name == "fptosi" || name == "fptoui") {
    llvm::APSInt result(getBitWidth(request.type), name == "fptoui");
    bool exact;
    if (a.convertToInteger(result, RoundingMode::TowardZero, &exact) &
        APFloat::opInvalidOp)
      return std::nullopt;
    return result;
  }
  if (name == "isfinite")
    return APInt(1, a.isFinite());
  if (name == "isinf")
    return APInt(1, a.isInfinity());
  if (name == "isnan")
    return APInt(1, a.isNaN());
  if (name == "isnormal")
    return APInt(1, a.isNormal());
  APFloat b = cast<FloatAttr>(request.operands.back()).getValue();
  if (name == "cmpf" && request.predicate)
    if (auto predicate = arith::symbolizeCmpFPredicate(*request.predicate))
      return APInt(1, arith::applyCmpPredicate(*predicate, a, b));
  return std::nullopt;
}

TypedAttr superopt::foldFloatOp(const FoldRequest &request) {
  auto floatType = dyn_cast<FloatType>(request.type);
  std::optional<APInt> bits;
  if (request.name == "bitcast") {
    auto source = dyn_cast<FloatAttr>(request.operands[0]);
    bits = source ? source.getValue().bitcastToAPInt()
                  : cast<IntegerAttr>(request.operands[0]).getValue();
  } else if (!floatType) {
    bits = foldToInteger(request);
  } else if (std::optional<APFloat> result =
                 foldToFloat(request, floatType.getFloatSemantics());
             result && !result->isNaN()) {
    bits = result->bitcastToAPInt();
  }
  if (!bits || bits->getBitWidth() != getBitWidth(request.type))
    return {};
  if (!floatType)
    return IntegerAttr::get(request.type, *bits);
  return FloatAttr::get(floatType,
                        APFloat(floatType.getFloatSemantics(), *bits));
}
