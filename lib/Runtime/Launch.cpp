//===- Launch.cpp - Loading and launching GPU kernels ---------------------===//

#include "Launch.h"

#include "superopt/Runtime/Error.h"

#include <atomic>
#include <memory>

using namespace superopt_rt;

/// A kernel must opt in, on each device, to more than 48 KB of shared memory,
/// its static part included, and to clusters of more than 8 blocks.
int Kernel::raiseLimits(const Driver &driver, uint32_t sharedBytes,
                        uint32_t clusterSize) {
  bool isLargeCluster = clusterSize > 8;
  if (!sharedBytes && !isLargeCluster)
    return 0;
  int device = 0;
  int result = driver.cuCtxGetDevice(&device);
  if (!result && isLargeCluster)
    result =
        driver.cuKernelSetAttribute(largeClustersAllowed, 1, handle, device);
  std::lock_guard lock(mutex);
  uint32_t &allowed = allowedSharedBytes[device];
  if (result || sharedBytes <= allowed)
    return result;
  result = driver.cuKernelSetAttribute(maxDynamicSharedBytes, sharedBytes,
                                       handle, device);
  if (!result)
    allowed = sharedBytes;
  return result;
}

SuperoptStatus Kernel::launch(const Driver &driver,
                              const SuperoptGeometry &geometry, Handle stream,
                              void **parameters) {
  const auto &[grid, block, cluster, sharedBytes] = geometry;
  uint32_t clusterSize = cluster[0] * cluster[1] * cluster[2];
  LaunchAttribute attribute{clusterDimensions,
                            {cluster[0], cluster[1], cluster[2]}};
  LaunchConfig config{{grid[0], grid[1], grid[2]},
                      {block[0], block[1], block[2]},
                      sharedBytes,
                      stream,
                      &attribute,
                      /*numAttributes=*/clusterSize > 1};

  int result = raiseLimits(driver, sharedBytes, clusterSize);
  if (!result)
    result = driver.cuLaunchKernelEx(&config, handle, parameters,
                                     /*extra=*/nullptr);
  if (!result)
    return SUPEROPT_OK;
  setLastError("cannot launch the kernel '" + name +
               "': " + driver.describe(result));
  return SUPEROPT_DEVICE_ERROR;
}

Image::~Image() {
  if (!library)
    return;
  const Driver &driver = *Driver::get();
  OutsideCapture scope(driver);
  driver.cuLibraryUnload(library);
}

Kernel *Image::getKernel(const Driver &driver, const char *name) {
  std::lock_guard lock(mutex);
  if (auto known = kernels.find(name); known != kernels.end())
    return &known->second;

  OutsideCapture scope(driver);
  int result = 0;
  if (!library) {
    // The driver replaces the log's size with the bytes that it wrote.
    values[0] = log;
    values[1] = reinterpret_cast<void *>(sizeof(log) - 1);
    result = driver.cuLibraryLoadData(&library, code, options, values, 2,
                                      nullptr, nullptr, 0);
    if (result)
      library = nullptr;
  }
  Handle kernel = nullptr, function = nullptr;
  if (!result)
    result = driver.cuLibraryGetKernel(&kernel, library, name);
  // Forces compilation, so that its errors come with their log.
  if (!result)
    result = driver.cuKernelGetFunction(&function, kernel);
  if (!result)
    return &kernels.try_emplace(name, kernel, name).first->second;

  std::string message = std::string("cannot load the kernel '") + name +
                        "': " + driver.describe(result);
  if (log[0])
    message.append(": ").append(log);
  setLastError(std::move(message));
  return nullptr;
}

namespace {
/// The handle of a `SuperoptKernel`.
struct Loaded {
  explicit Loaded(const void *code) : image(code) {}

  Image image;
  Kernel *kernel = nullptr;
};
} // namespace

static Loaded *getOrLoad(const Driver &driver, SuperoptKernel &kernel) {
  std::atomic_ref handle(kernel.handle);
  if (!handle.load(std::memory_order_acquire)) {
    static std::mutex mutex;
    std::lock_guard lock(mutex);
    if (!handle.load()) {
      auto loaded = std::make_unique<Loaded>(kernel.image);
      loaded->kernel = loaded->image.getKernel(driver, kernel.name);
      if (loaded->kernel)
        handle.store(loaded.release());
    }
  }
  return static_cast<Loaded *>(handle.load(std::memory_order_acquire));
}

SuperoptStatus superoptLaunch(const SuperoptContext *context,
                              SuperoptKernel *kernel,
                              const SuperoptGeometry *geometry,
                              void **parameters) {
  if (!geometry->grid[0] || !geometry->grid[1] || !geometry->grid[2])
    return SUPEROPT_OK;
  const Driver *driver = Driver::getWithContext();
  Loaded *loaded = driver ? getOrLoad(*driver, *kernel) : nullptr;
  if (!loaded)
    return SUPEROPT_DEVICE_ERROR;
  return loaded->kernel->launch(
      *driver, *geometry, context ? context->stream : nullptr, parameters);
}

void superoptUnloadKernel(SuperoptKernel *kernel) {
  delete static_cast<Loaded *>(
      std::atomic_ref(kernel->handle).exchange(nullptr));
}
