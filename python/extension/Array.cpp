//===- Array.cpp - Strided memory, whichever library owns it --------------===//

#include "Array.h"

#include "DLPack.h"

#include <algorithm>
#include <cstdlib>

using namespace superopt;
using namespace superopt::python;

std::string python::toString(std::span<const int64_t> sizes) {
  std::string text = "(";
  for (int64_t size : sizes) {
    text += text.size() > 1 ? ", " : "";
    text += size < 0 ? "?" : std::to_string(size);
  }
  return text + (sizes.size() == 1 ? ",)" : ")");
}

nb::tuple python::toTuple(std::span<const int64_t> sizes) {
  auto tuple = nb::steal<nb::tuple>(PyTuple_New(sizes.size()));
  if (!tuple.is_valid())
    throw nb::python_error();
  for (size_t i = 0; i < sizes.size(); ++i)
    PyTuple_SET_ITEM(tuple.ptr(), i, nb::int_(sizes[i]).release().ptr());
  return tuple;
}

void python::raise(PyObject *type, const std::string &message) {
  // Unlike PyErr_SetString, this copes with a path that is not UTF-8.
  PyErr_Format(type, "%s", message.c_str());
  throw nb::python_error();
}

static constexpr Element elements[] = {{"float32", "f32", dlpack::Float, 4},
                                       {"float64", "f64", dlpack::Float, 8},
                                       {"float16", "f16", dlpack::Float, 2},
                                       {"bfloat16", "bf16", dlpack::BFloat, 2},
                                       {"bool", "i1", dlpack::Bool, 1},
                                       {"int8", "i8", dlpack::Int, 1},
                                       {"int16", "i16", dlpack::Int, 2},
                                       {"int32", "i32", dlpack::Int, 4},
                                       {"int64", "i64", dlpack::Int, 8},
                                       {"uint8", "i8", dlpack::UInt, 1},
                                       {"uint16", "i16", dlpack::UInt, 2},
                                       {"uint32", "i32", dlpack::UInt, 4},
                                       {"uint64", "i64", dlpack::UInt, 8}};

bool Element::isFloat() const {
  return code == dlpack::Float || code == dlpack::BFloat;
}

bool Element::isBool() const { return code == dlpack::Bool; }

bool Element::matches(const Element &other) const {
  return this == &other || std::string_view(mlirName) == other.mlirName;
}

std::span<const Element> Element::getAll() { return elements; }

const Element &Element::get(std::string_view name) {
  if (name == "index")
    name = "i64";
  for (const Element &element : elements)
    if (name == element.name || name == element.mlirName)
      return element;
  raise(PyExc_TypeError,
        "the dtype " + std::string(name) + " is not supported");
}

const Element *Element::find(uint8_t code, int bits) {
  for (const Element &element : elements)
    if (code == element.code && bits == 8 * element.bytes)
      return &element;
  return nullptr;
}

bool Array::isEmpty() const {
  return std::ranges::find(sizes, 0) != sizes.end();
}

bool Array::isRowMajor() const {
  int64_t expected = 1;
  for (size_t axis = sizes.size(); axis--; expected *= sizes[axis])
    if (sizes[axis] != 1 && strides[axis] != expected)
      return isEmpty();
  return true;
}

bool Array::mayOverlapItself() const {
  if (isRowMajor())
    return false;
  std::vector<std::pair<int64_t, int64_t>> axes;
  for (size_t axis = 0; axis < sizes.size(); ++axis)
    if (sizes[axis] > 1)
      axes.emplace_back(std::abs(strides[axis]), sizes[axis]);
  std::ranges::sort(axes);
  int64_t reach = 0;
  for (auto [stride, size] : axes) {
    if (stride <= reach)
      return true;
    reach += stride * (size - 1);
  }
  return false;
}

bool Array::mayOverlap(const Array &other) const {
  if (device != other.device)
    return false;
  std::span<char> a = getExtent(), b = other.getExtent();
  return !a.empty() && !b.empty() && a.data() < b.data() + b.size() &&
         b.data() < a.data() + a.size();
}

std::span<char> Array::getExtent() const {
  if (!element || isEmpty())
    return {};
  int64_t begin = 0, end = 1;
  for (size_t axis = 0; axis < sizes.size(); ++axis)
    (strides[axis] < 0 ? begin : end) += strides[axis] * (sizes[axis] - 1);
  return {data + begin * element->bytes, data + end * element->bytes};
}
