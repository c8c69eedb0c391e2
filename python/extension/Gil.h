//===- Gil.h - Letting go of the interpreter's lock -----------------------===//
//
// Before 3.14, Python ends a daemon thread that wants the GIL back at exit by
// unwinding its stack, which aborts the process in a frame of ours. So such a
// thread sleeps for good, as it does in later versions.
//
//===----------------------------------------------------------------------===//

#ifndef SUPEROPT_PYTHON_GIL_H
#define SUPEROPT_PYTHON_GIL_H

#include <nanobind/nanobind.h>

#include <cxxabi.h>
#include <unistd.h>

namespace superopt::python {

/// Calls a Python callable, or a function that takes the GIL.
template <typename Callable, typename... Arguments>
auto callPython(const Callable &callable, const Arguments &...arguments) {
  try {
    return callable(arguments...);
  } catch (abi::__forced_unwind &) {
    while (true)
      pause();
  }
}

class WithoutGil {
public:
  WithoutGil() = default;
  WithoutGil(const WithoutGil &) = delete;
  ~WithoutGil() { callPython(PyEval_RestoreThread, state); }

private:
  PyThreadState *state = PyEval_SaveThread();
};

} // namespace superopt::python

#endif // SUPEROPT_PYTHON_GIL_H
