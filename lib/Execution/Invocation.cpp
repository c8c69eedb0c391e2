//===- Invocation.cpp - Calling a program on host arrays ------------------===//

#include "superopt/Execution/Invocation.h"

#include "superopt/Runtime/Cuda.h"

#include "mlir/IR/BuiltinTypeInterfaces.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"

#include <chrono>
#include <cstring>

using namespace mlir;
using namespace mlir::superopt;
using llvm::createStringError;
using llvm::Error;
using llvm::Expected;

static Error getRuntimeError() {
  return createStringError(Twine(superoptGetLastError()));
}

/// An array in the layout that its parameter asks for and in the memory that
/// the function expects.
class Invocation::Buffer {
public:
  /// The buffer starts with `contents`, or poisoned if that is null.
  static Expected<std::unique_ptr<Buffer>> create(const Parameter &parameter,
                                                  ArrayRef<int64_t> shape,
                                                  const Array *contents,
                                                  bool onGpu) {
    std::unique_ptr<Buffer> buffer(new Buffer(parameter.type, shape));
    if (Error error = buffer->layOut(parameter.strides))
      return error;
    if (Error error = buffer->fill(contents, parameter.written))
      return error;
    if (onGpu && parameter.kind != Parameter::Scalar) {
      buffer->device.reset(superoptAllocateOnDevice(buffer->getNumBytes()));
      if (!buffer->device ||
          superoptCopyToDevice(buffer->device.get(), buffer->host,
                               buffer->getNumBytes(), /*stream=*/nullptr) ||
          superoptSynchronizeStream(nullptr))
        return getRuntimeError();
    }
    return buffer;
  }

  SuperoptBuffer getView() const {
    char *base = device ? static_cast<char *>(device.get()) : host;
    return {base + first * type.bytes, shape.data(), strides.data()};
  }

  std::string describe() const { return formatShape(shape, type); }

  /// Copies out a buffer that the function has written.
  Expected<Array> read() {
    Expected<Array> array = Array::allocate(shape, type);
    if (!array)
      return array;
    SmallVector<int64_t> dense = getDenseStrides(shape);
    bool isDirect =
        device && strides == dense && getNumBytes() == array->getNumBytes();
    if (device &&
        (superoptCopyToHost(isDirect ? array->getData() : host, device.get(),
                            getNumBytes(), /*stream=*/nullptr) ||
         superoptSynchronizeStream(nullptr)))
      return getRuntimeError();
    if (!isDirect)
      copyStrided(shape, type, host + first * type.bytes, strides,
                  array->getData(), dense);
    return array;
  }

private:
  Buffer(ElementType type, ArrayRef<int64_t> shape)
      : type(type), shape(shape) {}

  int64_t getNumBytes() const { return span * type.bytes; }

  /// Keeps the static strides of `layout`, and packs the other dimensions
  /// around them.
  Error layOut(ArrayRef<int64_t> layout) {
    std::optional<int64_t> bytes = getByteSize(shape, type);
    if (!bytes)
      return createStringError("cannot make an array of " + describe());
    strides = getDenseStrides(shape);
    span = *bytes / type.bytes;
    if (layout.empty())
      return Error::success();

    uint64_t extent = 1;
    for (auto [size, stride, fixed] : llvm::zip(shape, strides, layout)) {
      if (ShapedType::isDynamic(fixed))
        continue;
      stride = fixed;
      uint64_t reach = llvm::SaturatingMultiply<uint64_t>(
          std::max<int64_t>(size - 1, 0), std::abs(stride));
      extent = llvm::SaturatingAdd(extent, reach);
      if (stride < 0 && span)
        first = llvm::SaturatingAdd<uint64_t>(first, reach);
    }
    for (size_t dim = shape.size(); dim--;) {
      if (!ShapedType::isDynamic(layout[dim]))
        continue;
      strides[dim] = extent;
      extent = llvm::SaturatingMultiply<uint64_t>(extent, shape[dim]);
    }
    if (extent < static_cast<uint64_t>(span))
      return createStringError("the elements of " + describe() +
                               " overlap in the layout of its memref");
    span = std::min<uint64_t>(extent, INT64_MAX);
    return Error::success();
  }

  Error fill(const Array *contents, bool written) {
    SmallVector<int64_t> dense = getDenseStrides(shape);
    if (contents && !written && strides == dense) {
      host = const_cast<char *>(contents->getData());
      span = contents->getNumElements();
      return Error::success();
    }
    if (Error error = Array::allocate(span, type).moveInto(storage))
      return error;
    host = storage->getData();
    // A NaN, or an integer that no program is likely to give.
    std::memset(host, type.isFloat() ? 0xff : 0xa5, getNumBytes());
    if (contents)
      copyStrided(shape, type, contents->getData(), dense,
                  host + first * type.bytes, strides);
    return Error::success();
  }

  ElementType type;
  SmallVector<int64_t> shape, strides;
  /// The elements from the lowest address to the highest, and the position
  /// among them of the array's first.
  int64_t span = 0, first = 0;
  /// Points into `storage`, or to an input that is only read.
  char *host = nullptr;
  std::optional<Array> storage;
  superopt_rt::DeviceMemory device;
};

Invocation::Invocation(const Program &program,
                       const SuperoptFunctions &functions)
    : signature(program.getSignature()), functions(functions),
      onGpu(program.getTarget().isGpu()) {}

Invocation::~Invocation() = default;

Expected<std::unique_ptr<Invocation>>
Invocation::create(Program &program, ArrayRef<Array> inputs,
                   SuperoptThreadPool *pool) {
  Expected<const SuperoptFunctions *> functions = program.load();
  if (!functions)
    return functions.takeError();
  std::unique_ptr<Invocation> invocation(new Invocation(program, **functions));
  invocation->context.pool = pool;
  if (Error error = invocation->placeArguments(inputs))
    return error;
  if (Error error = invocation->placeResults())
    return error;
  if (Error error = invocation->placeWorkspace())
    return error;
  return invocation;
}

Error Invocation::placeArguments(ArrayRef<Array> inputs) {
  for (auto [parameter, input] : llvm::zip_equal(signature.arguments, inputs)) {
    if (Error error = Buffer::create(parameter, input.getShape(), &input, onGpu)
                          .moveInto(arguments.emplace_back()))
      return error;
    argumentViews.push_back(arguments.back()->getView());
  }
  return Error::success();
}

Error Invocation::placeResults() {
  SmallVector<int64_t> sizes;
  for (const Parameter &parameter : signature.results)
    llvm::append_range(sizes, parameter.shape);
  if (SuperoptStatus status =
          functions.shapes(argumentViews.data(), sizes.data()))
    return explain(status);

  ArrayRef<int64_t> rest = sizes;
  for (const Parameter &parameter : signature.results) {
    size_t rank = parameter.shape.size();
    if (Error error = Buffer::create(parameter, rest.take_front(rank),
                                     /*contents=*/nullptr, onGpu)
                          .moveInto(results.emplace_back()))
      return error;
    resultViews.push_back(results.back()->getView());
    rest = rest.drop_front(rank);
  }
  return Error::success();
}

Error Invocation::placeWorkspace() {
  context.workspaceBytes = functions.workspace(argumentViews.data());
  // As floats, so that its poison is NaN.
  Parameter scratch{Parameter::Tensor, *ElementType::get("f16")};
  int64_t size = llvm::divideCeilSigned(context.workspaceBytes, 2);
  if (Error error = Buffer::create(scratch, size, /*contents=*/nullptr, onGpu)
                        .moveInto(workspace))
    return createStringError("cannot allocate the function's temporaries: " +
                             toString(std::move(error)));
  context.workspace = workspace->getView().data;
  return Error::success();
}

SuperoptStatus Invocation::call(void *stream) {
  context.stream = stream;
  return functions.entry(&context, argumentViews.data(), resultViews.data());
}

Error Invocation::explain(SuperoptStatus status) const {
  if (status != SUPEROPT_SHAPE_MISMATCH)
    return createStringError(Twine(superoptExplainStatus(status)));
  auto describe = [](const auto &buffer) { return buffer->describe(); };
  return createStringError(
      "the sizes of the inputs do not fit together: " +
      llvm::join(llvm::map_to_vector(arguments, describe), ", "));
}

Expected<std::vector<Array>> Invocation::run() {
  auto start = std::chrono::steady_clock::now();
  if (SuperoptStatus status = call(/*stream=*/nullptr))
    return explain(status);
  if (onGpu && !superopt_rt::synchronizeDevice())
    return getRuntimeError();
  runTime = std::chrono::steady_clock::now() - start;

  auto written = llvm::to_vector(
      llvm::map_range(results, [](auto &result) { return result.get(); }));
  for (unsigned index : signature.getWrittenArguments())
    written.push_back(arguments[index].get());
  std::vector<Array> outputs;
  for (Buffer *buffer : written) {
    Expected<Array> output = buffer->read();
    if (!output)
      return output.takeError();
    outputs.push_back(std::move(*output));
  }
  return outputs;
}

Expected<superopt_rt::Timing>
Invocation::benchmark(double seconds, std::optional<double> patience) {
  if (patience && !onGpu) {
    auto start = std::chrono::steady_clock::now();
    if (SuperoptStatus status = call(/*stream=*/nullptr))
      return explain(status);
    std::chrono::duration<double, std::micro> time =
        std::chrono::steady_clock::now() - start;
    if (time.count() > 1e6 * *patience)
      return superopt_rt::Timing{time.count(), time.count()};
  }
  SuperoptStatus status = SUPEROPT_OK;
  auto enqueue = [&](void *stream) { return !(status = call(stream)); };
  std::optional<superopt_rt::Timing> timing =
      onGpu
          ? superopt_rt::timeOnDevice(enqueue, seconds)
          : superopt_rt::timeOnHost([&] { return enqueue(nullptr); }, seconds);
  if (timing)
    return *timing;
  return explain(status ? status : SUPEROPT_DEVICE_ERROR);
}
