//===- Emit.h - An object file and its header -----------------------------===//

#ifndef SUPEROPT_LIB_TOOLS_EMIT_H
#define SUPEROPT_LIB_TOOLS_EMIT_H

#include "RunOptions.h"

namespace mlir::superopt {

/// Refuses what does not go with `--emit-object` or `--emit-header`.
llvm::Error checkEmitOptions(const RunOptions &options);

/// Compiles `source` and writes those files. It runs nothing, and so needs none
/// of the target's hardware.
llvm::Error emitFiles(std::unique_ptr<llvm::MemoryBuffer> source,
                      const RunOptions &options);

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_TOOLS_EMIT_H
