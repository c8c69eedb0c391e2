//===- Report.h - Tell the user what was chosen and why -------------------===//

#ifndef SUPEROPT_LIB_SELECT_REPORT_H
#define SUPEROPT_LIB_SELECT_REPORT_H

#include "superopt/Dialect/Superopt/IR/Superopt.h"
#include "superopt/Numerics/ResultValidator.h"

#include "mlir/Interfaces/FunctionInterfaces.h"

namespace mlir::superopt {

/// The remarks and warnings about one function's results, and the record of the
/// error that they spent.
class Report {
public:
  explicit Report(FunctionOpInterface function) : function(function) {}

  void keptStrict(CandidatesOp op, const Twine &reason);
  void refused(CandidatesOp op, double cost, const Twine &reason);
  void refused(CandidatesOp op, double cost,
               const numerics::ResultValidator &validator,
               const numerics::Observation &failure);
  static void refusedRule(CandidatesOp op, StringRef rule,
                          const numerics::ResultValidator &validator,
                          const numerics::Observation &failure);
  static void unproved(CandidatesOp op, double cost, StringRef reason);
  void chosen(CandidatesOp op, double strictCost, double cost,
              const numerics::ResultValidator &validator,
              const numerics::Findings &findings);
  /// For a part, whose own error says nothing of the function's.
  void chosenPart(CandidatesOp op, double strictCost, double cost);
  void confirmed(CandidatesOp op, const numerics::ResultValidator &validator,
                 const numerics::Findings &findings);
  void missedBudget(CandidatesOp op, const numerics::ResultValidator &validator,
                    const numerics::Observation &shortfall);
  void mayMissBudget(CandidatesOp op,
                     const numerics::ResultValidator &validator,
                     const numerics::Observation &shortfall);

  /// Sets `superopt.accuracy` if any form was chosen.
  void record();

private:
  void remark(CandidatesOp op, bool passed, StringRef name, const Twine &text);
  void spend(const numerics::Findings &findings);
  /// Returns the evidence for a relaxed form of `op`.
  std::string rely(CandidatesOp op, numerics::Evidence found);

  FunctionOpInterface function;
  /// The weakest of the chosen forms'.
  numerics::Evidence evidence = numerics::Evidence::Exhaustive;
  std::optional<numerics::Observation> worstOfAll;
  llvm::SetVector<Attribute> assumed;
};

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_SELECT_REPORT_H
