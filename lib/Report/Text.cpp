//===- Text.cpp - The user's text, made fit for a report ------------------===//

#include "Text.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/JSON.h"

using namespace mlir;
using namespace mlir::superopt;

constexpr size_t maxConstant = 240, maxLine = 1000, maxLines = 4000;

std::string report::sanitize(StringRef text) {
  std::string valid =
      llvm::json::isUTF8(text) ? text.str() : llvm::json::fixUTF8(text);
  std::string result;
  for (StringRef rest = valid; !rest.empty();) {
    auto byte = uint8_t(rest[0]);
    // U+0080 to U+009F are controls too.
    bool isWideControl = byte == 0xC2 && uint8_t(rest[1]) < 0xA0;
    bool isControl = byte == 0x7F || (byte < ' ' && !llvm::isSpace(rest[0]));
    if (isWideControl || isControl)
      result += "\uFFFD";
    else if (byte != '\r')
      result += rest[0];
    rest = rest.drop_front(isWideControl ? 2 : 1);
  }
  return result;
}

std::string report::escape(StringRef text) {
  std::string result;
  llvm::raw_string_ostream os(result);
  llvm::printHTMLEscaped(sanitize(text), os);
  return result;
}

static bool beginsCharacter(char byte) { return (byte & 0xC0) != 0x80; }

size_t report::countCharacters(StringRef text) {
  return llvm::count_if(text, beginsCharacter);
}

std::string report::shorten(StringRef text, size_t limit) {
  if (countCharacters(text) <= limit)
    return text.str();
  size_t count = 0;
  return text.take_until([&](char byte) {
               return beginsCharacter(byte) && ++count == limit;
             })
             .str() +
         "…";
}

std::string report::elide(StringRef listing) {
  constexpr StringLiteral opening = "dense<";
  std::string text;
  for (size_t at; (at = listing.find(opening)) != StringRef::npos;) {
    text += listing.take_front(at + opening.size());
    listing = listing.drop_front(at + opening.size());
    StringRef elements = listing.take_front(listing.find_first_not_of(
        "0123456789abcdefABCDEFxtruls+-.,[]()\" \t\r\n"));
    listing = listing.drop_front(elements.size());
    text += elements.size() > maxConstant && listing.starts_with(">")
                ? "… elided …"
                : elements;
  }
  text += listing;

  std::string result;
  StringRef rest = StringRef(text).rtrim();
  for (size_t count = 0; !rest.empty() && count < maxLines; ++count) {
    auto [line, next] = rest.split('\n');
    result += shorten(line, maxLine) + "\n";
    rest = next;
  }
  if (!rest.empty())
    result += "… and " + std::to_string(rest.count('\n') + 1) + " more lines\n";
  return result;
}

std::string report::formatNumber(double number, int digits) {
  std::string text;
  llvm::raw_string_ostream(text) << llvm::format("%.*g", digits, number);
  return text;
}
