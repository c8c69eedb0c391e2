//===- Serialization.h - E-graphs as files for other tools ----------------===//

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

/// A problem with text, any bytes, that describes its classes and nodes. Every
/// class has a node.
struct LabeledProblem {
  ExtractionProblem problem;
  std::vector<std::string> classLabels, nodeLabels;
};

/// Writes what `parseProblem` reads. Class `C` has the nodes `C.0`, `C.1`, ...
void writeJSON(const LabeledProblem &labeled, llvm::raw_ostream &os);
/// Writes a Graphviz graph, with a box around the nodes of each class.
void writeDot(const LabeledProblem &labeled, llvm::raw_ostream &os);

} // namespace egraph

#endif // SUPEROPT_EGRAPH_SERIALIZATION_H
