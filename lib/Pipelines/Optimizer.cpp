//===- Optimizer.cpp - The --superopt pipeline ----------------------------===//

#include "superopt/Conversion/Passes.h"
#include "superopt/Database/Passes.h"
#include "superopt/Dialect/EqSat/Transforms/Passes.h"
#include "superopt/Dialect/RVSDG/Transforms/Passes.h"
#include "superopt/Dialect/Superopt/Transforms/Passes.h"
#include "superopt/Pipelines/Pipelines.h"
#include "superopt/Select/Passes.h"

#include "mlir/IR/BuiltinOps.h"

using namespace mlir;
using namespace mlir::superopt;

/// The strict rounds after the first, each for what the last one uncovered.
constexpr unsigned laterRounds = 2;

/// The changes to regions and effects, which rules cannot make.
static void addRegionPasses(OpPassManager &pm, const OptimizerOptions &options,
                            const std::string &target) {
  pm.addPass(rvsdg::createUnrollPass());
  pm.addPass(rvsdg::createForwardMemoryPass());
  pm.addPass(rvsdg::createSimplifyLoopsPass());
  pm.addPass(rvsdg::createPrunePass());
  pm.addPass(rvsdg::createSimplifyBranchesPass(
      {.targetName = target, .costsFile = options.costs}));
  pm.addPass(rvsdg::createPrunePass());
}

static void addRound(OpPassManager &pm, const OptimizerOptions &options,
                     const std::string &target, Consumer consumer, bool again) {
  pm.addPass(createConvertRVSDGToEqSatPass({.fp = options.fp,
                                            .rtol = options.rtol,
                                            .atol = options.atol,
                                            .again = again}));
  // Nothing proves a user's rules, and the first round says so.
  bool trusts = options.evidence != "proved";
  std::string rules = trusts || !again ? options.rules.getValue() : "";
  pm.addPass(
      eqsat::createSaturatePass({.rulesFile = rules,
                                 .trustRules = trusts,
                                 .dialectOps = consumer == Consumer::Other,
                                 .builtinRules = options.builtinRules,
                                 .reportMisses = !again}));
  pm.addPass(createEqSatExtractPass({.targetName = target,
                                     .costsFile = options.costs,
                                     .extractor = options.extractor}));
}

void superopt::addLoadPlans(OpPassManager &pm, const OptimizerOptions &options,
                            const std::string &target, Consumer consumer) {
  if (!options.db.empty())
    pm.addPass(createSuperoptLoadPlans(
        {options.db, target, options.device, options.fp, options.rtol,
         options.atol, options.evidence, consumer == Consumer::Other}));
}

void superopt::buildOptimizerPipeline(OpPassManager &pm,
                                      const OptimizerOptions &options,
                                      Consumer consumer) {
  std::string target =
      options.target.empty() ? "generic" : options.target.getValue();
  pm.addPass(createCheckLimitsPass());
  addLoadPlans(pm, options, target, consumer);
  bool onModule = pm.getOpName() == ModuleOp::getOperationName();
  // `transform.apply_registered_pass` does not say what it will run on.
  if (onModule || !pm.getOpName())
    pm.addPass(rvsdg::createSuperoptInlinePass());

  OpPassManager &functions = onModule ? pm.nestAny() : pm;
  functions.addPass(createConvertToRVSDGPass(
      {.keepOriginal = true, .rulesFile = options.rules}));
  addRegionPasses(functions, options, target);
  // The numerics are spent in the first round, against the user's own source.
  addRound(functions, options, target, consumer, /*again=*/false);
  bool hostScalars = consumer == Consumer::Backend;
  functions.addPass(createApproximatePass(
      {.targetName = target,
       .costsFile = options.costs,
       .hostScalars = hostScalars,
       .hostEstimates = hostScalars,
       .builtin = options.builtinRules,
       .rulesFile =
           options.evidence == "proved" ? "" : options.rules.getValue(),
       .evidence = options.evidence}));
  if (consumer == Consumer::Backend)
    functions.addPass(createNarrowProductsPass(
        {.targetName = target, .costsFile = options.costs}));
  functions.addPass(createSelectPass({.targetName = target,
                                      .costsFile = options.costs,
                                      .hostScalars = hostScalars,
                                      .evidence = options.evidence}));
  for (unsigned round = 0; round != laterRounds; ++round) {
    functions.addPass(rvsdg::createFoldTensorsPass());
    addRegionPasses(functions, options, target);
    functions.addPass(rvsdg::createReduceStrengthPass());
    addRound(functions, options, target, consumer, /*again=*/true);
  }
  functions.addPass(createConvertRVSDGToSCFPass());
  if (consumer == Consumer::Other && target != "generic")
    functions.addPass(
        createLowerMathPass({.targetName = target, .estimatesOnly = true}));
}
