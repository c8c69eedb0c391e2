//===- Trace.h - A program over the reals, in doubles ---------------------===//

#ifndef SUPEROPT_LIB_NUMERICS_TRACE_H
#define SUPEROPT_LIB_NUMERICS_TRACE_H

#include "superopt/Numerics/Program.h"

namespace mlir::superopt::numerics {

/// Whether `step` has a value over the reals other than the machine's.
bool isReal(const Step &step);

/// Whether the result of `opcode` may have to be rounded.
bool rounds(Opcode opcode);

/// The real values of a program at one input, with a running bound on what the
/// doubles lose. It takes a hundredth of the time of MPFR.
class Trace {
public:
  /// `program` must outlive this.
  explicit Trace(const Program &program)
      : program(program), nodes(program.size()) {}

  /// `getOutcome` gives the machine's value of a leaf, a decision or a sign.
  void run(function_ref<Cell(Slot)> getOutcome);

  double get(Slot slot) const { return nodes[slot].value; }
  double getResult() const { return nodes.back().value; }
  /// How far the result may be from the true one. It is NaN or infinite if that
  /// is not known.
  double getError() const { return nodes.back().error; }

  /// Computes the derivative of the result by each value.
  void differentiate();
  double getAdjoint(Slot slot) const { return nodes[slot].adjoint; }
  /// What the derivative would be if no two paths to the result cancelled.
  double getGrossAdjoint(Slot slot) const { return nodes[slot].grossAdjoint; }

private:
  struct Node {
    double value, error, adjoint, grossAdjoint;
    /// The derivative of this value by each operand.
    std::array<double, 3> slopes;
  };

  const Program &program;
  SmallVector<Node, 16> nodes;
};

} // namespace mlir::superopt::numerics

#endif // SUPEROPT_LIB_NUMERICS_TRACE_H
