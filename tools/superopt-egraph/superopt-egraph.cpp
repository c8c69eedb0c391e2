//===- superopt-egraph.cpp - The e-graph engine on its own ----------------===//

#include "Commands.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/WithColor.h"

#include <unistd.h>

using namespace egraph;
using namespace egraph::tool;
using namespace llvm;

static int runVerify(Arguments arguments) {
  return runNeighbor("superopt-verify-rules", arguments.drop_front(),
                     "it is built only where Z3 (libz3-dev) is installed");
}

namespace {
struct Command {
  StringLiteral name, summary;
  int (*run)(Arguments);
};
} // namespace

constexpr Command commands[] = {
    {"export", "Print the e-graphs of an MLIR file as JSON or for Graphviz",
     runExport},
    {"extract", "Choose a cheap term from an extraction-gym JSON file",
     runExtract},
    {"saturate", "Rewrite uninterpreted terms and count the nodes",
     runSaturate},
    {"verify", "Check the rules of a rule file with a solver", runVerify},
};

static const Command *lookupCommand(StringRef name) {
  for (const Command &command : commands)
    if (command.name == name)
      return &command;
  return nullptr;
}

cl::OptionCategory &tool::getCategory() {
  static cl::OptionCategory category("Options");
  return category;
}

void tool::parseOptions(Arguments arguments) {
  std::string name = std::string("superopt-egraph ") + arguments.front();
  SmallVector<const char *> words(arguments);
  words.front() = name.c_str();
  cl::HideUnrelatedOptions(getCategory());
  cl::ParseCommandLineOptions(words.size(), words.data(),
                              lookupCommand(arguments.front())->summary);
}

int tool::fail(const Twine &message) {
  WithColor::error(errs(), "superopt-egraph") << message << "\n";
  return 1;
}

std::unique_ptr<MemoryBuffer> tool::readFile(StringRef path) {
  auto buffer = MemoryBuffer::getFileOrSTDIN(path);
  if (buffer)
    return std::move(*buffer);
  fail("cannot read '" + path + "': " + buffer.getError().message());
  return nullptr;
}

int tool::runNeighbor(StringRef program, Arguments words,
                      StringRef hintIfMissing) {
  SmallString<128> path(sys::fs::getMainExecutable(
      "superopt-egraph", reinterpret_cast<void *>(&runNeighbor)));
  sys::path::remove_filename(path);
  sys::path::append(path, program);
  SmallVector<const char *> argv = {path.c_str()};
  append_range(argv, words);
  argv.push_back(nullptr);
  execv(argv.front(), const_cast<char **>(argv.data()));
  std::error_code error = errnoAsErrorCode();
  return fail("cannot run '" + path + "': " +
              (sys::fs::exists(path) ? error.message() : hintIfMissing.str()));
}

int main(int argc, char **argv) {
  InitLLVM init(argc, argv);
  StringRef name = argc > 1 ? argv[1] : "";
  if (const Command *command = lookupCommand(name))
    return command->run(Arguments(argv + 1, argc - 1));
  if (name != "--help" && name != "-h")
    return fail("expected a command; 'superopt-egraph --help' lists them");
  outs() << "USAGE: superopt-egraph COMMAND [--help] ...\n\nCOMMANDS:\n";
  for (const Command &command : commands)
    outs() << "  " << left_justify(command.name, 10) << command.summary << "\n";
  return 0;
}
