//===- Object.cpp - A program as an object file ---------------------------===//

#include "Jit.h"

#include "superopt/Execution/Program.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace mlir;
using namespace mlir::superopt;

/// Defines a function that releases what the calls have loaded onto GPUs.
static llvm::Function *createUnload(llvm::Module &module,
                                    ArrayRef<std::string> kernels,
                                    ArrayRef<std::string> constants) {
  llvm::IRBuilder<> builder(module.getContext());
  auto *unload = llvm::Function::Create(
      llvm::FunctionType::get(builder.getVoidTy(), /*isVarArg=*/false),
      llvm::GlobalValue::InternalLinkage, "", module);
  builder.SetInsertPoint(
      llvm::BasicBlock::Create(module.getContext(), "", unload));
  auto release = [&](StringRef function, ArrayRef<std::string> globals) {
    for (StringRef global : globals)
      builder.CreateCall(module.getOrInsertFunction(
                             function, builder.getVoidTy(), builder.getPtrTy()),
                         module.getNamedGlobal(global));
  };
  release("superoptUnloadKernel", kernels);
  release("superoptFreeConstant", constants);
  builder.CreateRetVoid();
  return unload;
}

llvm::Expected<std::string> Jit::emitObject(StringRef name) {
  if (!module)
    return llvm::createStringError("the program is machine code already");
  std::unique_ptr<llvm::Module> code = llvm::CloneModule(*module);
  SmallVector<std::pair<StringRef, llvm::Function *>> exports = {
      {"superopt_unload_", createUnload(*code, kernelNames, constantNames)}};
  for (StringRef prefix :
       {"superopt_entry_", "superopt_shapes_", "superopt_workspace_"})
    exports.emplace_back(prefix, code->getFunction(prefix.str() + entry));

  // All else is local, so that any two objects link together.
  for (llvm::GlobalObject &symbol : code->global_objects())
    if (!symbol.isDeclaration() && !symbol.hasLocalLinkage() &&
        !symbol.hasAppendingLinkage())
      symbol.setLinkage(llvm::GlobalValue::InternalLinkage);
  for (auto [prefix, function] : exports) {
    std::string symbol = (prefix + name).str();
    if (llvm::GlobalValue *holder = code->getNamedValue(symbol))
      holder->setName("");
    function->setName(symbol);
    function->setLinkage(llvm::GlobalValue::ExternalLinkage);
  }

  llvm::Expected<std::string> bytes = generateCode(*code);
  if (bytes && !failure.empty())
    return llvm::createStringError("cannot generate machine code: " + failure);
  return bytes;
}

llvm::Expected<std::string> Program::emitObject(StringRef name) {
  return jit->emitObject(name);
}
