//===- Jit.h - From the LLVM dialect to functions in memory ---------------===//

#ifndef SUPEROPT_LIB_EXECUTION_JIT_H
#define SUPEROPT_LIB_EXECUTION_JIT_H

#include "superopt-c/Superopt.h"
#include "superopt/Target/Target.h"

#include "mlir/IR/BuiltinOps.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/Support/Error.h"

#include <mutex>

namespace llvm {
class MemoryBuffer;
namespace orc {
class LLJIT;
} // namespace orc
} // namespace llvm

namespace mlir::superopt {

class Jit {
public:
  /// Translates the output of a back end. Emits an error and returns null if it
  /// cannot, or if the module needs a symbol that nothing defines.
  static std::unique_ptr<Jit> create(ModuleOp lowered, StringRef entry,
                                     const Target &target);
  /// From what `save` gave.
  static std::unique_ptr<Jit> restore(ArrayRef<std::string> parts,
                                      StringRef entry, const Target &target);
  ~Jit();

  /// The machine code and all that belongs to it, after `load`.
  std::vector<std::string> save() const;

  /// Generates and links the machine code on the first call.
  llvm::Expected<const SuperoptFunctions *> load();

  /// See `Program::emitObject`.
  llvm::Expected<std::string> emitObject(StringRef name);

  const std::string &getPtx() const { return ptx; }

private:
  Jit(StringRef entry, const Target &target);
  void exportKernels();
  llvm::Expected<std::string> generateCode(llvm::Module &code);
  llvm::Error link();

  std::string entry, ptx, object;
  Target target;
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> module;
  SmallVector<std::string> kernelNames, constantNames;

  std::once_flag linked;
  /// The first error of code generation or linking.
  std::string failure;
  std::unique_ptr<llvm::orc::LLJIT> linker;
  SuperoptFunctions functions = {};
  SmallVector<SuperoptKernel *> kernels;
  SmallVector<SuperoptConstant *> constants;
};

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_EXECUTION_JIT_H
