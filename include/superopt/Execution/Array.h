//===- Array.h - Dense arrays in host memory ------------------------------===//

#ifndef SUPEROPT_EXECUTION_ARRAY_H
#define SUPEROPT_EXECUTION_ARRAY_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <cstdlib>
#include <memory>
#include <optional>

namespace mlir::superopt {

/// A type that can cross the boundary of a compiled function.
struct ElementType {
  enum Kind { Bool, Signless, Float, BFloat };

  /// As MLIR spells it.
  StringLiteral name;
  Kind kind;
  unsigned bytes;

  static std::optional<ElementType> get(StringRef name);
  bool isFloat() const { return kind == Float || kind == BFloat; }
};

/// Such as "4x?xf32", or "f32" for rank 0.
std::string formatShape(ArrayRef<int64_t> shape, ElementType type);

/// The bytes that an array takes, unless that overflows or a size is negative.
std::optional<int64_t> getByteSize(ArrayRef<int64_t> shape, ElementType type);

/// The strides of a row-major array, in elements.
SmallVector<int64_t> getDenseStrides(ArrayRef<int64_t> shape);

/// Copies the elements of an array of `shape` from one layout to another.
void copyStrided(ArrayRef<int64_t> shape, ElementType type, const char *from,
                 ArrayRef<int64_t> fromStrides, char *to,
                 ArrayRef<int64_t> toStrides);

/// The bytes of the machine's memory.
int64_t getInstalledMemory();

/// A row-major array, aligned to 256 bytes.
class Array {
public:
  /// Leaves the elements undefined. Fails if they do not fit in memory.
  static llvm::Expected<Array> allocate(ArrayRef<int64_t> shape,
                                        ElementType type);

  ElementType getType() const { return type; }
  ArrayRef<int64_t> getShape() const { return shape; }
  int64_t getNumElements() const { return bytes / type.bytes; }
  int64_t getNumBytes() const { return bytes; }
  char *getData() { return data.get(); }
  const char *getData() const { return data.get(); }

  /// The element at a row-major position. Signless integers count as signed.
  double get(int64_t position) const;
  /// The elements from the position `first` on.
  void get(int64_t first, MutableArrayRef<double> values) const;
  /// Rounds to the nearest float. An integer must be in its type's range.
  void set(int64_t position, double value);
  /// The element with enough digits to tell it from its neighbours.
  std::string format(int64_t position) const;

private:
  struct Free {
    void operator()(char *memory) const { std::free(memory); }
  };

  Array(ArrayRef<int64_t> shape, ElementType type, int64_t bytes, char *data)
      : shape(shape), type(type), bytes(bytes), data(data) {}
  uint64_t getBits(int64_t position) const;

  SmallVector<int64_t> shape;
  ElementType type;
  int64_t bytes;
  std::unique_ptr<char, Free> data;
};

} // namespace mlir::superopt

#endif // SUPEROPT_EXECUTION_ARRAY_H
