//===- TensorRules.h - The tensor rules that extraction knows by name -----===//

#ifndef SUPEROPT_DIALECT_EQSAT_TRANSFORMS_TENSORRULES_H
#define SUPEROPT_DIALECT_EQSAT_TRANSFORMS_TENSORRULES_H

#include "llvm/ADT/StringRef.h"

namespace mlir::superopt::eqsat {

/// These save operations, but may overflow or cancel where the source does not.
constexpr llvm::StringLiteral reorderProductsRule = "reorder-products",
                              hoistReciprocalRule = "hoist-reciprocal";

/// These save no operation, but may save bytes or launches.
constexpr llvm::StringLiteral scaleResultRule = "scale-result",
                              joinProductsRule = "join-products";

} // namespace mlir::superopt::eqsat

#endif // SUPEROPT_DIALECT_EQSAT_TRANSFORMS_TENSORRULES_H
