//===- Select.cpp - Keep the cheapest valid form of each result -----------===//

#include "Parts.h"
#include "Pricing.h"
#include "Report.h"
#include "Validation.h"
#include "superopt/Dialect/RVSDG/IR/RVSDG.h"
#include "superopt/Dialect/RVSDG/IR/Skeleton.h"
#include "superopt/Schedule/Plan.h"
#include "superopt/Select/Passes.h"
#include "superopt/Support/Decisions.h"
#include "superopt/Support/PricingPass.h"
#include "superopt/Target/Elements.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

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
  /// Why the first form that needed a proof got none.
  std::string unproved;
};

struct Offer {
  Value form;
  Pricing::Price price;
  /// Breaks ties.
  size_t position;
};

class Selector {
public:
  Selector(FunctionOpInterface function, const Platform &platform,
           Validation &validation, bool proved, unsigned rank)
      : function(function), validation(validation), proved(proved), rank(rank),
        pricing(function, platform), report(function) {}

  void add(CandidatesOp op) {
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
    // Results that share work must change together to gain anything, so further
    // descents start from the best form of each on its own, and from the best
    // if the others paid for all that it shares with their forms.
    SmallVector<Value> choices, separate;
    for (Result &result : results) {
      choices.push_back(result.op.getStrict());
      separate.push_back(choose(result));
    }
    SmallVector<Value> joint = chooseHopefully();
    double cost = descend(choices);
    for (SmallVector<Value> *start : {&separate, &joint}) {
      if (double other = descend(*start); other < cost - Pricing::epsilon) {
        cost = other;
        choices = *start;
      }
    }
    confirm(choices);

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
    if (!findings) {
      std::string reason = llvm::toString(findings.takeError());
      report.refused(result.op, cost, reason);
      if (proved && result.unproved.empty())
        result.unproved = reason;
    } else if (!findings->isValid) {
      report.refused(result.op, cost, *result.validator, findings->worst);
    } else {
      entry->second = *findings;
    }
    return entry->second.has_value();
  }

  Pricing::Price getPrice(Result &result, Value form) {
    if (result.validator && result.validator->isSummed())
      return pricing.getFusedPrice(form);
    return {pricing.getCost(form)};
  }

  /// The forms by what they add to what the function needs now. A relaxed form
  /// that ties with the strict one follows it.
  SmallVector<Offer> getOffers(Result &result) {
    llvm::SetVector<Value> forms;
    forms.insert(result.op.getStrict());
    forms.insert_range(result.op.getRelaxed());
    SmallVector<Offer> offers;
    for (Value form : forms)
      offers.push_back({form, getPrice(result, form), offers.size()});
    offers.front().price.cost -= Pricing::epsilon;
    llvm::sort(offers, [](const Offer &a, const Offer &b) {
      return std::tie(a.price.cost, a.position) <
             std::tie(b.price.cost, b.position);
    });
    // Operations are counted, whereas a kernel's time is only estimated.
    constexpr double resolution = 1.05;
    for (Offer *first = offers.begin(), *last; first != offers.end();
         first = last) {
      last = std::find_if(first + 1, offers.end(), [&](const Offer &offer) {
        return offer.price.cost > first->price.cost * resolution;
      });
      llvm::sort(first, last, [](const Offer &a, const Offer &b) {
        return std::tie(a.price.operations, a.price.cost, a.position) <
               std::tie(b.price.operations, b.price.cost, b.position);
      });
    }
    return offers;
  }

  /// To meet a budget that the source misses is worth any cost, so the first
  /// offer that does goes to the front.
  void preferMeetingBudget(Result &result, MutableArrayRef<Offer> offers) {
    ResultValidator &validator = *result.validator;
    if (!getBudget(result.op) || validator.isSummed() ||
        !validator.findSourceShortfall())
      return;
    Offer *found = llvm::find_if(offers, [&](const Offer &offer) {
      if (offer.form == result.op.getStrict())
        return false;
      std::optional<Findings> screened = llvm::expectedToOptional(
          validator.validate(offer.form, Validator::Effort::Screen));
      return screened && screened->isValid && !screened->shortfall &&
             isValid(result, offer.form, offer.price.cost) &&
             !result.tried.at(offer.form)->shortfall;
    });
    if (found != offers.end())
      std::rotate(offers.begin(), found, found + 1);
  }

  /// The valid form of the wanted rank, or else the last.
  Value choose(Result &result) {
    Value strict = result.op.getStrict(), choice = strict;
    if (!mayRelax(result))
      return strict;
    unsigned numValid = 0;
    SmallVector<Offer> offers = getOffers(result);
    preferMeetingBudget(result, offers);
    for (const Offer &offer : offers) {
      if (offer.form != strict &&
          !isValid(result, offer.form, offer.price.cost))
        continue;
      choice = offer.form;
      if (numValid++ == rank)
        break;
    }
    return choice;
  }

  /// The best form of each result, given all relaxed forms of the others.
  SmallVector<Value> chooseHopefully() {
    auto count = [&](Result &result, void (Pricing::*change)(Value)) {
      for (Value form : result.op.getRelaxed())
        (pricing.*change)(form);
    };
    for (Result &result : results)
      count(result, &Pricing::add);
    SmallVector<Value> choices;
    for (Result &result : results) {
      count(result, &Pricing::remove);
      choices.push_back(choose(result));
      count(result, &Pricing::add);
    }
    for (Result &result : results)
      count(result, &Pricing::remove);
    return choices;
  }

  /// Takes back the forms of parts that the whole does not bear.
  void confirm(MutableArrayRef<Value> choices) {
    llvm::MapVector<Operation *, Value> parts;
    for (auto [result, choice] : llvm::zip(results, choices))
      if (validation.isPart(result.op))
        parts[result.op] = choice;
    confirmParts(parts, validation, report);
    for (auto [result, choice] : llvm::zip(results, choices))
      if (Value kept = parts.lookup(result.op))
        choice = kept;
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
    for (auto [result, choice] : llvm::zip(results, choices)) {
      pricing.remove(choice);
      total += getPrice(result, choice).cost * countElements(choice.getType());
    }
    return total;
  }

  void announce(Result &result, Value choice) {
    CandidatesOp op = result.op;
    if (!result.validator)
      return;
    if (op.getContext()->hasActionHandler()) {
      SelectionAction action(op, choice);
      action.sourceCost = getPrice(result, op.getSource()).cost;
      action.strictCost = getPrice(result, op.getStrict()).cost;
      action.cost = getPrice(result, choice).cost;
      action.announce();
    }
    if (choice == op.getStrict() && !result.unproved.empty())
      report.keptStrict(op,
                        "evidence=proved, and no cheaper form has a proof: " +
                            result.unproved);
    bool isPart = validation.isPart(op);
    std::optional<Observation> shortfall;
    if (choice != op.getStrict()) {
      const Findings &findings = *result.tried.at(choice);
      double before = getPrice(result, op.getStrict()).cost,
             after = getPrice(result, choice).cost;
      if (auto lambda = op->getParentOfType<rvsdg::LambdaOp>())
        lambda.markImproved();
      if (isPart)
        return report.chosenPart(op, before, after);
      report.chosen(op, before, after, *result.validator, findings);
      shortfall = findings.shortfall;
    } else if (getBudget(op) && !isPart) {
      shortfall = result.validator->findSourceShortfall();
      if (!shortfall)
        if (auto miss = result.validator->findStrictShortfall(choice))
          report.mayMissBudget(op, *result.validator, *miss);
    }
    if (shortfall)
      report.missedBudget(op, *result.validator, *shortfall);
  }

  FunctionOpInterface function;
  Validation &validation;
  bool proved;
  unsigned rank;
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
    Plan plan = Plan::getFrom(function);
    unsigned form = std::exchange(plan.form, 0);
    plan.setOn(function);
    SmallVector<CandidatesOp> ops = getCandidates(function);
    if (ops.empty())
      return unchanged();
    Platform platform{target, hostScalars};
    Validation &validation = getAnalysis<ValidationCache>().get(function);
    if (failed(validation.prepare(platform)))
      return failure();
    Selector selector(function, platform, validation, evidence == "proved",
                      rank + form);
    for (CandidatesOp op : ops)
      selector.add(op);
    selector.run();
    getAnalysis<ValidationCache>().erase(function);
    return success();
  }
};
} // namespace
