//===- Constants.cpp - Copies of a program's constants on the GPU ---------===//

#include "Driver.h"

#include "superopt-c/Runtime.h"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <utility>

using namespace superopt_rt;

namespace {
/// Memory belongs to a context, so a constant has a list of copies. It only
/// grows at its head, and is read without a lock.
struct Copy {
  unsigned long long context;
  DevicePointer memory;
  Copy *next;
};
} // namespace

static Copy *getCopies(SuperoptConstant &constant) {
  return static_cast<Copy *>(
      std::atomic_ref(constant.handle).load(std::memory_order_acquire));
}

static DevicePointer find(SuperoptConstant &constant,
                          unsigned long long context) {
  for (Copy *copy = getCopies(constant); copy; copy = copy->next)
    if (copy->context == context)
      return copy->memory;
  return 0;
}

/// Goes through a stream of its own, which waits for no other. So it may run
/// while the caller's stream is captured, and is no part of the graph.
static DevicePointer upload(const Driver &driver, const void *data,
                            size_t bytes) {
  OutsideCapture scope(driver);
  DevicePointer memory = 0;
  Handle stream = nullptr;
  int result = driver.cuMemAlloc(&memory, std::max<size_t>(bytes, 1));
  if (!result)
    result = driver.cuStreamCreate(&stream, streamNonBlocking);
  if (!result)
    result = driver.cuMemcpyHtoDAsync(memory, data, bytes, stream);
  if (!result)
    result = driver.cuStreamSynchronize(stream);
  if (stream)
    driver.cuStreamDestroy(stream);
  if (driver.check(result, "copy a constant to the GPU"))
    return memory;
  if (memory)
    driver.cuMemFree(memory);
  return 0;
}

void *superoptUploadConstant(SuperoptConstant *constant, const void *data,
                             int64_t bytes) {
  const Driver *driver = Driver::getWithContext();
  // Unlike a handle, an id is never used again.
  unsigned long long context = 0;
  if (!driver ||
      !driver->check(driver->cuCtxGetId(nullptr, &context), "query the GPU"))
    return nullptr;
  DevicePointer memory = find(*constant, context);
  if (!memory) {
    static std::mutex mutex;
    std::lock_guard lock(mutex);
    memory = find(*constant, context);
    if (!memory && (memory = upload(*driver, data, bytes)))
      std::atomic_ref(constant->handle)
          .store(new Copy{context, memory, getCopies(*constant)});
  }
  return reinterpret_cast<void *>(memory);
}

void superoptFreeConstant(SuperoptConstant *constant) {
  auto *copy =
      static_cast<Copy *>(std::atomic_ref(constant->handle).exchange(nullptr));
  while (copy) {
    superoptFreeOnDevice(reinterpret_cast<void *>(copy->memory));
    delete std::exchange(copy, copy->next);
  }
}
