//===- Nesting.h - Text that would overflow the stack of MLIR's parser ----===//

#ifndef SUPEROPT_LIB_EXECUTION_NESTING_H
#define SUPEROPT_LIB_EXECUTION_NESTING_H

#include "mlir/IR/Location.h"

namespace mlir::superopt {

/// Fails with an error if the brackets of `text`, which is MLIR, nest too deep.
/// The parser recurses on them, and has no limit of its own.
LogicalResult checkNesting(StringRef text, StringRef file,
                           MLIRContext *context);

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_EXECUTION_NESTING_H
