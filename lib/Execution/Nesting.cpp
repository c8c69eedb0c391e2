//===- Nesting.cpp - Text that would overflow the stack of MLIR's parser --===//

#include "Nesting.h"

#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/IR/Diagnostics.h"
#include "llvm/Support/MemoryBufferRef.h"

using namespace mlir;

/// In the generic form, each of the 1024 regions that the passes allow has two.
constexpr size_t maxDepth = 2112;

LogicalResult superopt::checkNesting(StringRef text, StringRef file,
                                     MLIRContext *context) {
  if (isBytecode({text, file}))
    return success();
  SmallVector<char> open;
  for (size_t i = 0; i < text.size(); ++i) {
    char c = text[i];
    StringRef pair = text.substr(i, 2);
    if (pair == "->" || pair == "<=") {
      ++i;
    } else if (pair == "//") {
      i = std::min(text.find_first_of("\r\n", i), text.size());
    } else if (c == '"') {
      while (++i < text.size() && text[i] != '"')
        i += text[i] == '\\';
    } else if (c == '>') {
      // Or else it is the `>=` of an integer set.
      if (!open.empty() && open.back() == '<')
        open.pop_back();
    } else if (c == ')' || c == ']' || c == '}') {
      while (!open.empty() && open.pop_back_val() == '<')
        ;
    } else if (c == '(' || c == '[' || c == '{' || c == '<') {
      open.push_back(c);
    }
    if (open.size() > maxDepth) {
      StringRef before = text.take_front(i);
      return emitError(FileLineColLoc::get(
                 context, file, before.count('\n') + 1, i - before.rfind('\n')))
             << "brackets nest at most " << maxDepth << " deep";
    }
  }
  return success();
}
