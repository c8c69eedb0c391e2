//===- Explanation.cpp - The rules behind an extracted form ---------------===//

#include "Explanation.h"

#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::superopt;

Explanation::Explanation(eqsat::GraphOp op, const Graph &graph,
                         ArrayRef<egraph::Extraction> extractions) {
  DenseSet<Attribute> seen;
  auto add = [&](ArrayAttr names) {
    if (names && seen.insert(names).second)
      for (StringRef name : names.getAsValueRange<StringAttr>())
        rules.insert(name);
  };
  for (const egraph::Extraction &extraction : extractions) {
    for (uint32_t eclass : extraction.order) {
      Operation *node = graph.nodes[extraction.choices[eclass]].op;
      add(cast<eqsat::ClassOp>(node->getParentOp()).getRulesAttr());
      llvm::TypeSwitch<Operation *>(node)
          .Case<eqsat::NodeOp, eqsat::ProjectOp, eqsat::LiftOp>(
              [&](auto derived) { add(derived.getRulesAttr()); });
    }
  }

  SmallVector<Attribute> used;
  if (ArrayAttr names = op.getAssumedAttr())
    for (auto name : names.getAsRange<StringAttr>())
      if (rules.contains(name))
        used.push_back(name);
  if (!used.empty())
    assumed = ArrayAttr::get(op.getContext(), used);
}
