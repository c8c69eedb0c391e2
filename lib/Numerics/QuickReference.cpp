//===- QuickReference.cpp - References from doubles, where they do --------===//

#include "Grid.h"
#include "Trace.h"
#include "superopt/Numerics/Evaluator.h"
#include "superopt/Numerics/Reference.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::numerics;

namespace {
class Estimator {
public:
  Estimator(const Program &source, const std::optional<Budget> &budget,
            double share)
      : program(coarsen(source)), machine(program), trace(program),
        budget(budget), share(share) {
    SmallVector<bool> isConstant;
    for (auto [slot, step] : llvm::enumerate(program)) {
      isConstant.push_back(step.opcode != Opcode::Variable &&
                           llvm::all_of(step.operands, [&](Slot operand) {
                             return isConstant[operand];
                           }));
      if (step.type.format)
        floats.push_back(slot);
      if (isReal(step) && rounds(step.opcode))
        roundings.push_back({Slot(slot), Grid(step.type), isConstant.back()});
    }
  }

  unsigned run(const Samples &samples, size_t first) {
    return machine.run(samples, first);
  }

  /// Nothing if a value is not finite, or doubles are not precise enough.
  std::optional<Reference> get(unsigned lane) {
    auto getOutcome = [&](Slot slot) { return machine.get(slot)[lane]; };
    if (!llvm::all_of(floats, [&](Slot slot) {
          return std::isfinite(getOutcome(slot).real);
        }))
      return std::nullopt;
    trace.run(getOutcome);
    Reference reference;
    reference.ref = trace.getResult();
    reference.source = machine.getResult()[lane].real;
    if (!std::isfinite(reference.ref))
      return std::nullopt;

    double allowed = budget ? getBudgetAllowance(*budget, reference.ref) : 0;
    double excess = reference.getError(reference.source) - allowed;
    // Too close to tell whether the source meets the budget.
    if (budget && !(std::abs(excess) > 2 * trace.getError()))
      return std::nullopt;
    if (!budget || excess > 0)
      reference.sourceBound = getErrorBound(lane);
    // Where the source misses the budget, it still matters whether a form does.
    if (!budget)
      allowed = getRelaxedAllowance(reference, *program.back().type.format);
    if (!std::isfinite(reference.sourceBound) ||
        !(trace.getError() <= share * allowed))
      return std::nullopt;
    return reference;
  }

private:
  double getErrorBound(unsigned lane) {
    trace.differentiate();
    double bound = 0;
    for (const auto &[slot, grid, isConstant] : roundings)
      if (!isConstant || trace.get(slot) != machine.get(slot)[lane].real)
        bound +=
            std::abs(trace.getAdjoint(slot)) * grid.getUlp(trace.get(slot)) / 2;
    return bound;
  }

  struct Rounding {
    Slot slot;
    Grid grid;
    bool isConstant;
  };

  Program program;
  Evaluator machine;
  Trace trace;
  std::optional<Budget> budget;
  double share;
  SmallVector<Slot> floats;
  SmallVector<Rounding> roundings;
};
} // namespace

std::vector<Reference>
numerics::estimateReferences(const Program &source, const Samples &samples,
                             const std::optional<Budget> &budget,
                             double share) {
  if (samples.size() == 0 || (!budget && source.back().type.width == 64))
    return computeReferences(source, samples, budget);
  Estimator estimator(source, budget, share);
  std::vector<Reference> references(samples.size());
  Samples hard(samples[0].size());
  std::vector<size_t> places;
  for (size_t index = 0; index < samples.size();) {
    unsigned size = estimator.run(samples, index);
    for (unsigned lane = 0; lane < size; ++lane, ++index) {
      if (std::optional<Reference> reference = estimator.get(lane)) {
        references[index] = *reference;
      } else {
        hard.append(samples[index]);
        places.push_back(index);
      }
    }
  }
  for (auto [place, reference] :
       llvm::zip(places, computeReferences(source, hard, budget)))
    references[place] = reference;
  return references;
}
