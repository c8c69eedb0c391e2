//===- Launch.h - Loading and launching GPU kernels -----------------------===//

#ifndef SUPEROPT_LIB_RUNTIME_LAUNCH_H
#define SUPEROPT_LIB_RUNTIME_LAUNCH_H

#include "Driver.h"

#include "superopt-c/Runtime.h"

#include <map>
#include <mutex>

namespace superopt_rt {

class Kernel {
public:
  Kernel(Handle handle, const char *name) : handle(handle), name(name) {}

  SuperoptStatus launch(const Driver &driver, const SuperoptGeometry &geometry,
                        Handle stream, void **parameters);

private:
  int raiseLimits(const Driver &driver, uint32_t sharedBytes,
                  uint32_t clusterSize);

  Handle handle;
  std::string name;
  std::mutex mutex;
  /// For each device, the dynamic shared memory that the kernel has asked for.
  std::map<int, uint32_t> allowedSharedBytes;
};

/// PTX or a cubin. It is loaded as a CUDA library, which belongs to no context:
/// the driver places it in each context that launches one of its kernels.
class Image {
public:
  /// Does not touch the driver. `code` must outlive the image.
  explicit Image(const void *code) : code(code) {}
  ~Image();

  /// Loads what is needed. Null, with the last error set, after a failure.
  Kernel *getKernel(const Driver &driver, const char *name);

private:
  const void *code;
  std::mutex mutex;
  Handle library = nullptr;
  std::map<std::string, Kernel, std::less<>> kernels;
  // The driver compiles PTX lazily, so the options live as long as the library.
  char log[4096] = {};
  int options[2] = {jitErrorLog, jitErrorLogBytes};
  void *values[2] = {};
};

} // namespace superopt_rt

#endif // SUPEROPT_LIB_RUNTIME_LAUNCH_H
