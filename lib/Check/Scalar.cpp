//===- Scalar.cpp - What the reference knows about one number -------------===//

#include "Scalar.h"

#include "mlir/IR/BuiltinTypes.h"
#include "llvm/Support/Format.h"

using namespace mlir;
using namespace mlir::superopt::check;

std::optional<Format> Format::get(Type type) {
  if (type.isIndex())
    return Format{64};
  if (type.isInteger() && type.getIntOrFloatBitWidth() - 1 < 64)
    return Format{type.getIntOrFloatBitWidth()};
  if (!isa<Float16Type, BFloat16Type, Float32Type, Float64Type>(type))
    return std::nullopt;
  const llvm::fltSemantics &semantics =
      cast<FloatType>(type).getFloatSemantics();
  int precision = APFloat::semanticsPrecision(semantics);
  return Format{type.getIntOrFloatBitWidth(),
                &semantics,
                precision,
                APFloat::semanticsMinExponent(semantics),
                APFloat::getLargest(semantics).convertToDouble(),
                APFloat::getSmallest(semantics).convertToDouble(),
                std::ldexp(1.0, -precision)};
}

double Format::roundToHalfWidth(long double x) const {
  if (x == 0 || !std::isfinite(x))
    return x;
  int quantum = std::max(std::ilogb(x), minExponent) + 1 - precision;
  long double rounded = std::ldexp(std::rint(std::ldexp(x, -quantum)), quantum);
  return std::abs(rounded) > largest ? x * infinity : rounded;
}

double Format::getUlp(double x) const {
  constexpr uint64_t exponentBits = uint64_t(0x7ff) << 52;
  double binade = llvm::bit_cast<double>(
      llvm::bit_cast<uint64_t>(std::min(largest, std::abs(x))) & exponentBits);
  return std::max(binade * (2 * unitRoundoff), smallest);
}

Scalar Scalar::fromBits(uint64_t bits, const Format &format) {
  if (!format.isFloat())
    return fromInteger(llvm::SignExtend64(bits, format.width));
  if (format.width == 32)
    return fromFloat(llvm::bit_cast<float>(static_cast<uint32_t>(bits)));
  APInt encoding = APInt(64, bits).trunc(format.width);
  return fromFloat(APFloat(*format.semantics, encoding).convertToDouble());
}

Scalar Scalar::fromAttribute(Attribute attr) {
  if (auto real = dyn_cast<FloatAttr>(attr))
    return fromFloat(real.getValueAsDouble());
  return fromInteger(cast<IntegerAttr>(attr).getValue().getSExtValue());
}

void Scalar::admit(const Scalar &other, const Format &format) {
  flags |= other.flags;
  if (format.isFloat()) {
    strict.add(other.strict);
    flags |= Forked;
  } else if (getInteger() != other.getInteger()) {
    flags |= Undetermined;
  }
}

std::string Scalar::toString(const Format &format) const {
  if (!format.isFloat())
    return std::to_string(format.width == 1 ? getInteger() & 1 : getInteger());
  std::string text;
  llvm::raw_string_ostream(text)
      << llvm::format("%.*g", format.width == 64 ? 17 : 9, machine);
  return text;
}
