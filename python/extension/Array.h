//===- Array.h - Strided memory, whichever library owns it ----------------===//

#ifndef SUPEROPT_PYTHON_ARRAY_H
#define SUPEROPT_PYTHON_ARRAY_H

#include "Sizes.h"

#include <nanobind/nanobind.h>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace superopt::python {

namespace nb = nanobind;

/// As Python prints a shape.
std::string toString(std::span<const int64_t> sizes);
nb::tuple toTuple(std::span<const int64_t> sizes);

[[noreturn]] void raise(PyObject *type, const std::string &message);

struct Element {
  /// NumPy's name, and MLIR's.
  const char *name, *mlirName;
  /// As in DLPack.
  uint8_t code, bytes;

  bool isFloat() const;
  bool isBool() const;
  /// Whether MLIR, which has no unsigned integers, takes them for the same.
  bool matches(const Element &other) const;

  static std::span<const Element> getAll();
  /// By either name. MLIR's integers count as signed.
  static const Element &get(std::string_view name);
  static const Element *find(uint8_t code, int bits);
};

struct Framework;

/// The number of a GPU, or this.
constexpr int32_t host = -1;

struct Array {
  nb::object object;
  /// Keeps an exported array's memory alive.
  nb::object capsule;
  /// Null for NumPy.
  const Framework *framework = nullptr;
  /// Null for an output that compiled code cannot address.
  const Element *element = nullptr;
  char *data = nullptr;
  Sizes sizes;
  /// In elements.
  Sizes strides;
  int32_t device = host;
  bool isWritable = false;
  /// Whether the entry wants it in host memory, whatever its target.
  bool isScalar = false;
  /// What the call does with it.
  bool isRead = true, isWritten = false;

  bool isEmpty() const;
  bool isRowMajor() const;
  /// False only if no two elements can have one address.
  bool mayOverlapItself() const;
  bool mayOverlap(const Array &other) const;
  /// The bytes from the lowest element to the end of the highest.
  std::span<char> getExtent() const;
};

} // namespace superopt::python

#endif // SUPEROPT_PYTHON_ARRAY_H
