//===- Launch.cpp - Loading and launching GPU kernels ---------------------===//
//
// A kernel is loaded as a CUDA library, which belongs to no context: the driver
// places it in each context that launches it.
//
//===----------------------------------------------------------------------===//

#include "Driver.h"

#include "superopt/Runtime/Error.h"

#include <atomic>
#include <memory>
#include <mutex>

using namespace superopt_rt;

namespace {

/// Loading is no work on a stream, so it may go on while a graph is captured.
/// In this scope the driver does not take it for a breach of the capture.
class OutsideCapture {
public:
  explicit OutsideCapture(const Driver &driver) : driver(driver) {
    driver.cuThreadExchangeStreamCaptureMode(&mode);
  }
  ~OutsideCapture() { driver.cuThreadExchangeStreamCaptureMode(&mode); }

private:
  const Driver &driver;
  int mode = captureRelaxed;
};

struct LoadedKernel {
  explicit LoadedKernel(const Driver &driver) : driver(driver) {}
  ~LoadedKernel() {
    OutsideCapture scope(driver);
    if (library)
      driver.cuLibraryUnload(library);
  }

  const Driver &driver;
  Handle library = nullptr, kernel = nullptr;
  // The driver compiles PTX lazily, so the options live as long as the library.
  char log[4096] = {};
  int options[2] = {jitErrorLog, jitErrorLogBytes};
  void *values[2] = {log, reinterpret_cast<void *>(sizeof(log) - 1)};
};

} // namespace

static std::unique_ptr<LoadedKernel> load(const Driver &driver,
                                          const SuperoptKernel &kernel) {
  OutsideCapture scope(driver);
  auto loaded = std::make_unique<LoadedKernel>(driver);
  int result =
      driver.cuLibraryLoadData(&loaded->library, kernel.image, loaded->options,
                               loaded->values, 2, nullptr, nullptr, 0);
  if (!result)
    result = driver.cuLibraryGetKernel(&loaded->kernel, loaded->library,
                                       kernel.name);
  // Forces compilation, so that its errors come with their log.
  Handle function = nullptr;
  if (!result)
    result = driver.cuKernelGetFunction(&function, loaded->kernel);
  if (!result)
    return loaded;

  std::string message = std::string("cannot load the kernel '") + kernel.name +
                        "': " + driver.describe(result);
  if (loaded->log[0])
    message.append(": ").append(loaded->log);
  setLastError(std::move(message));
  return nullptr;
}

static LoadedKernel *getOrLoad(const Driver &driver, SuperoptKernel &kernel) {
  std::atomic_ref handle(kernel.handle);
  if (!handle.load(std::memory_order_acquire)) {
    static std::mutex mutex;
    std::lock_guard lock(mutex);
    if (!handle.load())
      handle.store(load(driver, kernel).release());
  }
  return static_cast<LoadedKernel *>(handle.load(std::memory_order_acquire));
}

SuperoptStatus superoptLaunch(const SuperoptContext *context,
                              SuperoptKernel *kernel, const uint32_t *geometry,
                              uint32_t sharedBytes, void **parameters) {
  if (!geometry[0] || !geometry[1] || !geometry[2])
    return SUPEROPT_OK;
  const Driver *driver = Driver::getWithContext();
  LoadedKernel *loaded = driver ? getOrLoad(*driver, *kernel) : nullptr;
  if (!loaded)
    return SUPEROPT_DEVICE_ERROR;

  int result = 0;
  // A kernel must opt in to more shared memory than this, on each device.
  constexpr uint32_t defaultSharedBytes = 48 * 1024;
  if (sharedBytes > defaultSharedBytes) {
    int device = 0;
    result = driver->cuCtxGetDevice(&device);
    if (!result)
      result = driver->cuKernelSetAttribute(maxDynamicSharedBytes, sharedBytes,
                                            loaded->kernel, device);
  }
  if (!result)
    result = driver->cuLaunchKernel(
        loaded->kernel, geometry[0], geometry[1], geometry[2], geometry[3],
        geometry[4], geometry[5], sharedBytes,
        context ? context->stream : nullptr, parameters, /*extra=*/nullptr);
  if (!result)
    return SUPEROPT_OK;
  setLastError(std::string("cannot launch the kernel '") + kernel->name +
               "': " + driver->describe(result));
  return SUPEROPT_DEVICE_ERROR;
}

void superoptUnloadKernel(SuperoptKernel *kernel) {
  delete static_cast<LoadedKernel *>(
      std::atomic_ref(kernel->handle).exchange(nullptr));
}
