//===- Plugin.cpp - superopt as a plugin of the stock mlir-opt ------------===//

#include "superopt/Registration.h"

#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "mlir/Tools/Plugins/PassPlugin.h"

using namespace mlir;

extern "C" DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
  return {
      MLIR_PLUGIN_API_VERSION, "Superopt", SUPEROPT_VERSION,
      [](DialectRegistry *registry) { superopt::registerDialects(*registry); }};
}

extern "C" PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "Superopt", SUPEROPT_VERSION,
          superopt::registerPasses};
}
