//===- MockCuda.cpp - A stand-in for the CUDA driver ----------------------===//

#include "MockCuda.h"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>
#include <utility>

namespace mock_cuda {
std::atomic<int> librariesLoaded, liveObjects;
static char primaryContexts[2];
void *const primaryContext = primaryContexts;
thread_local void *currentContext;
thread_local Launch lastLaunch;
} // namespace mock_cuda

using namespace mock_cuda;

namespace {

enum Result : int {
  Success = 0,
  InvalidValue = 1,
  OutOfMemory = 2,
  NotInitialized = 3,
  InvalidDevice = 101,
  InvalidContext = 201,
  InvalidPtx = 218,
  NotFound = 500,
  CaptureUnsupported = 900
};

/// A library, which also stands for its kernels.
struct Library {
  std::string ptx;
  char *log = nullptr;
  size_t logBytes = 0;
  unsigned maxSharedBytes = 48 * 1024, maxClusterSize = 8;
};

/// A stream, an event or a graph.
struct Timeline {
  /// The kernels that it has seen.
  long kernels = 0;
  Timeline *capture = nullptr;
};

struct LaunchAttribute {
  int id, padding;
  unsigned value[16];
};

struct LaunchConfig {
  /// The grid, the block and the shared memory.
  unsigned sizes[7];
  Timeline *stream;
  const LaunchAttribute *attributes;
  unsigned numAttributes;
};

constexpr int relaxedMode = 2;
thread_local int captureMode = 0;
thread_local bool capturing = false;

template <typename T>
Result give(T *place, T value) {
  *place = value;
  return Success;
}
template <typename T>
Result create(T **place, T value = {}) {
  ++liveObjects;
  return give(place, new T(value));
}
template <typename T>
Result destroy(T *object) {
  --liveObjects;
  delete object;
  return Success;
}
Result needContext() { return currentContext ? Success : InvalidContext; }

std::atomic<long> launches;
std::atomic<int> initializedIn;

int getDevice(void *context) { return context == primaryContexts + 1; }

int getSetting(const char *name, int fallback) {
  const char *text = std::getenv(name);
  return text ? std::atoi(text) : fallback;
}

/// The failure that MOCK_CUDA_FAIL or a fork has in store for `function`.
Result getFault(std::string_view function) {
  if (initializedIn && initializedIn != getpid())
    return NotInitialized;
  const char *fault = std::getenv("MOCK_CUDA_FAIL");
  if (!fault || std::string_view(fault, std::strcspn(fault, ":")) != function)
    return Success;
  return Result(std::atoi(fault + function.size() + 1));
}

#define MAY_FAIL                                                               \
  if (Result fault = getFault(__func__))                                       \
  return fault

template <typename... Values>
void trace(const char *format, Values... values) {
  if (std::getenv("MOCK_CUDA_TRACE"))
    std::printf(format, values...);
}

/// Null for the default streams, and for small numbers that a test makes up.
Timeline *getOwn(void *stream) {
  return reinterpret_cast<uintptr_t>(stream) < 65536
             ? nullptr
             : static_cast<Timeline *>(stream);
}

template <typename T>
Result fill(T *to, T value, size_t count) {
  std::fill_n(to, count, value);
  return needContext();
}

} // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

int mockCountLiveObjects() { return liveObjects; }
long mockCountLaunches() { return launches; }
void *mockGetLastStream() { return lastLaunch.stream; }
int mockGetLastDevice() { return getDevice(lastLaunch.context); }

Result cuInit(unsigned flags) {
  MAY_FAIL;
  initializedIn = getpid();
  return flags ? InvalidValue : Success;
}
Result cuDriverGetVersion(int *version) {
  return give(version, getSetting("MOCK_CUDA_VERSION", 12040));
}
Result cuGetErrorString(Result error, const char **text) {
  return give<const char *>(text, error == OutOfMemory ? "out of memory"
                                                       : "mock failure");
}
Result cuDeviceGet(int *device, int ordinal) {
  MAY_FAIL;
  return ordinal == 0 || ordinal == 1 ? give(device, ordinal) : InvalidDevice;
}
Result cuDeviceGetName(char *name, int length, int) {
  std::snprintf(name, length, "Mock GPU");
  return Result();
}
Result cuDeviceGetAttribute(int *value, int attribute, int) {
  if (attribute == 16)
    return give(value, 132);
  if (attribute != 75 && attribute != 76)
    return InvalidValue;
  int chip = getSetting("MOCK_CUDA_CHIP", 90);
  return give(value, attribute == 75 ? chip / 10 : chip % 10);
}

Result cuDevicePrimaryCtxRetain(void **context, int device) {
  MAY_FAIL;
  return give<void *>(context, primaryContexts + device);
}
Result cuCtxGetCurrent(void **context) {
  MAY_FAIL;
  return give(context, currentContext);
}
Result cuCtxSetCurrent(void *context) { return give(&currentContext, context); }
Result cuCtxGetDevice(int *device) {
  *device = getDevice(currentContext);
  return needContext();
}
Result cuCtxGetId(void *, unsigned long long *id) {
  *id = reinterpret_cast<unsigned long long>(currentContext);
  return needContext();
}
Result cuCtxSynchronize() {
  MAY_FAIL;
  return needContext();
}

Result cuMemAlloc_v2(void **memory, size_t bytes) {
  MAY_FAIL;
  if (!bytes)
    return InvalidValue;
  if (capturing && captureMode != relaxedMode)
    return CaptureUnsupported;
  if (bytes > 1 << 30 || posix_memalign(memory, 256, bytes))
    return OutOfMemory;
  ++liveObjects;
  return needContext();
}
Result cuMemAllocManaged(void **memory, size_t bytes, unsigned flags) {
  MAY_FAIL;
  trace("allocate %zu managed bytes\n", bytes);
  return flags == 1 ? cuMemAlloc_v2(memory, bytes) : InvalidValue;
}
Result cuMemFree_v2(void *memory) {
  if (capturing && captureMode != relaxedMode)
    return CaptureUnsupported;
  --liveObjects;
  std::free(memory);
  return needContext();
}
Result cuMemHostRegister_v2(void *memory, size_t bytes, unsigned) {
  trace("register %zu bytes\n", bytes);
  return memory && bytes ? needContext() : InvalidValue;
}
Result cuMemHostUnregister(void *) {
  trace("%s\n", "unregister");
  return needContext();
}
Result cuMemsetD16Async(uint16_t *to, uint16_t value, size_t count, void *) {
  return fill(to, value, count);
}
Result cuMemsetD32Async(uint32_t *to, uint32_t value, size_t count, void *) {
  return fill(to, value, count);
}
Result cuMemcpyAsync(void *to, const void *from, size_t bytes, void *stream) {
  if (Timeline *own = getOwn(stream); own && own->capture)
    return CaptureUnsupported;
  std::memcpy(to, from, bytes);
  return needContext();
}
Result cuMemcpyHtoDAsync_v2(void *to, const void *from, size_t bytes,
                            void *stream) {
  MAY_FAIL;
  return cuMemcpyAsync(to, from, bytes, stream);
}
Result cuMemcpyDtoHAsync_v2(void *to, const void *from, size_t bytes,
                            void *stream) {
  MAY_FAIL;
  return cuMemcpyAsync(to, from, bytes, stream);
}

Result cuLibraryLoadData(Library **place, const char *image, int *options,
                         void **values, unsigned numOptions, int *, void **,
                         unsigned) {
  MAY_FAIL;
  if (capturing && captureMode != relaxedMode)
    return CaptureUnsupported;
  Library library{image};
  for (unsigned i = 0; i < numOptions; ++i) {
    if (options[i] == 5)
      library.log = static_cast<char *>(values[i]);
    if (options[i] == 6)
      library.logBytes = reinterpret_cast<size_t>(values[i]);
  }
  ++librariesLoaded;
  return create(place, library);
}
Result cuLibraryGetKernel(Library **kernel, Library *library,
                          const char *name) {
  if (library->ptx.find(std::string(".entry ") + name) == std::string::npos)
    return NotFound;
  return give(kernel, library);
}
Result cuKernelGetFunction(void **function, Library *kernel) {
  MAY_FAIL;
  if (kernel->ptx.find(".version") != std::string::npos)
    return needContext();
  std::snprintf(kernel->log, kernel->logBytes, "line 1: missing .version");
  return InvalidPtx;
}
Result cuKernelSetAttribute(int attribute, unsigned value, Library *kernel,
                            int) {
  if (attribute == 14)
    return give(&kernel->maxClusterSize, value ? 16u : 8u);
  return attribute == 8 ? give(&kernel->maxSharedBytes, value) : InvalidValue;
}
Result cuLibraryUnload(Library *library) { return destroy(library); }

Result cuLaunchKernelEx(const LaunchConfig *config, Library *kernel,
                        void **parameters, void **) {
  MAY_FAIL;
  const auto &[sizes, stream, attributes, numAttributes] = *config;
  if (!sizes[0] || !sizes[1] || !sizes[2] ||
      sizes[3] * sizes[4] * sizes[5] > 1024 ||
      sizes[6] > kernel->maxSharedBytes)
    return InvalidValue;
  lastLaunch = {currentContext, stream, {sizes, sizes + 7}, parameters};
  if (numAttributes == 1 && attributes->id == 4)
    lastLaunch.clusterSize = attributes->value[0];
  if (lastLaunch.clusterSize > kernel->maxClusterSize)
    return InvalidValue;
  ++launches;
  trace("launch %ux%ux%u blocks of %ux%ux%u, %u bytes, clusters of %u\n",
        sizes[0], sizes[1], sizes[2], sizes[3], sizes[4], sizes[5], sizes[6],
        lastLaunch.clusterSize);
  if (Timeline *own = getOwn(stream))
    ++(own->capture ? own->capture : own)->kernels;
  return needContext();
}

Result cuTensorMapEncodeTiled(long *map, int type, unsigned rank, void *,
                              const long *, const long *strides,
                              const unsigned *, const unsigned *, int,
                              int swizzle, int, int) {
  if (rank > 1 && strides[0] % 16)
    return InvalidValue;
  map[0] = type;
  map[1] = strides[0];
  map[2] = swizzle;
  return needContext();
}

Result cuStreamCreate(Timeline **stream, unsigned) { return create(stream); }
Result cuStreamWaitEvent(Timeline *, Timeline *, unsigned) {
  return needContext();
}
Result cuStreamSynchronize(Timeline *) {
  MAY_FAIL;
  trace("%s\n", "synchronize");
  return needContext();
}
Result cuStreamDestroy_v2(Timeline *stream) { return destroy(stream); }
Result cuStreamBeginCapture_v2(Timeline *stream, int) {
  capturing = true;
  return create(&stream->capture);
}
Result cuStreamEndCapture(Timeline *stream, Timeline **graph) {
  capturing = false;
  return give(graph, std::exchange(stream->capture, nullptr));
}
Result cuThreadExchangeStreamCaptureMode(int *mode) {
  return give(mode, std::exchange(captureMode, *mode));
}

Result cuGraphInstantiateWithFlags(Timeline **executable, Timeline *graph,
                                   unsigned long long) {
  return create(executable, *graph);
}
Result cuGraphLaunch(Timeline *executable, Timeline *stream) {
  return give(&stream->kernels, stream->kernels + executable->kernels);
}
Result cuGraphDestroy(Timeline *graph) { return destroy(graph); }
Result cuGraphExecDestroy(Timeline *executable) { return destroy(executable); }

Result cuEventCreate(Timeline **event, unsigned) { return create(event); }
Result cuEventRecord(Timeline *event, Timeline *stream) {
  return give(&event->kernels, stream->kernels);
}
Result cuEventSynchronize(Timeline *) { return Success; }
Result cuEventElapsedTime(float *milliseconds, Timeline *start, Timeline *end) {
  return give(milliseconds, 0.002f * (end->kernels - start->kernels));
}
Result cuEventDestroy_v2(Timeline *event) { return destroy(event); }

} // extern "C"
// NOLINTEND(readability-identifier-naming)
