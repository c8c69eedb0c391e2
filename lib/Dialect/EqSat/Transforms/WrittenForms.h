//===- WrittenForms.h - A graph as the program that it came from ----------===//

#ifndef SUPEROPT_LIB_DIALECT_EQSAT_TRANSFORMS_WRITTENFORMS_H
#define SUPEROPT_LIB_DIALECT_EQSAT_TRANSFORMS_WRITTENFORMS_H

#include "ValueGraph.h"

namespace mlir::superopt::eqsat {

/// By class, for the rewrites that read an expression once and whole. The
/// children of a form are older than its class, or constant.
struct WrittenForms {
  explicit WrittenForms(ValueGraph &graph);

  /// The node by which each class was written, and how often the roots use it.
  std::vector<std::optional<Node>> forms;
  std::vector<unsigned> uses;
};

} // namespace mlir::superopt::eqsat

#endif // SUPEROPT_LIB_DIALECT_EQSAT_TRANSFORMS_WRITTENFORMS_H
