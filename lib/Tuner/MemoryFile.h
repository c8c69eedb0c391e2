//===- MemoryFile.h - Files that the workers inherit ----------------------===//

#ifndef SUPEROPT_LIB_TUNER_MEMORYFILE_H
#define SUPEROPT_LIB_TUNER_MEMORYFILE_H

#include "llvm/Support/Error.h"

namespace mlir::superopt {

/// Returns a path at which this process and its later children can read
/// `contents`. The file is in no folder, so it ends with them, however they do.
llvm::Expected<std::string> createMemoryFile(llvm::StringRef contents);

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_TUNER_MEMORYFILE_H
