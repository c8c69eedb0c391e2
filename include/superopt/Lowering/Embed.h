//===- Embed.h - GPU binaries as constants of the host --------------------===//

#ifndef SUPEROPT_LOWERING_EMBED_H
#define SUPEROPT_LOWERING_EMBED_H

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir::superopt {

/// The name by which host code declares the object of `binary`.
std::string getImageName(gpu::BinaryOp binary);

/// Defines those declarations, and erases the binaries. Upstream's translation
/// to LLVM IR would define them too, but adds constructors that we need not
/// run.
void embedBinaries(ModuleOp module);

} // namespace mlir::superopt

#endif // SUPEROPT_LOWERING_EMBED_H
