//===- Validation.cpp - The validators of a function's results ------------===//

#include "Validation.h"
#include "Pricing.h"
#include "superopt/Dialect/RVSDG/IR/RVSDG.h"
#include "superopt/Numerics/FloatRange.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::numerics;

std::optional<Budget> superopt::getBudget(CandidatesOp op) {
  if (!op.getRtol() && !op.getAtol())
    return std::nullopt;
  auto get = [](FloatAttr attr) { return attr ? attr.getValueAsDouble() : 0; };
  return Budget{get(op.getRtolAttr()), get(op.getAtolAttr())};
}

SmallVector<CandidatesOp>
superopt::getCandidates(FunctionOpInterface function) {
  SmallVector<CandidatesOp> ops;
  function.walk([&](CandidatesOp op) { ops.push_back(op); });
  return ops;
}

void Validation::findSummed() {
  summed.clear();
  parts.clear();
  for (CandidatesOp op : getCandidates(function))
    for (Operation *step : getCone(op.getSource())) {
      if (isa<rvsdg::ReduceOp, rvsdg::ContractOp>(step))
        summed.insert(op);
      for (Value operand : getElementOperands(step))
        if (Operation *earlier = operand.getDefiningOp();
            summed.contains(earlier)) {
          summed.insert(op);
          parts.insert(op);
          parts.insert(earlier);
        }
    }
}

bool Validation::isFinal(CandidatesOp op) const {
  // Whatever its elements reach, other than a later part, may be seen.
  llvm::SetVector<Operation *> reached(llvm::from_range, op->getUsers());
  for (size_t index = 0; index < reached.size(); ++index) {
    Operation *user = reached[index];
    if (isSummedConeOp(user))
      reached.insert_range(user->getUsers());
    else if (!parts.contains(user) && !isa<tensor::DimOp>(user))
      return true;
  }
  return false;
}

llvm::Expected<std::unique_ptr<ResultValidator>>
Validation::createWhole(CandidatesOp op, const Choices &choices) const {
  return createSummedValidator(op, getBudget(op), platform, &choices);
}

LogicalResult Validation::prepare(const Platform &wanted) {
  if (wanted.hostScalars != platform.hostScalars ||
      wanted.target.getChip() != platform.target.getChip() ||
      wanted.target.getFeatures() != platform.target.getFeatures())
    validators.clear();
  platform = wanted;
  findSummed();
  for (unsigned index = 0; index < function.getNumArguments(); ++index)
    if (failed(getRange(function, index)))
      return failure();
  return success();
}

llvm::Expected<ResultValidator &> Validation::get(CandidatesOp op) {
  if (auto found = validators.find(op); found != validators.end())
    return *found->second;
  if (validators.size() == maxResults)
    return llvm::createStringError("only " + Twine(maxResults) +
                                   " results of a function are validated");
  std::optional<Budget> budget = getBudget(op);
  if (budget && isPart(op)) {
    // The errors of the parts add up like independent ones.
    double share = 1 / std::sqrt(double(parts.size()));
    budget = {budget->rtol * share, budget->atol * share};
  }
  llvm::Expected<std::unique_ptr<ResultValidator>> validator =
      summed.contains(op) ? createSummedValidator(op, budget, platform)
                          : Validator::create(op.getSource(), op.getStrict(),
                                              budget, getLeafRange, platform);
  if (!validator)
    return validator.takeError();
  return *(validators[op] = std::move(*validator));
}
