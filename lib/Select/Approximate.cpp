//===- Approximate.cpp - Spend the accuracy budget ------------------------===//

#include "ApproxRules.h"
#include "Descent.h"
#include "Report.h"
#include "Retype.h"
#include "Sites.h"
#include "Validation.h"
#include "superopt/Dialect/RVSDG/IR/RVSDG.h"
#include "superopt/Dialect/RVSDG/IR/Skeleton.h"
#include "superopt/Select/Passes.h"
#include "superopt/Support/Decisions.h"
#include "superopt/Support/PricingPass.h"
#include "superopt/Support/Remarks.h"
#include "superopt/Target/Limits.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/TypeUtilities.h"

#include <set>

namespace mlir::superopt {
#define GEN_PASS_DEF_APPROXIMATEPASS
#include "superopt/Select/Passes.h.inc"
} // namespace mlir::superopt

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::numerics;
using Effort = ResultValidator::Effort;

/// The forms of one result that are approximated.
constexpr unsigned maxForms = 4;
/// The variants of one result that may fail the last validation.
constexpr unsigned maxFailures = 12;
/// Costs are not known finely enough to spend accuracy on a smaller gain.
constexpr double leastGain = 0.06;
/// An error that hides behind a larger one is still not free. Where time is not
/// at stake, every error counts.
constexpr double leastError = 0.02, leastErrorInFull = 0x1p-30;

/// The cost per element that hides behind the memory traffic of a result, which
/// `numResults` may share the inputs of. It is 0 if the data may be in a cache.
static double getFreeCost(CandidatesOp op, const Target &target,
                          unsigned numResults) {
  // Arithmetic hides well only while it leaves the machine half idle, and a CPU
  // may have fewer cores than is typical.
  double overlap = target.isGpu() ? 0.5 : 0.25;
  // A CPU's last cache is much larger than the one that it tiles for.
  constexpr double leastBytes = 64 << 20;
  auto getBytes = [](Value value) {
    auto type = dyn_cast<RankedTensorType>(value.getType());
    return type && type.hasStaticShape() && type.getElementType().isIntOrFloat()
               ? double(type.getNumElements()) * type.getElementTypeBitWidth() /
                     8
               : 0;
  };
  double bytes = getBytes(op.getResult());
  if (bytes == 0)
    return 0;
  DenseSet<Value> inputs;
  for (Operation *user : getCone(op.getSource()))
    for (Value operand : user->getOperands())
      if ((isa<BlockArgument>(operand) ||
           operand.getDefiningOp<rvsdg::ReadOp>()) &&
          inputs.insert(operand).second)
        bytes += getBytes(operand) / numResults;
  Throughput rates = Throughput::get(target);
  if (bytes < leastBytes || target.getKind() == Target::Kind::Generic)
    return 0;
  return overlap * bytes / rates.bytes * rates.operations /
         double(cast<ShapedType>(op.getType()).getNumElements());
}

/// The functions that `form` calls. Forms that agree in them gain alike.
static SmallVector<StringRef> getFunctions(Value form) {
  SmallVector<StringRef> names;
  for (Operation *op : llvm::filter_to_vector(getRelaxableOps(form), isHeavy))
    names.push_back(op->getName().getStringRef());
  llvm::sort(names);
  return names;
}

namespace {
/// Searches for the best valid variant of one result's forms.
class Approximator {
public:
  Approximator(CandidatesOp op, ResultValidator &validator,
               const Pricing &pricing, Catalog &catalog,
               VariantBuilder &builder, double freeCost)
      : op(op), validator(validator), pricing(pricing), catalog(catalog),
        builder(builder), freeCost(freeCost),
        descent(validator, pricing, builder,
                [this](StringAttr rule, const Findings &findings) {
                  refusals.insert({rule, findings.worst});
                }) {}

  /// The variant, or nothing if none is faster than the strict form.
  std::optional<Variant> run(Effort effort) {
    double limit = getLimit();
    if (limit <= freeCost)
      return std::nullopt;
    explore();
    for (unsigned failures = 0; failures < maxFailures; ++failures) {
      std::optional<Variant> best = getBest();
      if (best && best->cost <= freeCost &&
          inFull.insert(best->origin).second) {
        descend(best->origin);
        best = getBest();
      }
      if (!best || best->cost > limit - Pricing::epsilon || isPointless(*best))
        break;
      std::optional<Findings> findings;
      std::string reason = llvm::toString(
          validator.validate(best->form, effort).moveInto(findings));
      if (findings && findings->isValid)
        return best;
      failed.insert(best->form);
      // A proof needs more room than a test, and is slow to fail.
      if (!findings && effort == Effort::Prove) {
        if (!unproved)
          unproved = {best->cost, reason};
        failures += maxFailures / 4;
        for (const Variant &variant : variants)
          if (variant.spent > 0.6 * best->spent)
            failed.insert(variant.form);
      }
      // The screening now has the input at which it failed.
      if (findings && !descent.isExhausted())
        descend(best->origin);
    }
    return std::nullopt;
  }

  /// The form of the result that `variant` was made from.
  Value getAncestor(const Variant &variant) const {
    Value form = variant.origin;
    while (!llvm::is_contained(op->getOperands().drop_front(), form))
      form = parents.at(form);
    return form;
  }

  /// The user's rules that failed, each with an input at which it did.
  llvm::MapVector<StringAttr, Observation> refusals;
  /// The cost of the fastest variant that got no proof, and the reason.
  std::optional<std::pair<double, std::string>> unproved;

private:
  /// The cost that a variant has to beat.
  double getLimit() {
    if (!validator.isSummed() && validator.findSourceShortfall())
      for (Value form : op.getRelaxed())
        if (std::optional<Findings> findings = llvm::expectedToOptional(
                validator.validate(form, Effort::Screen));
            findings && findings->isValid && !findings->shortfall) {
          // Selection prefers such a form to any that misses the budget.
          descent.requireBudget();
          return INFINITY;
        }
    return pricing.getCost(op.getStrict());
  }

  /// Whether a form that is not approximated is about as fast as `variant`.
  bool isPointless(const Variant &variant) {
    // Sums and products may dwarf what is saved, and yet run elsewhere.
    if (validator.isSummed() || variant.cost <= freeCost)
      return false;
    // A user who wrote a rule wants any gain from it.
    for (const Substitution *used :
         llvm::make_second_range(variant.substitutions))
      if (used->rule)
        return false;
    return llvm::any_of(variants, [&](const Variant &other) {
      return other.form != variant.form && !failed.contains(other.form) &&
             llvm::is_contained(op->getOperands(), other.form) &&
             other.cost * (1 - leastGain) < variant.cost;
    });
  }

  /// Descends from the most promising forms.
  void explore() {
    llvm::SetVector<Value> forms(llvm::from_range, op.getRelaxed());
    forms.insert(op.getStrict());
    std::multimap<double, Value> prospects;
    for (Value form : forms) {
      prospects.emplace(pricing.getCost(form, /*approximate=*/true), form);
      if (Value open = builder.build(form, catalog.getDecompositions(form));
          open != form) {
        prospects.emplace(pricing.getCost(open, /*approximate=*/true), open);
        parents.try_emplace(open, form);
      }
    }

    std::set<SmallVector<StringRef>> explored;
    double reach = INFINITY;
    bool hasRules = !catalog.getOptions().sources.empty();
    for (auto [hope, form] : prospects) {
      if (explored.size() == maxForms && !hasRules)
        break;
      SmallVector<StringRef> functions = getFunctions(form);
      // The hope is only an estimate, so a form near the best gets its chance.
      if (!hasRules && (hope > reach || explored.contains(functions)))
        continue;
      if (!hasRules && functions.empty() && validator.isSummed())
        continue;
      std::optional<Variant> before = getBest();
      if (descendInAnyType(form))
        explored.insert(std::move(functions));
      if (std::optional<Variant> best = getBest();
          best && (!before || best->cost < before->cost))
        reach = best->cost <= freeCost
                    ? 0
                    : std::max(1.25 * best->cost,
                               best->substitutions.empty() ? 0 : 1.1 * hope);
    }
  }

  /// Descends from `form`, and from its copy in f32 if that is valid.
  bool descendInAnyType(Value form) {
    OpBuilder inserter(op);
    Value copy;
    if (!validator.isSummed() && catalog.getOptions().builtin)
      copy = computeInF32(inserter, form, catalog.getRanges());
    std::optional<Findings> findings;
    if (copy) {
      parents.try_emplace(copy, form);
      findings =
          llvm::expectedToOptional(validator.validate(copy, Effort::Screen));
    }
    bool isCopyValid = findings && findings->isValid && descend(copy);
    return descend(form) || isCopyValid;
  }

  /// Finds the variants of `form` anew, and returns whether there are any.
  bool descend(Value form) {
    bool full = inFull.contains(form);
    auto [entry, isNew] = offers.try_emplace({form, unsigned(full)});
    if (isNew)
      entry->second = catalog.getOffers(form, validator, *getBudget(op), full);
    std::vector<Variant> found = descent.run(
        form, entry->second, freeCost, full ? leastErrorInFull : leastError);
    if (!descent.isExhausted() && !isNew)
      llvm::erase_if(variants, [&](const Variant &variant) {
        return variant.origin == form;
      });
    llvm::append_range(variants, found);
    return !found.empty();
  }

  /// The most accurate of the fastest variants.
  std::optional<Variant> getBest() const {
    const Variant *best = nullptr;
    for (const Variant &variant : variants) {
      if (failed.contains(variant.form))
        continue;
      double gain = best ? std::max(best->cost, freeCost) -
                               std::max(variant.cost, freeCost)
                         : INFINITY;
      if (gain > Pricing::epsilon ||
          (gain > -Pricing::epsilon && std::pair(variant.spent, variant.cost) <
                                           std::pair(best->spent, best->cost)))
        best = &variant;
    }
    return best ? std::optional(*best) : std::nullopt;
  }

  CandidatesOp op;
  ResultValidator &validator;
  const Pricing &pricing;
  Catalog &catalog;
  VariantBuilder &builder;
  double freeCost;
  Descent descent;
  DenseMap<std::pair<Value, unsigned>, std::vector<Offer>> offers;
  std::vector<Variant> variants;
  /// What each decomposed or retyped form was made from.
  DenseMap<Value, Value> parents;
  /// The variants that failed, and the forms whose ladders are climbed in full.
  DenseSet<Value> failed, inFull;
};

struct ApproximatePass
    : PricingPass<superopt::impl::ApproximatePassBase<ApproximatePass>> {
  using PricingPass::PricingPass;

  LogicalResult initialize(MLIRContext *context) override {
    options = {.builtin = builtin, .hostEstimates = hostEstimates};
    if (!rulesFile.empty()) {
      FailureOr<SubstitutionSource> rules = loadApproxRules(rulesFile, context);
      if (failed(rules))
        return failure();
      options.sources.push_back(*rules);
    }
    return PricingPass::initialize(context);
  }

  LogicalResult runOnFunction(FunctionOpInterface function) override {
    SmallVector<CandidatesOp> ops = getCandidates(function);
    llvm::erase_if(ops, [](CandidatesOp op) { return !getBudget(op); });
    if (ops.empty())
      return unchanged();
    Platform platform{target, hostScalars};
    Validation &validation = getAnalysis<ValidationCache>().get(function);
    if (failed(validation.prepare(platform)))
      return failure();

    Pricing pricing(function, platform);
    Catalog catalog(platform, options);
    VariantBuilder builder;
    for (CandidatesOp op : ops) {
      llvm::Expected<ResultValidator &> validator = validation.get(op);
      if (!validator) {
        // Selection reports it.
        llvm::consumeError(validator.takeError());
        continue;
      }
      bool proved = evidence == "proved";
      if (proved && validator->isSummed())
        continue;
      double freeCost =
          validator->isSummed() ? 0 : getFreeCost(op, target, ops.size());
      Approximator approximator(op, *validator, pricing, catalog, builder,
                                freeCost);
      std::optional<Variant> variant =
          approximator.run(proved ? Effort::Prove : Effort::Search);
      if (variant && !llvm::is_contained(op.getRelaxed(), variant->form)) {
        Value ancestor = approximator.getAncestor(*variant);
        for (StringAttr rule : propose(op, *variant))
          approximator.refusals.erase(rule);
        DerivationAction(op, ancestor).announce();
        catalog.recommend(variant->substitutions);
        pricing.add(variant->form);
      }
      if (approximator.unproved)
        Report::unproved(op, approximator.unproved->first,
                         approximator.unproved->second);
      else if (!variant && !getFunctions(op.getStrict()).empty())
        Remark::missed(op, "unapproximated")
            << "no approximation is both faster and within the budget";
      for (const auto &[rule, failure] : approximator.refusals)
        Report::refusedRule(op, rule, *validator, failure);
    }
    rvsdg::eraseDeadValues(function.getFunctionBody());
    markAnalysesPreserved<ValidationCache>();
    return success();
  }

  /// Adds `variant` to the forms of `op`, and returns the rules that it has.
  static SmallVector<StringAttr> propose(CandidatesOp op,
                                         const Variant &variant) {
    op.getRelaxedMutable().append(variant.form);
    SmallVector<StringAttr> rules;
    std::string text;
    for (auto [replaced, substitution] :
         getUsedSubstitutions(variant.origin, variant.substitutions)) {
      bool isOwn = llvm::equal(substitution->inputs, replaced->getOperands());
      text += (text.empty() ? "" : ", ") +
              (isOwn || substitution->rule
                   ? replaced->getName().getStringRef().str()
                   : "a subexpression") +
              " as " + substitution->implementation.name;
      if (substitution->rule)
        rules.push_back(substitution->rule);
    }
    if (!text.empty())
      Remark::analysis(op, "approximated") << StringRef(text);
    if (rules.empty())
      return rules;
    llvm::SetVector<Attribute> assumed;
    if (ArrayAttr known = op.getAssumedAttr())
      assumed.insert_range(known);
    assumed.insert_range(rules);
    op.setAssumedAttr(ArrayAttr::get(op.getContext(), assumed.getArrayRef()));
    return rules;
  }

  Catalog::Options options;
};
} // namespace
