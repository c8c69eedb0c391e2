//===- Array.h - The reference's tensors and memrefs ----------------------===//

#ifndef SUPEROPT_LIB_CHECK_ARRAY_H
#define SUPEROPT_LIB_CHECK_ARRAY_H

#include "Scalar.h"

#include <memory>
#include <vector>

namespace mlir::superopt::check {

using Indices = SmallVector<int64_t, 4>;

/// Calls `visit` on each point below `sizes` in row-major order, until one call
/// fails.
LogicalResult forEachPoint(ArrayRef<int64_t> sizes,
                           function_ref<LogicalResult(const Indices &)> visit);

/// The point at `position` in the row-major order of `sizes`.
Indices getPoint(int64_t position, ArrayRef<int64_t> sizes);

class Deferred;

/// Elements in a row. A `Scalar` is many times the size of the number that it
/// stands for, so none is kept before the first write.
class Storage {
public:
  /// The elements are those at `hostData`, or undetermined if that is null.
  Storage(const Format &format, int64_t size, const void *hostData = nullptr)
      : format(format), size(size), hostData(hostData) {}

  Scalar read(int64_t position) const {
    return isMaterialized() ? elements[position] : readInitial(position);
  }
  Scalar &operator[](int64_t position) {
    materialize();
    return elements[position];
  }

  bool isMaterialized() const { return !elements.empty(); }
  /// After this, threads may write different elements at once.
  void materialize();

  /// Whether the elements are numbers in the host's memory.
  bool isExact() const { return hostData && !isMaterialized(); }

  const Format format;
  const int64_t size;
  /// If set, it gives the elements until the first write.
  std::shared_ptr<Deferred> deferred;

private:
  Scalar readInitial(int64_t position) const;

  const void *hostData;
  std::vector<Scalar> elements;
};

/// A strided view of a storage.
struct Array {
  std::shared_ptr<Storage> storage;
  int64_t offset = 0;
  Indices sizes, strides;

  /// A row-major array with a storage of its own.
  static Array create(const Format &format, ArrayRef<int64_t> sizes,
                      const void *hostData = nullptr);
  /// The elements of a dense attribute or resource, if it has them.
  static std::optional<Array> fromAttribute(const Format &format,
                                            Attribute attr);

  const Format &getFormat() const { return storage->format; }
  int64_t getNumElements() const;
  /// The last size that is greater than 1, or else 1.
  int64_t getRowLength() const;
  bool isDeferred() const { return storage && storage->deferred; }

  bool contains(ArrayRef<int64_t> point) const;
  /// The position of `point` in the storage.
  int64_t locate(ArrayRef<int64_t> point) const;
  Scalar read(ArrayRef<int64_t> point) const {
    return storage->read(locate(point));
  }
  Scalar &operator[](ArrayRef<int64_t> point) const {
    return (*storage)[locate(point)];
  }

  /// Copies the elements of `source`, which has the same sizes.
  void assign(const Array &source) const;
  /// A row-major copy with a storage of its own.
  Array clone() const;
  /// The same elements in row-major order under other sizes, if strides can
  /// express that.
  std::optional<Array> reshape(ArrayRef<int64_t> newSizes) const;
};

} // namespace mlir::superopt::check

#endif // SUPEROPT_LIB_CHECK_ARRAY_H
