//===- Sizes.h - A number for each axis, without an allocation ------------===//

#ifndef SUPEROPT_PYTHON_SIZES_H
#define SUPEROPT_PYTHON_SIZES_H

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <span>
#include <stdexcept>

namespace superopt::python {

/// With `std::vector`, the allocator would take a third of a small call's time.
class Sizes {
public:
  /// NumPy's limit.
  static constexpr size_t maxRank = 64;

  // Unlike `= default`, this keeps `Sizes()` from clearing the storage.
  Sizes() {}
  explicit Sizes(size_t rank, int64_t value = 0) { assign(rank, value); }
  explicit Sizes(std::span<const int64_t> other) { assign(other); }
  Sizes(const Sizes &other) noexcept { copy(other); }
  Sizes &operator=(const Sizes &other) noexcept {
    if (this != &other)
      copy(other);
    return *this;
  }

  void assign(size_t newRank, int64_t value) {
    setRank(newRank);
    std::fill_n(values, rank, value);
  }
  void assign(std::span<const int64_t> other) {
    setRank(other.size());
    std::ranges::copy(other, values);
  }
  void append(int64_t value) {
    setRank(rank + 1);
    back() = value;
  }

  size_t size() const { return rank; }
  bool empty() const { return rank == 0; }
  int64_t *begin() { return values; }
  int64_t *end() { return values + rank; }
  const int64_t *begin() const { return values; }
  const int64_t *end() const { return values + rank; }
  int64_t &back() { return values[rank - 1]; }
  int64_t &operator[](size_t axis) { return values[axis]; }
  int64_t operator[](size_t axis) const { return values[axis]; }
  bool operator==(const Sizes &other) const {
    // With a predicate, this is a loop and not a call.
    return std::ranges::equal(*this, other, std::equal_to());
  }

private:
  /// A copy of a fixed size is no call.
  void copy(const Sizes &other) {
    constexpr size_t usualRank = 4;
    rank = other.rank;
    if (rank <= usualRank)
      std::memcpy(values, other.values, usualRank * sizeof(int64_t));
    else
      std::memcpy(values, other.values, rank * sizeof(int64_t));
  }

  void setRank(size_t newRank) {
    if (newRank > maxRank)
      throw std::invalid_argument("an array has more than 64 dimensions");
    rank = newRank;
  }

  size_t rank = 0;
  int64_t values[maxRank];
};

} // namespace superopt::python

#endif // SUPEROPT_PYTHON_SIZES_H
