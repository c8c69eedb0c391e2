//===- Twins.h - An elementwise function, at another length or width ------===//

#ifndef SUPEROPT_LIB_EXECUTION_TWINS_H
#define SUPEROPT_LIB_EXECUTION_TWINS_H

#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/Error.h"

namespace mlir::superopt {

/// Whether each element of what `entry` gives depends on only the same element
/// of its arguments, whatever its position.
bool isElementwise(ModuleOp module, StringRef entry);

/// Whether the elementwise `entry` may read its memref argument at `position`
/// before it has overwritten it.
bool readsInitialElements(ModuleOp module, StringRef entry, unsigned position);

/// The text of a module whose elementwise `entry` takes `length` elements, in
/// the last dimension. With `widen`, all its floats are f64.
llvm::Expected<std::string> printTwin(ModuleOp module, StringRef entry,
                                      int64_t length, bool widen = false);

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_EXECUTION_TWINS_H
