//===- Driver.cpp - The CUDA driver, opened at run time -------------------===//

#include "Driver.h"

#include "superopt/Runtime/Error.h"

#include <dlfcn.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cstdio>
#include <cstdlib>

using namespace superopt_rt;

namespace {
/// The errors that the driver's own words leave unclear.
enum Result {
  NotInitialized = 3,
  NoBinaryForGpu = 209,
  UnsupportedPtxVersion = 222,
  IllegalAddress = 700,
  AssertionFailed = 710,
  IllegalInstruction = 715,
  MisalignedAddress = 716,
  LaunchFailed = 719,
};
} // namespace

static std::string formatVersion(int version) {
  return "CUDA " + std::to_string(version / 1000) + "." +
         std::to_string(version % 1000 / 10);
}

/// Fills `driver` in. Returns the reason for a failure, or nothing.
static std::string openDriver(Driver &driver) {
  void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  if (!library)
    return std::string("cannot open the CUDA driver: ") + dlerror();

  driver.process = getpid();
  constexpr int oldestVersion = 12000;
  auto *getVersion =
      reinterpret_cast<int (*)(int *)>(dlsym(library, "cuDriverGetVersion"));
  // The version is 0 in a stub, of which cuInit has more to say.
  if (getVersion && !getVersion(&driver.version) && driver.version &&
      driver.version < oldestVersion)
    return "the driver supports " + formatVersion(driver.version) + ", but " +
           formatVersion(oldestVersion) + " or later is needed";

#define RESOLVE(name, suffix, ...)                                             \
  driver.name =                                                                \
      reinterpret_cast<decltype(driver.name)>(dlsym(library, #name suffix));   \
  if (!driver.name)                                                            \
    return "the CUDA driver lacks " #name;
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
  context = driver->getPrimaryContext(0);
  return context && driver->check(driver->cuCtxSetCurrent(context),
                                  "switch to the GPU")
             ? driver
             : nullptr;
}

Handle Driver::getPrimaryContext(int ordinal) const {
  static std::array<std::atomic<Handle>, 64> known;
  bool isListed = size_t(ordinal) < known.size();
  Handle context = isListed ? known[ordinal].load() : nullptr;
  if (context)
    return context;

  // The reference is never released, as in the CUDA runtime: memory that was
  // allocated in the context must outlive this thread.
  int device = 0;
  std::string action = "create a context on GPU " + std::to_string(ordinal);
  if (!check(cuDeviceGet(&device, ordinal), action.c_str()) ||
      !check(cuDevicePrimaryCtxRetain(&context, device), action.c_str()))
    return nullptr;
  if (isListed)
    known[ordinal] = context;
  return context;
}

static std::string getAdvice(const Driver &driver, int result) {
  switch (result) {
  case NotInitialized:
    return getpid() == driver.process
               ? ""
               : "; CUDA does not survive a fork, so spawn this process";
  case NoBinaryForGpu:
    return "; the code was compiled for another GPU";
  case UnsupportedPtxVersion:
    return "; the driver supports " + formatVersion(driver.version) +
           ", so update it or name an older target";
  case IllegalAddress:
  case AssertionFailed:
  case IllegalInstruction:
  case MisalignedAddress:
  case LaunchFailed:
    return "; after a kernel's fault, CUDA fails until the process ends";
  default:
    return "";
  }
}

std::string Driver::describe(int result) const {
  const char *text = nullptr;
  if (cuGetErrorString(result, &text) || !text)
    text = "unknown error";
  return std::string(text) + " (CUDA error " + std::to_string(result) + ")" +
         getAdvice(*this, result);
}

bool Driver::check(int result, const char *action) const {
  if (result)
    setLastError(std::string("cannot ") + action + ": " + describe(result));
  return !result;
}

void superopt_rt::abortWithLastError() {
  std::fflush(stdout);
  std::fprintf(stderr, "superopt: error: %s\n", superoptGetLastError());
  std::abort();
}
