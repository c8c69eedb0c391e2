//===- JSONReader.h - Reading JSON without building a tree ----------------===//

#ifndef SUPEROPT_LIB_EGRAPH_JSONREADER_H
#define SUPEROPT_LIB_EGRAPH_JSONREADER_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/StringSaver.h"

namespace egraph {

/// The caller asks for the value that it expects next. `llvm::json` would spend
/// longer on its tree than extraction takes. The first error is kept, and after
/// it every value is empty.
class JSONReader {
public:
  explicit JSONReader(llvm::StringRef text);

  /// The callbacks read or skip one value each time.
  void readObject(llvm::function_ref<void(llvm::StringRef key)> member);
  void readArray(llvm::function_ref<void()> element);
  /// Valid as long as the reader and its text.
  llvm::StringRef readString();
  double readNumber();
  bool readBool();
  void skipValue();

  /// Where the next value starts.
  const char *getPosition();
  void fail(const char *position, const llvm::Twine &message);
  /// Expects the end of the text. An error starts with `LINE:COLUMN: `.
  llvm::Error finish();

private:
  bool consume(char c);
  void readList(char open, char close, llvm::function_ref<void()> item);

  llvm::StringRef text, rest;
  unsigned depth = 0;
  std::string error;
  llvm::BumpPtrAllocator allocator;
};

} // namespace egraph

#endif // SUPEROPT_LIB_EGRAPH_JSONREADER_H
