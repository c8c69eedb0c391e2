//===- ConvertToLLVM.cpp - Host code in the LLVM dialect ------------------===//

#include "Conversion.h"
#include "Requirements.h"
#include "superopt/Lowering/Passes.h"
#include "superopt/Support/TargetPass.h"

#include "mlir/Conversion/ControlFlowToLLVM/ControlFlowToLLVM.h"
#include "mlir/Conversion/LLVMCommon/ConversionTarget.h"
#include "mlir/Dialect/LLVMIR/FunctionCallUtils.h"

namespace mlir::superopt {
#define GEN_PASS_DEF_SUPEROPTCONVERTTOLLVM
#include "superopt/Lowering/Passes.h.inc"
} // namespace mlir::superopt

using namespace mlir;
using namespace mlir::superopt;

static void annotate(LLVM::LLVMFuncOp function, const Target &target) {
  if (function.isExternal())
    return;
  Builder builder(function.getContext());
  if (function.isPrivate())
    function.setLinkage(LLVM::Linkage::Internal);
  if (target.getKind() != Target::Kind::X86)
    return;
  function.setTargetCpu(target.getChip());
  if (!target.getFeatures().empty())
    function.setTargetFeaturesAttr(LLVM::TargetFeaturesAttr::get(
        function.getContext(), target.getFeatures()));
  // LLVM would otherwise prefer half of an AVX-512 register.
  SmallVector<Attribute> attributes;
  if (ArrayAttr given = function.getPassthroughAttr())
    llvm::append_range(attributes, given);
  attributes.push_back(builder.getStrArrayAttr(
      {"prefer-vector-width", std::to_string(target.getVectorBits())}));
  function.setPassthroughAttr(builder.getArrayAttr(attributes));
}

/// A failed assertion prints and aborts, which would lose the message in the
/// buffer of a pipe.
static LogicalResult flushBeforeAborts(ModuleOp module) {
  auto visit = [&](LLVM::CallOp call) {
    if (call.getCallee() != "abort")
      return WalkResult::advance();
    ImplicitLocOpBuilder builder(call.getLoc(), call);
    Value all = LLVM::ZeroOp::create(
        builder, LLVM::LLVMPointerType::get(module.getContext()));
    FailureOr<LLVM::LLVMFuncOp> flush = LLVM::lookupOrCreateFn(
        builder, module, "fflush", all.getType(), builder.getI32Type());
    if (failed(flush))
      return WalkResult::interrupt();
    LLVM::CallOp::create(builder, *flush, all);
    return WalkResult::advance();
  };
  return failure(module.walk(visit).wasInterrupted());
}

namespace {
struct ConvertToLLVM
    : TargetPass<superopt::impl::SuperoptConvertToLLVMBase<ConvertToLLVM>> {
  using TargetPass::TargetPass;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    if (failed(expandToBranches(module)))
      return signalPassFailure();
    lowerRequirements(module);

    // The roles are spent.
    for (auto function : module.getOps<func::FuncOp>())
      for (StringRef name : {entryAttrName, shapesAttrName, workspaceAttrName})
        function->removeAttr(name);

    LLVMTypeConverter converter(&getContext());
    RewritePatternSet patterns(&getContext());
    populateCommonPatterns(converter, patterns);
    cf::populateAssertToLLVMConversionPattern(converter, patterns);
    if (failed(convertWithoutFolding(module, LLVMConversionTarget(getContext()),
                                     std::move(patterns))) ||
        failed(finishConversion(module)) || failed(flushBeforeAborts(module)))
      return signalPassFailure();
    for (auto function : module.getOps<LLVM::LLVMFuncOp>())
      annotate(function, target);
  }
};
} // namespace
