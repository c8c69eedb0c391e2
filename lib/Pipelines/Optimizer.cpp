//===- Optimizer.cpp - The --superopt pipeline ----------------------------===//

#include "superopt/Conversion/Passes.h"
#include "superopt/Dialect/EqSat/Transforms/Passes.h"
#include "superopt/Dialect/RVSDG/Transforms/Passes.h"
#include "superopt/Dialect/Superopt/Transforms/Passes.h"
#include "superopt/Pipelines/Pipelines.h"
#include "superopt/Select/Passes.h"

#include "mlir/IR/BuiltinOps.h"

using namespace mlir;

void superopt::buildOptimizerPipeline(OpPassManager &pm,
                                      const OptimizerOptions &options,
                                      Consumer consumer) {
  std::string target =
      options.target.empty() ? "generic" : options.target.getValue();
  bool onModule = pm.getOpName() == ModuleOp::getOperationName();
  if (onModule)
    pm.addPass(rvsdg::createSuperoptInlinePass());

  OpPassManager &functions = onModule ? pm.nestAny() : pm;
  functions.addPass(createConvertToRVSDGPass({.keepOriginal = true}));
  functions.addPass(createConvertRVSDGToEqSatPass(
      {.fp = options.fp, .rtol = options.rtol, .atol = options.atol}));
  functions.addPass(eqsat::createSaturatePass(
      {.rulesFile = options.rules, .builtinRules = options.builtinRules}));
  functions.addPass(createEqSatExtractPass({.targetName = target}));
  bool hostScalars = consumer == Consumer::Backend;
  functions.addPass(createApproximatePass(
      {.targetName = target, .hostScalars = hostScalars}));
  functions.addPass(createSelectPass({.targetName = target,
                                      .hostScalars = hostScalars,
                                      .evidence = options.evidence}));
  functions.addPass(createConvertRVSDGToSCFPass());
  if (consumer == Consumer::Other && target != "generic")
    functions.addPass(
        createLowerMathPass({.targetName = target, .estimatesOnly = true}));
}
