//===- Staging.h - Host arrays for a program that runs on a GPU -----------===//

#ifndef SUPEROPT_PYTHON_STAGING_H
#define SUPEROPT_PYTHON_STAGING_H

#include "Array.h"

#include "superopt-c/Runtime.h"

#include <memory>

namespace superopt::python {

/// GPU memory for one call. It needs no GIL, and reports failures as the
/// runtime does.
class Staging {
public:
  explicit Staging(void *stream) : stream(stream) {}

  /// `buffer` describes `array`, and is to describe its copy.
  void add(const Array &array, SuperoptBuffer &buffer);

  /// Null after a failure.
  char *allocate(size_t bytes);

  /// Gives the arrays their copies, with the same strides and overlaps.
  SuperoptStatus upload();

  /// Copies the written arrays back, and no byte between their elements.
  SuperoptStatus download();

  /// Whether the caller must wait for the stream before this dies.
  bool isUsed() const { return !allocations.empty(); }

private:
  struct Copy {
    const Array *array;
    SuperoptBuffer *buffer;
    std::span<char> extent;
  };
  struct Free {
    void operator()(void *memory) const { superoptFreeOnDevice(memory); }
  };

  void *stream;
  std::vector<Copy> copies;
  std::vector<std::unique_ptr<void, Free>> allocations;
};

} // namespace superopt::python

#endif // SUPEROPT_PYTHON_STAGING_H
