//===- RunOptions.h - The command line of superopt-run --------------------===//

#ifndef SUPEROPT_LIB_TOOLS_RUNOPTIONS_H
#define SUPEROPT_LIB_TOOLS_RUNOPTIONS_H

#include "superopt/Tuner/Tuner.h"

namespace mlir::superopt {

/// Not parsed by `llvm::cl`, whose options are global to a process that loads
/// the library, and whose errors take several lines.
struct RunOptions {
  std::string file;
  CompileOptions compile;
  std::vector<std::string> inputs, outputs;
  int32_t threads = 0;
  /// Where to draw the ladder, or empty for only the terminal.
  std::optional<std::string> pareto;
  /// Where to write the report's page, or empty to print its text.
  std::optional<std::string> report;
  bool check = false, exhaustive = false, benchmark = false, json = false;
  TuneOptions tuning;
  /// With `isWorker`, this process runs another's trials.
  bool tune = false, isWorker = false;
  bool help = false, version = false;
  struct {
    /// Two paths, and what the names of the functions end in.
    std::string object, header, name;
    bool isWanted() const { return !object.empty() || !header.empty(); }
  } emit;

  static llvm::Expected<RunOptions> parse(ArrayRef<char *> arguments);
  static void printHelp(raw_ostream &os);
  /// Puts copies in place of the pipes that would be read more than once.
  llvm::Error spoolPipes();
};

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_TOOLS_RUNOPTIONS_H
