//===- MemoryFile.cpp - Files that the workers inherit --------------------===//

#include "MemoryFile.h"
#include "Channel.h"
#include "superopt/Tuner/Tuner.h"

#include "llvm/Support/FileSystem.h"

#include <fcntl.h>
#include <sys/mman.h>

using namespace mlir;
using namespace mlir::superopt;
using llvm::createStringError;
using llvm::Error;
namespace fs = llvm::sys::fs;

llvm::Expected<std::string> superopt::createMemoryFile(StringRef contents) {
  auto fail = [](std::error_code error) {
    return createStringError("cannot make a file in memory: " +
                             error.message());
  };
  int descriptor = memfd_create("superopt", MFD_CLOEXEC);
  if (descriptor < 0)
    return fail(llvm::errnoAsErrorCode());
  llvm::raw_fd_ostream os(descriptor, /*shouldClose=*/true);
  os << contents;
  os.flush();
  if (std::error_code error = os.error()) {
    os.clear_error();
    return fail(error);
  }
  // A worker's lowest descriptors are replaced as it starts.
  int inherited = fcntl(descriptor, F_DUPFD, Channel::workerDescriptor + 1);
  if (inherited < 0)
    return fail(llvm::errnoAsErrorCode());
  return "/proc/self/fd/" + std::to_string(inherited);
}

Error superopt::spoolPipe(std::string &path) {
  // What a shell redirects to these may be a file, but not a worker's.
  bool isDescriptor = path == "-" || path == "/dev/stdin" ||
                      path.starts_with("/dev/fd/") ||
                      path.starts_with("/proc/self/fd/");
  if (!isDescriptor && fs::get_file_type(path) != fs::file_type::fifo_file)
    return Error::success();
  auto contents = llvm::MemoryBuffer::getFileOrSTDIN(path);
  if (!contents)
    return createStringError("cannot read '" + path +
                             "': " + contents.getError().message());
  return createMemoryFile((*contents)->getBuffer()).moveInto(path);
}
