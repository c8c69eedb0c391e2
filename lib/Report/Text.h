//===- Text.h - The user's text, made fit for a report --------------------===//

#ifndef SUPEROPT_LIB_REPORT_TEXT_H
#define SUPEROPT_LIB_REPORT_TEXT_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/StringRef.h"

#include <string>

namespace mlir::superopt::report {

/// Replaces what is not UTF-8, and the characters that would steer a terminal.
std::string sanitize(StringRef text);
/// The same, for the content of an HTML element or attribute.
std::string escape(StringRef text);

size_t countCharacters(StringRef text);
/// At most `limit` characters, the last of which then says that some are gone.
std::string shorten(StringRef text, size_t limit);
/// A listing without its huge constants, lines and tail. It says what is gone.
std::string elide(StringRef listing);

std::string formatNumber(double number, int digits = 3);

} // namespace mlir::superopt::report

#endif // SUPEROPT_LIB_REPORT_TEXT_H
