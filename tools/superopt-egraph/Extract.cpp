//===- Extract.cpp - superopt-egraph extract ------------------------------===//

#include "Commands.h"

#include "superopt/EGraph/Serialization.h"

#include "llvm/Support/JSON.h"

#include <cmath>

using namespace egraph;
using namespace llvm;

static void print(const NamedProblem &named, const Extraction &extraction) {
  json::OStream out(outs(), /*IndentSize=*/2);
  out.object([&] {
    out.attribute("cost", extraction.cost);
    out.attribute("optimal", extraction.optimal);
    out.attributeObject("choices", [&] {
      for (uint32_t eclass : extraction.order)
        out.attribute(named.classNames[eclass],
                      named.nodeNames[extraction.choices[eclass]]);
    });
  });
  outs() << "\n";
}

int tool::runExtract(Arguments arguments) {
  enum class Extractor { Greedy, Exact };
  cl::opt<std::string> path(cl::Positional, cl::Required, cl::desc("FILE.json"),
                            cl::cat(getCategory()));
  cl::opt<Extractor> extractor(
      "extractor", cl::desc("How to choose"),
      cl::values(clEnumValN(Extractor::Greedy, "greedy",
                            "Greedily, then with local improvement"),
                 clEnumValN(Extractor::Exact, "exact",
                            "Optimally, with the CBC solver")),
      cl::cat(getCategory()));
  cl::opt<double> timeLimit(
      "time-limit", cl::init(60), cl::value_desc("seconds"),
      cl::desc("When the exact extractor settles for its best choice (60)"),
      cl::cat(getCategory()));
  parseOptions(arguments);
  if (std::isnan(timeLimit) || timeLimit < 0)
    return fail("--time-limit must be a number of seconds, at least 0");
  if (extractor == Extractor::Exact)
    if (Error error = loadSolver())
      return fail(toString(std::move(error)));

  std::unique_ptr<MemoryBuffer> buffer = readFile(path);
  if (!buffer)
    return 1;
  Expected<NamedProblem> named = parseProblem(buffer->getBuffer());
  if (!named)
    return fail(path + ":" + toString(named.takeError()));

  Extraction extraction = extractGreedy(named->problem);
  for (uint32_t root : named->problem.roots)
    if (extraction.choices[root] == Extraction::none)
      return fail(path + ": no finite term computes the root '" +
                  named->classNames[root] + "'");
  if (!std::isfinite(extraction.cost))
    return fail(path + ": the total cost overflows");
  if (extractor == Extractor::Exact)
    extraction = extractExact(named->problem, std::move(extraction),
                              {.seconds = timeLimit});
  print(*named, extraction);
  return 0;
}
