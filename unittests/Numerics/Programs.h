//===- Programs.h - Small programs for tests ------------------------------===//

#ifndef SUPEROPT_UNITTESTS_NUMERICS_PROGRAMS_H
#define SUPEROPT_UNITTESTS_NUMERICS_PROGRAMS_H

#include "superopt/Numerics/Evaluator.h"

namespace mlir::superopt::numerics {

inline const Scalar f16 = {&APFloat::IEEEhalf(), 16};
inline const Scalar bf16 = {&APFloat::BFloat(), 16};
inline const Scalar f32 = {&APFloat::IEEEsingle(), 32};
inline const Scalar f64 = {&APFloat::IEEEdouble(), 64};

/// Starts with the variables, in slots 0, 1, ...
struct ProgramBuilder {
  ProgramBuilder(Scalar type, unsigned numVariables) : type(type) {
    for (unsigned index = 0; index < numVariables; ++index)
      program.push_back({Opcode::Variable, type, {}, {.integer = index}});
  }

  Slot add(Opcode opcode, SmallVector<Slot, 3> operands) {
    program.push_back({opcode, type, operands});
    return program.size() - 1;
  }
  Slot constant(double value) {
    program.push_back({Opcode::Constant, type, {}, {.real = value}});
    return program.size() - 1;
  }

  Scalar type;
  Program program;
};

inline Samples makeSample(ArrayRef<double> numbers) {
  Samples samples(numbers.size());
  samples.append(llvm::map_to_vector(
      numbers, [](double number) { return Cell{.real = number}; }));
  return samples;
}

/// The result at one input, with every uncertain step erring in `direction`.
inline double evaluate(const Program &program, ArrayRef<double> input,
                       int direction = 0) {
  Evaluator evaluator(program);
  evaluator.run(makeSample(input), 0);
  evaluator.rerun([&](unsigned, unsigned) { return direction; });
  return evaluator.getResult()->real;
}

} // namespace mlir::superopt::numerics

#endif // SUPEROPT_UNITTESTS_NUMERICS_PROGRAMS_H
