//===- DLPack.h - The part of DLPack 1's ABI that a consumer needs --------===//

#ifndef SUPEROPT_PYTHON_DLPACK_H
#define SUPEROPT_PYTHON_DLPACK_H

#include <cstdint>

namespace superopt::dlpack {

constexpr uint32_t majorVersion = 1;
constexpr uint64_t readOnlyFlag = 1, copiedFlag = 2;

enum DeviceType : int32_t { Cpu = 1, Cuda = 2, CudaHost = 3, CudaManaged = 13 };
enum TypeCode : uint8_t { Int = 0, UInt = 1, Float = 2, BFloat = 4, Bool = 6 };

struct Tensor {
  void *data;
  DeviceType deviceType;
  int32_t deviceId;
  int32_t rank;
  uint8_t code, bits;
  uint16_t lanes;
  /// Null strides are row-major.
  const int64_t *sizes, *strides;
  uint64_t byteOffset;
};

/// What a capsule named "dltensor_versioned" holds. One named "dltensor" begins
/// with its tensor.
struct VersionedTensor {
  uint32_t major, minor;
  void *manager;
  void (*deleter)(VersionedTensor *);
  uint64_t flags;
  Tensor tensor;
};

/// What `__dlpack_c_exchange_api__` holds. A function that fails returns -1 and
/// sets a Python exception.
struct ExchangeApi {
  uint32_t major, minor;
  const ExchangeApi *older;
  void (*unused[3])();
  /// May be null.
  int (*borrow)(void *object, Tensor *tensor);
  int (*getStream)(DeviceType deviceType, int32_t deviceId, void **stream);
};

} // namespace superopt::dlpack

#endif // SUPEROPT_PYTHON_DLPACK_H
