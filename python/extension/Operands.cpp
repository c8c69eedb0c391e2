//===- Operands.cpp - The arrays of one call ------------------------------===//

#include "Operands.h"

#include "Exchange.h"
#include "Gil.h"

#include "superopt-c/Runtime.h"

#include <algorithm>

using namespace superopt;
using namespace superopt::python;

void python::raiseLastError() {
  raise(PyExc_RuntimeError, superoptGetLastError());
}

Operands::Operands(size_t numArguments, nb::handle out) {
  // They never move, so `leader` may point to one.
  arguments.reserve(numArguments);

  if (nb::isinstance<nb::tuple>(out))
    for (nb::handle output : nb::borrow<nb::tuple>(out))
      outputs.push_back(output.is_none() ? Array() : readWritableArray(output));
  else if (!out.is_none())
    outputs.push_back(readWritableArray(out));
}

Operands::~Operands() {
  if (hasEntered)
    superoptLeaveDevice(previousContext);
}

Array &Operands::addScalar(nb::handle scalar) {
  // Nor do these, after the first.
  scalars.reserve(arguments.capacity());
  Array &array = arguments.emplace_back();
  array.object = nb::borrow(scalar);
  array.data = reinterpret_cast<char *>(&scalars.emplace_back());
  array.isScalar = true;
  return array;
}

void Operands::enterDevice() {
  for (const Arrays *arrays : {&arguments, &outputs}) {
    for (const Array &array : *arrays) {
      if (!array.framework)
        continue;
      if (!leader || (leader->device == host && array.device != host))
        leader = &array;
      if (array.device == host)
        continue;
      if (array.device != leader->device)
        raise(PyExc_ValueError, "the arrays are on two GPUs, " +
                                    std::to_string(leader->device) + " and " +
                                    std::to_string(array.device));
      if (!array.framework->adapter.is(leader->framework->adapter))
        raise(PyExc_TypeError,
              "the GPU arrays are of two libraries, each with its own stream; "
              "convert them to one with from_dlpack");
    }
  }
  if (getDevice() == host)
    return;
  if (superoptEnterDevice(getDevice(), &previousContext))
    raiseLastError();
  hasEntered = true;
}

void Operands::expectResults(size_t count, bool mayOmitOutputs) {
  if (outputs.size() > count ||
      (outputs.size() < count && !outputs.empty() && !mayOmitOutputs))
    raise(PyExc_ValueError,
          "out must have one entry for each result, which is " +
              std::to_string(count) + ", not " +
              std::to_string(outputs.size()));
  results.reserve(count);
}

const Array *Operands::getOutput(size_t index) const {
  bool isGiven = index < outputs.size() && outputs[index].object.is_valid();
  return isGiven ? &outputs[index] : nullptr;
}

void Operands::addResult(const Element &element, const Sizes &sizes,
                         const Sizes &order, bool usable) {
  const Array *output = getNextOutput();
  if (!output)
    return results.push_back(allocateArray(leader, element, sizes, order));
  if (output->sizes != sizes)
    raise(PyExc_ValueError, "an output has the shape " +
                                toString(output->sizes) + ", not " +
                                toString(sizes));
  if (output->element != &element) {
    nb::module_ arrays = nb::module_::import_("superopt._arrays");
    callPython(arrays.attr("check_cast"), element.name, output->object);
    usable = false;
  }
  auto overlaps = [&](const Array &other) {
    return &other != output && other.mayOverlap(*output);
  };
  if (!usable || output->mayOverlapItself() ||
      std::ranges::any_of(outputs, overlaps))
    return results.push_back(allocateArray(output, element, sizes, order));
  results.push_back(*output);
  results.back().isRead = false;
}

void Operands::addScalarResult(const Element &element) {
  if (getNextOutput())
    raise(PyExc_TypeError, "the entry of out for a scalar result must be None");
  results.push_back(allocateArray(nullptr, element, {}));
  results.back().isScalar = true;
}

nb::object Operands::finish() {
  auto noteWrite = [](const Array &array) {
    if (array.framework && array.isWritten)
      callPython(array.framework->noteWrite, array.object);
  };
  for (const Array &argument : arguments)
    noteWrite(argument);

  for (size_t i = 0; i < results.size(); ++i) {
    nb::object &result = results[i].object;
    if (!getOutput(i)) {
      if (results[i].isScalar)
        result = nb::object(result[nb::tuple()]);
    } else if (result.is(outputs[i].object)) {
      noteWrite(outputs[i]);
    } else {
      callPython([&] { outputs[i].object[nb::ellipsis()] = result; });
      result = outputs[i].object;
    }
  }
  if (results.size() < 2)
    return results.empty() ? nb::none() : results[0].object;
  nb::list values;
  for (const Array &result : results)
    values.append(result.object);
  return nb::tuple(values);
}
