//===- Embed.cpp - GPU binaries in LLVM IR --------------------------------===//

#include "superopt/Lowering/Passes.h"

#include "mlir/Target/LLVMIR/ModuleTranslation.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"

using namespace mlir;
using namespace mlir::superopt;

namespace {
struct EmbedTranslation
    : gpu::OffloadingLLVMTranslationAttrInterface::FallbackModel<
          EmbedTranslation> {
  LogicalResult embedBinary(Attribute attribute, Operation *op,
                            llvm::IRBuilderBase &,
                            LLVM::ModuleTranslation &translation) const {
    llvm::Module *module = translation.getLLVMModule();
    auto object =
        cast<gpu::ObjectAttr>(cast<gpu::BinaryOp>(op).getObjects()[0]);
    llvm::Constant *bytes = llvm::ConstantDataArray::getString(
        module->getContext(), object.getObject().getValue());
    llvm::GlobalVariable *image = module->getNamedGlobal(
        cast<EmbedAttr>(attribute).getImage().getValue());
    if (!image || image->getValueType() != bytes->getType())
      return op->emitOpError("needs a global that fits its object and a NUL");
    image->setInitializer(bytes);
    image->setLinkage(llvm::GlobalValue::InternalLinkage);
    return success();
  }

  LogicalResult launchKernel(Attribute, Operation *launch, Operation *,
                             llvm::IRBuilderBase &,
                             LLVM::ModuleTranslation &) const {
    return launch->emitOpError("must be lowered by superopt-lower-runtime");
  }
};
} // namespace

void superopt::registerEmbedTranslation(DialectRegistry &registry) {
  registry.addExtension(+[](MLIRContext *context, SuperoptDialect *) {
    EmbedAttr::attachInterface<EmbedTranslation>(*context);
  });
}
