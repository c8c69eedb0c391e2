//===- TextFile.h - Reading a file of rules or costs ----------------------===//

#ifndef SUPEROPT_SUPPORT_TEXTFILE_H
#define SUPEROPT_SUPPORT_TEXTFILE_H

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"

namespace mlir::superopt {

/// An error gives the cause alone, for the caller to put after the path.
inline llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
readTextFile(llvm::StringRef path) {
  llvm::sys::fs::file_status status;
  if (std::error_code error = llvm::sys::fs::status(path, status))
    return llvm::errorCodeToError(error);
  // Each pass reads the file anew, and a pipe would be empty for the second.
  if (!is_regular_file(status))
    return llvm::createStringError("it is not a regular file");
  if (status.getSize() > 1 << 20)
    return llvm::createStringError("it is larger than 1 MiB");
  auto buffer = llvm::MemoryBuffer::getFile(path);
  if (!buffer)
    return llvm::errorCodeToError(buffer.getError());
  llvm::StringRef text = (*buffer)->getBuffer();
  if (llvm::hasUTF16ByteOrderMark({text.data(), text.size()}))
    return llvm::createStringError("it is UTF-16; save it as UTF-8");
  // A comment would run on over the lines after it.
  for (llvm::StringRef line : llvm::split(text, '\n'))
    if (line.trim('\r').contains('\r'))
      return llvm::createStringError(
          "a line ends in CR alone; save it with LF or CRLF");
  return std::move(*buffer);
}

} // namespace mlir::superopt

#endif // SUPEROPT_SUPPORT_TEXTFILE_H
