//===- Approximate.cpp - Spend the accuracy budget ------------------------===//

#include "Pricing.h"
#include "Substitution.h"
#include "Validation.h"
#include "superopt/Dialect/RVSDG/IR/RVSDG.h"
#include "superopt/Dialect/RVSDG/IR/Skeleton.h"
#include "superopt/Select/Passes.h"
#include "superopt/Support/PricingPass.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"

namespace mlir::superopt {
#define GEN_PASS_DEF_APPROXIMATEPASS
#include "superopt/Select/Passes.h.inc"
} // namespace mlir::superopt

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::numerics;

/// The forms of one result that are approximated.
constexpr unsigned maxForms = 6;
/// An approximation may bring in ops that have approximations of their own.
constexpr unsigned maxRounds = 2;
/// The variants that are screened for one result.
constexpr unsigned maxTrials = 384;

namespace {
/// A form that passed the screening.
struct Variant {
  Value form;
  double cost;
  /// The greatest share of the allowance that it takes.
  double spent;
};

/// One op and one of its approximations.
struct Option {
  Operation *op;
  Implementation implementation;
};

/// Searches for the cheapest valid variant of one result's forms.
class Approximator {
public:
  Approximator(ResultValidator &validator, const Platform &platform,
               const Pricing &pricing, VariantBuilder &builder)
      : validator(validator), platform(platform), pricing(pricing),
        builder(builder) {}

  /// The variant, or null if none is cheaper than the valid forms of `op`.
  Value run(CandidatesOp op) {
    llvm::SetVector<Value> forms(llvm::from_range, op.getRelaxed());
    forms.insert(op.getStrict());
    std::multimap<double, Value> prospects;
    for (Value form : forms)
      prospects.emplace(pricing.getCost(form, /*approximate=*/true), form);

    double strictCost = pricing.getCost(op.getStrict()), bestCost = strictCost;
    std::multimap<double, Value> screened;
    unsigned numForms = 0;
    for (auto [hope, form] : prospects) {
      // The hope is only an estimate, so a form near the best gets its chance.
      if (numForms == maxForms || hope > 1.25 * bestCost)
        break;
      SmallVector<Variant> path = descend(form);
      numForms += !path.empty();
      for (const Variant &variant : path) {
        screened.emplace(variant.cost, variant.form);
        bestCost = std::min(bestCost, variant.cost);
      }
    }

    // The search for worst inputs may undo the last steps of a path.
    for (auto [cost, form] : screened) {
      if (cost > strictCost - Pricing::epsilon)
        break;
      if (getSpent(form, Validator::Effort::Search))
        return forms.contains(form) ? Value() : form;
    }
    return {};
  }

private:
  std::optional<double> getSpent(Value form, Validator::Effort effort) {
    std::optional<Findings> findings =
        llvm::expectedToOptional(validator.validate(form, effort));
    if (!findings || !findings->isValid)
      return std::nullopt;
    return findings->worst.getShare();
  }

  /// `form` with `substitutions`, if that is valid and costs less than `limit`.
  std::optional<Variant> attempt(Value form, const Substitutions &substitutions,
                                 double limit) {
    if (numTrials == maxTrials)
      return std::nullopt;
    Value variant = builder.build(form, substitutions);
    double cost = pricing.getCost(variant);
    if (cost > limit - Pricing::epsilon)
      return std::nullopt;
    ++numTrials;
    std::optional<double> spent = getSpent(variant, Validator::Effort::Screen);
    if (!spent)
      return std::nullopt;
    return Variant{variant, cost, *spent};
  }

  std::vector<Option> getOptions(Value form) const {
    std::vector<Option> options;
    for (Operation *op : getRelaxableOps(form))
      for (Implementation &implementation :
           getApproximations(op, platform.getTarget(op)))
        if (options.size() < maxTrials)
          options.push_back({op, std::move(implementation)});
    return options;
  }

  /// Ever cheaper variants of `form`, each of which passes the screening.
  SmallVector<Variant> descend(Value form) {
    SmallVector<Variant> path;
    if (std::optional<Variant> start = attempt(form, Substitutions(), INFINITY))
      path.push_back(*start);
    for (unsigned round = 0; round < maxRounds; ++round) {
      substitute(form, path);
      if (path.empty() || path.back().form == form)
        break;
      form = path.back().form;
    }
    return path;
  }

  /// Extends `path` by variants of `form`, which is its end or else invalid. A
  /// form can fail by the bound of a library and pass with explicit code.
  void substitute(Value form, SmallVector<Variant> &path) {
    double cost = pricing.getCost(form);
    double spent = path.empty() ? 0 : path.back().spent;
    auto getLimit = [&] { return path.empty() ? INFINITY : path.back().cost; };

    // An error that hides behind a larger one is still not free.
    constexpr double leastError = 0.02;
    std::vector<Option> options = getOptions(form);
    std::multimap<double, const Option *, std::greater<>> viable;
    for (const Option &option : options) {
      std::optional<Variant> variant =
          attempt(form, {{option.op, &option.implementation}}, getLimit());
      if (!variant)
        continue;
      double savingPerError =
          (cost - variant->cost) / std::max(variant->spent - spent, leastError);
      viable.emplace(savingPerError, &option);
    }
    if (viable.empty() && path.empty())
      return repair(form, options, path);

    Substitutions taken;
    for (const Option *option : llvm::make_second_range(viable)) {
      Substitutions next = taken;
      next[option->op] = &option->implementation;
      if (std::optional<Variant> variant = attempt(form, next, getLimit())) {
        path.push_back(*variant);
        taken = std::move(next);
      }
    }
  }

  /// For a form that no single substitution makes valid: replaces every op by
  /// its dearest approximation, and then tries the cheaper ones.
  void repair(Value form, ArrayRef<Option> options,
              SmallVector<Variant> &path) {
    Substitutions taken;
    DenseMap<Operation *, double> dearest;
    for (const Option &option : options) {
      if (getKind(*getOpcode(option.op)) != OpcodeKind::Function)
        continue;
      double cost = pricing.getCost(
          builder.build(form, {{option.op, &option.implementation}}));
      if (cost > dearest[option.op]) {
        dearest[option.op] = cost;
        taken[option.op] = &option.implementation;
      }
    }
    std::optional<Variant> start;
    if (taken.size() < 2 || !(start = attempt(form, taken, INFINITY)))
      return;
    path.push_back(*start);
    for (const Option &option : options) {
      Substitutions next = taken;
      next[option.op] = &option.implementation;
      if (std::optional<Variant> variant =
              attempt(form, next, path.back().cost)) {
        path.push_back(*variant);
        taken = std::move(next);
      }
    }
  }

  ResultValidator &validator;
  const Platform &platform;
  const Pricing &pricing;
  VariantBuilder &builder;
  unsigned numTrials = 0;
};

struct ApproximatePass
    : PricingPass<superopt::impl::ApproximatePassBase<ApproximatePass>> {
  using PricingPass::PricingPass;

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
    VariantBuilder builder;
    for (CandidatesOp op : ops) {
      llvm::Expected<ResultValidator &> validator = validation.get(op);
      if (!validator) {
        // Selection reports it.
        llvm::consumeError(validator.takeError());
        continue;
      }
      if (Value form =
              Approximator(*validator, platform, pricing, builder).run(op))
        op.getRelaxedMutable().append(form);
    }
    rvsdg::eraseDeadValues(function.getFunctionBody());
    markAnalysesPreserved<ValidationCache>();
    return success();
  }
};
} // namespace
