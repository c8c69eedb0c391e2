//===- Lexer.cpp - The tokens of a rule file ------------------------------===//

#include "Lexer.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Regex.h"

using namespace mlir;
using namespace mlir::superopt;

constexpr size_t maxNumberSize = 256;
/// MLIR's parser recurses on the brackets of a type or an attribute, and on the
/// operators of an affine expression.
constexpr unsigned maxBracketDepth = 32, maxBracketedSize = 1024;

static bool isWordCharacter(char c) {
  return llvm::isAlnum(c) || c == '_' || c == '.';
}

Lexer::Lexer(llvm::MemoryBufferRef buffer,
             function_ref<void(const llvm::SMDiagnostic &)> report)
    : rest(buffer.getBuffer()), report(report) {
  sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(
                                 buffer, /*RequiresNullTerminator=*/false),
                             SMLoc());
  rest.consume_front("\xEF\xBB\xBF");
  advance();
}

void Lexer::setToken(const char *begin, size_t size) {
  StringRef all(begin, rest.end() - begin);
  token = all.take_front(size);
  rest = all.drop_front(token.size());
}

void Lexer::advance() {
  takenEnd = rest.begin();
  rest = rest.ltrim(" \t\r");
  if (rest.starts_with("#"))
    rest = rest.substr(rest.find_first_of("\r\n")).ltrim('\r');
  StringRef word = rest.take_while(isWordCharacter);
  StringRef after = rest.drop_front(word.size());
  size_t size = word.size();
  if (word.empty()) {
    bool isPair =
        llvm::is_contained({"=>", "<=", ">=", "==", "!="}, rest.take_front(2));
    size = isPair ? 2 : 1;
  } else if (llvm::isDigit(word[0]) && word.ends_with_insensitive("e") &&
             (after.consume_front("-") || after.consume_front("+"))) {
    size += 1 + after.take_while(isWordCharacter).size();
  }
  setToken(rest.begin(), size);
}

bool Lexer::consume(StringRef text) {
  if (token != text)
    return false;
  advance();
  return true;
}

ParseResult Lexer::expect(StringRef text) {
  return consume(text) ? success() : error(token, "expected '" + text + "'");
}

bool Lexer::atName() const {
  return !token.empty() && (llvm::isAlpha(token[0]) || token[0] == '_');
}

void Lexer::extendOver(StringRef extra) {
  StringRef more = rest.take_while(
      [&](char c) { return isWordCharacter(c) || extra.contains(c); });
  setToken(token.begin(), token.size() + more.size());
}

ParseResult Lexer::takeBracketed(StringRef &text) {
  StringRef line(token.begin(), rest.end() - token.begin());
  line = line.take_front(maxBracketedSize).split('\n').first;
  unsigned depth = 0;
  bool inString = false;
  for (size_t i = 0; i < line.size(); ++i) {
    char c = line[i];
    if (inString || c == '"') {
      i += inString && c == '\\';
      inString ^= c == '"';
    } else if (line.substr(i, 2) == "->") {
      ++i;
    } else if (StringRef("<{[(").contains(c) && ++depth > maxBracketDepth) {
      return error(token, "brackets nest at most " + Twine(maxBracketDepth) +
                              " deep here");
    } else if (StringRef(">}])").contains(c) && --depth == 0) {
      setToken(line.begin(), i + 1);
      text = token;
      advance();
      return success();
    }
  }
  if (line.size() == maxBracketedSize)
    return error(token, "brackets span at most " + Twine(maxBracketedSize) +
                            " characters here");
  return error(token, "this bracket is not closed on its line");
}

ParseResult Lexer::takeNumber(Rational &number) {
  if (token.size() > maxNumberSize)
    return error(token, "a number has at most " + Twine(maxNumberSize) +
                            " characters");
  std::optional<Rational> parsed = Rational::parse(token);
  if (!parsed && llvm::Regex("^-?[0-9.]+[eE][-+]?[0-9]{5,}$").match(token))
    return error(token, "an exponent has at most 4 digits");
  if (!parsed)
    return error(token, "expected a number such as 2, -0.5, 1e-3 or 1/3");
  number = *parsed;
  advance();
  return success();
}

Position Lexer::getPosition(StringRef where) const {
  auto [line, column] =
      sources.getLineAndColumn(SMLoc::getFromPointer(where.data()));
  return {line, column};
}

ParseResult Lexer::error(StringRef where, const Twine &message) const {
  report(sources.GetMessage(SMLoc::getFromPointer(where.data()),
                            llvm::SourceMgr::DK_Error, message));
  return failure();
}
