//===- Operands.h - The arrays of one call --------------------------------===//

#ifndef SUPEROPT_PYTHON_OPERANDS_H
#define SUPEROPT_PYTHON_OPERANDS_H

#include "Array.h"

#include <memory_resource>

namespace superopt::python {

using Arrays = std::pmr::vector<Array>;

class Operands {
  // An array is too large for the allocator's quick path.
  std::byte storage[8 * sizeof(Array)];
  mutable std::pmr::monotonic_buffer_resource arena{storage, sizeof(storage)};

public:
  /// `out` is None, an array, or a tuple of arrays and Nones.
  Operands(size_t numArguments, nb::handle out);
  Operands(const Operands &) = delete;
  ~Operands();

  /// Adds an argument that is passed by value, for `packScalar` to fill in.
  Array &addScalar(nb::handle scalar);

  /// Once all arguments are there, finds where they are, and makes that GPU the
  /// current one for as long as this lives.
  void enterDevice();

  /// The array that decides the kind, the device and the stream of the results.
  /// Null if all are NumPy's.
  const Array *getLeader() const { return leader; }
  int32_t getDevice() const { return leader ? leader->device : host; }

  /// Checks that `out` has an entry for each of `count` results, or for no
  /// more.
  void expectResults(size_t count, bool mayOmitOutputs = false);

  /// The caller's array for the next result, if there is one.
  const Array *getNextOutput() const { return getOutput(results.size()); }

  /// Adds the next result. It is computed in the caller's array if that has its
  /// element, is `usable` and overlaps no other output; else in a new one.
  void addResult(const Element &element, const Sizes &sizes, const Sizes &order,
                 bool usable);

  /// Adds a result that the entry returns by value.
  void addScalarResult(const Element &element);

  /// After the run, fills the caller's outputs, and returns the call's value.
  nb::object finish();

  /// Memory that lasts as long as the call.
  std::pmr::memory_resource *getArena() const { return &arena; }

  Arrays arguments{&arena}, results{&arena};
  /// As the caller gave them. A None has no `object`.
  Arrays outputs{&arena};

private:
  const Array *getOutput(size_t index) const;

  std::pmr::vector<uint64_t> scalars{&arena};
  const Array *leader = nullptr;
  void *previousContext = nullptr;
  bool hasEntered = false;
};

/// Raises the runtime's last error.
[[noreturn]] void raiseLastError();

} // namespace superopt::python

#endif // SUPEROPT_PYTHON_OPERANDS_H
