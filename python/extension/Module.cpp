//===- Module.cpp - superopt._native --------------------------------------===//

#include "Exchange.h"
#include "Program.h"

#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

using namespace superopt::python;
using namespace nb::literals;

static void compile(Program *program, const nb::bytes &source,
                    const std::vector<nb::bytes> &options) {
  std::vector<std::string> words;
  words.reserve(options.size());
  for (const nb::bytes &option : options)
    words.emplace_back(option.c_str(), option.size());
  new (program) Program(std::string(source.c_str(), source.size()), words);
}

static nb::bytes getText(const Program &program, const char *name) {
  std::string_view text = program.getText(name);
  return nb::bytes(text.data(), text.size());
}

static nb::list getParameters(const Program &program) {
  nb::list parameters;
  const SuperoptType *type = program.getSignature().arguments;
  for (const Element *element : program.argumentElements)
    parameters.append(
        nb::make_tuple(element->name, type++->kind == SUPEROPT_SCALAR));
  return parameters;
}

static nb::tuple describe(nb::handle object) {
  Array array = readArray(object);
  return nb::make_tuple(array.element->name, toTuple(array.sizes),
                        array.device);
}

static uintptr_t getAddress(nb::handle object) {
  return reinterpret_cast<uintptr_t>(readArray(object).data);
}

/// A class whose call is `callUfunc`. A bound method's would take a tenth of a
/// small call's time.
static nb::object createUfuncClass() {
  ternaryfunc call = [](PyObject *self, PyObject *arguments,
                        PyObject *keywords) -> PyObject * {
    try {
      return callUfunc(self, nb::borrow<nb::tuple>(arguments), keywords)
          .release()
          .ptr();
    } catch (nb::python_error &error) {
      error.restore();
    } catch (const std::bad_alloc &) {
      PyErr_NoMemory();
    } catch (const std::invalid_argument &error) {
      PyErr_SetString(PyExc_ValueError, error.what());
    } catch (const std::exception &error) {
      PyErr_SetString(PyExc_RuntimeError, error.what());
    }
    return nullptr;
  };
  PyType_Slot slots[] = {{Py_tp_call, reinterpret_cast<void *>(call)}, {}};
  PyType_Spec spec{.name = "superopt._native.Ufunc",
                   .flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE,
                   .slots = slots};
  if (PyObject *type = PyType_FromSpec(&spec))
    return nb::steal(type);
  throw nb::python_error();
}

NB_MODULE(_native, module) {
  importNumPy();
  // Functions in a module's globals may outlive the interpreter.
  nb::set_leak_warnings(false);

  nb::class_<Program>(module, "Program")
      .def("__init__", compile)
      .def("text", getText)
      .def("parameters", getParameters)
      .def("set_dtypes", &Program::setElements);
  module.def("call", callProgram, "select"_a, "arguments"_a, "out"_a.none());
  module.attr("Ufunc") = createUfuncClass();
  module.def("plan_elementwise", planElementwise);
  module.def("describe", describe, "array"_a.none());
  module.def("address", getAddress);
}
