//===- Staging.cpp - Host arrays for a program that runs on a GPU ---------===//

#include "Staging.h"

#include <algorithm>
#include <cstring>

using namespace superopt::python;

void Staging::add(const Array &array, SuperoptBuffer &buffer) {
  if (std::span<char> extent = array.getExtent(); !extent.empty())
    copies.push_back({&array, &buffer, extent});
}

char *Staging::allocate(size_t bytes) {
  return static_cast<char *>(
      allocations.emplace_back(superoptAllocateOnDevice(bytes)).get());
}

SuperoptStatus Staging::upload() {
  std::ranges::sort(copies, {}, [](Copy &copy) { return copy.extent.data(); });
  for (auto first = copies.begin(), last = first; first != copies.end();) {
    char *begin = first->extent.data(), *end = begin + 1;
    bool isRead = false;
    size_t alignment = 1;
    for (; last != copies.end() && last->extent.data() < end; ++last) {
      end = std::max(end, last->extent.data() + last->extent.size());
      isRead |= last->array->isRead;
      alignment = std::max<size_t>(alignment, last->array->element->bytes);
    }
    size_t padding = reinterpret_cast<uintptr_t>(begin) % alignment;
    char *memory = allocate(padding + (end - begin));
    if (!memory)
      return SUPEROPT_DEVICE_ERROR;
    memory += padding;
    if (isRead && superoptCopyToDevice(memory, begin, end - begin, stream))
      return SUPEROPT_DEVICE_ERROR;
    for (; first != last; ++first)
      first->buffer->data = memory + (first->array->data - begin);
  }
  return SUPEROPT_OK;
}

/// Copies the elements of `array` between two memories that have its strides.
static void copyElements(const Array &array, char *to, const char *from,
                         size_t axis = 0) {
  int64_t bytes = array.element->bytes;
  if (axis == array.sizes.size()) {
    std::memcpy(to, from, bytes);
    return;
  }
  int64_t step = array.strides[axis] * bytes;
  for (int64_t i = 0; i < array.sizes[axis]; ++i)
    copyElements(array, to + i * step, from + i * step, axis + 1);
}

SuperoptStatus Staging::download() {
  for (auto [array, buffer, extent] : copies) {
    if (!array->isWritten)
      continue;
    size_t bytes = array->element->bytes;
    for (int64_t size : array->sizes)
      bytes *= size;
    bool hasGaps = bytes != extent.size() || array->mayOverlapItself();
    std::vector<char> whole(hasGaps ? extent.size() : 0);
    ptrdiff_t offset = array->data - extent.data();
    if (superoptCopyToHost(hasGaps ? whole.data() : extent.data(),
                           static_cast<char *>(buffer->data) - offset,
                           extent.size(), stream))
      return SUPEROPT_DEVICE_ERROR;
    if (!hasGaps)
      continue;
    if (superoptSynchronizeStream(stream))
      return SUPEROPT_DEVICE_ERROR;
    copyElements(*array, array->data, whole.data() + offset);
  }
  return SUPEROPT_OK;
}
