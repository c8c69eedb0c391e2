//===- Embed.cpp - GPU binaries as constants of the host ------------------===//

#include "superopt/Lowering/Embed.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;

// Stock tools must be able to translate our output, so a binary keeps
// upstream's handler, which makes its object the constant `NAME_binary`. A
// declaration of that name would come first and push the constant to another.
// With a leading
// \01, which tells LLVM not to mangle, it is a second name for the same symbol.
std::string superopt::getImageName(gpu::BinaryOp binary) {
  return ("\01" + binary.getName() + "_binary").str();
}

void superopt::embedBinaries(ModuleOp module) {
  SymbolTable symbols(module);
  for (auto binary :
       llvm::make_early_inc_range(module.getOps<gpu::BinaryOp>())) {
    if (auto image = symbols.lookup<LLVM::GlobalOp>(getImageName(binary))) {
      auto object = cast<gpu::ObjectAttr>(binary.getObjects()[0]);
      image.setValueAttr(StringAttr::get(module.getContext(),
                                         object.getObject().str() + '\0'));
      image.setLinkage(LLVM::Linkage::Internal);
      image.setAlignment(16);
    }
    symbols.erase(binary);
  }
}
