//===- TensorMap.cpp - Descriptions for the tensor memory accelerator -----===//

#include "Driver.h"

#include "superopt-c/Runtime.h"

#include <bit>

using namespace superopt_rt;

SuperoptStatus superoptEncodeTensorMap(void *map, void *data,
                                       int32_t elementBytes, int32_t rank,
                                       const int64_t *sizes,
                                       const int64_t *strides,
                                       const uint32_t *box,
                                       int32_t swizzleBytes) {
  const Driver *driver = Driver::getWithContext();
  if (!driver)
    return SUPEROPT_DEVICE_ERROR;
  constexpr int maxRank = 5;
  int64_t byteStrides[maxRank] = {};
  for (int dim = 0; dim + 1 < rank && dim < maxRank; ++dim)
    byteStrides[dim] = strides[dim] * elementBytes;
  constexpr uint32_t steps[maxRank] = {1, 1, 1, 1, 1};
  // A copy does no arithmetic, so an unsigned type of the same width serves.
  constexpr int unsignedTypes[] = {0, 1, 2, 4};
  int type = unsignedTypes[std::countr_zero(unsigned(elementBytes))];
  int swizzle = std::bit_width(unsigned(swizzleBytes / 32));
  constexpr int promoteTo128Bytes = 2;
  return driver->check(driver->cuTensorMapEncodeTiled(
                           map, type, rank, data, sizes, byteStrides, box,
                           steps, /*interleave=*/0, swizzle, promoteTo128Bytes,
                           /*fill=*/0),
                       "describe an array to the GPU")
             ? SUPEROPT_OK
             : SUPEROPT_DEVICE_ERROR;
}
