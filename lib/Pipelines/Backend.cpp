//===- Backend.cpp - The pipelines that end in executable code ------------===//

#include "superopt/Pipelines/Backend.h"
#include "superopt/Dialect/RVSDG/Transforms/Passes.h"
#include "superopt/Dialect/Superopt/Transforms/Passes.h"
#include "superopt/Lowering/Passes.h"
#include "superopt/Schedule/Passes.h"

#include "mlir/Transforms/Passes.h"

using namespace mlir;
using namespace mlir::superopt;

/// Everything up to the code of the kernels, which both machines share.
static void addSchedulePasses(OpPassManager &pm, const BackendOptions &options,
                              const std::string &target, bool isGpu) {
  pm.addPass(createSuperoptKeepEntry({options.entry}));
  pm.addPass(createSuperoptCheckTarget({target, isGpu}));
  pm.addPass(createSymbolDCEPass());
  if (options.optimize) {
    BackendOptions optimizer;
    optimizer.copyOptionValuesFrom(options);
    optimizer.target = target;
    buildOptimizerPipeline(pm, optimizer, Consumer::Backend);
  }
  pm.addPass(rvsdg::createSuperoptInlinePass({/*all=*/true}));
  pm.addPass(createSymbolDCEPass());

  OpPassManager &maps = pm.nest<func::FuncOp>();
  maps.addPass(createSuperoptGeneralize());
  maps.addPass(createSuperoptCheckSizes());
  maps.addPass(createSuperoptFuse({target}));
  pm.addPass(createSuperoptCreateEntries({options.wrappers && !isGpu}));
  pm.addPass(createSymbolDCEPass());
  pm.addPass(createSuperoptBufferize());
  if (isGpu)
    pm.addNestedPass<func::FuncOp>(createSuperoptSinkConstants());
  pm.addNestedPass<func::FuncOp>(createSuperoptFormKernels({target}));
  pm.addPass(createSuperoptPlanWorkspace({target}));
  pm.addPass(createSuperoptFreeBuffers());
  pm.addNestedPass<func::FuncOp>(
      createSuperoptChooseSchedules({target, options.sketch}));
  pm.addPass(createSuperoptApplySchedules({target}));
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
  addHostPasses(pm, "cpu");
}

void superopt::registerBackendPipelines() {
  PassPipelineRegistration<BackendOptions>(
      "superopt-to-llvm", "Optimize, and compile for a CPU", buildLLVMPipeline);
  PassPipelineRegistration<BackendOptions>(
      "superopt-to-nvvm", "Optimize, and compile for an NVIDIA GPU",
      buildNVVMPipeline);
}
