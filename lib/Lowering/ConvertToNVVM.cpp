//===- ConvertToNVVM.cpp - GPU code in the LLVM and NVVM dialects ---------===//

#include "Conversion.h"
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

namespace {
/// A parameter that a kernel gets by value. Upstream's conversion forgets this.
struct ByValue {
  StringAttr kernel;
  /// After the conversion.
  unsigned position;
  Attribute type;
};
} // namespace

static SmallVector<ByValue> findByValue(gpu::GPUModuleOp module,
                                        const LLVMTypeConverter &converter) {
  SmallVector<ByValue> parameters;
  for (auto kernel : module.getOps<gpu::GPUFuncOp>()) {
    TypeConverter::SignatureConversion signature(kernel.getNumArguments());
    if (!kernel.isKernel() ||
        !converter.convertFunctionSignature(
            kernel.getFunctionType(), /*isVariadic=*/false,
            /*useBarePtrCallConv=*/false, signature))
      continue;
    for (unsigned index : llvm::seq(kernel.getNumArguments()))
      if (Attribute type =
              kernel.getArgAttr(index, LLVM::LLVMDialect::getByValAttrName()))
        parameters.push_back(
            {kernel.getNameAttr(),
             unsigned(signature.getInputMapping(index)->inputNo), type});
  }
  return parameters;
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
    SmallVector<ByValue> byValue = findByValue(module, converter);
    if (failed(expandToBranches(module)) ||
        failed(convertWithoutFolding(module, target, std::move(patterns))) ||
        failed(finishConversion(module)))
      return signalPassFailure();
    // Kernels only read such a parameter, so they need no copy of it.
    for (auto [name, position, type] : byValue) {
      auto kernel = module.lookupSymbol<LLVM::LLVMFuncOp>(name);
      kernel.setArgAttr(position, LLVM::LLVMDialect::getByValAttrName(), type);
      kernel.setArgAttr(position, NVVM::NVVMDialect::getGridConstantAttrName(),
                        UnitAttr::get(&getContext()));
    }
  }
};
} // namespace
