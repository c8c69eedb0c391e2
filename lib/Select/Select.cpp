//===- Select.cpp - Keep the cheapest valid form of each result -----------===//

#include "Pricing.h"
#include "Report.h"
#include "Validation.h"
#include "superopt/Dialect/RVSDG/IR/RVSDG.h"
#include "superopt/Dialect/RVSDG/IR/Skeleton.h"
#include "superopt/Select/Passes.h"
#include "superopt/Support/PricingPass.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"

namespace mlir::superopt {
#define GEN_PASS_DEF_SELECTPASS
#include "superopt/Select/Passes.h.inc"
} // namespace mlir::superopt

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::numerics;

namespace {
/// The choice for one result.
struct Result {
  CandidatesOp op;
  /// Null if the result cannot be validated.
  ResultValidator *validator = nullptr;
  /// The relaxed forms that were validated; null findings if they failed.
  DenseMap<Value, std::optional<Findings>> tried;
};

class Selector {
public:
  Selector(FunctionOpInterface function, const Platform &platform, bool proved)
      : function(function), proved(proved), pricing(function, platform),
        report(function) {}

  void add(CandidatesOp op, Validation &validation) {
    Result &result = results.emplace_back();
    result.op = op;
    if (!getBudget(op) && llvm::all_of(op.getRelaxed(), [&](Value form) {
          return form == op.getStrict();
        }))
      return;
    llvm::Expected<ResultValidator &> validator = validation.get(op);
    if (!validator)
      return report.keptStrict(op, llvm::toString(validator.takeError()));
    result.validator = &*validator;
    if (!mayRelax(result))
      report.keptStrict(op, "evidence=proved, and it can only be sampled");
  }

  void run() {
    // Results that share work must change together to gain anything, so one
    // descent starts from the best form of each on its own.
    SmallVector<Value> strict, separate;
    for (Result &result : results) {
      strict.push_back(result.op.getStrict());
      separate.push_back(choose(result));
    }
    SmallVector<Value> choices = strict;
    double cost = descend(choices);
    if (descend(separate) < cost - Pricing::epsilon)
      choices = separate;

    for (auto [result, choice] : llvm::zip(results, choices))
      announce(result, choice);
    report.record();
    // One result may be a leaf of another's forms, so read each choice late.
    for (auto [result, choice] : llvm::zip(results, choices))
      result.op.getStrictMutable().assign(choice);
    for (Result &result : results) {
      result.op.replaceAllUsesWith(result.op.getStrict());
      result.op.erase();
    }
    rvsdg::eraseDeadValues(function.getFunctionBody());
  }

private:
  bool mayRelax(Result &result) const {
    return result.validator && (!proved || (!result.validator->isSummed() &&
                                            !result.op.getAssumed()));
  }

  bool isValid(Result &result, Value form, double cost) {
    auto [entry, isNew] = result.tried.try_emplace(form);
    if (!isNew)
      return entry->second.has_value();
    llvm::Expected<Findings> findings = result.validator->validate(
        form, proved ? Validator::Effort::Prove : Validator::Effort::Search);
    if (!findings)
      report.refused(result.op, cost, llvm::toString(findings.takeError()));
    else if (!findings->isValid)
      report.refused(result.op, cost, *result.validator, findings->worst);
    else
      entry->second = *findings;
    return entry->second.has_value();
  }

  /// The valid form that adds the least to what the function needs now.
  Value choose(Result &result) {
    Value strict = result.op.getStrict();
    if (!mayRelax(result))
      return strict;
    double limit = pricing.getCost(strict) - Pricing::epsilon;
    std::multimap<double, Value> offers;
    for (Value form : result.op.getRelaxed())
      if (double cost = pricing.getCost(form); cost < limit)
        offers.emplace(cost, form);

    for (auto [cost, form] : offers)
      if (isValid(result, form, cost))
        return form;
    return strict;
  }

  /// Improves each choice given the others, and returns the cost of them all.
  double descend(MutableArrayRef<Value> choices) {
    for (Value choice : choices)
      pricing.add(choice);
    for (auto [result, choice] : llvm::zip(results, choices)) {
      pricing.remove(choice);
      choice = choose(result);
      pricing.add(choice);
    }
    double total = 0;
    for (Value choice : choices) {
      pricing.remove(choice);
      total += pricing.getCost(choice);
    }
    return total;
  }

  void announce(Result &result, Value choice) {
    CandidatesOp op = result.op;
    if (!result.validator)
      return;
    std::optional<Observation> shortfall;
    if (choice != op.getStrict()) {
      const Findings &findings = *result.tried.at(choice);
      report.chosen(op, pricing.getCost(op.getStrict()),
                    pricing.getCost(choice), *result.validator, findings);
      if (auto lambda = op->getParentOfType<rvsdg::LambdaOp>())
        lambda.markImproved();
      shortfall = findings.shortfall;
    } else if (getBudget(op)) {
      shortfall = result.validator->findSourceShortfall();
      if (!shortfall)
        if (auto miss = result.validator->findStrictShortfall(choice))
          report.mayMissBudget(op, *result.validator, *miss);
    }
    if (shortfall)
      report.missedBudget(op, *result.validator, *shortfall);
  }

  FunctionOpInterface function;
  bool proved;
  Pricing pricing;
  Report report;
  std::vector<Result> results;
};

struct SelectPass : PricingPass<superopt::impl::SelectPassBase<SelectPass>> {
  using PricingPass::PricingPass;

  LogicalResult initialize(MLIRContext *context) override {
    if (evidence != "sampled" && evidence != "proved")
      return emitError(UnknownLoc::get(context))
             << "evidence must be 'sampled' or 'proved', not '" << evidence
             << "'";
    return PricingPass::initialize(context);
  }

  LogicalResult runOnFunction(FunctionOpInterface function) override {
    SmallVector<CandidatesOp> ops = getCandidates(function);
    if (ops.empty())
      return unchanged();
    Platform platform{target, hostScalars};
    Validation &validation = getAnalysis<ValidationCache>().get(function);
    if (failed(validation.prepare(platform)))
      return failure();
    Selector selector(function, platform, evidence == "proved");
    for (CandidatesOp op : ops)
      selector.add(op, validation);
    selector.run();
    getAnalysis<ValidationCache>().erase(function);
    return success();
  }
};
} // namespace
