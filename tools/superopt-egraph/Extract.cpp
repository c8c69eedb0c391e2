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
    out.attribute("optimal", false);
    out.attributeObject("choices", [&] {
      for (uint32_t eclass : extraction.order)
        out.attribute(named.classNames[eclass],
                      named.nodeNames[extraction.choices[eclass]]);
    });
  });
  outs() << "\n";
}

int tool::runExtract(Arguments arguments) {
  enum class Extractor { Greedy };
  cl::opt<std::string> path(cl::Positional, cl::Required, cl::desc("FILE.json"),
                            cl::cat(getCategory()));
  cl::opt<Extractor> extractor(
      "extractor", cl::desc("How to choose"),
      cl::values(clEnumValN(Extractor::Greedy, "greedy",
                            "Greedily, then with local improvement")),
      cl::cat(getCategory()));
  parseOptions(arguments);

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
  print(*named, extraction);
  return 0;
}
