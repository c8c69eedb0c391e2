//===- Interpreter.h - Evaluates the source program -----------------------===//
//
// Each op is translated once to a closure over the numbers of the slots that
// hold its operands and results, so running it looks nothing up in the IR.
//
//===----------------------------------------------------------------------===//

#ifndef SUPEROPT_LIB_CHECK_INTERPRETER_H
#define SUPEROPT_LIB_CHECK_INTERPRETER_H

#include "Array.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"

#include <functional>

namespace mlir::superopt::check {

/// The value of an SSA value: an array if that has a storage, else a scalar.
struct Datum {
  Scalar scalar;
  Array array;
};
using Data = SmallVector<Datum, 2>;

using Slot = unsigned;
using Slots = SmallVector<Slot>;

/// The state of one thread of evaluation.
struct Thread {
  /// Why the evaluation stopped, and where.
  Operation *failedOp = nullptr;
  std::string reason;
  /// A branch that might have gone the other way, and whose consequences the
  /// enclosing op has yet to account for.
  Operation *openBranch = nullptr;
  /// Whether the running code might be skipped, so that what it overwrites
  /// stays admissible.
  bool speculating = false;
  unsigned callDepth = 0;
};

/// The values of one call of a function.
struct Frame {
  Thread *thread;
  std::vector<Datum> slots;

  Scalar &getScalar(Slot slot) { return slots[slot].scalar; }
  Array &getArray(Slot slot) { return slots[slot].array; }

  /// The integer in `slot`, on which `op` is about to branch.
  int64_t decide(Operation *op, Slot slot);

  /// Writes an element of a memref.
  void store(Scalar &element, const Scalar &value, const Format &format) const;

  /// Records that `op` cannot be evaluated.
  LogicalResult fail(Operation *op, const Twine &reason) const;
};

/// Runs one op.
using Step = std::function<LogicalResult(Frame &)>;

/// Runs a region.
class Body {
public:
  /// The arguments must be in their slots. Leaves what the region yields in
  /// `results`.
  LogicalResult run(Frame &frame, Data &results) const;
  /// Passes `values` as the arguments, and replaces them by the results.
  LogicalResult call(Frame &frame, Data &values) const;

  ArrayRef<Slot> getArguments() const { return blocks.front().arguments; }

private:
  friend class Interpreter;

  struct Edge {
    /// The case of the selector that takes this edge. The last is the default.
    int64_t selectorValue = 0;
    unsigned block = 0;
    Slots operands;
  };
  struct Block {
    Slots arguments;
    std::vector<Step> steps;
    Operation *terminator = nullptr;
    /// The terminator's operands. The first selects among several edges.
    Slots operands;
    /// The arrays that die with the terminator.
    Slots dying;
    SmallVector<Edge, 0> edges;
  };
  std::vector<Block> blocks;
};

/// A translated function.
struct Function {
  Body body;
  unsigned numSlots = 0;

  /// Passes `values` as the arguments, and replaces them by the results.
  LogicalResult call(Thread &thread, Data &values) const;
};

/// Translates a module's functions to steps. An op that it does not know
/// becomes a step that fails, so it matters only if it runs.
class Interpreter {
public:
  /// `relaxed` says that the results are judged by the rules of `fp=relaxed`.
  explicit Interpreter(bool relaxed) : relaxed(relaxed) {}

  /// Runs `function` on `values`, and replaces them by its results. Emits an
  /// error if that fails.
  LogicalResult run(func::FuncOp function, Data &values);

  /// Emits an error if an element of a deferred tensor could not be computed.
  LogicalResult checkDeferred() const;

  /// What computes the elements of deferred tensors, and its work so far.
  Thread deferredThread;
  double deferredWork = 0;

  //===--------------------------------------------------------------------===//
  // For the translation of ops
  //===--------------------------------------------------------------------===//

  Slot getSlot(Value value);
  Slots getSlots(ValueRange values);
  Body translate(Region &region);
  /// Its body is translated before anything runs.
  const Function &getFunction(func::FuncOp function);
  /// The contents of a global, shared by all its uses.
  Array &getGlobal(Operation *global) { return globals[global]; }

  /// Whether `op`, or a function that it calls, may write to a memref.
  bool mayWrite(Operation *op);

  /// Returns a function that gives the tensor `operand` with a storage that the
  /// caller may overwrite: its own if nothing else needs it, else a copy.
  std::function<Array(Frame &)> takeTensor(OpOperand &operand);

  /// Runs `step`, and if a branch in it might have gone the other way, makes
  /// the results of `op` undetermined.
  Step containBranches(Operation *op, Step step);

  SymbolTableCollection symbols;
  const bool relaxed;

private:
  Step translate(Operation *op);
  Step translateElementwise(Operation *op);
  Body::Block translate(mlir::Block &block);

  DenseMap<Value, Slot> slots;
  DenseMap<Operation *, Array> globals;
  DenseMap<Operation *, std::unique_ptr<Function>> functions;
  SmallVector<func::FuncOp> untranslated;
};

/// Computes the results of an elementwise op for one element of each operand.
/// Fails where the op's behavior is undefined.
using ScalarFn = std::function<LogicalResult(const Scalar *const *operands,
                                             Scalar *results)>;

/// Whether `type` has a format, or is a ranked tensor or memref of such a type.
bool isSupported(Type type);

/// The format of `value`, or of its elements. The interpreter has made sure
/// that there is one before it translates an op.
Format getFormat(Value value);

// Each of these returns null for an op that it does not know.
ScalarFn translateFloatOp(Operation *op);
ScalarFn translateIntegerOp(Operation *op);
Step translateArrayOp(Operation *op, Interpreter &interpreter);
Step translateControlFlowOp(Operation *op, Interpreter &interpreter);
Step translateLinalgOp(Operation *op, Interpreter &interpreter);

/// Returns a copy of `source` in terms of the ops that the interpreter knows.
OwningOpRef<ModuleOp> prepareModule(ModuleOp source);

} // namespace mlir::superopt::check

#endif // SUPEROPT_LIB_CHECK_INTERPRETER_H
