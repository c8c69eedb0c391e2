//===- Files.h - Writing the files that the user names --------------------===//

#ifndef SUPEROPT_LIB_TOOLS_FILES_H
#define SUPEROPT_LIB_TOOLS_FILES_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/raw_ostream.h"

namespace mlir::superopt {

/// Whether two paths name one file, which need not exist yet.
inline bool isSameFile(StringRef lhs, StringRef rhs) {
  if (lhs.empty() || rhs.empty())
    return false;
  auto getFolder = [](StringRef path) {
    StringRef folder = llvm::sys::path::parent_path(path);
    return folder.empty() ? "." : folder;
  };
  return lhs == rhs || llvm::sys::fs::equivalent(lhs, rhs) ||
         (llvm::sys::path::filename(lhs) == llvm::sys::path::filename(rhs) &&
          llvm::sys::fs::equivalent(getFolder(lhs), getFolder(rhs)));
}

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
