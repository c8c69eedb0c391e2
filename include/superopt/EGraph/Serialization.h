//===- Serialization.h - The JSON format of extraction-gym ----------------===//

#ifndef SUPEROPT_EGRAPH_SERIALIZATION_H
#define SUPEROPT_EGRAPH_SERIALIZATION_H

#include "superopt/EGraph/Extraction.h"

#include "llvm/Support/Error.h"

#include <string>

namespace egraph {

/// A problem with the names that its file gives to its classes and nodes.
struct NamedProblem {
  ExtractionProblem problem;
  std::vector<std::string> classNames, nodeNames;
};

/// Reads `{"nodes": {id: {"eclass", "children", "cost"}}, "root_eclasses"}`.
/// A child is the id of any node of its class, or else of the class itself.
/// Nodes keep the order of the file. An error starts with `LINE:COLUMN: `.
llvm::Expected<NamedProblem> parseProblem(llvm::StringRef json);

} // namespace egraph

#endif // SUPEROPT_EGRAPH_SERIALIZATION_H
