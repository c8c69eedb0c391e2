//===- Driver.cpp - The CUDA driver, opened at run time -------------------===//

#include "Driver.h"

#include "superopt/Runtime/Error.h"

#include <dlfcn.h>

using namespace superopt_rt;

/// Fills `driver` in. Returns the reason for a failure, or nothing.
static std::string openDriver(Driver &driver) {
  void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  if (!library)
    return std::string("cannot open the CUDA driver: ") + dlerror();

#define RESOLVE(name, suffix, ...)                                             \
  driver.name =                                                                \
      reinterpret_cast<decltype(driver.name)>(dlsym(library, #name suffix));   \
  if (!driver.name)                                                            \
    return "the driver is older than CUDA 12: it lacks " #name;
  SUPEROPT_DRIVER_FUNCTIONS(RESOLVE)
#undef RESOLVE

  int result = driver.cuInit(0);
  return result ? driver.describe(result) : "";
}

const Driver *Driver::get() {
  static Driver driver;
  // Never destroyed, since a program may be unloaded while the process exits.
  static const auto &failure = *new std::string(openDriver(driver));
  if (failure.empty())
    return &driver;
  setLastError("no GPU is available: " + failure);
  return nullptr;
}

const Driver *Driver::getWithContext() {
  const Driver *driver = get();
  Handle context = nullptr;
  if (!driver || !driver->check(driver->cuCtxGetCurrent(&context),
                                "get the current CUDA context"))
    return nullptr;
  if (context)
    return driver;

  // The reference is never released, as in the CUDA runtime: memory that was
  // allocated in the context must outlive this thread.
  int device = 0;
  const char *action = "create a CUDA context";
  bool succeeded =
      driver->check(driver->cuDeviceGet(&device, 0), action) &&
      driver->check(driver->cuDevicePrimaryCtxRetain(&context, device),
                    action) &&
      driver->check(driver->cuCtxSetCurrent(context), action);
  return succeeded ? driver : nullptr;
}

std::string Driver::describe(int result) const {
  const char *text = nullptr;
  if (cuGetErrorString(result, &text) || !text)
    text = "unknown error";
  return std::string(text) + " (CUDA error " + std::to_string(result) + ")";
}

bool Driver::check(int result, const char *action) const {
  if (result)
    setLastError(std::string("cannot ") + action + ": " + describe(result));
  return !result;
}
