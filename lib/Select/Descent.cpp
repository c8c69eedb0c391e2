//===- Descent.cpp - Shares a result's budget among its ops ---------------===//
//
// Each offer is first screened alone, which tells what it saves and what it
// does to the result. Then the best saving per unit of error is taken, again
// and again, as long as the whole still passes. A form with too many functions
// for that gives each the same part of the budget.
//
//===----------------------------------------------------------------------===//

#include "Descent.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::numerics;

/// The ops of one form whose offers are measured one by one.
constexpr unsigned maxMeasured = 20;

/// The offers of each op.
static SmallVector<ArrayRef<Offer>> groupByOp(ArrayRef<Offer> offers) {
  SmallVector<ArrayRef<Offer>> groups;
  while (!offers.empty()) {
    groups.push_back(offers.take_while(
        [&](const Offer &offer) { return offer.op == offers.front().op; }));
    offers = offers.drop_front(groups.back().size());
  }
  return groups;
}

static Substitutions with(Substitutions substitutions, const Offer &offer) {
  substitutions[offer.op] = offer.substitution;
  return substitutions;
}

std::optional<Variant> Descent::attempt(Value form,
                                        const Substitutions &substitutions,
                                        double limit, StringAttr rule) {
  if (isExhausted())
    return std::nullopt;
  Value variant = builder.build(form, substitutions);
  double cost = pricing.getCost(variant);
  if (cost > limit - Pricing::epsilon)
    return std::nullopt;
  ++numTrials;
  std::optional<Findings> findings = llvm::expectedToOptional(
      validator.validate(variant, ResultValidator::Effort::Screen));
  if (findings && !findings->isValid && rule)
    onRefusal(rule, *findings);
  if (!findings || !findings->isValid || (needsBudget && findings->shortfall))
    return std::nullopt;
  return Variant{variant, form, substitutions, cost,
                 findings->worst.getShare()};
}

/// For each function, the offer that is expected to be the most accurate. Of
/// equals that is the last, which has the most special cases.
static Substitutions getMostAccurate(ArrayRef<Offer> offers) {
  Substitutions substitutions;
  DenseMap<Operation *, double> shares;
  for (const Offer &offer : offers) {
    if (std::isinf(offer.share) ||
        getKind(*getOpcode(offer.op)) != OpcodeKind::Function)
      continue;
    double &least = shares.try_emplace(offer.op, INFINITY).first->second;
    if (offer.share <= least) {
      least = offer.share;
      substitutions[offer.op] = offer.substitution;
    }
  }
  return substitutions;
}

std::vector<Descent::Step> Descent::measure(const Variant &start,
                                            ArrayRef<Offer> offers,
                                            double leastError,
                                            std::vector<Variant> &found) {
  std::vector<Step> steps;
  for (ArrayRef<Offer> ofOp : groupByOp(offers)) {
    std::multimap<std::pair<double, double>, const Offer *> byCost;
    for (const Offer &offer : ofOp)
      byCost.emplace(
          std::pair(pricing.getCost(builder.build(
                        start.origin, with(start.substitutions, offer))),
                    offer.share),
          &offer);

    // A dearer offer has to be more accurate.
    double leastSpent = INFINITY, leastExpected = INFINITY;
    for (const Offer *offer : llvm::make_second_range(byCost)) {
      if (std::isfinite(offer->share) && offer->share > 2 * leastExpected)
        continue;
      std::optional<Variant> variant =
          attempt(start.origin, with(start.substitutions, *offer), start.cost,
                  offer->substitution->rule);
      if (!variant || variant->spent >= leastSpent)
        continue;
      leastSpent = variant->spent;
      leastExpected = std::min(leastExpected, offer->share);
      steps.push_back(
          {offer, start.cost - variant->cost, variant->spent - start.spent});
      found.push_back(std::move(*variant));
      if (leastSpent - start.spent <= leastError)
        break;
    }
  }
  return steps;
}

std::optional<Variant> Descent::splitEvenly(Value form,
                                            ArrayRef<Offer> offers) {
  SmallVector<ArrayRef<Offer>> groups = groupByOp(offers);
  // Of offers with one share, the last has the most special cases.
  std::multimap<double, std::pair<const Offer *, bool>> byCost;
  for (ArrayRef<Offer> ofOp : groups) {
    Value value = ofOp.front().op->getResult(0);
    double cost = pricing.getCost(value);
    for (const Offer &offer : ofOp) {
      double change =
          pricing.getCost(builder.build(value, with(Substitutions(), offer))) -
          cost;
      bool isSafest =
          &offer == &ofOp.back() || (&offer)[1].share != offer.share;
      if (change < 0)
        byCost.emplace(change, std::pair(&offer, isSafest));
    }
  }
  // The errors seldom peak together.
  for (double total : {4.0, 2.0, 1.0, 0.5, 0.25}) {
    for (bool needsSafest : {false, true}) {
      Substitutions substitutions;
      for (auto [offer, isSafest] : llvm::make_second_range(byCost))
        if (offer->share * double(groups.size()) <= total &&
            (isSafest || !needsSafest))
          substitutions.try_emplace(offer->op, offer->substitution);
      if (std::optional<Variant> variant = attempt(form, substitutions))
        return variant;
    }
  }
  return std::nullopt;
}

std::vector<Variant> Descent::run(Value form, ArrayRef<Offer> offers,
                                  double freeCost, double leastError) {
  std::vector<Variant> found;
  if (groupByOp(offers).size() > maxMeasured) {
    if (std::optional<Variant> variant = splitEvenly(form, offers))
      found.push_back(*variant);
    return found;
  }
  Variant start{Value(), form, Substitutions(), INFINITY, 0};
  if (std::optional<Variant> plain = attempt(form, Substitutions()))
    start = found.emplace_back(*plain);
  // A library counts with its whole bound, so explicit code may leave more
  // room.
  if (Substitutions accurate = getMostAccurate(offers); !accurate.empty())
    if (std::optional<Variant> variant = attempt(form, accurate)) {
      found.push_back(*variant);
      if (!start.form || (variant->spent <= start.spent + leastError &&
                          variant->cost < start.cost))
        start = *variant;
    }

  // Work is shared with another result only if all that leads to it is.
  Substitutions shared;
  for (const Offer &offer : offers)
    if (offer.isInUse)
      shared[offer.op] = offer.substitution;
  if (!shared.empty())
    if (std::optional<Variant> variant = attempt(form, shared, start.cost))
      start = found.emplace_back(*variant);

  size_t numStarts = found.size();
  std::vector<Step> steps = measure(start, offers, leastError, found);
  if (!start.form && !steps.empty()) {
    // One substitution made the form valid, and the others build on that.
    start = *llvm::min_element(
        ArrayRef(found).drop_front(numStarts),
        [](const Variant &a, const Variant &b) { return a.spent < b.spent; });
    steps = measure(start, offers, leastError, found);
  }

  DenseMap<Operation *, Step> taken;
  auto getMerit = [&](const Step &step) {
    Step last = taken.lookup(step.offer->op);
    return (step.saving - last.saving) /
           std::max(step.error - last.error, leastError);
  };
  for (Variant current = start; !steps.empty() && current.cost > freeCost;) {
    auto best = llvm::max_element(steps, [&](const Step &a, const Step &b) {
      return getMerit(a) < getMerit(b);
    });
    Step step = *best;
    steps.erase(best);
    if (std::optional<Variant> variant = attempt(
            form, with(current.substitutions, *step.offer), current.cost)) {
      current = found.emplace_back(std::move(*variant));
      taken[step.offer->op] = step;
    }
  }
  return found;
}
