//===- Evaluator.h - Runs formulas on concrete values ---------------------===//
//
// The tests and the solver share one encoding of each op, and nothing else: the
// evaluator computes with APInt, APFloat and MPFR. It also replays each of the
// solver's counterexamples.
//
//===----------------------------------------------------------------------===//

#ifndef SUPEROPT_LIB_VERIFY_EVALUATOR_H
#define SUPEROPT_LIB_VERIFY_EVALUATOR_H

#include "Functions.h"

#include "llvm/ADT/DenseMap.h"

#include <z3++.h>

namespace mlir::superopt::verify {

/// The bits of each input. A truth value has one bit, and a real is a double.
using Sample = SmallVector<APInt>;

/// Followed by a `Function`'s name, names the predicate `Function::admits`.
constexpr StringLiteral admitsPrefix = "admits ";

class Evaluator {
public:
  struct Result {
    /// False if the enclosures of reals are too wide to tell.
    bool known = true;
    /// A truth value, a bit-vector or the encoding of a float.
    APInt bits = APInt();
    std::optional<Interval> real;
  };

  /// `outputs` have no free constants but `inputs`.
  Evaluator(ArrayRef<z3::expr> inputs, ArrayRef<z3::expr> outputs);

  void run(const Sample &sample);
  const Result &get(unsigned output) const {
    return steps[outputSteps[output]].result;
  }
  bool holds(unsigned output) const {
    return get(output).known && get(output).bits.isOne();
  }

private:
  struct Step {
    Z3_decl_kind kind;
    SmallVector<unsigned, 4> operands;
    unsigned width = 1;
    /// The lowest bit that an extraction takes.
    unsigned lowBit = 0;
    /// Set if the result is a float.
    const llvm::fltSemantics *format = nullptr;
    const Function *function = nullptr;
    Result result;
  };

  unsigned compile(const z3::expr &formula);
  void execute(Step &step);
  void executeLogic(Step &step);
  void executeReal(Step &step);
  APInt executeBits(const Step &step) const;
  APInt executeFloat(const Step &step) const;
  APInt executeFunction(const Step &step) const;

  const Step &getOperand(const Step &step, unsigned index) const {
    return steps[step.operands[index]];
  }
  APFloat getFloat(const Step &step, unsigned index) const {
    const Step &operand = getOperand(step, index);
    return APFloat(*operand.format, operand.result.bits);
  }

  /// The inputs come first, and each step follows its operands.
  std::vector<Step> steps;
  /// The steps that depend on an input.
  std::vector<unsigned> schedule;
  SmallVector<unsigned> outputSteps;
  DenseMap<unsigned, unsigned> stepOfFormula;
};

} // namespace mlir::superopt::verify

#endif // SUPEROPT_LIB_VERIFY_EVALUATOR_H
