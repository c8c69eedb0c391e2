//===- BytecodeVersion.h - The version of a dialect's bytecode ------------===//

#ifndef SUPEROPT_SUPPORT_BYTECODEVERSION_H
#define SUPEROPT_SUPPORT_BYTECODEVERSION_H

#include "mlir/Bytecode/BytecodeImplementation.h"

namespace mlir::superopt {

/// Writes `Current` with a dialect's bytecode, and refuses any other version.
/// Properties are stored by position, so raise it whenever an op's change.
template <uint64_t Current>
struct BytecodeVersion : BytecodeDialectInterface {
  explicit BytecodeVersion(Dialect *dialect)
      : BytecodeDialectInterface(dialect) {}

  void writeVersion(DialectBytecodeWriter &writer) const override {
    writer.writeVarInt(Current);
  }

  std::unique_ptr<DialectVersion>
  readVersion(DialectBytecodeReader &reader) const override {
    uint64_t version = 0;
    if (failed(reader.readVarInt(version)))
      return nullptr;
    if (version == Current)
      return std::make_unique<DialectVersion>();
    reader.emitError() << "the bytecode has version " << version << " of the '"
                       << getDialect()->getNamespace()
                       << "' dialect, and this superopt reads only version "
                       << Current;
    return nullptr;
  }
};

} // namespace mlir::superopt

#endif // SUPEROPT_SUPPORT_BYTECODEVERSION_H
