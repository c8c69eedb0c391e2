//===- Cuda.h - What the tools ask of the GPU -----------------------------===//
//
// The CUDA driver is opened on first use. Work goes to the thread's current
// context, or else to the primary context of device 0, which other frameworks
// share. After a failure, superoptGetLastError() names the cause.
//
//===----------------------------------------------------------------------===//

#ifndef SUPEROPT_RUNTIME_CUDA_H
#define SUPEROPT_RUNTIME_CUDA_H

#include "superopt-c/Runtime.h"

#include <memory>
#include <optional>
#include <string>

namespace superopt_rt {

/// The GPU's architecture without a suffix, such as "sm_90".
std::optional<std::string> getDeviceChip();

/// Such as "NVIDIA H200".
std::optional<std::string> getDeviceName();

struct DeviceDeleter {
  void operator()(void *memory) const { superoptFreeOnDevice(memory); }
};
using DeviceMemory = std::unique_ptr<void, DeviceDeleter>;

/// Waits for all streams, and reports a kernel's fault.
[[nodiscard]] bool synchronizeDevice();

} // namespace superopt_rt

#endif // SUPEROPT_RUNTIME_CUDA_H
