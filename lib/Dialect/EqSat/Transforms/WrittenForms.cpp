//===- WrittenForms.cpp - A graph as the program that it came from --------===//

#include "WrittenForms.h"

using namespace mlir::superopt::eqsat;

WrittenForms::WrittenForms(ValueGraph &graph)
    : forms(graph.tables.getNumIds()), uses(forms.size()) {
  egraph::EGraph &tables = graph.tables;
  for (Node node : tables.getNodes()) {
    ClassId id = tables.getClass(node);
    bool isFounded = llvm::all_of(tables.getChildren(node), [&](ClassId child) {
      return child < id || graph.getConstant(child);
    });
    if (isFounded &&
        (!forms[id] || graph.getRank(node) < graph.getRank(*forms[id])))
      forms[id] = node;
  }
  for (ClassId root : graph.getRoots())
    ++uses[tables.find(root)];
  for (ClassId id = forms.size(); id-- != 0;)
    if (uses[id] && forms[id])
      for (ClassId child : tables.getChildren(*forms[id]))
        ++uses[child];
}
