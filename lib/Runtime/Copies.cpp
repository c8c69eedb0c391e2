//===- Copies.cpp - Calling a GPU's entry on the host's buffers -----------===//
//
// The copies and the workspace are managed memory, since the host code of a
// function without arguments may read and write them.
//
//===----------------------------------------------------------------------===//

#include "Driver.h"
#include "Memory.h"

#include "superopt/Runtime/Cuda.h"

#include <algorithm>
#include <cstring>
#include <vector>

using namespace superopt_rt;

namespace {
/// The bytes that one buffer reaches, or several that overlap.
struct Span : Extent {
  DeviceMemory memory;

  /// The copy has the original's alignment.
  size_t getPadding() const { return reinterpret_cast<uintptr_t>(begin) % 256; }
  char *getCopy() const {
    return static_cast<char *>(memory.get()) + getPadding();
  }
};
} // namespace

static DeviceMemory allocate(size_t bytes) {
  DeviceMemory memory(allocateManaged(bytes));
  if (!memory)
    abortWithLastError();
  return memory;
}

/// Buffers that alias on the host must do so on the GPU.
static std::vector<Span> merge(std::vector<Span> spans) {
  std::ranges::sort(spans, {}, &Span::begin);
  std::vector<Span> merged;
  for (Span &span : spans) {
    if (!merged.empty() && span.begin < merged.back().end)
      merged.back().end = std::max(merged.back().end, span.end);
    else if (span.begin != span.end)
      merged.push_back(std::move(span));
  }
  return merged;
}

/// Writes only the bytes that differ: the others may be constants, or lie
/// between the elements and belong to another thread.
static void copyChanges(const Span &span) {
  const char *copy = span.getCopy();
  for (char *byte = span.begin; byte != span.end; ++byte, ++copy)
    if (*byte != *copy)
      *byte = *copy;
}

SuperoptStatus superoptCallOnCopies(SuperoptEntryFn entry,
                                    int64_t workspaceBytes,
                                    const SuperoptBuffer *buffers,
                                    const SuperoptBufferType *types,
                                    int32_t numArguments, int32_t numResults) {
  std::vector<SuperoptBuffer> copies(buffers,
                                     buffers + numArguments + numResults);
  std::vector<Span> spans;
  for (size_t index = 0; index < copies.size(); ++index)
    spans.push_back({getExtent(buffers[index], types[index])});
  spans = merge(std::move(spans));
  for (Span &span : spans) {
    size_t bytes = span.end - span.begin;
    span.memory = allocate(span.getPadding() + bytes);
    std::memcpy(span.getCopy(), span.begin, bytes);
    for (size_t index = 0; index < copies.size(); ++index)
      if (auto *data = static_cast<char *>(buffers[index].data);
          types[index].elementBytes && span.begin <= data && data < span.end)
        copies[index].data = span.getCopy() + (data - span.begin);
  }

  DeviceMemory workspace = allocate(workspaceBytes);
  SuperoptContext context{/*stream=*/nullptr, /*pool=*/nullptr, workspace.get(),
                          workspaceBytes};
  SuperoptStatus status =
      entry(&context, copies.data(), copies.data() + numArguments);
  if (status == SUPEROPT_DEVICE_ERROR ||
      superoptSynchronizeStream(context.stream))
    abortWithLastError();
  std::ranges::for_each(spans, copyChanges);
  return status;
}
