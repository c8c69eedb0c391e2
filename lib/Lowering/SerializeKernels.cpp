//===- SerializeKernels.cpp - From GPU modules to binaries ----------------===//

#include "NvptxFaults.h"
#include "superopt/Lowering/Passes.h"
#include "superopt/Support/TargetPass.h"
#include "superopt/Target/Libdevice.h"

#include "mlir/Target/LLVM/NVVM/Utils.h"
#include "llvm/IR/Module.h"

namespace mlir::superopt {
#define GEN_PASS_DEF_SUPEROPTSERIALIZEKERNELS
#include "superopt/Lowering/Passes.h.inc"
} // namespace mlir::superopt

using namespace mlir;
using namespace mlir::superopt;

namespace {
/// Upstream's serializer insists on libdevice whenever it finds a toolkit's
/// path. This one links only what the target names.
class PTXSerializer : public LLVM::ModuleToObject {
public:
  PTXSerializer(gpu::GPUModuleOp module, NVVM::NVVMTargetAttr target)
      : ModuleToObject(*module, target.getTriple(), target.getChip(),
                       target.getFeatures(), target.getO(),
                       /*initialLlvmIRCallback=*/{},
                       /*linkedLlvmIRCallback=*/{}, avoidNvptxFaults),
        libraries(target.getLink()) {
    NVVM::SerializeGPUModuleBase::init();
  }

private:
  std::optional<SmallVector<std::unique_ptr<llvm::Module>>>
  loadBitcodeFiles(llvm::Module &llvmModule) override {
    SmallVector<std::unique_ptr<llvm::Module>> modules;
    if (libraries &&
        failed(loadBitcodeFilesFromList(llvmModule.getContext(),
                                        libraries.getValue(), modules)))
      return std::nullopt;
    return modules;
  }

  FailureOr<SmallVector<char, 0>>
  moduleToObject(llvm::Module &llvmModule) override {
    auto fail = [&] { return emitError(module.getLoc()); };
    FailureOr<llvm::TargetMachine *> machine = getOrCreateTargetMachine();
    if (failed(machine))
      return failure();
    for (llvm::Function &function : llvmModule)
      if (function.isDeclaration() && !function.use_empty() &&
          function.getName().starts_with("__nv_"))
        return fail() << "libdevice does not define " << function.getName();
    FailureOr<SmallString<0>> text =
        translateModuleToISA(llvmModule, **machine, fail);
    if (failed(text))
      return failure();
    return SmallVector<char, 0>(text->begin(), text->end());
  }

  ArrayAttr libraries;
};

struct SerializeKernels
    : TargetPass<
          superopt::impl::SuperoptSerializeKernelsBase<SerializeKernels>> {
  using TargetPass::TargetPass;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    if (format != "isa" && format != "bin") {
      emitError(module.getLoc())
          << "format must be isa or bin, not '" << StringRef(format) << "'";
      return signalPassFailure();
    }
    for (auto kernels :
         llvm::make_early_inc_range(module.getOps<gpu::GPUModuleOp>()))
      if (failed(serialize(kernels, target)))
        return signalPassFailure();
  }

  /// The libraries that define what `module` only declares.
  static FailureOr<ArrayAttr> findLibraries(gpu::GPUModuleOp module) {
    ArrayAttr libraries;
    for (auto function : module.getOps<LLVM::LLVMFuncOp>()) {
      // The driver defines the functions behind assertions and printing.
      if (!function.isExternal() || function.getName() == "__assertfail" ||
          function.getName() == "vprintf")
        continue;
      auto fail = [&] { return emitError(function.getLoc()); };
      if (!function.getName().starts_with("__nv_"))
        return fail() << "'" << function.getName()
                      << "' is not defined on the GPU";
      FailureOr<std::string> path = findLibdevice(fail);
      if (failed(path))
        return failure();
      libraries = Builder(module).getStrArrayAttr(StringRef(*path));
    }
    return libraries;
  }

  LogicalResult serialize(gpu::GPUModuleOp module, const Target &target) {
    FailureOr<ArrayAttr> libraries = findLibraries(module);
    if (failed(libraries))
      return failure();
    OpBuilder builder(module);
    auto getTarget = [&](ArrayAttr link) {
      return NVVM::NVVMTargetAttr::get(&getContext(), /*optLevel=*/3,
                                       "nvptx64-nvidia-cuda", target.getChip(),
                                       target.getFeatures(),
                                       /*targetFlags=*/nullptr, link);
    };
    bool isText = format == "isa";
    gpu::CompilationTarget kind = isText ? gpu::CompilationTarget::Assembly
                                         : gpu::CompilationTarget::Binary;
    std::optional<SmallVector<char, 0>> object;
    if (isText) {
      object = PTXSerializer(module, getTarget(*libraries)).run();
    } else {
      gpu::TargetOptions options(/*toolkitPath=*/{}, /*librariesToLink=*/{},
                                 /*cmdOptions=*/{}, /*elfSection=*/{}, kind,
                                 /*getSymbolTableCallback=*/{},
                                 /*initialLlvmIRCallback=*/{},
                                 /*linkedLlvmIRCallback=*/{}, avoidNvptxFaults);
      object = cast<gpu::TargetAttrInterface>(Attribute(getTarget(*libraries)))
                   .serializeToObject(module, options);
    }
    if (!object)
      return failure();
    Attribute attribute = gpu::ObjectAttr::get(
        getTarget(nullptr), kind,
        builder.getStringAttr(StringRef(object->data(), object->size())));
    gpu::BinaryOp::create(builder, module.getLoc(), module.getName(),
                          /*offloadingHandler=*/nullptr,
                          builder.getArrayAttr(attribute));
    module.erase();
    return success();
  }
};
} // namespace
