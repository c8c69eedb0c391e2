//===- GpuDialect.cpp - What upstream's lowering of `gpu` ops calls -------===//
//
// Upstream's own library for this needs the CUDA Toolkit to build, and so is in
// few packages of MLIR. The callers take no status, so a failure aborts.
//
//===----------------------------------------------------------------------===//

#include "Launch.h"
#include "Memory.h"

#include <algorithm>

using namespace superopt_rt;

template <typename T>
static T require(T outcome) {
  if (!outcome)
    abortWithLastError();
  return outcome;
}

template <typename Function, typename... Arguments>
static void call(const char *action, Function Driver::*function,
                 Arguments... arguments) {
  const Driver *driver = require(Driver::getWithContext());
  require(driver->check((driver->*function)(arguments...), action));
}

/// A size that does not fit becomes one that the driver refuses.
static uint32_t narrow(int64_t size) {
  return std::min<uint64_t>(size, UINT32_MAX);
}

namespace {
/// A ranked memref's descriptor, which its sizes and strides follow.
struct Descriptor {
  char *allocated, *aligned;
  int64_t offset;

  Extent getExtent(int64_t rank, int64_t elementBytes) const {
    const auto *sizes = reinterpret_cast<const int64_t *>(this + 1);
    return superopt_rt::getExtent(
        {aligned + offset * elementBytes, sizes, sizes + rank},
        {int32_t(rank), int32_t(elementBytes)});
  }
};
} // namespace

extern "C" {

// These run as constructors, also for our own output, which launches by other
// means. So they leave the driver alone until a kernel is asked for.
Image *mgpuModuleLoad(const void *code, size_t) { return new Image(code); }
Image *mgpuModuleLoadJIT(const void *code, int32_t) { return new Image(code); }
void mgpuModuleUnload(Image *image) { delete image; }

Kernel *mgpuModuleGetFunction(Image *image, const char *name) {
  return require(image->getKernel(*require(Driver::getWithContext()), name));
}

void mgpuLaunchClusterKernel(Kernel *kernel, int64_t clusterX, int64_t clusterY,
                             int64_t clusterZ, int64_t gridX, int64_t gridY,
                             int64_t gridZ, int64_t blockX, int64_t blockY,
                             int64_t blockZ, uint32_t sharedBytes,
                             Handle stream, void **parameters, void **) {
  if (!gridX || !gridY || !gridZ)
    return;
  SuperoptGeometry geometry{
      {narrow(gridX), narrow(gridY), narrow(gridZ)},
      {narrow(blockX), narrow(blockY), narrow(blockZ)},
      {narrow(clusterX), narrow(clusterY), narrow(clusterZ)},
      sharedBytes};
  require(kernel->launch(*require(Driver::getWithContext()), geometry, stream,
                         parameters) == SUPEROPT_OK);
}

void mgpuLaunchKernel(Kernel *kernel, int64_t gridX, int64_t gridY,
                      int64_t gridZ, int64_t blockX, int64_t blockY,
                      int64_t blockZ, uint32_t sharedBytes, Handle stream,
                      void **parameters, void **extra, size_t) {
  mgpuLaunchClusterKernel(kernel, 1, 1, 1, gridX, gridY, gridZ, blockX, blockY,
                          blockZ, sharedBytes, stream, parameters, extra);
}

void mgpuSetDefaultDevice(int32_t device) {
  void *previous = nullptr;
  require(superoptEnterDevice(device, &previous) == SUPEROPT_OK);
}

Handle mgpuStreamCreate() {
  Handle stream = nullptr;
  call("create a stream", &Driver::cuStreamCreate, &stream, streamNonBlocking);
  return stream;
}

void mgpuStreamDestroy(Handle stream) {
  call("destroy a stream", &Driver::cuStreamDestroy, stream);
}

void mgpuStreamSynchronize(Handle stream) {
  require(superoptSynchronizeStream(stream) == SUPEROPT_OK);
}

void mgpuStreamWaitEvent(Handle stream, Handle event) {
  call("wait for an event", &Driver::cuStreamWaitEvent, stream, event, 0u);
}

Handle mgpuEventCreate() {
  Handle event = nullptr;
  call("create an event", &Driver::cuEventCreate, &event, eventWithoutTiming);
  return event;
}

void mgpuEventDestroy(Handle event) {
  call("destroy an event", &Driver::cuEventDestroy, event);
}

void mgpuEventRecord(Handle event, Handle stream) {
  call("record an event", &Driver::cuEventRecord, event, stream);
}

void mgpuEventSynchronize(Handle event) {
  call("wait for an event", &Driver::cuEventSynchronize, event);
}

void *mgpuMemAlloc(uint64_t bytes, Handle, uint8_t isHostShared) {
  return require(isHostShared ? allocateManaged(bytes)
                              : superoptAllocateOnDevice(bytes));
}

void mgpuMemFree(void *memory, Handle) {
  // The driver does not promise to wait for the work that uses the memory.
  call("finish the GPU's work", &Driver::cuCtxSynchronize);
  superoptFreeOnDevice(memory);
}

void mgpuMemcpy(DevicePointer to, DevicePointer from, size_t bytes,
                Handle stream) {
  call("copy a buffer", &Driver::cuMemcpyAsync, to, from, bytes, stream);
}

void mgpuMemset16(DevicePointer to, uint16_t value, size_t count,
                  Handle stream) {
  call("fill a buffer", &Driver::cuMemsetD16Async, to, value, count, stream);
}

void mgpuMemset32(DevicePointer to, uint32_t value, size_t count,
                  Handle stream) {
  call("fill a buffer", &Driver::cuMemsetD32Async, to, value, count, stream);
}

void mgpuMemHostRegisterMemRef(int64_t rank, const Descriptor *memref,
                               int64_t elementBytes) {
  if (auto [begin, end] = memref->getExtent(rank, elementBytes); begin != end)
    call("register host memory", &Driver::cuMemHostRegister, begin, end - begin,
         0u);
}

void mgpuMemHostUnregisterMemRef(int64_t rank, const Descriptor *memref,
                                 int64_t elementBytes) {
  if (auto [begin, end] = memref->getExtent(rank, elementBytes); begin != end)
    call("unregister host memory", &Driver::cuMemHostUnregister, begin);
}

} // extern "C"
