//===- DialectHooks.h - Asks other dialects about their ops ---------------===//

#ifndef SUPEROPT_LIB_DIALECT_EQSAT_TRANSFORMS_DIALECTHOOKS_H
#define SUPEROPT_LIB_DIALECT_EQSAT_TRANSFORMS_DIALECTHOOKS_H

#include "ValueGraph.h"

#include "superopt/Rules/Rule.h"

namespace mlir::superopt::eqsat {

/// The rules of a dialect's `DialectSuperoptInterface`, if it has one, with the
/// dialect's name before their own. Fails with an error at a mistake.
FailureOr<std::vector<Rule>> getDialectRules(Dialect *dialect);

/// What the dialect of the op `node` says of its result `index`. An answer that
/// does not suit the result's type gives a warning, and counts as none.
std::optional<Constant> foldByDialect(const ValueGraph &graph, Node node,
                                      unsigned index);
std::optional<IntegerFacts> inferFactsByDialect(const ValueGraph &graph,
                                                Node node, unsigned index);
numerics::FloatRange inferRangeByDialect(const ValueGraph &graph, Node node,
                                         unsigned index);

} // namespace mlir::superopt::eqsat

#endif // SUPEROPT_LIB_DIALECT_EQSAT_TRANSFORMS_DIALECTHOOKS_H
