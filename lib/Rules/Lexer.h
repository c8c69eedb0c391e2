//===- Lexer.h - The tokens of a rule file --------------------------------===//

#ifndef SUPEROPT_LIB_RULES_LEXER_H
#define SUPEROPT_LIB_RULES_LEXER_H

#include "superopt/Rules/Rule.h"

namespace mlir::superopt {

class Lexer {
public:
  Lexer(llvm::MemoryBufferRef buffer,
        function_ref<void(const llvm::SMDiagnostic &)> report);

  void advance();
  bool consume(StringRef text);
  ParseResult expect(StringRef text);
  bool atName() const;
  /// Reads the current token again as a word that may hold `extra` characters.
  void extendOver(StringRef extra);
  /// Takes the text from the current token, a bracket, to its partner.
  ParseResult takeBracketed(StringRef &text);
  /// Takes the current token as a number.
  ParseResult takeNumber(Rational &number);
  /// The text from `first` to the end of the last token that was taken.
  StringRef getTextSince(StringRef first) const {
    return {first.data(), static_cast<size_t>(takenEnd - first.data())};
  }

  Position getPosition(StringRef where) const;
  ParseResult error(StringRef where, const Twine &message) const;

  /// A word, a symbol or a newline; empty at the end of the file.
  StringRef token;

private:
  void setToken(const char *begin, size_t size);

  llvm::SourceMgr sources;
  StringRef rest;
  const char *takenEnd = nullptr;
  function_ref<void(const llvm::SMDiagnostic &)> report;
};

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_RULES_LEXER_H
