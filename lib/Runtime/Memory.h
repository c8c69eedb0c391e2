//===- Memory.h - Memory that the host and the GPU share ------------------===//

#ifndef SUPEROPT_LIB_RUNTIME_MEMORY_H
#define SUPEROPT_LIB_RUNTIME_MEMORY_H

#include "superopt-c/Runtime.h"

#include <cstddef>

namespace superopt_rt {

/// Like `superoptAllocateOnDevice`, but the host can use the memory too.
void *allocateManaged(size_t bytes);

struct Extent {
  char *begin, *end;
};

/// The bytes that a buffer reaches: none for a scalar, or without elements.
inline Extent getExtent(const SuperoptBuffer &buffer, SuperoptBufferType type) {
  auto *data = static_cast<char *>(buffer.data);
  int64_t first = 0, last = 0;
  for (int32_t dim = 0; dim < type.rank; ++dim) {
    if (buffer.sizes[dim] <= 0)
      return {data, data};
    int64_t reach = (buffer.sizes[dim] - 1) * buffer.strides[dim];
    (reach < 0 ? first : last) += reach;
  }
  return {data + first * type.elementBytes,
          data + (last + 1) * type.elementBytes};
}

} // namespace superopt_rt

#endif // SUPEROPT_LIB_RUNTIME_MEMORY_H
