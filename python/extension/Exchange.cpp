//===- Exchange.cpp - Arrays and scalars from and to Python ---------------===//

#include "Exchange.h"

#include "Gil.h"

#define NPY_NO_DEPRECATED_API NPY_2_0_API_VERSION
#define NPY_TARGET_VERSION NPY_2_0_API_VERSION
#include <numpy/arrayobject.h>

#include <algorithm>
#include <optional>
#include <unordered_map>

using namespace superopt;
using namespace superopt::python;

template <typename T>
static nb::object check(T *created) {
  if (!created)
    throw nb::python_error();
  return nb::steal(reinterpret_cast<PyObject *>(created));
}

//===----------------------------------------------------------------------===//
// NumPy
//===----------------------------------------------------------------------===//

void python::importNumPy() {
  if (PyArray_ImportNumPyAPI() < 0)
    throw nb::python_error();
}

static PyArrayObject *asNumPy(nb::handle object) {
  return reinterpret_cast<PyArrayObject *>(object.ptr());
}

/// The reference is borrowed, and never dies.
static PyArray_Descr *getDescr(const Element &element) {
  static std::vector<PyObject *> descrs(Element::getAll().size());
  PyObject *&descr = descrs[&element - Element::getAll().data()];
  if (!descr)
    descr = nb::module_::import_("superopt._arrays")
                .attr("dtype_named")(element.name)
                .release()
                .ptr();
  return reinterpret_cast<PyArray_Descr *>(descr);
}

/// For the functions of NumPy that steal a reference.
static PyArray_Descr *newDescr(const Element &element) {
  PyArray_Descr *descr = getDescr(element);
  Py_INCREF(descr);
  return descr;
}

static const Element *findElement(PyArray_Descr *descr) {
  int type = descr->type_num, bits = 8 * PyDataType_ELSIZE(descr);
  if (PyTypeNum_ISFLOAT(type))
    return Element::find(dlpack::Float, bits);
  if (PyTypeNum_ISSIGNED(type))
    return Element::find(dlpack::Int, bits);
  if (PyTypeNum_ISUNSIGNED(type))
    return Element::find(dlpack::UInt, bits);
  if (PyTypeNum_ISBOOL(type))
    return Element::find(dlpack::Bool, bits);
  if (std::string_view(descr->typeobj->tp_name).ends_with("bfloat16"))
    return Element::find(dlpack::BFloat, bits);
  return nullptr;
}

static const Element &getElement(PyArray_Descr *descr) {
  if (const Element *element = findElement(descr))
    return *element;
  nb::str name(nb::handle(reinterpret_cast<PyObject *>(descr)));
  raise(PyExc_TypeError,
        "the dtype " + std::string(name.c_str()) + " is not supported");
}

static bool isAddressable(PyArrayObject *array) {
  return PyArray_ISALIGNED(array) && PyArray_ISNOTSWAPPED(array);
}

static Array viewNumPy(nb::object object) {
  PyArrayObject *source = asNumPy(object);
  Array array;
  array.object = std::move(object);
  int rank = PyArray_NDIM(source);
  array.sizes.assign(std::span(PyArray_DIMS(source), rank));
  array.strides.assign(rank, 0);
  array.isWritable = PyArray_ISWRITEABLE(source);
  if (isAddressable(source))
    array.element = findElement(PyArray_DESCR(source));
  if (!array.element)
    return array;
  array.data = PyArray_BYTES(source);
  for (int axis = 0; axis < rank; ++axis)
    array.strides[axis] = PyArray_STRIDE(source, axis) / array.element->bytes;
  return array;
}

bool python::isScalar(nb::handle object) {
  if (PyArray_CheckExact(object.ptr()))
    return PyArray_NDIM(asNumPy(object)) == 0;
  return PyFloat_Check(object.ptr()) || PyLong_Check(object.ptr()) ||
         PyArray_IsScalar(object.ptr(), Generic);
}

const Element *python::getScalarElement(nb::handle scalar) {
  PyObject *object = scalar.ptr();
  if (PyArray_CheckExact(object))
    return &getElement(PyArray_DESCR(asNumPy(scalar)));
  if (!PyArray_IsScalar(object, Generic))
    return nullptr;
  nb::object descr = check(PyArray_DescrFromScalar(object));
  return &getElement(reinterpret_cast<PyArray_Descr *>(descr.ptr()));
}

void python::packScalar(nb::handle scalar, const Element &element, void *data) {
  if (PyArray_Pack(getDescr(element), data, scalar.ptr()) < 0)
    throw nb::python_error();
}

//===----------------------------------------------------------------------===//
// DLPack
//===----------------------------------------------------------------------===//

static const dlpack::ExchangeApi *findApi(nb::handle capsule) {
  const char *name = "dlpack_exchange_api";
  if (!PyCapsule_IsValid(capsule.ptr(), name))
    return nullptr;
  const auto *api = static_cast<const dlpack::ExchangeApi *>(
      PyCapsule_GetPointer(capsule.ptr(), name));
  while (api && api->major != dlpack::majorVersion)
    api = api->older;
  return api && api->borrow ? api : nullptr;
}

static Framework *createFramework(nb::handle adapter, nb::handle type) {
  auto keep = [&](const char *name) {
    return nb::getattr(adapter, name).release();
  };
  auto has = [&](const char *name) {
    return nb::cast<bool>(adapter.attr(name));
  };
  auto getAllocator = [&](const char *device) {
    return adapter.attr("allocator")(type, device).release();
  };
  auto *framework = new Framework{.adapter = adapter.inc_ref(),
                                  .exportArray = keep("export"),
                                  .empty = keep("empty"),
                                  .noteWrite = keep("note_write"),
                                  .hostAllocator = getAllocator("cpu"),
                                  .gpuAllocator = getAllocator("cuda"),
                                  .api = findApi(keep("exchange_api")),
                                  .isMutable = has("is_mutable"),
                                  .allocates = has("allocates"),
                                  .transposes = has("transposes"),
                                  .waits = has("waits")};
  for (const Element &element : Element::getAll())
    framework->dtypes.push_back(adapter.attr("dtype")(element.name).release());
  return framework;
}

/// Types and adapters are kept for good, so that no other type gets the address
/// of a known one.
static auto &known = *new std::unordered_map<PyObject *, const Framework *>;

bool python::isKnownArray(nb::handle object) {
  if (PyArray_CheckExact(object.ptr()))
    return true;
  auto found = known.find(object.type().ptr());
  return found != known.end() && found->second;
}

/// Null if NumPy is to convert the object.
static const Framework *findFramework(nb::handle object) {
  if (PyArray_CheckExact(object.ptr()))
    return nullptr;
  nb::handle type = object.type();
  if (auto found = known.find(type.ptr()); found != known.end())
    return found->second;

  nb::object adapter =
      nb::module_::import_("superopt._frameworks").attr("framework_of")(type);
  const Framework *framework =
      adapter.is_none() ? nullptr : createFramework(adapter, type);
  return known.emplace(type.inc_ref().ptr(), framework).first->second;
}

void *Framework::getStream(int32_t device) const {
  if (!api)
    return reinterpret_cast<void *>(
        nb::cast<uintptr_t>(callPython(adapter.attr("stream"), device)));
  void *stream = nullptr;
  if (api->getStream(dlpack::Cuda, device, &stream))
    throw nb::python_error();
  return stream;
}

/// The capsule is never marked as used, so it frees the tensor when it dies.
static dlpack::Tensor openCapsule(Array &array) {
  PyObject *capsule = array.capsule.ptr();
  const char *name = "dltensor_versioned";
  if (!PyCapsule_IsValid(capsule, name)) {
    void *tensor = PyCapsule_GetPointer(capsule, "dltensor");
    if (!tensor)
      throw nb::python_error();
    return *static_cast<dlpack::Tensor *>(tensor);
  }
  auto *versioned = static_cast<dlpack::VersionedTensor *>(
      PyCapsule_GetPointer(capsule, name));
  if (versioned->major != dlpack::majorVersion)
    raise(PyExc_BufferError,
          "the array needs another version of DLPack than 1");
  if (versioned->flags & (dlpack::readOnlyFlag | dlpack::copiedFlag))
    array.isWritable = false;
  return versioned->tensor;
}

/// `isNew` says that the array is ours, and so needs none of the checks.
static Array viewDLPack(nb::handle object, const Framework &framework,
                        bool isNew = false) {
  Array array;
  array.object = nb::borrow(object);
  array.framework = &framework;
  array.isWritable = framework.isMutable;
  if (!isNew || !framework.api)
    array.capsule = callPython(framework.exportArray, object);
  dlpack::Tensor tensor;
  if (!framework.api)
    tensor = openCapsule(array);
  else if (framework.api->borrow(object.ptr(), &tensor))
    throw nb::python_error();

  if (tensor.deviceType == dlpack::Cuda ||
      tensor.deviceType == dlpack::CudaManaged)
    array.device = tensor.deviceId;
  else if (tensor.deviceType != dlpack::Cpu &&
           tensor.deviceType != dlpack::CudaHost)
    raise(PyExc_TypeError, "an array is neither on the CPU nor on a CUDA GPU");
  array.element = Element::find(tensor.code, tensor.bits);
  if (!array.element || tensor.lanes != 1)
    raise(PyExc_TypeError,
          "the dtype " +
              std::string(
                  nb::str(nb::getattr(object, "dtype", nb::none())).c_str()) +
              " is not supported");

  int64_t bytes = array.element->bytes, dense = 1;
  array.data = static_cast<char *>(tensor.data) + tensor.byteOffset;
  array.sizes.assign(std::span(tensor.sizes, tensor.rank));
  array.strides.assign(tensor.rank, 0);
  for (int axis = tensor.rank; axis--; dense *= tensor.sizes[axis]) {
    // The round trip restores a negative stride that its producer divided as
    // an unsigned number.
    uint64_t stride = tensor.strides ? tensor.strides[axis] : dense;
    array.strides[axis] = static_cast<int64_t>(stride * bytes) / bytes;
  }
  if (!array.isEmpty() &&
      (!tensor.data || reinterpret_cast<uintptr_t>(array.data) % bytes))
    raise(PyExc_BufferError,
          "an array has no memory, or is not aligned to its elements");
  return array;
}

//===----------------------------------------------------------------------===//
// Either
//===----------------------------------------------------------------------===//

Array python::readArray(nb::handle object, const Element *preferred) {
  if (const Framework *framework = findFramework(object))
    return viewDLPack(object, *framework);
  if (PyArray_Check(object.ptr()))
    if (Array array = viewNumPy(nb::borrow(object)); array.element)
      return array;

  auto convert = [&](nb::handle source, PyArray_Descr *descr) {
    return check(callPython(PyArray_FromAny, source.ptr(), descr, 0, 0,
                            NPY_ARRAY_ALIGNED | NPY_ARRAY_ENSUREARRAY,
                            nullptr));
  };
  nb::object converted = convert(object, nullptr);
  const Element &found = getElement(PyArray_DESCR(asNumPy(converted)));
  PyObject *source = object.ptr();
  bool isWeak = PyList_Check(source) || PyTuple_Check(source) ||
                (isScalar(object) && !getScalarElement(object));
  if (preferred && isWeak &&
      (preferred->isFloat() || (!found.isFloat() && !preferred->isBool())))
    return viewNumPy(convert(object, newDescr(*preferred)));
  return viewNumPy(convert(converted, newDescr(found)));
}

Array python::readWritableArray(nb::handle object) {
  const Framework *framework = findFramework(object);
  if (!framework && !PyArray_Check(object.ptr()))
    raise(PyExc_TypeError, "an output must be an array, not " +
                               std::string(nb::inst_name(object).c_str()));
  Array array = framework ? viewDLPack(object, *framework)
                          : viewNumPy(nb::borrow(object));
  if (!array.isWritable)
    raise(PyExc_ValueError, "an output is read-only");
  array.isWritten = true;
  return array;
}

static Array allocateNumPy(const Element &element, const Sizes &sizes,
                           const Sizes &order) {
  Sizes strides(order.size());
  uint64_t stride = element.bytes;
  for (size_t i = order.size(); i--; stride *= sizes[order[i]])
    strides[order[i]] = stride;
  return viewNumPy(check(PyArray_NewFromDescr(
      &PyArray_Type, newDescr(element), sizes.size(), sizes.begin(),
      order.empty() ? nullptr : strides.begin(), nullptr, 0, nullptr)));
}

/// An array from the library's quick allocator, if that can make it.
static std::optional<Array> allocateQuickly(const Array &like,
                                            const Element &element,
                                            const Sizes &sizes,
                                            const Sizes &order) {
  const Framework &framework = *like.framework;
  nb::handle allocator =
      like.device == host ? framework.hostAllocator : framework.gpuAllocator;
  nb::handle dtype = framework.dtypes[&element - Element::getAll().data()];
  if (allocator.is_none() || dtype.is_none())
    return std::nullopt;
  Sizes strides(sizes.size());
  int64_t stride = 1;
  for (size_t i = sizes.size(); i--;) {
    size_t axis = order.empty() ? i : order[i];
    strides[axis] = stride;
    if (__builtin_mul_overflow(stride, std::max<int64_t>(sizes[axis], 1),
                               &stride))
      return std::nullopt;
  }
  Array array =
      viewDLPack(callPython(allocator, toTuple(sizes), toTuple(strides), dtype),
                 framework, /*isNew=*/true);
  // The library may have its own idea of the current GPU.
  if (array.device != like.device)
    return std::nullopt;
  return array;
}

static Array allocateLike(const Array &like, const Element &element,
                          const Sizes &sizes, const Sizes &order) {
  if (std::optional<Array> array = allocateQuickly(like, element, sizes, order))
    return std::move(*array);

  const Framework &framework = *like.framework;
  Sizes stored = sizes, places(order.size());
  for (size_t i = 0; i < order.size(); ++i) {
    stored[i] = sizes[order[i]];
    places[order[i]] = i;
  }
  nb::object object =
      callPython(framework.empty, like.object, toTuple(stored), element.name);
  Array array = viewDLPack(object, framework, /*isNew=*/true);
  if (array.sizes != stored || array.element != &element ||
      array.device != like.device || !array.isRowMajor())
    raise(PyExc_TypeError, std::string(nb::inst_name(object).c_str()) +
                               " cannot hold a row-major result of " +
                               element.name);
  if (std::ranges::is_sorted(order))
    return array;
  object =
      callPython(framework.adapter.attr("transpose"), object, toTuple(places));
  return viewDLPack(object, framework, /*isNew=*/true);
}

Array python::allocateArray(const Array *like, const Element &element,
                            const Sizes &sizes, const Sizes &order) {
  Array array = like && like->framework && like->framework->allocates
                    ? allocateLike(*like, element, sizes, order)
                    : allocateNumPy(element, sizes, order);
  array.isRead = false;
  array.isWritten = true;
  return array;
}
