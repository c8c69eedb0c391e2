//===- DataHarnesses.cpp - Arrays, costs and e-graphs ---------------------===//

#include "Harness.h"

#include "superopt/EGraph/Serialization.h"
#include "superopt/Execution/Npy.h"
#include "superopt/Target/Target.h"

#include "mlir/IR/Builders.h"

#include <cmath>

using namespace mlir;
using namespace mlir::superopt;

static StringRef getBytes(const Array &array) {
  return {array.getData(), size_t(array.getNumBytes())};
}

bool fuzz::readArray(StringRef input) {
  bool isAccepted = false;
  for (StringRef name :
       {"i1", "i8", "i16", "i32", "index", "f16", "bf16", "f32", "f64"}) {
    ElementType type = *ElementType::get(name);
    llvm::Expected<Array> array = readNpy(input, type);
    if (!array) {
      require(!toString(array.takeError()).empty(), "a failure has a message");
      continue;
    }
    isAccepted = true;
    require(getBytes(*array).size() < input.size(),
            "the elements come from the file");
    std::string file;
    llvm::raw_string_ostream os(file);
    writeNpy(*array, os);
    Array again = llvm::cantFail(readNpy(file, type));
    require(again.getShape() == array->getShape(), "writing keeps the shape");
    // A NaN of bf16 comes back quiet.
    for (int64_t i = 0; i < array->getNumElements(); ++i)
      require(again.format(i) == array->format(i), "writing keeps the values");
  }
  return isAccepted;
}

bool fuzz::readCosts(StringRef input) {
  Target target;
  std::string path = writeToFile(input);
  if (getError([&] { return target.loadCosts(path, getContext()); }))
    return false;
  Builder builder(getContext());
  for (Type type : {Type(builder.getF32Type()), Type(builder.getI32Type())}) {
    for (StringRef op : {"arith.addf", "arith.muli", "math.exp", "toy.add"}) {
      double cost = target.getCost(op, type);
      require(cost >= 0 && std::isfinite(cost), "a cost can be summed");
    }
  }
  return true;
}

bool fuzz::readEGraph(StringRef input) {
  llvm::Expected<egraph::NamedProblem> named = egraph::parseProblem(input);
  if (!named) {
    require(!toString(named.takeError()).empty(), "a failure has a message");
    return false;
  }
  const egraph::ExtractionProblem &problem = named->problem;
  require(named->classNames.size() == problem.numClasses &&
              named->nodeNames.size() == problem.nodes.size(),
          "every class and node has a name");
  egraph::Extraction extraction = egraph::extractGreedy(problem);
  std::optional<egraph::Extraction> checked =
      egraph::checkChoices(problem, extraction.choices);
  require(checked && checked->cost == extraction.cost,
          "the choice is acyclic, and costs what it says");
  return true;
}
