//===- BufferUses.h - Which buffers ops read and write --------------------===//

#ifndef SUPEROPT_LIB_CONVERSION_RVSDGTOEQSAT_BUFFERUSES_H
#define SUPEROPT_LIB_CONVERSION_RVSDGTOEQSAT_BUFFERUSES_H

#include "superopt/Dialect/RVSDG/IR/Memory.h"

namespace mlir::superopt::rvsdg {

/// The buffer that `op` loads from, or null.
Value getLoadedBuffer(Operation *op);

/// The buffer into which the user of `use` stores it, or null.
Value getStoredBuffer(OpOperand &use);

/// Whether a store to `buffer` is seen only by this function and its caller.
bool isOwnBuffer(Value buffer);

enum class Touch { Read, Write };

/// The arguments and globals that some ops may touch.
class BufferSet {
public:
  /// Adds the buffers that `root`, or an op inside it, may touch so.
  void collect(Operation *root, Touch touch);

  bool contains(Value buffer) const {
    return hasUnknown || bases.contains(getBase(buffer));
  }

private:
  DenseSet<Value> bases;
  /// Whether a buffer may be any other, as one from a select or a loop may.
  bool hasUnknown = false;
};

} // namespace mlir::superopt::rvsdg

#endif // SUPEROPT_LIB_CONVERSION_RVSDGTOEQSAT_BUFFERUSES_H
