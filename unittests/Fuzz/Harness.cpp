//===- Harness.cpp - What the harnesses share -----------------------------===//

#include "Harness.h"

#include "superopt/Pipelines/Pipelines.h"

#include "mlir/Parser/Parser.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"

using namespace mlir;
using namespace mlir::superopt;

ArrayRef<fuzz::Harness> fuzz::getHarnesses() {
  static constexpr Harness harnesses[] = {
      {"costs", readCosts},     {"egraph", readEGraph},
      {"npy", readArray},       {"rules", readRules},
      {"rewrites", applyRules}, {"schedule", applySchedule}};
  return harnesses;
}

void fuzz::require(bool holds, const Twine &claim) {
  if (!holds)
    llvm::report_fatal_error("this does not hold: " + claim);
}

MLIRContext *fuzz::getContext() {
  static MLIRContext *context = [] {
    DialectRegistry registry;
    registerDialects(registry);
    auto *made = new MLIRContext(registry, MLIRContext::Threading::DISABLED);
    made->loadAllAvailableDialects();
    made->printOpOnDiagnostic(false);
    return made;
  }();
  return context;
}

std::optional<std::string>
fuzz::getError(function_ref<LogicalResult()> action) {
  std::string error;
  ScopedDiagnosticHandler handler(getContext(), [&](Diagnostic &diagnostic) {
    if (diagnostic.getSeverity() == DiagnosticSeverity::Error && error.empty())
      llvm::raw_string_ostream(error)
          << diagnostic.getLocation() << ": " << diagnostic;
  });
  if (succeeded(action()))
    return std::nullopt;
  require(!error.empty(), "a failure has a message");
  return error;
}

std::string fuzz::getPath(const Twine &name) {
  return (SUPEROPT_FUZZ_DIR "/" + name).str();
}

OwningOpRef<ModuleOp> fuzz::loadModule(const Twine &name) {
  auto module = parseSourceFile<ModuleOp>(getPath(name), getContext());
  require(bool(module), name + " is valid");
  return module;
}

std::string fuzz::writeToFile(StringRef contents) {
  static const std::string path = [] {
    SmallString<128> made;
    require(!llvm::sys::fs::createTemporaryFile("superopt-fuzz", "", made),
            "a temporary file can be made");
    return std::string(made);
  }();
  static const llvm::FileRemover remover(path);
  std::error_code error;
  llvm::raw_fd_ostream os(path, error);
  require(!error, path + " can be written");
  os << contents;
  return path;
}
