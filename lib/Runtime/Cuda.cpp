//===- Cuda.cpp - The GPU and its memory ----------------------------------===//

#include "superopt/Runtime/Cuda.h"

#include "Driver.h"

#include <algorithm>

using namespace superopt_rt;

static DevicePointer toDevicePointer(const void *memory) {
  return reinterpret_cast<DevicePointer>(memory);
}

std::optional<std::string> superopt_rt::getDeviceChip() {
  // A context takes long to create, and this question needs none.
  const Driver *driver = Driver::get();
  if (!driver)
    return std::nullopt;
  auto check = [&](int result) {
    return driver->check(result, "query the GPU");
  };
  Handle context = nullptr;
  int device = 0, major = 0, minor = 0;
  if (!check(driver->cuCtxGetCurrent(&context)) ||
      !check(context ? driver->cuCtxGetDevice(&device)
                     : driver->cuDeviceGet(&device, 0)) ||
      !check(driver->cuDeviceGetAttribute(&major, computeCapabilityMajor,
                                          device)) ||
      !check(
          driver->cuDeviceGetAttribute(&minor, computeCapabilityMinor, device)))
    return std::nullopt;
  return "sm_" + std::to_string(major * 10 + minor);
}

int64_t superoptCountMultiprocessors() {
  const Driver *driver = Driver::getWithContext();
  const char *action = "query the GPU";
  int device = 0, count = 0;
  if (driver && driver->check(driver->cuCtxGetDevice(&device), action))
    driver->check(
        driver->cuDeviceGetAttribute(&count, multiprocessorCount, device),
        action);
  return count;
}

void DeviceDeleter::operator()(void *memory) const {
  if (const Driver *driver = Driver::getWithContext())
    driver->cuMemFree(toDevicePointer(memory));
}

DeviceMemory superopt_rt::allocateOnDevice(size_t bytes) {
  const Driver *driver = Driver::getWithContext();
  std::string action =
      "allocate " + std::to_string(bytes) + " bytes on the GPU";
  DevicePointer memory = 0;
  // The driver refuses to allocate nothing.
  if (!driver ||
      !driver->check(driver->cuMemAlloc(&memory, std::max<size_t>(bytes, 1)),
                     action.c_str()))
    return nullptr;
  return DeviceMemory(reinterpret_cast<void *>(memory));
}

bool superopt_rt::copyToDevice(void *device, const void *host, size_t bytes) {
  if (!bytes)
    return true;
  const Driver *driver = Driver::getWithContext();
  return driver && driver->check(driver->cuMemcpyHtoD(toDevicePointer(device),
                                                      host, bytes),
                                 "copy to the GPU");
}

bool superopt_rt::copyToHost(void *host, const void *device, size_t bytes) {
  if (!bytes)
    return true;
  const Driver *driver = Driver::getWithContext();
  return driver && driver->check(driver->cuMemcpyDtoH(
                                     host, toDevicePointer(device), bytes),
                                 "copy from the GPU");
}

bool superopt_rt::synchronizeDevice() {
  const Driver *driver = Driver::getWithContext();
  return driver &&
         driver->check(driver->cuCtxSynchronize(), "finish the GPU's work");
}
