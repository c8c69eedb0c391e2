//===- superopt-lsp-server.cpp - A language server for the dialects -------===//

#include "superopt/Registration.h"

#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/Tools/mlir-lsp-server/MlirLspServerMain.h"

int main(int argc, char **argv) {
  mlir::DialectRegistry registry;
  mlir::registerAllDialects(registry);
  mlir::registerAllExtensions(registry);
  mlir::superopt::registerDialects(registry);
  return failed(mlir::MlirLspServerMain(argc, argv, registry));
}
