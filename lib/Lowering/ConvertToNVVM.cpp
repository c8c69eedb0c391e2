//===- ConvertToNVVM.cpp - GPU code in the LLVM and NVVM dialects ---------===//

#include "Common.h"
#include "superopt/Lowering/Passes.h"

#include "mlir/Conversion/GPUToNVVM/GPUToNVVMPass.h"
#include "mlir/Conversion/LLVMCommon/ConversionTarget.h"

namespace mlir::superopt {
#define GEN_PASS_DEF_SUPEROPTCONVERTTONVVM
#include "superopt/Lowering/Passes.h.inc"
} // namespace mlir::superopt

using namespace mlir;
using namespace mlir::superopt;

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
    target.addLegalDialect<NVVM::NVVMDialect>();
    if (failed(expandToBranches(module)) ||
        failed(convertWithoutFolding(module, target, std::move(patterns))) ||
        failed(finishConversion(module)))
      signalPassFailure();
  }
};
} // namespace
