//===- Parts.h - Validates the parts of a long computation together -------===//

#ifndef SUPEROPT_LIB_SELECT_PARTS_H
#define SUPEROPT_LIB_SELECT_PARTS_H

#include "Report.h"
#include "Validation.h"

#include "llvm/ADT/MapVector.h"

namespace mlir::superopt {

/// `parts` holds the form that each part would take on its own. Puts strict
/// forms in the place of some, until every result passes as a whole.
void confirmParts(llvm::MapVector<Operation *, Value> &parts,
                  const Validation &validation, Report &report);

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_SELECT_PARTS_H
