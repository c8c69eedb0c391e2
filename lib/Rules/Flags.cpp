//===- Flags.cpp - What an op's flags permit ------------------------------===//

#include "superopt/Rules/Flags.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace mlir::superopt;

constexpr std::pair<StringLiteral, Flags> names[] = {
    {"reassoc", Flags::Reassoc}, {"nnan", Flags::NNaN},
    {"ninf", Flags::NInf},       {"nsz", Flags::NSZ},
    {"arcp", Flags::ARcp},       {"contract", Flags::Contract},
    {"afn", Flags::AFn},         {"nsw", Flags::NSW},
    {"nuw", Flags::NUW},         {"exact", Flags::Exact}};

Flags superopt::parseFlag(StringRef name) {
  for (auto [spelling, flag] : names)
    if (spelling == name)
      return flag;
  return Flags::None;
}

std::string superopt::toString(Flags flags) {
  std::string text;
  for (auto [spelling, flag] : names)
    if (hasAny(flags, flag))
      text += (text.empty() ? "" : ",") + spelling.str();
  return text;
}

std::optional<Flags> superopt::getFlags(NamedAttribute property) {
  Attribute value = property.getValue();
  if (auto flags = dyn_cast<arith::FastMathFlagsAttr>(value))
    return static_cast<Flags>(flags.getValue());
  if (auto flags = dyn_cast<arith::IntegerOverflowFlagsAttr>(value)) {
    auto ifSet = [&](arith::IntegerOverflowFlags bit, Flags flag) {
      return bitEnumContainsAny(flags.getValue(), bit) ? flag : Flags::None;
    };
    return ifSet(arith::IntegerOverflowFlags::nsw, Flags::NSW) |
           ifSet(arith::IntegerOverflowFlags::nuw, Flags::NUW);
  }
  if (property.getName() == "isExact" && isa<UnitAttr>(value))
    return Flags::Exact;
  return std::nullopt;
}
