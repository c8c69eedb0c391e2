//===- Precision.cpp - Cheaper ways to multiply f32 matrices --------------===//

#include "superopt/Target/Precision.h"

#include <bit>
#include <cmath>

using namespace mlir;
using namespace mlir::superopt;

static constexpr StringLiteral names[] = {"tf32", "bf16x3", "bf16x6"};

std::optional<Precision> superopt::getPrecision(Operation *op) {
  auto name = op->getAttrOfType<StringAttr>(precisionAttrName);
  const StringLiteral *found = llvm::find(names, name ? name.getValue() : "");
  if (found == std::end(names))
    return std::nullopt;
  return Precision(found - names);
}

void superopt::setPrecision(Operation *op, Precision precision) {
  op->setAttr(precisionAttrName,
              StringAttr::get(op->getContext(), names[size_t(precision)]));
}

ArrayRef<std::array<unsigned, 2>>
superopt::getPartProducts(Precision precision) {
  static constexpr std::array<unsigned, 2> products[] = {
      {2, 0}, {0, 2}, {1, 1}, {1, 0}, {0, 1}, {0, 0}};
  return ArrayRef(products).take_back(precision == Precision::BF16x6 ? 6 : 3);
}

static bool isSplittable(float value) {
  return value == 0 || (std::abs(value) >= leastSplittable &&
                        std::abs(value) <= greatestSplittable);
}

static std::array<float, 3> split(float value) {
  std::array<float, 3> parts;
  for (float &part : parts) {
    auto bits = std::bit_cast<uint32_t>(value);
    part = std::bit_cast<float>((bits + 0x7fff + (bits >> 16 & 1)) & ~0xffffU);
    value -= part;
  }
  return parts;
}

double superopt::multiply(Precision precision, float lhs, float rhs) {
  if (precision == Precision::TF32) {
    // Some kernels round their factors and some cut them, which is worse.
    auto cut = [](float value) -> double {
      return std::bit_cast<float>(std::bit_cast<uint32_t>(value) & ~0x1fffU);
    };
    return cut(lhs) * cut(rhs);
  }
  if (!isSplittable(lhs) || !isSplittable(rhs))
    return double(lhs) * rhs;
  std::array<float, 3> left = split(lhs), right = split(rhs);
  double sum = 0;
  for (auto [i, j] : getPartProducts(precision))
    sum += double(left[i]) * right[j];
  return sum;
}

int64_t superopt::getTermsPerSum(Precision precision) {
  return precision == Precision::BF16x6 ? 128 : 512;
}

double superopt::getSumLoss(Precision precision, double count) {
  // Each term is cut at 2^-25 of the sum so far.
  constexpr double lossPerTerm = 0x1p-27;
  if (precision != Precision::TF32)
    count = std::min(count, double(getTermsPerSum(precision)));
  return lossPerTerm * count;
}
