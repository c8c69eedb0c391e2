//===- Report.cpp - Tell the user what was chosen and why -----------------===//

#include "Report.h"

#include "superopt/Support/Remarks.h"

#include "mlir/IR/Builders.h"
#include "llvm/Support/Format.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::numerics;

static std::string print(double number, int digits = 3) {
  // The sign of a NaN depends on the host.
  if (std::isnan(number))
    return "nan";
  std::string text;
  llvm::raw_string_ostream(text) << llvm::format("%.*g", digits, number);
  return text;
}

static std::string describeError(const ResultValidator &validator,
                                 const Observation &observation) {
  return "error " + print(observation.error) + " of " +
         print(observation.allowance) + " allowed at input " +
         validator.describe(observation.input);
}

static StringRef stringify(Evidence evidence) {
  return std::array{"sampled", "bounded", "exhaustive"}[size_t(evidence)];
}

void Report::remark(CandidatesOp op, bool passed, StringRef name,
                    const Twine &text) {
  (passed ? Remark::passed : Remark::missed)(op, name) << StringRef(text.str());
}

void Report::keptStrict(CandidatesOp op, const Twine &reason) {
  remark(op, /*passed=*/false, "strict", "the result stays strict: " + reason);
}

void Report::refused(CandidatesOp op, double cost, const Twine &reason) {
  remark(op, /*passed=*/false, "refused",
         "refused a form of cost " + print(cost) + ": " + reason);
}

static std::string describeFailure(const ResultValidator &validator,
                                   const Observation &failure) {
  std::string reason = "it gives " + print(failure.value, 9) + " for " +
                       print(failure.expected, 9);
  if (std::isinf(failure.error))
    reason += " at input " + validator.describe(failure.input);
  else
    reason += ", " + describeError(validator, failure);
  if (failure.getShare() <= 1)
    reason += ", which leaves sampling no margin";
  return reason;
}

void Report::refused(CandidatesOp op, double cost,
                     const ResultValidator &validator,
                     const Observation &failure) {
  refused(op, cost, describeFailure(validator, failure));
}

void Report::refusedRule(CandidatesOp op, StringRef rule,
                         const ResultValidator &validator,
                         const Observation &failure) {
  std::string text = "refused rule '" + rule.str() +
                     "': " + describeFailure(validator, failure);
  Remark::missed(op, "refused") << StringRef(text);
}

void Report::unproved(CandidatesOp op, double cost, StringRef reason) {
  std::string text = "evidence=proved refuses an approximation of cost " +
                     print(cost) + ": " + reason.str();
  Remark::missed(op, "unproved") << StringRef(text);
}

void Report::spend(const Findings &findings) {
  const Observation &worst = findings.worst;
  evidence = std::min(evidence, findings.evidence);
  if (!worstOfAll || worst.getShare() > worstOfAll->getShare())
    worstOfAll = worst;
}

std::string Report::rely(CandidatesOp op, Evidence found) {
  std::string grounds;
  if (ArrayAttr rules = op.getAssumedAttr()) {
    assumed.insert_range(rules);
    for (StringRef rule : rules.getAsValueRange<StringAttr>())
      grounds += (grounds.empty() ? "assumed from " : ", ") + rule.str();
  }
  return "evidence " + (grounds.empty() ? stringify(found).str() : grounds);
}

void Report::chosen(CandidatesOp op, double strictCost, double cost,
                    const ResultValidator &validator,
                    const Findings &findings) {
  spend(findings);
  remark(op, /*passed=*/true, "chosen",
         "cost " + print(strictCost) + " -> " + print(cost) + ", " +
             describeError(validator, findings.worst) + ", " +
             rely(op, findings.evidence));
}

void Report::chosenPart(CandidatesOp op, double strictCost, double cost) {
  remark(op, /*passed=*/true, "chosen",
         "cost " + print(strictCost) + " -> " + print(cost) + " for a part, " +
             rely(op, Evidence::Sampled));
}

void Report::confirmed(CandidatesOp op, const ResultValidator &validator,
                       const Findings &findings) {
  spend(findings);
  remark(op, /*passed=*/true, "confirmed",
         "all parts together: " + describeError(validator, findings.worst));
}

void Report::missedBudget(CandidatesOp op, const ResultValidator &validator,
                          const Observation &shortfall) {
  emitWarning(op.getLoc())
      << "the accuracy budget cannot be met, even by the source: "
      << describeError(validator, shortfall);
}

void Report::mayMissBudget(CandidatesOp op, const ResultValidator &validator,
                           const Observation &shortfall) {
  emitWarning(op.getLoc()) << "the accuracy budget is tighter than the math "
                              "functions' bounds, and may be missed at input "
                           << validator.describe(shortfall.input);
}

void Report::record() {
  if (!worstOfAll)
    return;
  Builder builder(function);
  // The strict parts of the function may rest on assumed rules already.
  NamedAttrList entries(
      function->getAttrOfType<DictionaryAttr>(accuracyAttrName));
  if (!entries.get("assumed"))
    entries.set("evidence", builder.getStringAttr(stringify(evidence)));
  entries.set("error", builder.getF64FloatAttr(worstOfAll->error));
  entries.set("spent",
              builder.getF64FloatAttr(std::min(worstOfAll->getShare(), 1.0)));
  function->setAttr(accuracyAttrName, builder.getDictionaryAttr(entries));
  if (!assumed.empty())
    recordAssumed(function, builder.getArrayAttr(assumed.getArrayRef()));
}
