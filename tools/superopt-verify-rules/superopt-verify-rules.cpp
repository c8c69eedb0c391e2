//===- superopt-verify-rules.cpp - What `superopt-egraph verify` runs -----===//

#include "superopt/Support/TextFile.h"
#include "superopt/Verify/Verify.h"

#include "llvm/Support/CommandLine.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/ThreadPool.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;
using namespace mlir::superopt;
using verify::Verdict;

static void printError(const Twine &message) {
  WithColor::error(errs(), "superopt-egraph") << message << "\n";
}

static bool readRules(StringRef path, std::vector<Rule> &rules) {
  auto buffer = path == "-" ? errorOrToExpected(MemoryBuffer::getSTDIN())
                            : readTextFile(path);
  if (!buffer) {
    printError("cannot read '" + path + "': " + toString(buffer.takeError()));
    return false;
  }
  auto parsed = parseRules(**buffer, [](const SMDiagnostic &mistake) {
    mistake.print(/*ProgName=*/nullptr, errs());
  });
  if (succeeded(parsed))
    append_range(rules, *parsed);
  return succeeded(parsed);
}

/// Prints the verdicts in the order of the rules, each as soon as it can.
static int verifyRules(ArrayRef<Rule> rules, unsigned effort,
                       unsigned threads) {
  DefaultThreadPool pool(hardware_concurrency(threads));
  std::vector<std::shared_future<Verdict>> verdicts;
  for (const Rule &rule : rules)
    verdicts.push_back(pool.async(
        [&rule, effort] { return verify::verifyRule(rule, effort); }));

  std::array<unsigned, unsigned(Verdict::Kind::Vacuous) + 1> counts = {};
  for (auto [rule, future] : zip_equal(rules, verdicts)) {
    const Verdict &verdict = future.get();
    ++counts[unsigned(verdict.kind)];
    outs() << rule.file << ":" << rule.position.line << ": " << rule.name
           << ": " << getName(verdict.kind) << " " << verdict.details << "\n";
    outs().flush();
  }
  outs() << rules.size() << (rules.size() == 1 ? " rule" : " rules");
  for (auto [kind, count] : enumerate(counts))
    outs() << (kind ? ", " : ": ") << count << " "
           << getName(Verdict::Kind(kind));
  outs() << "\n";
  return counts[unsigned(Verdict::Kind::Refuted)] != 0;
}

int main(int argc, char **argv) {
  InitLLVM init(argc, argv);
  cl::OptionCategory category("Options");
  cl::list<std::string> paths(cl::Positional, cl::desc("FILE.rules..."),
                              cl::cat(category));
  cl::opt<bool> builtin("builtin", cl::desc("Check the built-in rules"),
                        cl::cat(category));
  cl::opt<unsigned> effort(
      "effort", cl::desc("The most steps that the solver takes on a question"),
      cl::init(verify::defaultEffort), cl::cat(category));
  cl::opt<unsigned> threads(
      "jobs", cl::desc("How many rules to check at once (0: one a core)"),
      cl::cat(category));
  cl::HideUnrelatedOptions(category);
  argv[0] = const_cast<char *>("superopt-egraph verify");
  if (!cl::ParseCommandLineOptions(
          argc, argv, "Proves, tests or refutes rewrite rules\n", &errs()))
    return 2;
  if (paths.empty() && !builtin) {
    printError("expected a rule file or --builtin");
    return 2;
  }

  std::vector<Rule> rules;
  if (builtin)
    append_range(rules, getBuiltinRules());
  for (StringRef path : paths)
    if (!readRules(path, rules))
      return 2;
  return verifyRules(rules, effort, threads);
}
