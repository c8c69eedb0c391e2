//===- Files.h - Writing the files that the user names --------------------===//

#ifndef SUPEROPT_LIB_TOOLS_FILES_H
#define SUPEROPT_LIB_TOOLS_FILES_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/raw_ostream.h"

namespace mlir::superopt {

inline llvm::Error writeFile(StringRef path,
                             function_ref<void(raw_ostream &)> write) {
  std::error_code error;
  llvm::raw_fd_ostream os(path, error);
  if (!error) {
    write(os);
    os.flush();
    error = os.error();
    os.clear_error();
  }
  if (error)
    return llvm::createStringError("cannot write '" + path +
                                   "': " + error.message());
  return llvm::Error::success();
}

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_TOOLS_FILES_H
