//===- Flags.h - What an op's flags permit --------------------------------===//

#ifndef SUPEROPT_RULES_FLAGS_H
#define SUPEROPT_RULES_FLAGS_H

#include "mlir/IR/BuiltinAttributes.h"
#include "llvm/ADT/BitmaskEnum.h"

namespace mlir::superopt {

LLVM_ENABLE_BITMASK_ENUMS_IN_NAMESPACE();

/// An op with fewer flags is always a valid way to compute one with more.
enum class Flags : uint16_t {
  None = 0,
  /// These have the bits of `arith::FastMathFlags`.
  Reassoc = 1,
  NNaN = 2,
  NInf = 4,
  NSZ = 8,
  ARcp = 16,
  Contract = 32,
  AFn = 64,
  FastMath = 127,
  /// The flags of integer ops, which only make more results poison.
  NSW = 128,
  NUW = 256,
  Exact = 512,
  Poison = NSW | NUW | Exact,
  LLVM_MARK_AS_BITMASK_ENUM(Exact)
};

inline bool hasAny(Flags flags, Flags wanted) {
  return (flags & wanted) != Flags::None;
}

/// The flag that MLIR spells `name`, or `None`.
Flags parseFlag(StringRef name);
/// The names, separated by commas.
std::string toString(Flags flags);

/// The flags that one property of an op sets; nothing if it is no flag.
std::optional<Flags> getFlags(NamedAttribute property);

} // namespace mlir::superopt

#endif // SUPEROPT_RULES_FLAGS_H
