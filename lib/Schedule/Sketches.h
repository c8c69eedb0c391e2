//===- Sketches.h - The emitters and their decisions ----------------------===//

#ifndef SUPEROPT_LIB_SCHEDULE_SKETCHES_H
#define SUPEROPT_LIB_SCHEDULE_SKETCHES_H

#include "superopt/Dialect/Superopt/IR/Superopt.h"
#include "superopt/Target/Target.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/IR/SymbolTable.h"

namespace mlir::superopt {

/// A parameter of a sketch.
struct Decision {
  StringLiteral name;
  int64_t max;
  bool isPowerOfTwo;
};

/// A way to compile one family of kernels for one kind of machine.
class Sketch {
public:
  virtual ~Sketch() = default;

  virtual StringRef getName() const = 0;
  virtual ArrayRef<Decision> getDecisions() const = 0;
  virtual bool matches(KernelOp kernel) const = 0;

  /// The heuristic: a value for each decision, in the order of `getDecisions`.
  virtual SmallVector<int64_t> choose(KernelOp kernel,
                                      const Target &target) const = 0;

  /// Builds the code of a kernel with a complete schedule in front of it.
  virtual void emit(KernelOp kernel, SymbolTable &symbols) const = 0;
};

const Sketch &getCPUMapSketch();
const Sketch &getGPUMapSketch();

/// The sketch that the kernel's schedule names, or without one the first that
/// matches. Reports an error and returns null if there is none, or if it does
/// not allow the schedule's decisions.
const Sketch *findSketch(KernelOp kernel, const Target &target);

/// The op of a kernel that is one map, or null.
linalg::GenericOp getMap(KernelOp kernel);

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_SCHEDULE_SKETCHES_H
