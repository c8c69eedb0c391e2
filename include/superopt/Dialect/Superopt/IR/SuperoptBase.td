//===- SuperoptBase.td - The superopt dialect -----------------------------===//

#ifndef SUPEROPT_DIALECT_SUPEROPT_IR_SUPEROPTBASE_TD
#define SUPEROPT_DIALECT_SUPEROPT_IR_SUPEROPTBASE_TD

include "mlir/IR/OpBase.td"

def Superopt_Dialect : Dialect {
  let name = "superopt";
  let cppNamespace = "::mlir::superopt";
  let summary = "Candidates, approximate instructions, kernels and schedules";
  let description = [{
    `superopt.candidates` and `superopt.approx` belong to the optimizer: they
    hold the forms of a result from extraction until selection, and its hardware
    estimates until they are lowered. The other ops belong to the back end, and
    are gone at the end of `--superopt-to-llvm` and `--superopt-to-nvvm`.

    A user writes two attributes: `superopt.numerics` on a function says how
    accurate it must be, and `superopt.range` on an argument what its values
    are. The optimizer answers with `superopt.accuracy` on the function.
  }];
  let useDefaultAttributePrinterParser = 1;
}

class Superopt_Op<string mnemonic, list<Trait> traits = []>
    : Op<Superopt_Dialect, mnemonic, traits>;

#endif // SUPEROPT_DIALECT_SUPEROPT_IR_SUPEROPTBASE_TD
