//===- Array.cpp - The reference's tensors and memrefs --------------------===//

#include "Array.h"
#include "Deferred.h"

#include "mlir/IR/DialectResourceBlobManager.h"
#include "llvm/Support/Endian.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::check;

LogicalResult
check::forEachPoint(ArrayRef<int64_t> sizes,
                    function_ref<LogicalResult(const Indices &)> visit) {
  if (llvm::is_contained(sizes, 0))
    return success();
  Indices point(sizes.size(), 0);
  while (succeeded(visit(point))) {
    int dim = static_cast<int>(sizes.size()) - 1;
    for (; dim >= 0 && ++point[dim] == sizes[dim]; --dim)
      point[dim] = 0;
    if (dim < 0)
      return success();
  }
  return failure();
}

Indices check::getPoint(int64_t position, ArrayRef<int64_t> sizes) {
  Indices point(sizes.size());
  for (size_t dim = sizes.size(); dim--; position /= sizes[dim])
    point[dim] = position % sizes[dim];
  return point;
}

template <typename Word>
static uint64_t readWord(const void *data, int64_t position) {
  return llvm::support::endian::read<Word>(
      static_cast<const Word *>(data) + position, llvm::endianness::native);
}

Scalar Storage::readInitial(int64_t position) const {
  if (deferred)
    return deferred->read(position);
  if (!hostData)
    return Scalar();
  auto *read = format.width <= 8    ? readWord<uint8_t>
               : format.width <= 16 ? readWord<uint16_t>
               : format.width <= 32 ? readWord<uint32_t>
                                    : readWord<uint64_t>;
  return Scalar::fromBits(read(hostData, position), format);
}

void Storage::materialize() {
  if (isMaterialized())
    return;
  elements.reserve(size);
  for (int64_t position = 0; position < size; ++position)
    elements.push_back(readInitial(position));
  deferred.reset();
}

Array Array::create(const Format &format, ArrayRef<int64_t> sizes,
                    const void *hostData) {
  Array array;
  array.sizes.assign(sizes);
  array.strides.resize(sizes.size());
  int64_t size = 1;
  for (size_t dim = sizes.size(); dim--; size *= sizes[dim])
    array.strides[dim] = size;
  array.storage = std::make_shared<Storage>(format, size, hostData);
  return array;
}

std::optional<Array> Array::fromAttribute(const Format &format,
                                          Attribute attr) {
  if (auto resource = dyn_cast_if_present<DenseResourceElementsAttr>(attr)) {
    ArrayRef<char> data = resource.getData();
    Array array = create(format, resource.getType().getShape(), data.data());
    size_t bytes = llvm::PowerOf2Ceil(llvm::divideCeil(format.width, 8));
    if (data.size() != bytes * array.storage->size)
      return std::nullopt;
    return array;
  }
  auto dense = dyn_cast_if_present<DenseElementsAttr>(attr);
  if (!dense)
    return std::nullopt;
  if (format.isFloat() && !dense.isSplat())
    return create(format, dense.getType().getShape(),
                  dense.getRawData().data());
  Array array = create(format, dense.getType().getShape());
  for (auto [position, element] : llvm::enumerate(dense.getValues<Attribute>()))
    (*array.storage)[position] = Scalar::fromAttribute(element);
  return array;
}

int64_t Array::getRowLength() const {
  int64_t length = 1;
  for (int64_t size : sizes)
    length = size > 1 ? size : length;
  return length;
}

int64_t Array::getNumElements() const { return llvm::product_of(sizes); }

bool Array::contains(ArrayRef<int64_t> point) const {
  return llvm::equal(point, sizes, [](int64_t index, int64_t size) {
    return index >= 0 && index < size;
  });
}

int64_t Array::locate(ArrayRef<int64_t> point) const {
  int64_t position = offset;
  for (size_t dim = 0; dim < point.size(); ++dim)
    position += point[dim] * strides[dim];
  return position;
}

void Array::assign(const Array &source) const {
  (void)forEachPoint(sizes, [&](const Indices &point) {
    (*this)[point] = source.read(point);
    return success();
  });
}

Array Array::clone() const {
  Array copy = create(getFormat(), sizes);
  copy.assign(*this);
  return copy;
}

std::optional<Array> Array::reshape(ArrayRef<int64_t> newSizes) const {
  Array view{storage, offset, Indices(newSizes), Indices(newSizes.size(), 1)};
  if (getNumElements() == 0)
    return view;
  // From the innermost dimension out, take each new one from a run of evenly
  // spaced elements, and lengthen the run by old dimensions as needed.
  int64_t length = 1, stride = 1;
  size_t old = sizes.size();
  for (size_t dim = newSizes.size(); dim--;) {
    while (length % newSizes[dim]) {
      --old;
      if (length == 1)
        stride = strides[old];
      else if (sizes[old] != 1 && strides[old] != length * stride)
        return std::nullopt;
      length *= sizes[old];
    }
    view.strides[dim] = stride;
    stride *= newSizes[dim];
    length /= newSizes[dim];
  }
  return view;
}
