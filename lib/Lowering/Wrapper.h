//===- Wrapper.h - Entries with the source's signature --------------------===//

#ifndef SUPEROPT_LIB_LOWERING_WRAPPER_H
#define SUPEROPT_LIB_LOWERING_WRAPPER_H

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::superopt {

/// Adds a function `name` that takes and returns what the source of `entry`
/// did, with memrefs for tensors. `entry` is not lowered yet, but the wrapper
/// calls it and its companions by their C signatures.
LogicalResult createWrapper(func::FuncOp entry, StringRef name,
                            SymbolTable &symbols);

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_LOWERING_WRAPPER_H
