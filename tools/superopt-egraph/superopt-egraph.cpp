//===- superopt-egraph.cpp - The e-graph engine on its own ----------------===//

#include "superopt/EGraph/Serialization.h"

#include "llvm/Support/CommandLine.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/WithColor.h"

#include <cmath>

using namespace egraph;
using namespace llvm;

static int fail(const Twine &message) {
  WithColor::error(errs(), "superopt-egraph") << message << "\n";
  return 1;
}

static int extract(StringRef path) {
  auto buffer = MemoryBuffer::getFileOrSTDIN(path);
  if (!buffer)
    return fail("cannot read '" + path + "': " + buffer.getError().message());
  Expected<NamedProblem> named = parseProblem((*buffer)->getBuffer());
  if (!named)
    return fail(path + ": " + toString(named.takeError()));

  Extraction extraction = extractGreedy(named->problem);
  for (uint32_t root : named->problem.roots)
    if (extraction.choices[root] == Extraction::none)
      return fail(path + ": no finite term computes the root '" +
                  named->classNames[root] + "'");
  if (!std::isfinite(extraction.cost))
    return fail(path + ": the total cost overflows");

  json::OStream out(outs(), /*IndentSize=*/2);
  out.object([&] {
    out.attribute("cost", extraction.cost);
    // A greedy choice proves nothing.
    out.attribute("optimal", false);
    out.attributeObject("choices", [&] {
      for (uint32_t eclass : extraction.order)
        out.attribute(named->classNames[eclass],
                      named->nodeNames[extraction.choices[eclass]]);
    });
  });
  outs() << "\n";
  return 0;
}

int main(int argc, char **argv) {
  InitLLVM init(argc, argv);
  enum class Extractor { Greedy };
  cl::OptionCategory category("Options");
  cl::SubCommand extractCommand(
      "extract", "Choose a cheap term from an extraction-gym JSON file");
  cl::opt<std::string> path(cl::Positional, cl::Required, cl::desc("FILE.json"),
                            cl::sub(extractCommand), cl::cat(category));
  cl::opt<Extractor> extractor(
      "extractor", cl::desc("How to choose"),
      cl::values(clEnumValN(Extractor::Greedy, "greedy",
                            "Greedily, then with local improvement")),
      cl::sub(extractCommand), cl::cat(category));
  cl::HideUnrelatedOptions(category);
  cl::ParseCommandLineOptions(argc, argv, "superopt's e-graph engine\n");
  if (!extractCommand)
    return fail("expected a command: superopt-egraph extract FILE.json");
  return extract(path);
}
