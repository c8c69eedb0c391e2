//===- Commands.h - The commands of superopt-egraph -----------------------===//

#ifndef SUPEROPT_TOOLS_SUPEROPT_EGRAPH_COMMANDS_H
#define SUPEROPT_TOOLS_SUPEROPT_EGRAPH_COMMANDS_H

#include "llvm/Support/CommandLine.h"
#include "llvm/Support/MemoryBuffer.h"

namespace egraph::tool {

/// The name of a command, and then the words that follow it.
using Arguments = llvm::ArrayRef<const char *>;

/// Each returns the exit status.
int runExport(Arguments arguments);
int runExtract(Arguments arguments);
int runSaturate(Arguments arguments);

/// The options that `--help` shows.
llvm::cl::OptionCategory &getCategory();
/// Fills in the options that the command has declared, or exits.
void parseOptions(Arguments arguments);

/// Prints an error and returns the exit status for it.
int fail(const llvm::Twine &message);
/// Null after an error. The path `-` is standard input.
std::unique_ptr<llvm::MemoryBuffer> readFile(llvm::StringRef path);

/// Becomes `program`, which lies beside this one. What needs MLIR is done so,
/// which spares the other commands the time to load it.
int runNeighbor(llvm::StringRef program, Arguments words,
                llvm::StringRef hintIfMissing);

} // namespace egraph::tool

#endif // SUPEROPT_TOOLS_SUPEROPT_EGRAPH_COMMANDS_H
