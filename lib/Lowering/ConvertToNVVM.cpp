//===- ConvertToNVVM.cpp - GPU code in the LLVM and NVVM dialects ---------===//

#include "Common.h"
#include "superopt/Lowering/Passes.h"

#include "mlir/Conversion/GPUToNVVM/GPUToNVVMPass.h"
#include "mlir/Conversion/LLVMCommon/ConversionTarget.h"
#include "mlir/Conversion/NVVMToLLVM/NVVMToLLVM.h"

namespace mlir::superopt {
#define GEN_PASS_DEF_SUPEROPTCONVERTTONVVM
#include "superopt/Lowering/Passes.h.inc"
} // namespace mlir::superopt

using namespace mlir;
using namespace mlir::superopt;

/// Kernels only read what they get by value, so they need no copy of it. A
/// `gpu.func` cannot say so.
static void markGridConstants(LLVM::LLVMFuncOp kernel) {
  for (unsigned index : llvm::seq(kernel.getNumArguments()))
    if (kernel.getArgAttr(index, LLVM::LLVMDialect::getByValAttrName()))
      kernel.setArgAttr(index, NVVM::NVVMDialect::getGridConstantAttrName(),
                        UnitAttr::get(kernel.getContext()));
}

namespace {
struct ConvertToNVVM
    : superopt::impl::SuperoptConvertToNVVMBase<ConvertToNVVM> {
  void runOnOperation() override {
    gpu::GPUModuleOp module = getOperation();
    LLVMTypeConverter converter(&getContext());
    configureGpuToNVVMTypeConverter(converter);
    RewritePatternSet patterns(&getContext());
    populateCommonPatterns(converter, patterns);
    // These include libdevice's calls, which must lose to LLVM's instructions.
    populateGpuToNVVMConversionPatterns(converter, patterns, /*benefit=*/0);
    LLVMConversionTarget target(getContext());
    // A few ops have no intrinsic, and become inline assembly.
    populateNVVMToLLVMConversionPatterns(patterns);
    target.addDynamicallyLegalDialect<NVVM::NVVMDialect>([](Operation *op) {
      auto ptx = dyn_cast<NVVM::BasicPtxBuilderInterface>(op);
      return !ptx || ptx.hasIntrinsic();
    });
    if (failed(expandToBranches(module)) ||
        failed(convertWithoutFolding(module, target, std::move(patterns))) ||
        failed(finishConversion(module)))
      return signalPassFailure();
    for (auto function : module.getOps<LLVM::LLVMFuncOp>())
      if (function->hasAttr(NVVM::NVVMDialect::getKernelFuncAttrName()))
        markGridConstants(function);
  }
};
} // namespace
