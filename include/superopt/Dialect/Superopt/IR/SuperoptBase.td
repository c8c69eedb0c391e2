//===- SuperoptBase.td - The superopt dialect -----------------------------===//

#ifndef SUPEROPT_DIALECT_SUPEROPT_IR_SUPEROPTBASE_TD
#define SUPEROPT_DIALECT_SUPEROPT_IR_SUPEROPTBASE_TD

include "mlir/IR/OpBase.td"

def Superopt_Dialect : Dialect {
  let name = "superopt";
  let cppNamespace = "::mlir::superopt";
  let summary = "Candidates, approximate instructions, kernels and schedules";
  let useDefaultAttributePrinterParser = 1;
}

class Superopt_Op<string mnemonic, list<Trait> traits = []>
    : Op<Superopt_Dialect, mnemonic, traits>;

#endif // SUPEROPT_DIALECT_SUPEROPT_IR_SUPEROPTBASE_TD
