//===- Npy.h - NumPy's file format ----------------------------------------===//
//
// NumPy has no `bf16`, `index` or signless integers. They are written as
// float32, int64 and signed integers; an unsigned file is read as signless too.
//
//===----------------------------------------------------------------------===//

#ifndef SUPEROPT_EXECUTION_NPY_H
#define SUPEROPT_EXECUTION_NPY_H

#include "superopt/Execution/Array.h"

namespace mlir::superopt {

/// Reads the contents of a file of format 1, 2 or 3, in either order of bytes
/// and of dimensions. Fails unless its elements can stand for `type`.
llvm::Expected<Array> readNpy(StringRef contents, ElementType type);

void writeNpy(const Array &array, raw_ostream &os);

} // namespace mlir::superopt

#endif // SUPEROPT_EXECUTION_NPY_H
