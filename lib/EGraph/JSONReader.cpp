//===- JSONReader.cpp - Reading JSON without building a tree --------------===//

#include "JSONReader.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"

#include <charconv>

using namespace egraph;
using namespace llvm;

/// The reader recurses once for each level.
constexpr unsigned maxDepth = 64;

JSONReader::JSONReader(StringRef text) : text(text), rest(text) {
  rest.consume_front("\xEF\xBB\xBF");
  if (size_t offset = 0; !json::isUTF8(text, &offset))
    fail(text.data() + offset, "this is not UTF-8");
}

void JSONReader::fail(const char *position, const Twine &message) {
  rest = text.take_back(0);
  if (!error.empty())
    return;
  StringRef before = text.take_front(position - text.data());
  error = (Twine(before.count('\n') + 1) + ":" +
           Twine(before.size() - before.rfind('\n')) + ": " + message)
              .str();
}

Error JSONReader::finish() {
  if (getPosition() != text.end())
    fail(getPosition(), "expected the end of the file");
  return error.empty() ? Error::success() : createStringError(error);
}

const char *JSONReader::getPosition() {
  const char *next = rest.begin(), *end = rest.end();
  while (next != end &&
         (*next == ' ' || *next == '\n' || *next == '\r' || *next == '\t'))
    ++next;
  rest = StringRef(next, end - next);
  return next;
}

bool JSONReader::consume(char c) {
  if (getPosition() == text.end() || rest.front() != c)
    return false;
  rest = rest.drop_front();
  return true;
}

void JSONReader::readList(char open, char close, function_ref<void()> item) {
  if (!consume(open))
    return fail(getPosition(), "expected '" + Twine(open) + "'");
  if (consume(close))
    return;
  if (++depth > maxDepth)
    fail(getPosition(),
         "the JSON nests more than " + Twine(maxDepth) + " levels deep");
  do
    item();
  while (consume(','));
  --depth;
  if (!consume(close))
    fail(getPosition(), "expected ',' or '" + Twine(close) + "'");
}

void JSONReader::readObject(function_ref<void(StringRef)> member) {
  readList('{', '}', [&] {
    StringRef key = readString();
    if (consume(':'))
      member(key);
    else
      fail(getPosition(), "expected ':'");
  });
}

void JSONReader::readArray(function_ref<void()> element) {
  readList('[', ']', element);
}

StringRef JSONReader::readString() {
  const char *start = getPosition();
  if (!consume('"')) {
    fail(start, "expected a string");
    return "";
  }
  size_t size = 0;
  bool hasEscapes = false;
  for (; size < rest.size() && rest[size] != '"'; ++size) {
    hasEscapes |= rest[size] == '\\';
    size += rest[size] == '\\';
  }
  if (size >= rest.size()) {
    fail(start, "this string has no end");
    return "";
  }
  rest = rest.drop_front(size + 1);
  if (!hasEscapes)
    return {start + 1, size};
  Expected<json::Value> value = json::parse({start, size + 2});
  if (value)
    return StringSaver(allocator).save(*value->getAsString());
  consumeError(value.takeError());
  fail(start, "this string has an invalid escape");
  return "";
}

double JSONReader::readNumber() {
  const char *start = getPosition();
  double value = 0;
  auto [end, status] = std::from_chars(start, rest.end(), value);
  // `from_chars` also knows `inf` and `nan`.
  if (status == std::errc() && isDigit(end[-1]))
    rest = rest.drop_front(end - start);
  else
    fail(start, "expected a number that fits a double");
  return value;
}

bool JSONReader::readBool() {
  const char *start = getPosition();
  if (rest.consume_front("true"))
    return true;
  if (!rest.consume_front("false"))
    fail(start, "expected true or false");
  return false;
}

void JSONReader::skipValue() {
  char first = getPosition() == text.end() ? '\0' : rest.front();
  if (first == '{')
    readObject([&](StringRef) { skipValue(); });
  else if (first == '[')
    readArray([&] { skipValue(); });
  else if (first == '"')
    readString();
  else if (first == 't' || first == 'f')
    readBool();
  else if (first == '-' || isDigit(first))
    readNumber();
  else if (!rest.consume_front("null"))
    fail(getPosition(), "expected a value");
}
