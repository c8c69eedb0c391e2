//===- Externals.h - What compiled code may call --------------------------===//

#ifndef SUPEROPT_LIB_EXECUTION_EXTERNALS_H
#define SUPEROPT_LIB_EXECUTION_EXTERNALS_H

#include "mlir/Support/LLVM.h"

namespace mlir::superopt {

/// The address of a symbol of our runtime, the C library (with its scalar and
/// vector math) or the compiler's support library. Otherwise null: what else
/// the process happens to have loaded must not change a program's meaning.
void *findExternal(StringRef name);

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_EXECUTION_EXTERNALS_H
