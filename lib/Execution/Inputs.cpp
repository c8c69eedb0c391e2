//===- Inputs.cpp - The arrays that a function is run on ------------------===//

#include "superopt/Execution/Inputs.h"

#include "superopt/Execution/Npy.h"

#include "mlir/IR/BuiltinTypeInterfaces.h"
#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Parallel.h"

#include <cmath>
#include <random>

using namespace mlir;
using namespace mlir::superopt;
using llvm::createStringError;
using llvm::Expected;

/// The least and the greatest finite value of `type` within `range`.
static InputRange narrowToType(InputRange range, ElementType type) {
  if (!type.isFloat()) {
    bool isSigned = type.kind != ElementType::Bool;
    double limit = isSigned ? std::ldexp(1, 8 * type.bytes - 1) : 2;
    return {std::ceil(std::max(range.lo, isSigned ? -limit : 0)),
            std::floor(std::min(range.hi, std::nextafter(limit, 0)))};
  }
  const llvm::fltSemantics &semantics =
      type.kind == ElementType::BFloat ? APFloat::BFloat()
      : type.bytes == 2                ? APFloat::IEEEhalf()
      : type.bytes == 4                ? APFloat::IEEEsingle()
                                       : APFloat::IEEEdouble();
  auto round = [&](double end, APFloat::roundingMode mode) {
    APFloat value(end);
    bool losesInfo;
    value.convert(semantics, mode, &losesInfo);
    return value.convertToDouble();
  };
  double largest = APFloat::getLargest(semantics).convertToDouble();
  return {round(std::max(range.lo, -largest), APFloat::rmTowardPositive),
          round(std::min(range.hi, largest), APFloat::rmTowardNegative)};
}

namespace {
/// The standard distributions differ among libraries, so these are spelled out.
class Generator {
public:
  explicit Generator(uint64_t seed) : engine(seed) {}

  double uniform() { return double(engine() >> 11) * 0x1p-53; }

  /// Marsaglia's polar method, which gives two at a time.
  double normal() {
    if (spare)
      return *std::exchange(spare, std::nullopt);
    double x = 0, y = 0, square = 0;
    while (square == 0 || square >= 1) {
      x = 2 * uniform() - 1;
      y = 2 * uniform() - 1;
      square = x * x + y * y;
    }
    double scale = std::sqrt(-2 * std::log(square) / square);
    spare = y * scale;
    return x * scale;
  }

private:
  std::mt19937_64 engine;
  std::optional<double> spare;
};
} // namespace

/// Draws uniformly from a range with two ends. Otherwise floats are normal and
/// integers from 1 to 100, folded to the inner side of a single end.
static Expected<Array> makeRandom(ArrayRef<int64_t> shape,
                                  const Parameter &argument, uint64_t seed) {
  ElementType type = argument.type;
  InputRange declared = argument.range.value_or(InputRange());
  InputRange range = narrowToType(declared, type);
  if (range.lo > range.hi)
    return createStringError("its range holds no finite " + type.name);
  Expected<Array> array = Array::allocate(shape, type);
  if (!array)
    return array;

  bool hasLo = std::isfinite(declared.lo), hasHi = std::isfinite(declared.hi);
  auto draw = [&](Generator &generator) {
    if ((hasLo && hasHi) || type.kind == ElementType::Bool)
      return type.isFloat() ? std::lerp(range.lo, range.hi, generator.uniform())
                            : std::floor(std::lerp(range.lo, range.hi + 1,
                                                   generator.uniform()));
    double value = type.isFloat() ? generator.normal()
                                  : std::floor(1 + 100 * generator.uniform());
    return hasLo   ? range.lo + std::abs(value)
           : hasHi ? range.hi - std::abs(value)
                   : value;
  };
  // Each block has its own seed, so the data do not depend on the threads.
  constexpr int64_t blockSize = 1 << 16;
  Array &elements = *array;
  int64_t count = elements.getNumElements();
  llvm::parallelFor(0, llvm::divideCeil(count, blockSize), [&](size_t block) {
    Generator generator(seed + (block << 32));
    for (int64_t i = int64_t(block) * blockSize,
                 end = std::min(i + blockSize, count);
         i < end; ++i)
      elements.set(i, std::clamp(draw(generator), range.lo, range.hi));
  });
  return array;
}

static llvm::Error checkShape(ArrayRef<int64_t> shape, ElementType type,
                              const Parameter &argument) {
  auto matches = [](int64_t size, int64_t expected) {
    return ShapedType::isDynamic(expected) || size == expected;
  };
  if (type.name == argument.type.name &&
      std::ranges::equal(shape, argument.shape, matches))
    return llvm::Error::success();
  return createStringError("expected " +
                           formatShape(argument.shape, argument.type) +
                           ", but got " + formatShape(shape, type));
}

static llvm::Error checkRange(const Array &array, InputRange range) {
  for (int64_t i = 0, e = array.getNumElements(); i < e; ++i)
    if (double value = array.get(i); !(value >= range.lo && value <= range.hi))
      return createStringError(
          "element %lld is %s, outside the declared range [%.15g, %.15g]",
          static_cast<long long>(i), array.format(i).c_str(), range.lo,
          range.hi);
  return llvm::Error::success();
}

static Expected<Array> readFile(StringRef path, const Parameter &argument) {
  auto file = llvm::MemoryBuffer::getFileOrSTDIN(
      path, /*IsText=*/false, /*RequiresNullTerminator=*/false);
  if (!file)
    return createStringError("cannot read the file: " +
                             file.getError().message());
  Expected<Array> array = readNpy((*file)->getBuffer(), argument.type);
  if (!array)
    return array;
  if (llvm::Error error =
          checkShape(array->getShape(), argument.type, argument))
    return error;
  if (argument.range)
    if (llvm::Error error = checkRange(*array, *argument.range))
      return error;
  return array;
}

static Expected<Array> makeInput(StringRef spec, const Parameter &argument,
                                 uint64_t seed) {
  SmallVector<int64_t> shape;
  StringRef rest = spec;
  while (!rest.empty() && llvm::isDigit(rest.front()))
    if (rest.consumeInteger(10, shape.emplace_back()) ||
        !rest.consume_front("x"))
      return readFile(spec, argument);
  std::optional<ElementType> type = ElementType::get(rest);
  if (!type)
    return readFile(spec, argument);
  if (llvm::Error error = checkShape(shape, *type, argument))
    return error;
  return makeRandom(shape, argument, seed);
}

Expected<std::vector<Array>> superopt::makeInputs(ArrayRef<Parameter> arguments,
                                                  ArrayRef<std::string> specs) {
  if (!specs.empty() && specs.size() != arguments.size())
    return createStringError(
        "expected %zu --input, one for each argument, but got %zu",
        arguments.size(), specs.size());
  std::vector<Array> inputs;
  for (auto [index, argument] : llvm::enumerate(arguments)) {
    std::string spec = specs.empty()
                           ? formatShape(argument.shape, argument.type)
                           : specs[index];
    if (specs.empty() && ShapedType::isDynamicShape(argument.shape))
      return createStringError(llvm::formatv(
          "argument {0} has the dynamic shape {1}, so each argument needs an "
          "--input: a .npy file, or a shape for random data",
          index, spec));
    Expected<Array> input = makeInput(spec, argument, /*seed=*/index);
    if (!input)
      return createStringError(llvm::formatv("argument {0} ('{1}'): {2}", index,
                                             spec,
                                             toString(input.takeError())));
    inputs.push_back(std::move(*input));
  }
  return inputs;
}
