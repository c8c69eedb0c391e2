//===- Fold.cpp - Constant folding ----------------------------------------===//

#include "Fold.h"

using namespace mlir;
using namespace mlir::superopt;

/// The most bits in a real constant. Rules can square one in every iteration.
constexpr size_t maxRationalSize = 8192;

Constant::Constant(TypedAttr bits) : bits(bits) {
  if (auto integer = dyn_cast<IntegerAttr>(bits))
    number.emplace(integer.getValue(), /*isSigned=*/true);
  else if (APFloat value = cast<FloatAttr>(bits).getValue(); value.isFinite())
    number.emplace(value);
}

static std::optional<Rational> foldReal(StringRef name,
                                        ArrayRef<const Constant *> operands) {
  const Rational &a = *operands.front()->number;
  if (name == "extf")
    return a;
  if (name == "negf")
    return -a;
  if (name == "absf")
    return a.getSign() < 0 ? -a : a;
  if (operands.size() < 2)
    return std::nullopt;

  const Rational &b = *operands[1]->number;
  if (name == "addf")
    return a + b;
  if (name == "subf")
    return a - b;
  if (name == "mulf")
    return a * b;
  if (name == "divf" && b.getSign() != 0)
    return a / b;
  if (name == "fma")
    return a * b + *operands[2]->number;
  if (name == "powf") {
    int64_t most = maxRationalSize / a.getSize();
    int64_t least = a.getSign() == 0 ? 0 : -most;
    if (std::optional<int64_t> n = b.getInteger();
        n && least <= *n && *n <= most)
      return a.pow(*n);
  }
  return std::nullopt;
}

static llvm::RoundingMode getRounding(arith::RoundingMode mode) {
  switch (mode) {
  case arith::RoundingMode::to_nearest_even:
    return llvm::RoundingMode::NearestTiesToEven;
  case arith::RoundingMode::downward:
    return llvm::RoundingMode::TowardNegative;
  case arith::RoundingMode::upward:
    return llvm::RoundingMode::TowardPositive;
  case arith::RoundingMode::toward_zero:
    return llvm::RoundingMode::TowardZero;
  case arith::RoundingMode::to_nearest_away:
    return llvm::RoundingMode::NearestTiesToAway;
  }
  llvm_unreachable("unknown rounding mode");
}

/// Fails on a property whose meaning is not known here.
static LogicalResult readProperty(NamedAttribute property, FoldRequest &request,
                                  bool &finiteOnly) {
  StringRef name = property.getName();
  Attribute value = property.getValue();
  if (auto flags = dyn_cast<arith::FastMathFlagsAttr>(value)) {
    finiteOnly =
        bitEnumContainsAny(flags.getValue(), arith::FastMathFlags::nnan |
                                                 arith::FastMathFlags::ninf);
  } else if (auto flags = dyn_cast<arith::IntegerOverflowFlagsAttr>(value)) {
    request.noSignedWrap =
        bitEnumContainsAny(flags.getValue(), arith::IntegerOverflowFlags::nsw);
    request.noUnsignedWrap =
        bitEnumContainsAny(flags.getValue(), arith::IntegerOverflowFlags::nuw);
  } else if (name == "isExact") {
    request.exact = true;
  } else if (name == "predicate" && isa<IntegerAttr>(value)) {
    request.predicate = cast<IntegerAttr>(value).getValue().getLimitedValue();
  } else if (name == "roundingmode" && isa<arith::RoundingModeAttr>(value)) {
    request.rounding =
        getRounding(cast<arith::RoundingModeAttr>(value).getValue());
  } else {
    return failure();
  }
  return success();
}

/// The 8-bit and smaller floats are left out: targets differ on their overflow.
static bool isFoldable(Type type) {
  if (type.isSignlessIntOrIndex())
    return getBitWidth(type) != 0;
  return isa<Float16Type, BFloat16Type, Float32Type, Float64Type, Float128Type>(
      type);
}

static TypedAttr foldMachine(const ScalarOp &op, const FoldRequest &request) {
  ArrayRef<TypedAttr> operands = request.operands;
  auto hasResultType = [&](TypedAttr operand) {
    return operand.getType() == request.type;
  };
  if (op.signature == ScalarOp::Select) {
    if (!operands[0].getType().isInteger(1) ||
        !llvm::all_of(operands.drop_front(), hasResultType))
      return {};
    return operands[cast<IntegerAttr>(operands[0]).getValue().isZero() ? 2 : 1];
  }
  if ((op.signature == ScalarOp::Float || op.signature == ScalarOp::Integer) &&
      !llvm::all_of(operands, hasResultType))
    return {};
  if (request.type.isIntOrIndex() &&
      llvm::all_of(operands, llvm::IsaPred<IntegerAttr>))
    return foldIntegerOp(request);
  return foldFloatOp(request);
}

std::optional<Constant> superopt::fold(const ScalarOp &op,
                                       ArrayRef<const Constant *> operands,
                                       DictionaryAttr properties, Type type,
                                       unsigned resultIndex) {
  if (operands.size() != op.arity)
    return std::nullopt;
  StringRef name = op.name.split('.').second;
  if (!operands.front()->bits) {
    std::optional<Rational> result = foldReal(name, operands);
    if (properties || !result || result->getSize() > maxRationalSize)
      return std::nullopt;
    return Constant(*result);
  }

  FoldRequest request{name, {}, type, resultIndex};
  bool finiteOnly = false;
  if (properties)
    for (NamedAttribute property : properties)
      if (failed(readProperty(property, request, finiteOnly)))
        return std::nullopt;
  for (const Constant *operand : operands) {
    if (!isFoldable(operand->bits.getType()) ||
        (finiteOnly && !operand->number))
      return std::nullopt;
    request.operands.push_back(operand->bits);
  }
  TypedAttr bits = isFoldable(type) ? foldMachine(op, request) : TypedAttr();
  if (!bits)
    return std::nullopt;
  Constant result(bits);
  if (finiteOnly && !result.number)
    return std::nullopt;
  return result;
}
