//===- ExternalCalls.h - Calls that leave the module ----------------------===//

#ifndef SUPEROPT_SUPPORT_EXTERNALCALLS_H
#define SUPEROPT_SUPPORT_EXTERNALCALLS_H

#include "mlir/Support/LLVM.h"

namespace mlir::superopt {

/// On a function between `superopt-inline` and `convert-rvsdg-to-scf`: those of
/// its callees that have no body, as the keys of a dictionary. A pass on one
/// function cannot look at the others.
constexpr StringLiteral externalsAttrName = "superopt.externals";

} // namespace mlir::superopt

#endif // SUPEROPT_SUPPORT_EXTERNALCALLS_H
