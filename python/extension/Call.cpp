//===- Call.cpp - A call that follows the function's own signature --------===//

#include "Exchange.h"
#include "Gil.h"
#include "Program.h"

#include <algorithm>

using namespace superopt;
using namespace superopt::python;

[[noreturn]] static void refuse(PyObject *type, size_t index,
                                const std::string &complaint) {
  raise(type, "argument " + std::to_string(index) + " " + complaint);
}

static void bindScalar(Array &array, const Element &element, size_t index) {
  if (!array.isScalar) {
    if (!array.sizes.empty() || array.device != host)
      refuse(PyExc_TypeError, index, "must be a scalar on the host");
    if (!array.element->matches(element))
      refuse(PyExc_TypeError, index,
             std::string("must be ") + element.name + ", not " +
                 array.element->name);
    array.isScalar = true;
    return;
  }
  const Element *own = getScalarElement(array.object);
  bool isFloat = own ? own->isFloat() : PyFloat_Check(array.object.ptr());
  bool isBool = own ? own->isBool() : PyBool_Check(array.object.ptr());
  if (!element.isFloat() && (isFloat || (element.isBool() && !isBool)))
    refuse(PyExc_TypeError, index,
           std::string("must be ") + element.name + ", not " +
               (own ? own->name : nb::inst_name(array.object).c_str()));
  array.element = own && own->matches(element) ? own : &element;
  // Only a Python integer is refused when it is out of range.
  if (own && array.element != own && !element.isFloat())
    array.object = nb::int_(array.object);
  packScalar(array.object, *array.element, array.data);
}

static void bindArray(Array &array, nb::handle object, const SuperoptType &type,
                      const Element &element, size_t index) {
  if (type.written) {
    array = readWritableArray(object);
    if (!array.element)
      refuse(
          PyExc_ValueError, index,
          "is written, so it must be aligned and in the machine's byte order");
  } else if (array.isScalar ||
             (!array.framework && array.element != &element)) {
    array = readArray(object, &element);
  }
  if (!array.element->matches(element))
    refuse(PyExc_TypeError, index,
           std::string("must have the dtype ") + element.name + ", not " +
               array.element->name);
  std::span<const int64_t> sizes(type.sizes, type.rank);
  auto fits = [](int64_t size, int64_t wanted) {
    return wanted < 0 || size == wanted;
  };
  if (!std::ranges::equal(array.sizes, sizes, fits))
    refuse(PyExc_ValueError, index,
           "must have the shape " + toString(sizes) + ", not " +
               toString(array.sizes));
  // Libraries give any stride to an axis that never steps, but a memref's
  // layout is checked.
  if (array.isRowMajor()) {
    int64_t stride = 1;
    for (size_t axis = sizes.size(); axis--; stride *= array.sizes[axis])
      array.strides[axis] = stride;
  }
}

static void bindArguments(const Program &program, Operands &operands,
                          const nb::tuple &objects) {
  const SuperoptSignature &signature = program.getSignature();
  Arrays &arguments = operands.arguments;
  if (std::ssize(arguments) != signature.numArguments)
    raise(PyExc_TypeError,
          "the function takes " + std::to_string(signature.numArguments) +
              " arguments, not " + std::to_string(arguments.size()));
  for (size_t i = 0; i < arguments.size(); ++i) {
    const Element &element = *program.argumentElements[i];
    if (signature.arguments[i].kind == SUPEROPT_SCALAR)
      bindScalar(arguments[i], element, i);
    else
      bindArray(arguments[i], objects[i], signature.arguments[i], element, i);
  }
  // Memrefs may alias each other, but a tensor is a value.
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (!arguments[i].isWritten)
      continue;
    for (size_t j = 0; j < arguments.size(); ++j)
      if (signature.arguments[j].kind == SUPEROPT_TENSOR &&
          arguments[j].mayOverlap(arguments[i]))
        refuse(PyExc_ValueError, j,
               "is a tensor, and may overlap a memref that is written");
  }
}

static void addResults(const Program &program, Operands &operands) {
  const SuperoptSignature &signature = program.getSignature();
  operands.expectResults(signature.numResults);
  std::vector<int64_t> sizes = program.getResultSizes(operands);
  auto next = sizes.begin();
  for (int64_t i = 0; i < signature.numResults; ++i) {
    const SuperoptType &type = signature.results[i];
    const Element &element = *program.resultElements[i];
    if (type.kind == SUPEROPT_SCALAR) {
      operands.addScalarResult(element);
      continue;
    }
    const Array *output = operands.getNextOutput();
    auto overlaps = [&](const Array &argument) {
      return argument.mayOverlap(*output);
    };
    bool usable = output && type.kind == SUPEROPT_TENSOR &&
                  std::ranges::none_of(operands.arguments, overlaps);
    operands.addResult(element, Sizes(std::span(next, type.rank)), {}, usable);
    next += type.rank;
  }
}

nb::object python::callProgram(nb::handle select, nb::tuple arguments,
                               nb::handle out) {
  Operands operands(arguments.size(), out);
  for (nb::handle argument : arguments) {
    if (isScalar(argument))
      operands.addScalar(argument);
    else
      operands.arguments.push_back(readArray(argument));
  }
  operands.enterDevice();

  nb::object selected = callPython(select, operands.getDevice());
  auto &program = nb::cast<Program &>(selected);
  bindArguments(program, operands, arguments);
  program.load(operands);
  addResults(program, operands);
  program.run(operands);
  return operands.finish();
}
