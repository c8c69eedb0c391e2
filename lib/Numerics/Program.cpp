//===- Program.cpp - Straight-line code on scalars ------------------------===//

#include "superopt/Numerics/Program.h"
#include "Grid.h"

#include "mlir/IR/TypeUtilities.h"

#include <bit>

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::numerics;

std::optional<Scalar> Scalar::get(Type type) {
  type = getElementTypeOrSelf(type);
  if (isa<Float16Type, BFloat16Type, Float32Type, Float64Type>(type))
    return Scalar{&cast<FloatType>(type).getFloatSemantics(),
                  type.getIntOrFloatBitWidth()};
  if (type.isIndex())
    return Scalar{nullptr, 64};
  if (auto integer = dyn_cast<IntegerType>(type))
    if (integer.getWidth() >= 1 && integer.getWidth() <= 64)
      return Scalar{nullptr, integer.getWidth()};
  return std::nullopt;
}

double Scalar::getLargest() const {
  return std::ldexp(2 - std::ldexp(1.0, 1 - getPrecision()),
                    APFloat::semanticsMaxExponent(*format));
}

double Scalar::getSmallestNormal() const {
  return std::ldexp(1.0, APFloat::semanticsMinExponent(*format));
}

double Scalar::round(double value) const {
  if (width == 32)
    return float(value);
  return width == 64 ? value : Grid(*this).round(value);
}

int64_t Scalar::toBits(double value) const {
  if (width == 32)
    return std::bit_cast<int32_t>(float(value));
  if (width == 64)
    return std::bit_cast<int64_t>(value);
  APFloat number(value);
  bool inexact;
  number.convert(*format, APFloat::rmNearestTiesToEven, &inexact);
  return number.bitcastToAPInt().getSExtValue();
}

double Scalar::fromBits(int64_t bits) const {
  if (width == 32)
    return std::bit_cast<float>(int32_t(bits));
  if (width == 64)
    return std::bit_cast<double>(bits);
  return APFloat(*format, APInt(64, bits).trunc(width)).convertToDouble();
}

OpcodeKind numerics::getKind(Opcode opcode) {
  static constexpr OpcodeKind kinds[] = {
#define OPCODE(name, op, kind) OpcodeKind::kind,
#include "superopt/Numerics/Opcodes.def"
  };
  return kinds[unsigned(opcode)];
}
