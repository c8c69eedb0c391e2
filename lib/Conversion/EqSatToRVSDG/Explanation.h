//===- Explanation.h - The rules behind an extracted form -----------------===//

#ifndef SUPEROPT_LIB_CONVERSION_EQSATTORVSDG_EXPLANATION_H
#define SUPEROPT_LIB_CONVERSION_EQSATTORVSDG_EXPLANATION_H

#include "Graph.h"

#include "superopt/EGraph/Extraction.h"

#include <set>

namespace mlir::superopt {

/// The rules behind the nodes and the classes that some extractions use.
class Explanation {
public:
  Explanation(eqsat::GraphOp op, const Graph &graph,
              ArrayRef<egraph::Extraction> extractions);

  /// The sorted names, separated by spaces.
  std::string getRules() const { return llvm::join(rules, " "); }
  /// The user's rules among them; null if there are none.
  ArrayAttr getAssumed() const { return assumed; }

private:
  std::set<StringRef> rules;
  ArrayAttr assumed;
};

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_CONVERSION_EQSATTORVSDG_EXPLANATION_H
