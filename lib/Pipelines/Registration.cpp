//===- Registration.cpp - Registration of dialects and passes -------------===//

#include "superopt/Conversion/Passes.h"
#include "superopt/Database/Passes.h"
#include "superopt/Dialect/EqSat/IR/EqSat.h"
#include "superopt/Dialect/EqSat/Transforms/Passes.h"
#include "superopt/Dialect/RVSDG/IR/RVSDG.h"
#include "superopt/Dialect/RVSDG/Transforms/Passes.h"
#include "superopt/Dialect/Superopt/IR/Superopt.h"
#include "superopt/Dialect/Superopt/Transforms/Passes.h"
#include "superopt/Lowering/Passes.h"
#include "superopt/Pipelines/Backend.h"
#include "superopt/Schedule/Passes.h"
#include "superopt/Select/Passes.h"

using namespace mlir;

void superopt::registerDialects(DialectRegistry &registry) {
  registry.insert<eqsat::EqSatDialect, rvsdg::RVSDGDialect, SuperoptDialect>();
  registerBackendDialects(registry);
}

void superopt::registerPasses() {
  eqsat::registerEqSatPasses();
  rvsdg::registerRVSDGPasses();
  registerBackendPipelines();
  registerDatabasePasses();
  registerLoweringPasses();
  registerSchedulePasses();
  registerSelectPasses();
  registerSuperoptConversionPasses();
  registerSuperoptPasses();

  PassPipelineRegistration<OptimizerOptions>(
      "superopt", "Finds the fastest form that keeps the numerics",
      [](OpPassManager &pm, const OptimizerOptions &options) {
        buildOptimizerPipeline(pm, options);
      });
}
