//===- Program.h - A compiled function, and the ways to call one ----------===//

#ifndef SUPEROPT_PYTHON_PROGRAM_H
#define SUPEROPT_PYTHON_PROGRAM_H

#include "Operands.h"

#include "superopt-c/Superopt.h"

namespace superopt::python {

class Program {
public:
  /// Raises `superopt.CompileError`.
  Program(const std::string &source, const std::vector<std::string> &options);
  Program(const Program &) = delete;
  ~Program();

  std::string_view getText(const char *name) const;
  const SuperoptSignature &getSignature() const { return *signature; }
  bool hasOneKernel() const { return numKernels == 1; }

  /// Says which integers are unsigned. An empty list changes nothing.
  void setElements(const std::vector<std::string> &arguments,
                   const std::vector<std::string> &results);

  /// Fails unless this machine can run the program on these operands.
  void load(const Operands &operands);

  /// The sizes of all results, one after another.
  std::vector<int64_t> getResultSizes(const Operands &operands) const;

  /// Runs the entry or, on the stream of the operands' library, enqueues it.
  void run(const Operands &operands);

  std::vector<const Element *> argumentElements, resultElements;

private:
  SuperoptStatus runOnGpu(const Operands &operands,
                          std::span<SuperoptBuffer> buffers,
                          int64_t workspaceBytes);

  SuperoptProgram *program;
  const SuperoptSignature *signature;
  const SuperoptFunctions *functions = nullptr;
  size_t numKernels;
  bool isGpu;
  /// Whether a stream or a CUDA graph of the caller's may hold its kernels.
  bool mayBeInUse = false;
};

/// Calls a function of any signature. `select(device)` gives its program.
nb::object callProgram(nb::handle select, nb::tuple arguments, nb::handle out);

/// Maps a scalar function over arrays; see `superopt._ufunc`. `keywords` is a
/// dict, or null.
nb::object callUfunc(nb::handle ufunc, nb::tuple arguments,
                     nb::handle keywords);

/// The loops that `callUfunc` would run, as the arguments of a
/// `superopt._loops.Nest`.
nb::tuple planElementwise(nb::tuple arguments);

} // namespace superopt::python

#endif // SUPEROPT_PYTHON_PROGRAM_H
