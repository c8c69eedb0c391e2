//===- Cuda.cpp - The GPU and its memory ----------------------------------===//

#include "superopt/Runtime/Cuda.h"

#include "Driver.h"
#include "Memory.h"

#include <algorithm>

using namespace superopt_rt;

constexpr const char *query = "query the GPU";

static DevicePointer toDevicePointer(const void *memory) {
  return reinterpret_cast<DevicePointer>(memory);
}

/// Puts the current device's number in `device`. A context takes long to
/// create, and this needs none.
static const Driver *findDevice(int &device) {
  const Driver *driver = Driver::get();
  Handle context = nullptr;
  bool isFound = driver &&
                 driver->check(driver->cuCtxGetCurrent(&context), query) &&
                 driver->check(context ? driver->cuCtxGetDevice(&device)
                                       : driver->cuDeviceGet(&device, 0),
                               query);
  return isFound ? driver : nullptr;
}

std::optional<std::string> superopt_rt::getDeviceChip() {
  int device = 0, major = 0, minor = 0;
  const Driver *driver = findDevice(device);
  auto get = [&](int &value, int attribute) {
    return driver->check(
        driver->cuDeviceGetAttribute(&value, attribute, device), query);
  };
  if (!driver || !get(major, computeCapabilityMajor) ||
      !get(minor, computeCapabilityMinor))
    return std::nullopt;
  return "sm_" + std::to_string(major * 10 + minor);
}

std::optional<std::string> superopt_rt::getDeviceName() {
  int device = 0;
  char name[256] = {};
  const Driver *driver = findDevice(device);
  if (!driver ||
      !driver->check(driver->cuDeviceGetName(name, sizeof name - 1, device),
                     query))
    return std::nullopt;
  return name;
}

int64_t superoptCountMultiprocessors() {
  const Driver *driver = Driver::getWithContext();
  int device = 0, count = 0;
  if (driver && driver->check(driver->cuCtxGetDevice(&device), query))
    driver->check(
        driver->cuDeviceGetAttribute(&count, multiprocessorCount, device),
        query);
  return count;
}

/// The status of `call(driver)`, which is made in a context.
template <typename Call>
static SuperoptStatus attempt(const char *action, Call call) {
  const Driver *driver = Driver::getWithContext();
  return driver && driver->check(call(*driver), action) ? SUPEROPT_OK
                                                        : SUPEROPT_DEVICE_ERROR;
}

SuperoptStatus superoptEnterDevice(int32_t device, void **previous) {
  const Driver *driver = Driver::get();
  const char *action = "switch to the GPU";
  Handle context = driver ? driver->getPrimaryContext(device) : nullptr;
  bool isEntered = context &&
                   driver->check(driver->cuCtxGetCurrent(previous), action) &&
                   (*previous == context ||
                    driver->check(driver->cuCtxSetCurrent(context), action));
  return isEntered ? SUPEROPT_OK : SUPEROPT_DEVICE_ERROR;
}

void superoptLeaveDevice(void *previous) {
  const Driver *driver = Driver::get();
  Handle current = nullptr;
  if (driver && (driver->cuCtxGetCurrent(&current) || current != previous))
    driver->cuCtxSetCurrent(previous);
}

static void *allocate(size_t bytes, bool isManaged) {
  std::string action =
      "allocate " + std::to_string(bytes) + " bytes on the GPU";
  // The driver refuses to allocate nothing.
  bytes = std::max<size_t>(bytes, 1);
  DevicePointer memory = 0;
  SuperoptStatus status = attempt(action.c_str(), [&](const Driver &driver) {
    return isManaged
               ? driver.cuMemAllocManaged(&memory, bytes, attachToAllStreams)
               : driver.cuMemAlloc(&memory, bytes);
  });
  return status ? nullptr : reinterpret_cast<void *>(memory);
}

void *superoptAllocateOnDevice(int64_t bytes) {
  return allocate(bytes, /*isManaged=*/false);
}

void *superopt_rt::allocateManaged(size_t bytes) {
  return allocate(bytes, /*isManaged=*/true);
}

void superoptFreeOnDevice(void *memory) {
  // A garbage collector may come here while a graph is captured.
  if (const Driver *driver = memory ? Driver::getWithContext() : nullptr) {
    OutsideCapture scope(*driver);
    driver->cuMemFree(toDevicePointer(memory));
  }
}

SuperoptStatus superoptCopyToDevice(void *device, const void *host,
                                    int64_t bytes, void *stream) {
  return attempt("copy to the GPU", [&](const Driver &driver) {
    return bytes ? driver.cuMemcpyHtoDAsync(toDevicePointer(device), host,
                                            bytes, stream)
                 : 0;
  });
}

SuperoptStatus superoptCopyToHost(void *host, const void *device, int64_t bytes,
                                  void *stream) {
  return attempt("copy from the GPU", [&](const Driver &driver) {
    return bytes ? driver.cuMemcpyDtoHAsync(host, toDevicePointer(device),
                                            bytes, stream)
                 : 0;
  });
}

SuperoptStatus superoptSynchronizeStream(void *stream) {
  return attempt("finish the GPU's work", [&](const Driver &driver) {
    return driver.cuStreamSynchronize(stream);
  });
}

bool superopt_rt::synchronizeDevice() {
  return !attempt("finish the GPU's work", [](const Driver &driver) {
    return driver.cuCtxSynchronize();
  });
}
