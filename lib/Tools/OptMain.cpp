//===- OptMain.cpp - superopt-opt -----------------------------------------===//

#include "superopt/Registration.h"
#include "superopt/Tools/Tools.h"

#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Target/LLVMIR/Dialect/All.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "llvm/Support/PrettyStackTrace.h"

using namespace mlir;

int superoptOptMain(int argc, char **argv) {
  llvm::setBugReportMsg("superopt crashed. Please report it to the project, "
                        "with the input and this backtrace.\n");
  DialectRegistry registry;
  registerAllDialects(registry);
  registerAllExtensions(registry);
  registerAllGPUToLLVMIRTranslations(registry);
  superopt::registerDialects(registry);
  registerAllPasses();
  superopt::registerPasses();
  return asMainReturnCode(
      MlirOptMain(argc, argv, "The superopt optimizer driver\n", registry));
}
