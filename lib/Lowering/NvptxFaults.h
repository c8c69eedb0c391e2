//===- NvptxFaults.h - Code that LLVM 22 turns into wrong PTX -------------===//

#ifndef SUPEROPT_LIB_LOWERING_NVPTXFAULTS_H
#define SUPEROPT_LIB_LOWERING_NVPTXFAULTS_H

namespace llvm {
class Module;
} // namespace llvm

namespace mlir::superopt {

/// Respells what the NVPTX back end would get wrong. It must come after LLVM's
/// optimizer, which makes some of these forms and would undo the remedies.
void avoidNvptxFaults(llvm::Module &module);

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_LOWERING_NVPTXFAULTS_H
