//===- Cuda.cpp - The GPU and its memory ----------------------------------===//

#include "superopt/Runtime/Cuda.h"

#include "Driver.h"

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
