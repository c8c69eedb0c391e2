//===- Jit.cpp - From the LLVM dialect to functions in memory -------------===//

#include "Jit.h"

#include "Externals.h"

#include "superopt/Execution/Program.h"
#include "superopt/Lowering/Embed.h"
#include "superopt/Runtime/Cuda.h"

#include "mlir/ExecutionEngine/OptUtils.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ExecutionEngine/Orc/AbsoluteSymbols.h"
#include "llvm/ExecutionEngine/Orc/CompileUtils.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/InstrTypes.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/TargetParser/Host.h"

using namespace mlir;
using namespace mlir::superopt;
using llvm::createStringError;
namespace orc = llvm::orc;

namespace {
/// Defines external symbols as the linker asks for them, since code generation
/// adds calls that the module does not declare.
class ExternalsGenerator : public orc::DefinitionGenerator {
  llvm::Error tryToGenerate(orc::LookupState &, orc::LookupKind,
                            orc::JITDylib &library, orc::JITDylibLookupFlags,
                            const orc::SymbolLookupSet &names) override {
    orc::SymbolMap symbols;
    for (const auto &[name, flags] : names)
      if (void *address = findExternal(*name))
        symbols[name] = {orc::ExecutorAddr::fromPtr(address),
                         llvm::JITSymbolFlags::Exported};
    if (symbols.empty())
      return llvm::Error::success();
    return library.define(orc::absoluteSymbols(std::move(symbols)));
  }
};
} // namespace

llvm::Error superopt::checkHardware(const Target &target) {
  std::string prefix = "cannot run code for " + target.getChip().str() + ": ";
  if (target.isGpu()) {
    std::optional<std::string> chip = superopt_rt::getDeviceChip();
    if (!chip)
      return createStringError(prefix + superoptGetLastError());
    // PTX runs on later GPUs too, unless it is specific to one architecture.
    unsigned installed = 0, needed = target.getComputeCapability();
    llvm::to_integer(StringRef(*chip).drop_until(llvm::isDigit), installed);
    if (target.getChip().ends_with("a") ? installed != needed
                                        : installed < needed)
      return createStringError(prefix + "the GPU is " + *chip);
    return llvm::Error::success();
  }
  llvm::StringMap<bool> installed = llvm::sys::getHostCPUFeatures();
  for (StringRef feature : llvm::split(target.getFeatures(), ','))
    if (feature.consume_front("+") && !installed.lookup(feature))
      return createStringError(prefix + "this processor lacks " + feature);
  return llvm::Error::success();
}

std::string superopt::getDeviceName(const Target &target) {
  if (target.isGpu())
    return superopt_rt::getDeviceName().value_or("");
  if (auto facts = llvm::MemoryBuffer::getFileAsStream("/proc/cpuinfo"))
    for (StringRef line : llvm::split((*facts)->getBuffer(), '\n'))
      if (line.starts_with("model name"))
        return line.split(':').second.trim().str();
  return llvm::sys::getHostCPUName().str();
}

Jit::Jit(StringRef entry, const Target &target) : entry(entry), target(target) {
  // Without a handler, LLVM prints an error and exits.
  context.setDiagnosticHandlerCallBack(
      [](const llvm::DiagnosticInfo *diagnostic, void *failure) {
        auto &text = *static_cast<std::string *>(failure);
        if (diagnostic->getSeverity() != llvm::DS_Error || !text.empty())
          return;
        llvm::raw_string_ostream os(text);
        llvm::DiagnosticPrinterRawOStream printer(os);
        diagnostic->print(printer);
      },
      &failure);
}

Jit::~Jit() {
  llvm::for_each(kernels, superoptUnloadKernel);
  llvm::for_each(constants, superoptFreeConstant);
}

std::unique_ptr<Jit> Jit::create(ModuleOp lowered, StringRef entry,
                                 const Target &target) {
  std::unique_ptr<Jit> jit(new Jit(entry, target));
  embedBinaries(lowered);
  jit->module = translateModuleToLLVMIR(lowered, jit->context);
  if (!jit->module)
    return nullptr;
  for (llvm::GlobalObject &symbol : jit->module->global_objects()) {
    StringRef name = symbol.getName();
    if (!symbol.isDeclaration() || symbol.use_empty() ||
        name.starts_with("llvm.") || findExternal(name))
      continue;
    Operation *declaration = lowered.lookupSymbol(name);
    emitError(declaration ? declaration->getLoc() : lowered.getLoc())
        << "'" << name << "' is defined neither here nor in the C library";
    return nullptr;
  }
  jit->exportKernels();
  return jit;
}

std::vector<std::string> Jit::save() const {
  return {object, ptx, llvm::join(kernelNames, " "),
          llvm::join(constantNames, " ")};
}

std::unique_ptr<Jit> Jit::restore(ArrayRef<std::string> parts, StringRef entry,
                                  const Target &target) {
  auto split = [](StringRef names) {
    SmallVector<StringRef> words;
    llvm::SplitString(names, words);
    return SmallVector<std::string>(words.begin(), words.end());
  };
  std::unique_ptr<Jit> jit(new Jit(entry, target));
  jit->object = parts[0];
  jit->ptx = parts[1];
  jit->kernelNames = split(parts[2]);
  jit->constantNames = split(parts[3]);
  return jit;
}

/// Collects the PTX, and makes each `SuperoptKernel` and `SuperoptConstant`
/// visible so that it can be released.
void Jit::exportKernels() {
  llvm::SetVector<llvm::GlobalVariable *> images;
  for (llvm::GlobalVariable &global : module->globals()) {
    auto exportIfPassedTo = [&](StringRef function, auto &names) {
      if (global.isConstant() || llvm::none_of(global.users(), [&](auto *user) {
            auto *call = dyn_cast<llvm::CallBase>(user);
            return call && call->getCalledOperand()->getName() == function;
          }))
        return false;
      global.setLinkage(llvm::GlobalValue::ExternalLinkage);
      names.push_back(global.getName().str());
      return true;
    };
    exportIfPassedTo("superoptUploadConstant", constantNames);
    if (!exportIfPassedTo("superoptLaunch", kernelNames))
      continue;
    images.insert(cast<llvm::GlobalVariable>(
        global.getInitializer()->getAggregateElement(0u)->stripPointerCasts()));
  }
  for (llvm::GlobalVariable *image : images)
    ptx += cast<llvm::ConstantDataArray>(image->getInitializer())
               ->getAsString()
               .rtrim('\0');
}

static void initializeNativeTarget() {
  static std::once_flag initialized;
  std::call_once(initialized, [] {
    llvm::InitializeNativeTarget();
    llvm::InitializeNativeTargetAsmParser();
    llvm::InitializeNativeTargetAsmPrinter();
  });
}

llvm::Expected<std::string> Jit::generateCode(llvm::Module &code) {
  initializeNativeTarget();
  auto builder = orc::JITTargetMachineBuilder::detectHost();
  if (!builder)
    return builder.takeError();
  if (target.getKind() == Target::Kind::X86)
    builder->setCPU(target.getChip().str()).setFeatures(target.getFeatures());
  builder->setRelocationModel(llvm::Reloc::PIC_)
      .setCodeModel(llvm::CodeModel::Small)
      .setCodeGenOptLevel(llvm::CodeGenOptLevel::Default);
  // A product and a sum are fused only where the IR asks for it.
  builder->getOptions().AllowFPOpFusion = llvm::FPOpFusion::Standard;
  auto machine = builder->createTargetMachine();
  if (!machine)
    return machine.takeError();

  code.setTargetTriple((*machine)->getTargetTriple());
  code.setDataLayout((*machine)->createDataLayout());
  if (llvm::Error error = makeOptimizingTransformer(
          /*optLevel=*/2, /*sizeLevel=*/0, machine->get())(&code))
    return error;
  auto buffer = orc::SimpleCompiler(**machine)(code);
  if (!buffer)
    return buffer.takeError();
  return (*buffer)->getBuffer().str();
}

llvm::Error Jit::link() {
  initializeNativeTarget();
  if (module) {
    llvm::Error error = generateCode(*module).moveInto(object);
    module.reset();
    if (error)
      return error;
  }

  if (llvm::Error error = orc::LLJITBuilder()
                              .setPlatformSetUp(orc::setUpInactivePlatform)
                              .setLinkProcessSymbolsByDefault(false)
                              .create()
                              .moveInto(linker))
    return error;
  // The cause of a failed lookup comes here, and only its effect is returned.
  linker->getExecutionSession().setErrorReporter(
      [this](llvm::Error error) { failure = toString(std::move(error)); });
  linker->getMainJITDylib().addGenerator(
      std::make_unique<ExternalsGenerator>());
  if (llvm::Error error =
          linker->addObjectFile(llvm::MemoryBuffer::getMemBufferCopy(object)))
    return error;

  auto find = [&]<typename T>(StringRef name, T *&pointer) -> llvm::Error {
    llvm::Expected<orc::ExecutorAddr> address = linker->lookup(name);
    if (address)
      pointer = address->toPtr<T *>();
    return address.takeError();
  };
  for (StringRef name : kernelNames) {
    SuperoptKernel *kernel = nullptr;
    if (llvm::Error error = find(name, kernel))
      return error;
    kernels.push_back(kernel);
  }
  for (StringRef name : constantNames) {
    SuperoptConstant *constant = nullptr;
    if (llvm::Error error = find(name, constant))
      return error;
    constants.push_back(constant);
  }
  if (llvm::Error error = find("superopt_shapes_" + entry, functions.shapes))
    return error;
  if (llvm::Error error =
          find("superopt_workspace_" + entry, functions.workspace))
    return error;
  return find("superopt_entry_" + entry, functions.entry);
}

llvm::Expected<const SuperoptFunctions *> Jit::load() {
  if (llvm::Error error = checkHardware(target))
    return error;
  std::call_once(linked, [&] {
    std::string message = toString(link());
    if (failure.empty())
      failure = message;
  });
  if (!failure.empty())
    return createStringError("cannot generate machine code: " + failure);
  return &functions;
}
