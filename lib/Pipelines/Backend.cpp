//===- Backend.cpp - The pipelines that end in executable code ------------===//

#include "superopt/Pipelines/Backend.h"
#include "superopt/Dialect/RVSDG/Transforms/Passes.h"
#include "superopt/Dialect/Superopt/Transforms/Passes.h"
#include "superopt/Lowering/Passes.h"
#include "superopt/Schedule/Passes.h"
#include "superopt/Target/Target.h"

#include "mlir/Transforms/Passes.h"

using namespace mlir;
using namespace mlir::superopt;

/// Everything up to kernels without schedules.
static void addKernelPasses(OpPassManager &pm, const BackendOptions &options,
                            const std::string &target, bool isGpu) {
  pm.addPass(createSuperoptKeepEntry({options.entry}));
  pm.addPass(createSuperoptCheckTarget({target, isGpu}));
  pm.addPass(createSymbolDCEPass());
  if (options.optimize) {
    BackendOptions optimizer;
    optimizer.copyOptionValuesFrom(options);
    optimizer.target = target;
    buildOptimizerPipeline(pm, optimizer, Consumer::Backend);
  } else {
    addLoadPlans(pm, options, target, Consumer::Backend);
  }
  // No proof covers what a schedule does with that.
  if (isGpu && options.evidence != "proved")
    pm.addPass(
        createSuperoptMarkRelaxed({options.fp, options.rtol, options.atol}));
  pm.addPass(rvsdg::createSuperoptInlinePass({/*all=*/true}));
  pm.addPass(createSymbolDCEPass());
  pm.addPass(createCheckLimitsPass());

  OpPassManager &maps = pm.nest<func::FuncOp>();
  maps.addPass(createSuperoptGeneralize());
  maps.addPass(createSuperoptCheckSizes());
  maps.addPass(createSuperoptFoldViews());
  maps.addPass(createSuperoptFuse({target}));
  pm.addPass(createSuperoptCreateEntries({options.wrappers}));
  pm.addPass(createSymbolDCEPass());
  pm.addPass(createSuperoptBufferize());
  if (isGpu) {
    pm.addPass(createSuperoptUploadConstants());
    pm.addNestedPass<func::FuncOp>(createSuperoptSinkAccesses());
  }
  pm.addNestedPass<func::FuncOp>(createSuperoptFormKernels({target}));
}

/// Everything up to the code of the kernels, which both machines share.
static void addSchedulePasses(OpPassManager &pm, const BackendOptions &options,
                              const std::string &target, bool isGpu) {
  addKernelPasses(pm, options, target, isGpu);
  pm.addPass(createSuperoptFreeBuffers({target}));
  pm.addPass(createSuperoptChooseSchedules(
      {target, options.sketch, options.scheduleRules}));
  pm.addPass(createSuperoptApplySchedules({target}));
  pm.addPass(createSuperoptPlanWorkspace({target}));
  pm.addPass(createSymbolDCEPass());
}

static void addHostPasses(OpPassManager &pm, const std::string &host) {
  pm.addPass(createLowerMathPass({host}));
  pm.addPass(createSuperoptLowerEntries());
  pm.addPass(createSuperoptLowerRuntime());
  pm.addPass(createSuperoptConvertToLLVM({host}));
}

static std::string getTarget(const BackendOptions &options,
                             StringRef fallback) {
  return options.target.empty() ? fallback.str() : options.target.getValue();
}

void superopt::buildKernelPipeline(OpPassManager &pm,
                                   const BackendOptions &options) {
  std::string target = getTarget(options, "cpu");
  bool isGpu = Target::namesGpu(target);
  addKernelPasses(pm, options, target, isGpu);
}

void superopt::buildLLVMPipeline(OpPassManager &pm,
                                 const BackendOptions &options) {
  std::string target = getTarget(options, "cpu");
  addSchedulePasses(pm, options, target, /*isGpu=*/false);
  addHostPasses(pm, target);
}

void superopt::buildNVVMPipeline(OpPassManager &pm,
                                 const BackendOptions &options) {
  std::string target = getTarget(options, "sm_80");
  addSchedulePasses(pm, options, target, /*isGpu=*/true);
  OpPassManager &kernels = pm.nest<gpu::GPUModuleOp>();
  kernels.addPass(createLowerMathPass({target}));
  kernels.addPass(createSuperoptConvertToNVVM());
  pm.addPass(createSuperoptSerializeKernels({target, options.format}));
  addHostPasses(pm, options.host);
}

namespace {
struct ListOptions : BackendOptions {
  Option<unsigned> samples{
      *this, "samples",
      llvm::cl::desc("How many random schedules to print for each sketch")};
  Option<unsigned> seed{*this, "seed",
                        llvm::cl::desc("The seed of the samples")};
};
} // namespace

static void buildListPipeline(OpPassManager &pm, const ListOptions &options) {
  buildKernelPipeline(pm, options);
  pm.addPass(createSuperoptPrintSchedules({getTarget(options, "cpu"),
                                           options.scheduleRules,
                                           options.samples, options.seed}));
}

void superopt::registerBackendPipelines() {
  PassPipelineRegistration<ListOptions>(
      "superopt-list-schedules", "Form kernels, and print their design spaces",
      buildListPipeline);
  PassPipelineRegistration<BackendOptions>(
      "superopt-to-llvm", "Optimize, and compile for a CPU", buildLLVMPipeline);
  PassPipelineRegistration<BackendOptions>(
      "superopt-to-nvvm", "Optimize, and compile for an NVIDIA GPU",
      buildNVVMPipeline);
}
