//===- Error.cpp - The calling thread's last error ------------------------===//

#include "superopt/Runtime/Error.h"

#include "PerThread.h"

using namespace superopt_rt;

namespace {
struct LastError {
  std::string text;
};
} // namespace

/// libSuperopt.so and libSuperoptRuntime.so both hold the runtime. In a process
/// that links both, the loader binds all uses of this to one of them. As a weak
/// function it is never inlined, which would bypass that.
extern "C" [[gnu::weak]] std::string *superoptInternalGetErrorText() {
  return &getPerThread<LastError>().text;
}

void superopt_rt::setLastError(std::string message) {
  *superoptInternalGetErrorText() = std::move(message);
}

const char *superoptGetLastError() {
  return superoptInternalGetErrorText()->c_str();
}

const char *superoptExplainStatus(SuperoptStatus status) {
  switch (status) {
  case SUPEROPT_OK:
    return "no error";
  case SUPEROPT_SHAPE_MISMATCH:
    return "the sizes of the arguments and results do not fit the function";
  case SUPEROPT_LAYOUT_MISMATCH:
    return "a buffer does not have the strides or the offset of a memref's "
           "type";
  case SUPEROPT_WORKSPACE_TOO_SMALL:
    return "the workspace is smaller than the function needs";
  case SUPEROPT_DEVICE_ERROR:
    return superoptGetLastError();
  default:
    return "an unknown status";
  }
}
