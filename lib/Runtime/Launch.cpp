//===- Launch.cpp - Loading and launching GPU kernels ---------------------===//
//
// A kernel is loaded as a CUDA library, which belongs to no context: the driver
// places it in each context that launches it.
//
//===----------------------------------------------------------------------===//

#include "Driver.h"

#include "superopt/Runtime/Error.h"

#include <atomic>
#include <map>
#include <memory>
#include <mutex>

using namespace superopt_rt;

namespace {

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

  std::mutex mutex;
  /// For each device, the dynamic shared memory that the kernel has asked for.
  std::map<int, uint32_t> sharedBytes;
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

/// A kernel must opt in, on each device, to more than 48 KB of shared memory,
/// its static part included, and to clusters of more than 8 blocks.
static int raiseLimits(const Driver &driver, LoadedKernel &loaded,
                       uint32_t sharedBytes, uint32_t clusterSize) {
  bool isLargeCluster = clusterSize > 8;
  if (!sharedBytes && !isLargeCluster)
    return 0;
  int device = 0;
  int result = driver.cuCtxGetDevice(&device);
  if (!result && isLargeCluster)
    result = driver.cuKernelSetAttribute(largeClustersAllowed, 1, loaded.kernel,
                                         device);
  std::lock_guard lock(loaded.mutex);
  uint32_t &allowed = loaded.sharedBytes[device];
  if (result || sharedBytes <= allowed)
    return result;
  result = driver.cuKernelSetAttribute(maxDynamicSharedBytes, sharedBytes,
                                       loaded.kernel, device);
  if (!result)
    allowed = sharedBytes;
  return result;
}

SuperoptStatus superoptLaunch(const SuperoptContext *context,
                              SuperoptKernel *kernel,
                              const SuperoptGeometry *geometry,
                              void **parameters) {
  const auto &[grid, block, cluster, sharedBytes] = *geometry;
  if (!grid[0] || !grid[1] || !grid[2])
    return SUPEROPT_OK;
  const Driver *driver = Driver::getWithContext();
  LoadedKernel *loaded = driver ? getOrLoad(*driver, *kernel) : nullptr;
  if (!loaded)
    return SUPEROPT_DEVICE_ERROR;

  uint32_t clusterSize = cluster[0] * cluster[1] * cluster[2];
  LaunchAttribute attribute{clusterDimensions,
                            {cluster[0], cluster[1], cluster[2]}};
  LaunchConfig config{{grid[0], grid[1], grid[2]},
                      {block[0], block[1], block[2]},
                      sharedBytes,
                      context ? context->stream : nullptr,
                      &attribute,
                      /*numAttributes=*/clusterSize > 1};

  int result = raiseLimits(*driver, *loaded, sharedBytes, clusterSize);
  if (!result)
    result = driver->cuLaunchKernelEx(&config, loaded->kernel, parameters,
                                      /*extra=*/nullptr);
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
