//===- RunOptions.cpp - The command line of superopt-run ------------------===//

#include "RunOptions.h"

#include "Files.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Format.h"

using namespace mlir;
using namespace mlir::superopt;
using llvm::createStringError;

namespace {
struct Option {
  StringLiteral name;
  /// What stands for its value in the help. Empty if it takes none, and in
  /// brackets if the value may be left out.
  StringLiteral value;
  StringLiteral help;
  bool RunOptions::*flag = nullptr;
};
} // namespace

constexpr Option knownOptions[] = {
    {"entry", "=NAME", "The function to run (default: main)"},
    {"input", "=FILE|SHAPE", "An argument: A.npy, or 4x8xf32 for random data"},
    {"output", "=FILE", "A .npy for each result, then each written memref"},
    {"target", "=NAME", "cpu (default), cuda, x86-64-v3, sm_90a and the like"},
    {"fp", "=MODE", "strict (default) or relaxed"},
    {"rtol", "=NUMBER", "The relative error allowed"},
    {"atol", "=NUMBER", "The absolute error allowed"},
    {"evidence", "=KIND", "The weakest accepted: sampled (default) or proved"},
    {"rules", "=FILE", "Further rewrite rules"},
    {"builtin-rules", "[=BOOL]", "Use the built-in rules (default: true)"},
    {"costs", "=FILE", "Costs of ops, in place of the target's"},
    {"extractor", "=KIND", "greedy (default) or exact"},
    {"optimize", "[=BOOL]", "Run the optimizer (default: true)"},
    {"sketch", "=NAME", "The kernels' sketch, with any decisions to force"},
    {"schedule-rules", "=LIST", "The rules of sketches (default: all)"},
    {"threads", "=N", "CPU threads (default: one for each processor)"},
    {"check", "[=exhaustive]", "Compare with the source in higher precision"},
    {"pareto", "[=FILE.svg]",
     "Measure time and error over a ladder of budgets"},
    {"report", "[=FILE.html]", "Describe every stage, as text or as a page"},
    {"benchmark", "", "Measure the median time of a warm call",
     &RunOptions::benchmark},
    {"tune", "", "Measure forms, fusions and schedules", &RunOptions::tune},
    {"db", "=FILE", "The tuning database to use, and with --tune to fill"},
    {"trials", "=N", "Candidates to measure (default: 128)"},
    {"trials-per-round", "=N", "Candidates proposed at once (default: 16)"},
    {"strategy", "=NAME", "evolve (default) or replay"},
    {"seed", "=N", "The seed of the search (default: 0)"},
    {"shard", "=I/N", "Do part I of N of the search, counting from 0"},
    {"workers", "=N", "Processes that compile and run candidates"},
    {"timeout", "=SECONDS", "When a candidate counts as hung (default: 30)"},
    {"serve-trials", "", "", &RunOptions::isWorker},
    {"cache", "[=BOOL]", "Use the compile cache (default: true)"},
    {"emit-object", "=FILE", "Write an object file, and run nothing"},
    {"emit-header", "=FILE", "Write the C header of that object"},
    {"emit-name", "=NAME", "Its functions' suffix (default: the entry)"},
    {"json", "", "Print one JSON object", &RunOptions::json},
    {"help", "", "Print this text", &RunOptions::help},
    {"version", "", "Print the version", &RunOptions::version},
};

void RunOptions::printHelp(raw_ostream &os) {
  os << "Optimizes a function of an MLIR file, and runs it on the CPU or a "
        "GPU.\n\nUsage: superopt-run FILE [options]\n\n";
  for (const Option &option : knownOptions)
    if (!option.help.empty())
      os << "  --" << llvm::left_justify((option.name + option.value).str(), 22)
         << option.help << '\n';
}

static llvm::Expected<const Option *> findOption(StringRef spelling) {
  StringRef name = spelling == "-h" ? "help" : spelling.ltrim('-');
  for (const Option &option : knownOptions)
    if (option.name == name)
      return &option;
  std::string hint = "see --help";
  for (const Option &option : knownOptions)
    if (name.edit_distance(option.name) <= name.size() / 3)
      hint = "did you mean --" + option.name.str() + "?";
  return createStringError("unknown option '" + spelling + "'; " + hint);
}

/// Sets an option of the search. Nothing if `name` is none.
static std::optional<llvm::Error>
setTuneOption(TuneOptions &options, StringRef name, StringRef value) {
  auto require = [&](bool isValid, StringRef what) -> llvm::Error {
    if (isValid)
      return llvm::Error::success();
    return createStringError("--" + name + " must be " + what + ", not '" +
                             value + "'");
  };
  auto parse = [](StringRef text, unsigned &number, unsigned most = 1'000'000) {
    return llvm::to_integer(text, number, 10) && number <= most;
  };
  auto setCount = [&](unsigned &count) {
    return require(parse(value, count) && count > 0, "from 1 to 1000000");
  };
  if (name == "trials")
    return require(parse(value, options.trials), "from 0 to 1000000");
  if (name == "trials-per-round")
    return setCount(options.trialsPerRound);
  if (name == "timeout")
    return setCount(options.timeoutSeconds);
  if (name == "workers")
    return require(parse(value, options.workers, 256) && options.workers > 0,
                   "from 1 to 256");
  if (name == "seed")
    return require(llvm::to_integer(value, options.seed, 10),
                   "an unsigned integer");
  if (name == "strategy") {
    options.strategy = value == "replay" ? Strategy::Replay : Strategy::Evolve;
    return require(value == "replay" || value == "evolve",
                   "'evolve' or 'replay'");
  }
  if (name != "shard")
    return std::nullopt;
  auto [index, count] = value.split('/');
  return require(parse(index, options.shard) &&
                     parse(count, options.numShards, 1024) &&
                     options.shard < options.numShards,
                 "I/N, with I below N and N at most 1024");
}

static llvm::Error setOption(RunOptions &options, StringRef name,
                             StringRef value) {
  if (value.empty())
    return createStringError("--" + name + " needs a value");
  if (name == "output" && value != "/dev/null" &&
      llvm::is_contained(options.outputs, value))
    return createStringError("two outputs would be written to '" + value + "'");
  if (name == "check" && value != "true" && value != "exhaustive")
    return createStringError("--check takes no value but 'exhaustive', not '" +
                             value + "'");
  if (name == "check")
    (value == "true" ? options.check : options.exhaustive) = true;
  else if (name == "pareto")
    options.pareto = value == "true" ? "" : value;
  else if (name == "report")
    options.report = value == "true" ? "" : value;
  else if (name == "input")
    options.inputs.push_back(value.str());
  else if (name == "output")
    options.outputs.push_back(value.str());
  else if (name == "emit-object")
    options.emit.object = value;
  else if (name == "emit-header")
    options.emit.header = value;
  else if (name == "emit-name")
    options.emit.name = value;
  else if (name != "threads")
    return options.compile.set(name, value);
  else if (!llvm::to_integer(value, options.threads, 10) || options.threads < 1)
    return createStringError("--threads must be a positive integer, not '" +
                             value + "'");
  return llvm::Error::success();
}

llvm::Error RunOptions::spoolPipes() {
  SmallVector<std::string *> paths = {&compile.rules, &compile.costs};
  if (tune)
    llvm::append_range(paths, llvm::make_pointer_range(inputs));
  for (std::string *path : paths)
    if (llvm::Error error = spoolPipe(*path))
      return error;
  return llvm::Error::success();
}

static llvm::Error checkReportPath(const RunOptions &options) {
  std::vector<std::string> paths = {options.file, options.compile.rules,
                                    options.compile.costs, options.compile.db};
  llvm::append_range(paths, options.inputs);
  llvm::append_range(paths, options.outputs);
  for (const std::string &path : paths)
    if (path != "/dev/null" && isSameFile(path, *options.report))
      return createStringError("--report would overwrite '" + path + "'");
  return llvm::Error::success();
}

llvm::Expected<RunOptions> RunOptions::parse(ArrayRef<char *> arguments) {
  RunOptions options;
  options.tuning.workerArguments = {"superopt-run", "--serve-trials"};
  llvm::append_range(options.tuning.workerArguments, arguments);
  StringRef searchOption;
  while (!arguments.empty()) {
    StringRef argument = arguments.consume_front();
    if (argument == "-" || !argument.starts_with("-")) {
      if (!options.file.empty())
        return createStringError("expected one file, but got '" + options.file +
                                 "' and '" + argument + "'");
      options.file = argument;
      continue;
    }
    auto [spelling, value] = argument.split('=');
    llvm::Expected<const Option *> found = findOption(spelling);
    if (!found)
      return found.takeError();
    const Option &option = **found;
    bool hasValue = argument.contains('=');
    if (option.flag) {
      if (hasValue)
        return createStringError("--" + option.name + " takes no value");
      options.*option.flag = true;
      continue;
    }
    if (!hasValue && option.value.starts_with("["))
      value = "true";
    else if (!hasValue && !arguments.empty() &&
             !StringRef(arguments.front()).starts_with("--"))
      value = arguments.consume_front();
    if (auto outcome = setTuneOption(options.tuning, option.name, value)) {
      if (*outcome)
        return std::move(*outcome);
      searchOption = option.name;
    } else if (llvm::Error error = setOption(options, option.name, value)) {
      return error;
    }
  }
  if (!searchOption.empty() && !options.tune)
    return createStringError("--" + searchOption + " needs --tune");
  if (options.tune && options.pareto)
    return createStringError("--tune and --pareto do not go together");
  if (options.report && options.pareto)
    return createStringError("--report and --pareto do not go together");
  if (options.report == "" && options.json)
    return createStringError("with --json, --report needs a file");
  if (options.report)
    if (llvm::Error error = checkReportPath(options))
      return error;
  // The exhaustive check needs the optimized module, which the cache lacks.
  options.compile.cache &= !options.exhaustive;
  if (options.file.empty() && !options.help && !options.version)
    return createStringError("expected an MLIR file; see --help");
  return options;
}
