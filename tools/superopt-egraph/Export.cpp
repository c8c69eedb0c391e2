//===- Export.cpp - superopt-egraph export --------------------------------===//

#include "Commands.h"

using namespace egraph;
using namespace llvm;

int tool::runExport(Arguments arguments) {
  cl::opt<std::string> path(cl::Positional, cl::Required, cl::desc("FILE.mlir"),
                            cl::cat(getCategory()));
  cl::opt<std::string> format("format", cl::init("json"),
                              cl::desc("json (the default) or dot"),
                              cl::cat(getCategory()));
  cl::opt<std::string> target("target", cl::init("generic"),
                              cl::desc("The machine whose costs count"),
                              cl::cat(getCategory()));
  cl::opt<std::string> costs("costs", cl::value_desc("FILE"),
                             cl::desc("Costs that go before the target's"),
                             cl::cat(getCategory()));
  parseOptions(arguments);

  // A pass option has quotes but no escapes.
  std::string pass = "--eqsat-export=";
  for (const cl::opt<std::string> *option : {&format, &target, &costs}) {
    StringRef value = *option;
    char quote = value.contains('"') ? '\'' : '"';
    if (value.contains(quote) || value != value.trim())
      return fail("the value of --" + option->ArgStr +
                  " cannot have both kinds of quotes, or a blank at an end");
    pass += (option->ArgStr + "=" + Twine(quote) + value + Twine(quote) + " ")
                .str();
  }
  return runNeighbor("superopt-opt",
                     {pass.c_str(), "--allow-unregistered-dialect", "-o",
                      "/dev/null", "--", path.c_str()},
                     "build it too");
}
