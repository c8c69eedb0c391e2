//===- Validation.h - The validators of a function's results --------------===//

#ifndef SUPEROPT_LIB_SELECT_VALIDATION_H
#define SUPEROPT_LIB_SELECT_VALIDATION_H

#include "superopt/Dialect/Superopt/IR/Superopt.h"
#include "superopt/Numerics/SummedValidator.h"
#include "superopt/Numerics/Validator.h"

#include "mlir/Interfaces/FunctionInterfaces.h"

namespace mlir::superopt {

/// The budget of `op`, if it has one.
std::optional<Budget> getBudget(CandidatesOp op);

/// The `superopt.candidates` ops of `function`, in order.
SmallVector<CandidatesOp> getCandidates(FunctionOpInterface function);

/// Makes a validator for each result of a function when it is first needed.
class Validation {
public:
  /// The results of one function that get a validator. The rest stay strict.
  static constexpr unsigned maxResults = 256;

  explicit Validation(FunctionOpInterface function) : function(function) {}

  /// Call first. Emits an error if a declared range is malformed.
  LogicalResult prepare(const numerics::Platform &platform);

  /// Fails with the reason why the result of `op` cannot be validated.
  llvm::Expected<numerics::ResultValidator &> get(CandidatesOp op);

  /// Whether `op` stands for a piece of a long summed computation. It is
  /// validated on its own with a share of the budget, which proves nothing.
  bool isPart(CandidatesOp op) const { return parts.contains(op); }
  /// Whether a part is a result of the function too, or ends in one.
  bool isFinal(CandidatesOp op) const;
  /// Validates a final part together with all that lead to it.
  llvm::Expected<std::unique_ptr<numerics::ResultValidator>>
  createWhole(CandidatesOp op, const numerics::Choices &choices) const;

private:
  void findSummed();

  DenseSet<Operation *> summed, parts;
  FunctionOpInterface function;
  numerics::Platform platform;
  DenseMap<Operation *, std::unique_ptr<numerics::ResultValidator>> validators;
};

/// An analysis, so that `superopt-select` inherits the references and findings
/// of `superopt-approximate`. It stays valid as long as the sources do.
class ValidationCache {
public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(ValidationCache)

  explicit ValidationCache(Operation *) {}

  Validation &get(FunctionOpInterface function) {
    return functions.try_emplace(function, function).first->second;
  }
  void erase(FunctionOpInterface function) { functions.erase(function); }

private:
  DenseMap<Operation *, Validation> functions;
};

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_SELECT_VALIDATION_H
