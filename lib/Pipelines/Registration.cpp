//===- Registration.cpp - Registration of dialects and passes -------------===//

#include "superopt/Registration.h"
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

#include <mutex>

using namespace mlir;
using namespace mlir::superopt;

void superopt::registerDialects(DialectRegistry &registry) {
  registry.insert<eqsat::EqSatDialect, rvsdg::RVSDGDialect, SuperoptDialect>();
  registerBackendDialects(registry);
}

static void registerAll() {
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

void superopt::registerPasses() {
  // MLIR aborts when a pipeline is registered twice.
  static std::once_flag once;
  std::call_once(once, registerAll);
}
