//===- Fold.h - The parts of constant folding -----------------------------===//
//
// Upstream's folders are not used: some miscompile, and those of `math` call
// the host's libm.
//
//===----------------------------------------------------------------------===//

#ifndef SUPEROPT_LIB_RULES_FOLD_H
#define SUPEROPT_LIB_RULES_FOLD_H

#include "superopt/Rules/ScalarOps.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

namespace mlir::superopt {

/// An op on machine constants. If the op's signature is `Float` or `Integer`,
/// the operands have the result's type.
struct FoldRequest {
  /// Without the dialect.
  StringRef name;
  SmallVector<TypedAttr, 3> operands;
  Type type;
  unsigned resultIndex = 0;

  bool noSignedWrap = false, noUnsignedWrap = false, exact = false;
  std::optional<uint64_t> predicate;
  llvm::RoundingMode rounding = llvm::RoundingMode::NearestTiesToEven;
};

/// Each gives null if it does not fold. The first takes ops with only integers,
/// and the second the others.
TypedAttr foldIntegerOp(const FoldRequest &request);
TypedAttr foldFloatOp(const FoldRequest &request);

/// The correctly rounded value of the `math` function `name`, in the format of
/// its first argument.
std::optional<APFloat> evaluateFunction(StringRef name,
                                        ArrayRef<APFloat> arguments);

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_RULES_FOLD_H
