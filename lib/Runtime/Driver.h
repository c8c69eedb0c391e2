//===- Driver.h - The CUDA driver, opened at run time ---------------------===//
//
// Declares the part of the driver's ABI that we use, so that building needs no
// CUDA Toolkit. All of it is in CUDA 12.0.
//
//===----------------------------------------------------------------------===//

#ifndef SUPEROPT_LIB_RUNTIME_DRIVER_H
#define SUPEROPT_LIB_RUNTIME_DRIVER_H

#include <cstddef>
#include <cstdint>
#include <string>

namespace superopt_rt {

/// A context, stream, event, graph, library or kernel.
using Handle = void *;
using DevicePointer = unsigned long long;

constexpr int multiprocessorCount = 16;
constexpr int computeCapabilityMajor = 75, computeCapabilityMinor = 76;
constexpr int jitErrorLog = 5, jitErrorLogBytes = 6;
constexpr int maxDynamicSharedBytes = 8, largeClustersAllowed = 14;
constexpr int clusterDimensions = 4;
constexpr int captureThreadLocal = 1, captureRelaxed = 2;
constexpr unsigned streamNonBlocking = 1, eventWithoutTiming = 2;
constexpr unsigned attachToAllStreams = 1;

struct LaunchAttribute {
  int id;
  alignas(8) uint32_t value[16];
};

struct LaunchConfig {
  uint32_t grid[3], block[3], sharedBytes;
  Handle stream;
  LaunchAttribute *attributes;
  unsigned numAttributes;
};

/// FUNCTION(name, suffix of its symbol, parameters). Each returns 0 or an
/// error.
#define SUPEROPT_DRIVER_FUNCTIONS(FUNCTION)                                    \
  FUNCTION(cuInit, "", unsigned flags)                                         \
  FUNCTION(cuGetErrorString, "", int error, const char **text)                 \
  FUNCTION(cuDeviceGet, "", int *device, int ordinal)                          \
  FUNCTION(cuDeviceGetName, "", char *name, int length, int device)            \
  FUNCTION(cuDeviceGetAttribute, "", int *value, int attribute, int device)    \
  FUNCTION(cuDevicePrimaryCtxRetain, "", Handle *context, int device)          \
  FUNCTION(cuCtxGetCurrent, "", Handle *context)                               \
  FUNCTION(cuCtxSetCurrent, "", Handle context)                                \
  FUNCTION(cuCtxGetDevice, "", int *device)                                    \
  FUNCTION(cuCtxGetId, "", Handle context, unsigned long long *id)             \
  FUNCTION(cuCtxSynchronize, "", void)                                         \
  FUNCTION(cuMemAlloc, "_v2", DevicePointer *memory, size_t bytes)             \
  FUNCTION(cuMemAllocManaged, "", DevicePointer *memory, size_t bytes,         \
           unsigned flags)                                                     \
  FUNCTION(cuMemFree, "_v2", DevicePointer memory)                             \
  FUNCTION(cuMemHostRegister, "_v2", void *memory, size_t bytes,               \
           unsigned flags)                                                     \
  FUNCTION(cuMemHostUnregister, "", void *memory)                              \
  FUNCTION(cuMemsetD16Async, "", DevicePointer to, unsigned short value,       \
           size_t count, Handle stream)                                        \
  FUNCTION(cuMemsetD32Async, "", DevicePointer to, unsigned value,             \
           size_t count, Handle stream)                                        \
  FUNCTION(cuMemcpyAsync, "", DevicePointer to, DevicePointer from,            \
           size_t bytes, Handle stream)                                        \
  FUNCTION(cuMemcpyDtoHAsync, "_v2", void *to, DevicePointer from,             \
           size_t bytes, Handle stream)                                        \
  FUNCTION(cuMemcpyHtoDAsync, "_v2", DevicePointer to, const void *from,       \
           size_t bytes, Handle stream)                                        \
  FUNCTION(cuLibraryLoadData, "", Handle *library, const void *image,          \
           int *jitOptions, void **jitValues, unsigned numJitOptions,          \
           int *options, void **values, unsigned numOptions)                   \
  FUNCTION(cuLibraryGetKernel, "", Handle *kernel, Handle library,             \
           const char *name)                                                   \
  FUNCTION(cuLibraryUnload, "", Handle library)                                \
  FUNCTION(cuKernelGetFunction, "", Handle *function, Handle kernel)           \
  FUNCTION(cuKernelSetAttribute, "", int attribute, int value, Handle kernel,  \
           int device)                                                         \
  FUNCTION(cuLaunchKernelEx, "", const LaunchConfig *config, Handle kernel,    \
           void **parameters, void **extra)                                    \
  FUNCTION(cuTensorMapEncodeTiled, "", void *map, int type, uint32_t rank,     \
           void *data, const int64_t *sizes, const int64_t *byteStrides,       \
           const uint32_t *box, const uint32_t *steps, int interleave,         \
           int swizzle, int promotion, int fill)                               \
  FUNCTION(cuStreamCreate, "", Handle *stream, unsigned flags)                 \
  FUNCTION(cuStreamSynchronize, "", Handle stream)                             \
  FUNCTION(cuStreamWaitEvent, "", Handle stream, Handle event, unsigned flags) \
  FUNCTION(cuStreamDestroy, "_v2", Handle stream)                              \
  FUNCTION(cuStreamBeginCapture, "_v2", Handle stream, int mode)               \
  FUNCTION(cuStreamEndCapture, "", Handle stream, Handle *graph)               \
  FUNCTION(cuThreadExchangeStreamCaptureMode, "", int *mode)                   \
  FUNCTION(cuGraphInstantiateWithFlags, "", Handle *executable, Handle graph,  \
           unsigned long long flags)                                           \
  FUNCTION(cuGraphLaunch, "", Handle executable, Handle stream)                \
  FUNCTION(cuGraphDestroy, "", Handle graph)                                   \
  FUNCTION(cuGraphExecDestroy, "", Handle executable)                          \
  FUNCTION(cuEventCreate, "", Handle *event, unsigned flags)                   \
  FUNCTION(cuEventRecord, "", Handle event, Handle stream)                     \
  FUNCTION(cuEventSynchronize, "", Handle event)                               \
  FUNCTION(cuEventElapsedTime, "", float *milliseconds, Handle start,          \
           Handle end)                                                         \
  FUNCTION(cuEventDestroy, "_v2", Handle event)

struct Driver {
#define DECLARE(name, suffix, ...) int (*name)(__VA_ARGS__);
  SUPEROPT_DRIVER_FUNCTIONS(DECLARE)
#undef DECLARE

  /// The initialized driver, or null with the last error set.
  static const Driver *get();
  /// Likewise, and gives the calling thread a context if it has none.
  static const Driver *getWithContext();

  /// Null, with the last error set, if there is no such device.
  Handle getPrimaryContext(int ordinal) const;

  /// The driver's words for `result`, and what we know of its cause.
  std::string describe(int result) const;
  /// Whether `result` is success. If not, sets the last error to
  /// "cannot <action>: <cause>".
  bool check(int result, const char *action) const;

  /// The newest CUDA that it supports, such as 12040 for 12.4.
  int version = 0;
  /// The process that opened it.
  int process = 0;
};

/// For callers that cannot return a status.
[[noreturn]] void abortWithLastError();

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

} // namespace superopt_rt

#endif // SUPEROPT_LIB_RUNTIME_DRIVER_H
