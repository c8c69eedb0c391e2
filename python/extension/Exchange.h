//===- Exchange.h - Arrays and scalars from and to Python -----------------===//

#ifndef SUPEROPT_PYTHON_EXCHANGE_H
#define SUPEROPT_PYTHON_EXCHANGE_H

#include "Array.h"
#include "DLPack.h"

namespace superopt::python {

/// A library other than NumPy: what `superopt._frameworks.Framework` says.
struct Framework {
  nb::handle adapter, exportArray, empty, noteWrite;
  /// May be None.
  nb::handle hostAllocator, gpuAllocator;
  /// Null if arrays come in capsules.
  const dlpack::ExchangeApi *api;
  bool isMutable, allocates, transposes, waits;
  /// For the allocators, one for each of `Element::getAll()`. Any may be None.
  std::vector<nb::handle> dtypes = {};

  void *getStream(int32_t device) const;
};

void importNumPy();

/// Whether `object` is a plain NumPy array, or of a class that has been read
/// through DLPack.
bool isKnownArray(nb::handle object);

/// A Python number, a NumPy scalar or a NumPy array of no dimensions.
bool isScalar(nb::handle object);

/// The element of such a scalar; null for Python's own, which are weak.
const Element *getScalarElement(nb::handle scalar);

/// Converts `scalar` as an assignment to a NumPy array does.
void packScalar(nb::handle scalar, const Element &element, void *data);

/// Views `object`, or else a NumPy copy of it that compiled code can read. A
/// sequence of numbers gets the element `preferred`, if its kind allows.
Array readArray(nb::handle object, const Element *preferred = nullptr);

/// Views `object`, which must be an array that can be written.
Array readWritableArray(nb::handle object);

/// A new array of the library and on the device of `like`, or else NumPy's. Its
/// axes lie in memory in `order`, from the outermost; row-major without one.
Array allocateArray(const Array *like, const Element &element,
                    const Sizes &sizes, const Sizes &order = {});

} // namespace superopt::python

#endif // SUPEROPT_PYTHON_EXCHANGE_H
