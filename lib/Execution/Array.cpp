//===- Array.cpp - Dense arrays in host memory ----------------------------===//

#include "superopt/Execution/Array.h"

#include "superopt/Runtime/BFloat.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <sys/mman.h>
#include <unistd.h>

#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>

using namespace mlir;
using namespace mlir::superopt;

static_assert(std::endian::native == std::endian::little);

std::optional<ElementType> ElementType::get(StringRef name) {
  static constexpr ElementType types[] = {
      {"i1", Bool, 1},      {"i8", Signless, 1},  {"i16", Signless, 2},
      {"i32", Signless, 4}, {"i64", Signless, 8}, {"index", Signless, 8},
      {"f16", Float, 2},    {"bf16", BFloat, 2},  {"f32", Float, 4},
      {"f64", Float, 8}};
  for (const ElementType &type : types)
    if (type.name == name)
      return type;
  return std::nullopt;
}

std::string superopt::formatShape(ArrayRef<int64_t> shape, ElementType type) {
  std::string text;
  for (int64_t size : shape)
    text += (size < 0 ? "?" : std::to_string(size)) + "x";
  return text + type.name.str();
}

std::optional<int64_t> superopt::getByteSize(ArrayRef<int64_t> shape,
                                             ElementType type) {
  // The strides of an empty array must not overflow either.
  int64_t bytes = type.bytes;
  for (int64_t size : shape)
    if (size < 0 || (size && llvm::MulOverflow(bytes, size, bytes)))
      return std::nullopt;
  return llvm::is_contained(shape, 0) ? 0 : bytes;
}

SmallVector<int64_t> superopt::getDenseStrides(ArrayRef<int64_t> shape) {
  SmallVector<int64_t> strides(shape.size(), 1);
  for (size_t dim = shape.size(); dim > 1; --dim)
    strides[dim - 2] = strides[dim - 1] * shape[dim - 1];
  return strides;
}

void superopt::copyStrided(ArrayRef<int64_t> shape, ElementType type,
                           const char *from, ArrayRef<int64_t> fromStrides,
                           char *to, ArrayRef<int64_t> toStrides) {
  if (llvm::is_contained(shape, 0))
    return;
  // The inner dimensions that are contiguous on both sides move as one block.
  size_t rank = shape.size();
  int64_t block = 1, bytes = type.bytes;
  while (rank && fromStrides[rank - 1] == block && toStrides[rank - 1] == block)
    block *= shape[--rank];

  SmallVector<int64_t> index(rank, 0);
  for (int64_t source = 0, target = 0;;) {
    std::memcpy(to + target * bytes, from + source * bytes, block * bytes);
    size_t dim = rank;
    for (; dim && ++index[dim - 1] == shape[dim - 1]; --dim) {
      index[dim - 1] = 0;
      source -= fromStrides[dim - 1] * (shape[dim - 1] - 1);
      target -= toStrides[dim - 1] * (shape[dim - 1] - 1);
    }
    if (!dim)
      return;
    source += fromStrides[dim - 1];
    target += toStrides[dim - 1];
  }
}

int64_t superopt::getInstalledMemory() {
  return sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
}

/// The faults of small pages would take longer than filling a large array.
static char *allocateBytes(size_t bytes) {
  constexpr size_t hugePage = 2 << 20;
  bool isLarge = bytes >= 2 * hugePage;
  size_t alignment = isLarge ? hugePage : 256;
  bytes = llvm::alignTo(bytes + 1, alignment);
  void *data = std::aligned_alloc(alignment, bytes);
  if (data && isLarge)
    madvise(data, bytes, MADV_HUGEPAGE);
  return static_cast<char *>(data);
}

llvm::Expected<Array> Array::allocate(ArrayRef<int64_t> shape,
                                      ElementType type) {
  // The kernel would grant more than the machine has, and kill us for using it.
  std::optional<int64_t> bytes = getByteSize(shape, type);
  if (bytes && *bytes <= getInstalledMemory())
    if (char *data = allocateBytes(*bytes))
      return Array(shape, type, *bytes, data);
  return llvm::createStringError("an array of " + formatShape(shape, type) +
                                 " does not fit in memory");
}

uint64_t Array::getBits(int64_t position) const {
  uint64_t bits = 0;
  std::memcpy(&bits, getData() + position * type.bytes, type.bytes);
  return bits;
}

template <typename Stored>
static void widen(const char *data, MutableArrayRef<double> values) {
  std::copy_n(reinterpret_cast<const Stored *>(data), values.size(),
              values.begin());
}

void Array::get(int64_t first, MutableArrayRef<double> values) const {
  const char *from = getData() + first * type.bytes;
  switch (type.kind) {
  case ElementType::Bool:
    return widen<uint8_t>(from, values);
  case ElementType::Signless:
    return (type.bytes == 1   ? widen<int8_t>
            : type.bytes == 2 ? widen<int16_t>
            : type.bytes == 4 ? widen<int32_t>
                              : widen<int64_t>)(from, values);
  case ElementType::Float:
    return (type.bytes == 2   ? widen<_Float16>
            : type.bytes == 4 ? widen<float>
                              : widen<double>)(from, values);
  case ElementType::BFloat:
    const auto *halves = reinterpret_cast<const uint16_t *>(from);
    for (double &value : values)
      value = std::bit_cast<float>(uint32_t(*halves++) << 16);
  }
}

double Array::get(int64_t position) const {
  double value = 0;
  get(position, value);
  return value;
}

void Array::set(int64_t position, double value) {
  uint64_t bits;
  if (!type.isFloat())
    bits = static_cast<int64_t>(value);
  else if (type.kind == ElementType::BFloat)
    bits = superopt_rt::roundToBFloat(value);
  else if (type.bytes == 2)
    bits = std::bit_cast<uint16_t>(static_cast<_Float16>(value));
  else if (type.bytes == 4)
    bits = std::bit_cast<uint32_t>(static_cast<float>(value));
  else
    bits = std::bit_cast<uint64_t>(value);
  std::memcpy(getData() + position * type.bytes, &bits, type.bytes);
}

std::string Array::format(int64_t position) const {
  if (type.kind == ElementType::Bool)
    return std::to_string(getBits(position));
  if (!type.isFloat())
    return std::to_string(
        llvm::SignExtend64(getBits(position), 8 * type.bytes));
  char text[32];
  double value = get(position);
  std::to_chars_result end =
      type.bytes == 8
          ? std::to_chars(text, std::end(text), value)
          : std::to_chars(text, std::end(text), static_cast<float>(value));
  return std::string(text, end.ptr);
}
