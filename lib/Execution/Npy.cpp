//===- Npy.cpp - NumPy's file format --------------------------------------===//
//
// A file is a magic string, a version, the length of a header, the header (a
// Python dictionary literal) and the elements.
//
//===----------------------------------------------------------------------===//

#include "superopt/Execution/Npy.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/EndianStream.h"

using namespace mlir;
using namespace mlir::superopt;
using llvm::createStringError;

constexpr StringLiteral magic = "\x93NUMPY";
/// NumPy's own limits.
constexpr size_t maxRank = 64, maxHeaderSize = 10000;

namespace {

struct Header {
  /// Such as "<f4": the byte order, a kind, and the size in bytes.
  StringRef descr;
  bool fortranOrder;
  SmallVector<int64_t> shape;
};

class HeaderParser {
public:
  explicit HeaderParser(StringRef text) : text(text) {}

  llvm::Expected<Header> parse() {
    std::optional<StringRef> descr;
    std::optional<bool> order;
    std::optional<SmallVector<int64_t>> shape;
    bool hasFields = false;
    auto parseEntry = [&] {
      std::optional<StringRef> key = parseString();
      if (!key || !consume(":"))
        return false;
      if (key == "descr") {
        hasFields = consume("[");
        return !hasFields && (descr = parseString()).has_value();
      }
      if (key == "shape")
        return (shape = parseShape()).has_value();
      order = consume("True");
      return key == "fortran_order" && (*order || consume("False"));
    };
    if (!parseList("{", "}", parseEntry) || !text.trim().empty() || !descr ||
        !order || !shape)
      return createStringError(
          hasFields ? "the file has a structured array; save one of its fields"
                    : "the .npy header does not describe a plain array of "
                      "numbers");
    if (shape->size() > maxRank)
      return createStringError("an array has at most %zu dimensions", maxRank);
    return Header{*descr, *order, *shape};
  }

private:
  bool consume(StringRef token) {
    text = text.ltrim();
    return text.consume_front(token);
  }

  bool parseList(StringRef open, StringRef close,
                 function_ref<bool()> parseElement) {
    if (!consume(open))
      return false;
    while (!consume(close)) {
      if (!parseElement())
        return false;
      if (!consume(","))
        return consume(close);
    }
    return true;
  }

  std::optional<StringRef> parseString() {
    for (StringRef quote : {"'", "\""}) {
      if (!consume(quote))
        continue;
      StringRef value;
      std::tie(value, text) = text.split(quote);
      return value;
    }
    return std::nullopt;
  }

  std::optional<SmallVector<int64_t>> parseShape() {
    SmallVector<int64_t> shape;
    auto parseSize = [&] {
      text = text.ltrim();
      if (text.consumeInteger(10, shape.emplace_back()))
        return false;
      // Python 2 marked long integers.
      consume("L");
      return shape.back() >= 0;
    };
    if (!parseList("(", ")", parseSize))
      return std::nullopt;
    return shape;
  }

  StringRef text;
};

} // namespace

/// The dtype, without a byte order, that `type` is written as.
static std::string getDtype(ElementType type) {
  std::string size = std::to_string(type.bytes);
  switch (type.kind) {
  case ElementType::Bool:
    return "b1";
  case ElementType::Signless:
    return "i" + size;
  case ElementType::Float:
    return "f" + size;
  case ElementType::BFloat:
    return "f4";
  }
  llvm_unreachable("unknown kind of element");
}

/// NumPy's name for a dtype, such as "float32".
static std::string describeDtype(StringRef dtype) {
  constexpr std::pair<StringLiteral, StringLiteral> kinds[] = {
      {"b1", "bool"},       {"O", "Python objects"}, {"S", "strings"},
      {"U", "strings"},     {"M8", "dates"},         {"m8", "time spans"},
      {"V", "opaque bytes"}};
  for (auto [prefix, name] : kinds)
    if (dtype.starts_with(prefix))
      return name.str();
  for (StringRef name : {"float", "int", "uint", "complex"})
    if (uint8_t bytes; dtype.starts_with(name.take_front()) &&
                       llvm::to_integer(dtype.drop_front(), bytes, 10))
      return name.str() + std::to_string(8 * bytes);
  return "an unknown dtype";
}

/// How elements of `dtype` are stored, if they can stand for `type`.
static std::optional<ElementType> getStoredType(StringRef dtype,
                                                ElementType type) {
  if (type.kind == ElementType::BFloat && dtype == "f4")
    return ElementType::get("f32");
  // The bfloat16 of the ml_dtypes package is saved as two opaque bytes.
  if (dtype == getDtype(type) ||
      (type.kind == ElementType::BFloat && dtype == "V2") ||
      (type.kind == ElementType::Signless &&
       dtype == "u" + std::to_string(type.bytes)))
    return type;
  return std::nullopt;
}

/// Parses the header and drops it from `contents`.
static llvm::Expected<Header> consumeHeader(StringRef &contents) {
  if (contents.starts_with("PK\3\4"))
    return createStringError("this is a zip archive, as .npz is; save one "
                             "array with numpy.save");
  if (!contents.consume_front(magic) || contents.size() < 6)
    return createStringError("not a .npy file");
  unsigned major = contents.bytes_begin()[0], minor = contents.bytes_begin()[1];
  if (major < 1 || major > 3 || minor != 0)
    return createStringError("unknown .npy format %u.%u", major, minor);
  size_t length = major == 1
                      ? llvm::support::endian::read16le(contents.data() + 2)
                      : llvm::support::endian::read32le(contents.data() + 2);
  contents = contents.drop_front(major == 1 ? 4 : 6);
  if (length > contents.size())
    return createStringError("the .npy header is truncated");
  if (length > maxHeaderSize)
    return createStringError("a .npy header has at most %zu bytes",
                             maxHeaderSize);
  StringRef text = contents.take_front(length);
  contents = contents.drop_front(length);
  return HeaderParser(text).parse();
}

llvm::Expected<Array> superopt::readNpy(StringRef contents, ElementType type) {
  llvm::Expected<Header> header = consumeHeader(contents);
  if (!header)
    return header.takeError();
  StringRef dtype = header->descr;
  dtype = dtype.drop_front(dtype.find_first_of("<>|=") == 0);
  std::optional<ElementType> stored = getStoredType(dtype, type);
  if (!stored)
    return createStringError("expected " + describeDtype(getDtype(type)) +
                             " elements, but the file has " +
                             describeDtype(dtype));
  ArrayRef<int64_t> shape = header->shape;
  std::optional<int64_t> bytes = getByteSize(shape, *stored);
  if (!bytes || *bytes > std::ssize(contents))
    return createStringError("the file is too short for an array of " +
                             formatShape(shape, type));

  llvm::Expected<Array> array = Array::allocate(shape, *stored);
  if (!array)
    return array;
  SmallVector<int64_t> dense = getDenseStrides(shape), strides = dense;
  if (header->fortranOrder) {
    strides = getDenseStrides(llvm::to_vector(llvm::reverse(shape)));
    std::ranges::reverse(strides);
  }
  char *begin = array->getData(), *end = begin + *bytes;
  copyStrided(shape, *stored, contents.data(), strides, begin, dense);
  if (header->descr.starts_with(">"))
    for (char *element = begin; element != end; element += stored->bytes)
      std::reverse(element, element + stored->bytes);
  if (type.kind == ElementType::Bool)
    std::transform(begin, end, begin, [](char byte) { return byte != 0; });
  if (stored->kind == type.kind)
    return array;

  llvm::Expected<Array> narrow = Array::allocate(shape, type);
  if (narrow)
    for (int64_t i = 0, e = array->getNumElements(); i < e; ++i)
      narrow->set(i, array->get(i));
  return narrow;
}

void superopt::writeNpy(const Array &array, raw_ostream &os) {
  ElementType type = array.getType();
  std::string header = std::string("{'descr': '") +
                       (type.bytes == 1 ? '|' : '<') + getDtype(type) +
                       "', 'fortran_order': False, 'shape': (";
  for (int64_t size : array.getShape())
    header += std::to_string(size) + ",";
  header += ")}";
  // The elements begin at a multiple of 64 bytes, and a newline comes last.
  size_t prefix = magic.size() + 4;
  header.resize(llvm::alignTo(prefix + header.size() + 1, 64) - prefix, ' ');
  header.back() = '\n';

  llvm::support::endian::Writer writer(os, llvm::endianness::little);
  os << magic << '\1' << '\0';
  writer.write<uint16_t>(header.size());
  os << header;
  if (type.kind != ElementType::BFloat) {
    os.write(array.getData(), array.getNumBytes());
    return;
  }
  for (int64_t i = 0, e = array.getNumElements(); i < e; ++i)
    writer.write<float>(array.get(i));
}
