//===- IntegerFacts.h - Known bits and ranges -----------------------------===//

#ifndef SUPEROPT_RULES_INTEGERFACTS_H
#define SUPEROPT_RULES_INTEGERFACTS_H

#include "superopt/Rules/ScalarOps.h"

#include "llvm/IR/ConstantRange.h"
#include "llvm/Support/KnownBits.h"

namespace mlir::superopt {

/// What holds for every element of an integer value, wherever it is computed.
/// No fact rests on a flag, so the facts outlive the flags.
struct IntegerFacts {
  /// Nothing is known.
  explicit IntegerFacts(unsigned width)
      : bits(width), range(width, /*isFullSet=*/true) {}
  explicit IntegerFacts(const APInt &value)
      : bits(llvm::KnownBits::makeConstant(value)), range(value) {}
  /// Each sharpens the other. If they admit no value, nothing is known.
  IntegerFacts(const llvm::KnownBits &known, const llvm::ConstantRange &within);

  /// Adds what `other` knows, and returns whether that was anything new.
  bool refine(const IntegerFacts &other);

  llvm::KnownBits bits;
  llvm::ConstantRange range;
};

/// The facts about result `resultIndex`, of `width` bits, of an op on integers.
IntegerFacts inferFacts(const ScalarOp &op,
                        ArrayRef<const IntegerFacts *> operands,
                        DictionaryAttr properties, unsigned width,
                        unsigned resultIndex = 0);

} // namespace mlir::superopt

#endif // SUPEROPT_RULES_INTEGERFACTS_H
