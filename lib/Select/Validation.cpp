//===- Validation.cpp - The validators of a function's results ------------===//

#include "Validation.h"
#include "superopt/Numerics/FloatRange.h"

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

LogicalResult Validation::prepare(const Platform &wanted) {
  if (wanted.hostScalars != platform.hostScalars ||
      wanted.target.getChip() != platform.target.getChip() ||
      wanted.target.getFeatures() != platform.target.getFeatures())
    validators.clear();
  platform = wanted;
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
  auto validator = Validator::create(op.getSource(), op.getStrict(),
                                     getBudget(op), getLeafRange, platform);
  if (!validator)
    return validator.takeError();
  return *(validators[op] = std::move(*validator));
}
