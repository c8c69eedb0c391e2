//===- Elementwise.cpp - A call that broadcasts, as a ufunc's does --------===//
//
// The axes of the operands are ordered by their strides and merged into as few
// loops as possible. A program is compiled for the types, the number of loops
// and the loops along which each argument varies, so one serves all contiguous
// arrays of any shape.
//
//===----------------------------------------------------------------------===//

#include "Exchange.h"
#include "Gil.h"
#include "Program.h"

#include <algorithm>
#include <cstdlib>
#include <numeric>

using namespace superopt;
using namespace superopt::python;

namespace {

class LoopNest {
public:
  /// Gives each argument that is an array the common shape.
  explicit LoopNest(Operands &operands);

  /// Equal for two nests if one program runs both.
  std::pmr::vector<uint64_t> getKey() const;
  nb::tuple describe() const;

  /// Makes the axes of `array` the loops in the set `loops`.
  void project(Array &array, uint64_t loops) const;

  Sizes shape;
  /// The axes, from the outermost in memory.
  Sizes order;
  /// For each argument, the set of loops along which it varies.
  std::pmr::vector<uint64_t> varies;

private:
  void broadcast();
  void sortAxes();
  void mergeAxes();
  void findVariation();

  Operands &operands;
  /// The arguments and the caller's outputs, less the scalars.
  std::pmr::vector<const Array *> arrays;
  /// For each loop, its trips and its innermost axis. A nest of at most one
  /// point has one loop, and no axis.
  Sizes trips, axes;
};

} // namespace

LoopNest::LoopNest(Operands &operands)
    : varies(operands.getArena()), operands(operands),
      arrays(operands.getArena()) {
  arrays.reserve(operands.arguments.size() + operands.outputs.size());
  for (const auto *group : {&operands.outputs, &operands.arguments})
    for (const Array &array : *group)
      if (array.object.is_valid() && !array.isScalar)
        arrays.push_back(&array);
  broadcast();
  sortAxes();
  mergeAxes();
  findVariation();
}

void LoopNest::broadcast() {
  size_t rank = 0;
  for (const Array *array : arrays)
    rank = std::max(rank, array->sizes.size());
  shape.assign(rank, 1);
  bool fits = true;
  for (const Array *array : arrays) {
    int64_t *common = shape.end() - array->sizes.size();
    for (int64_t size : array->sizes) {
      if (*common == 1)
        *common = size;
      fits &= size == *common++ || size == 1;
    }
  }
  for (const Array &output : operands.outputs)
    fits &= !output.object.is_valid() || output.sizes == shape;
  if (!fits) {
    std::string message =
        "operands could not be broadcast together with shapes";
    for (const auto *group : {&operands.arguments, &operands.outputs})
      for (const Array &array : *group)
        if (array.object.is_valid())
          message.append(" ").append(toString(array.sizes));
    raise(PyExc_ValueError, message);
  }

  int64_t points = 1;
  for (int64_t size : shape)
    if (__builtin_mul_overflow(points, std::max<int64_t>(size, 1), &points))
      raise(PyExc_ValueError, "the shape " + toString(shape) + " is too large");

  for (Array &array : operands.arguments) {
    if (array.isScalar || array.sizes == shape)
      continue;
    Sizes strides(rank - array.sizes.size());
    for (size_t axis = 0; axis < array.sizes.size(); ++axis)
      strides.append(array.sizes[axis] == 1 ? 0 : array.strides[axis]);
    array.strides = strides;
    array.sizes = shape;
  }
}

/// As in NumPy, an axis moves outwards only if no array objects.
void LoopNest::sortAxes() {
  order.assign(shape.size(), 0);
  std::iota(order.begin(), order.end(), 0);
  auto isRigid = [](const Array *array) {
    return array->framework && !array->framework->transposes;
  };
  if (std::ranges::any_of(arrays, isRigid))
    return;
  for (size_t next = 1; next < order.size(); ++next) {
    size_t place = next;
    for (size_t other = next; other--;) {
      int64_t axis = order[next], outer = order[other];
      if (shape[axis] == 1 || shape[outer] == 1)
        continue;
      bool isWanted = false, isOpposed = false;
      for (const Array *array : arrays) {
        int64_t a = std::abs(array->strides[axis]);
        int64_t b = std::abs(array->strides[outer]);
        if (a && b)
          (a > b ? isWanted : isOpposed) = true;
      }
      if (isOpposed)
        break;
      if (isWanted)
        place = other;
    }
    std::rotate(&order[place], &order[next], &order[next] + 1);
  }
}

void LoopNest::mergeAxes() {
  if (std::ranges::find(shape, 0) != shape.end()) {
    trips.append(0);
    return;
  }
  for (int64_t axis : order) {
    if (shape[axis] == 1)
      continue;
    auto continues = [&](const Array *array) {
      return array->strides[axes.back()] == array->strides[axis] * shape[axis];
    };
    if (!axes.empty() && std::ranges::all_of(arrays, continues)) {
      trips.back() *= shape[axis];
      axes.back() = axis;
    } else {
      trips.append(shape[axis]);
      axes.append(axis);
    }
  }
  if (trips.empty())
    trips.append(1);
}

/// Each loop has two trips or more, so there are fewer than 64.
void LoopNest::findVariation() {
  const Arrays &arguments = operands.arguments;
  uint64_t unsized = (uint64_t(1) << trips.size()) - 1;
  varies.resize(arguments.size());
  for (size_t i = 0; i < arguments.size(); ++i) {
    for (size_t loop = 0; loop < trips.size() && !arguments[i].isScalar; ++loop)
      if (axes.empty() || arguments[i].strides[axes[loop]])
        varies[i] |= uint64_t(1) << loop;
    unsized &= ~varies[i];
  }
  // The program learns the trips of a loop from an argument.
  auto first = std::ranges::find(arguments, false, &Array::isScalar);
  varies[first == arguments.end() ? 0 : first - arguments.begin()] |= unsized;
}

void LoopNest::project(Array &array, uint64_t loops) const {
  Sizes sizes, strides;
  for (size_t loop = 0; loop < trips.size(); ++loop) {
    if (!(loops >> loop & 1))
      continue;
    sizes.append(trips[loop]);
    if (axes.empty())
      strides.append(1);
    else
      strides.append(array.isScalar ? 0 : array.strides[axes[loop]]);
  }
  array.sizes = sizes;
  array.strides = strides;
  array.isScalar &= sizes.empty();
}

static const char *getTypeName(const Array &argument) {
  if (argument.element)
    return argument.element->name;
  if (PyBool_Check(argument.object.ptr()))
    return "weak bool";
  return PyLong_Check(argument.object.ptr()) ? "weak int" : "weak float";
}

std::pmr::vector<uint64_t> LoopNest::getKey() const {
  std::pmr::vector<uint64_t> key(operands.getArena());
  key.reserve(1 + 3 * varies.size());
  key.push_back(operands.getDevice());
  for (size_t i = 0; i < varies.size(); ++i) {
    const Array &argument = operands.arguments[i];
    key.push_back(reinterpret_cast<uintptr_t>(getTypeName(argument)));
    key.push_back(argument.isScalar);
    key.push_back(varies[i]);
  }
  return key;
}

nb::tuple LoopNest::describe() const {
  nb::list arguments;
  for (size_t i = 0; i < varies.size(); ++i) {
    const Array &argument = operands.arguments[i];
    Sizes loops;
    for (size_t loop = 0; loop < trips.size(); ++loop)
      if (varies[i] >> loop & 1)
        loops.append(loop);
    arguments.append(nb::make_tuple(getTypeName(argument), argument.isScalar,
                                    toTuple(loops)));
  }
  return nb::make_tuple(operands.getDevice() == host ? "cpu" : "cuda",
                        arguments, toTuple(shape), toTuple(order),
                        toTuple(trips));
}

static void readArguments(Operands &operands, const nb::tuple &arguments) {
  if (arguments.empty())
    raise(PyExc_TypeError, "a ufunc needs at least one argument");
  for (nb::handle argument : arguments) {
    if (isScalar(argument))
      operands.addScalar(argument).element = getScalarElement(argument);
    else
      operands.arguments.push_back(readArray(argument));
  }
  operands.enterDevice();
}

static nb::handle intern(const char *name) {
  if (PyObject *interned = PyUnicode_InternFromString(name))
    return interned;
  throw nb::python_error();
}

/// The lookup is slow where it fails, as it would for any array.
static bool isOwner(nb::handle object, nb::handle name) {
  return !isKnownArray(object) && nb::hasattr(object, name);
}

/// The first of `objects` that has the attribute `name`, or null.
static nb::handle findOwner(const nb::tuple &objects, nb::handle name) {
  for (nb::handle object : objects)
    if (isOwner(object, name))
      return object;
  return {};
}

/// A `superopt._ufunc.Compiled` that is current.
static nb::object findCompiled(nb::handle ufunc, const LoopNest &nest) {
  static const nb::handle compiledName = intern("_compiled");
  auto cache = nb::cast<nb::dict>(nb::getattr(ufunc, compiledName));
  auto getField = [](nb::handle compiled, int field) {
    return nb::handle(PyTuple_GET_ITEM(compiled.ptr(), field));
  };
  std::pmr::vector<uint64_t> words = nest.getKey();
  std::string_view key(reinterpret_cast<const char *>(words.data()),
                       words.size() * sizeof(uint64_t));
  auto hasKey = [&](nb::handle compiled) {
    auto own = nb::borrow<nb::bytes>(getField(compiled, 2));
    return key == std::string_view(own.c_str(), own.size());
  };
  auto isCurrent = [&](nb::handle compiled) {
    return nb::bool_(callPython(getField(compiled, 1)));
  };

  // Under None, the cache has the latest call's.
  nb::object compiled = nb::borrow(PyDict_GetItem(cache.ptr(), Py_None));
  if (compiled.is_valid() && hasKey(compiled) && isCurrent(compiled))
    return compiled;
  nb::bytes bytes(key.data(), key.size());
  compiled = nb::borrow(PyDict_GetItem(cache.ptr(), bytes.ptr()));
  if (!compiled.is_valid() || !isCurrent(compiled))
    compiled = callPython(ufunc.attr("_compile"), bytes, nest.describe());
  cache[nb::none()] = compiled;
  return compiled;
}

/// Whether each element of `output` is where the same one of `argument` is.
static bool coincide(const Array &argument, const Array &output) {
  if (argument.data != output.data ||
      argument.element->bytes != output.element->bytes)
    return false;
  for (size_t axis = 0; axis < output.sizes.size(); ++axis)
    if (output.sizes[axis] > 1 &&
        argument.strides[axis] != output.strides[axis])
      return false;
  return true;
}

static nb::object callElementwise(nb::handle ufunc, const nb::tuple &arguments,
                                  nb::handle out, bool mayOmitOutputs) {
  Operands operands(arguments.size(), out);
  readArguments(operands, arguments);
  LoopNest nest(operands);
  nb::object compiled = findCompiled(ufunc, nest);
  auto &program = nb::cast<Program &>(nb::borrow<nb::tuple>(compiled)[0]);
  program.load(operands);

  operands.expectResults(program.resultElements.size(), mayOmitOutputs);
  bool worksInPlace =
      program.hasOneKernel() && program.resultElements.size() == 1;
  for (const Element *element : program.resultElements) {
    const Array *output = operands.getNextOutput();
    auto conflicts = [&](const Array &argument) {
      return !argument.isScalar && argument.mayOverlap(*output) &&
             !(worksInPlace && coincide(argument, *output));
    };
    bool usable = output && std::ranges::none_of(operands.arguments, conflicts);
    operands.addResult(*element, nest.shape, nest.order, usable);
  }

  for (size_t i = 0; i < operands.arguments.size(); ++i) {
    Array &argument = operands.arguments[i];
    if (argument.isScalar) {
      argument.element = program.argumentElements[i];
      packScalar(argument.object, *argument.element, argument.data);
    }
    nest.project(argument, nest.varies[i]);
  }
  for (Array &result : operands.results)
    nest.project(result, /*loops=*/~uint64_t(0));
  if (!operands.results[0].isEmpty())
    program.run(operands);

  for (Array &result : operands.results)
    result.isScalar = nest.shape.empty() && !result.framework;
  return operands.finish();
}

nb::object python::callUfunc(nb::handle ufunc, nb::tuple arguments,
                             nb::handle keywords) {
  static const nb::handle ninName = intern("nin"), outName = intern("out"),
                          applyName = intern("_apply_vectorized");
  size_t numKeywords = keywords ? nb::len(keywords) : 0;
  nb::object out = nb::borrow(
      numKeywords ? PyDict_GetItem(keywords.ptr(), outName.ptr()) : nullptr);
  bool isPositional =
      arguments.size() != nb::cast<size_t>(nb::getattr(ufunc, ninName));
  if (isPositional || numKeywords != out.is_valid()) {
    nb::object bound =
        callPython(ufunc.attr("_bind"), arguments,
                   keywords ? nb::borrow<nb::dict>(keywords) : nb::dict());
    arguments = nb::cast<nb::tuple>(bound[0]);
    out = bound[1];
  } else if (!out.is_valid()) {
    out = nb::none();
  }

  // A stand-in for an array takes the call over.
  bool hasTuple = nb::isinstance<nb::tuple>(out);
  nb::handle standIn = findOwner(arguments, applyName);
  if (!standIn && hasTuple)
    standIn = findOwner(nb::borrow<nb::tuple>(out), applyName);
  else if (!standIn && !out.is_none() && isOwner(out, applyName))
    standIn = out;
  if (standIn)
    return callPython(standIn.attr(applyName), ufunc, arguments, out);
  return callElementwise(ufunc, arguments, out, isPositional);
}

nb::tuple python::planElementwise(nb::tuple arguments) {
  Operands operands(arguments.size(), nb::none());
  readArguments(operands, arguments);
  return LoopNest(operands).describe();
}
