//===- SuperoptOps.td - The superopt dialect ------------------------------===//

#ifndef SUPEROPT_DIALECT_SUPEROPT_IR_SUPEROPTOPS_TD
#define SUPEROPT_DIALECT_SUPEROPT_IR_SUPEROPTOPS_TD

include "mlir/IR/OpBase.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Superopt_Dialect : Dialect {
  let name = "superopt";
  let cppNamespace = "::mlir::superopt";
  let summary = "Candidates, approximate instructions, kernels and schedules";
}

class Superopt_Op<string mnemonic, list<Trait> traits = []>
    : Op<Superopt_Dialect, mnemonic, traits>;

def Superopt_CandidatesOp : Superopt_Op<"candidates",
    [Pure, Elementwise, SameOperandsAndResultType]> {
  let summary = "A choice among forms of one result";
  let description = [{
    The forms are ordinary pure values that share their inputs and whatever
    else they have in common. `source` is the form that the user wrote, against
    which the others are judged. `strict` is always admissible. Each of
    `relaxed` must be validated: against `rtol` and `atol` if there is either,
    else against the rule of `fp=relaxed`. `assumed` names the unverified rules
    that the forms may rest on.

    `eqsat-extract` creates this op, `superopt-approximate` adds forms to it,
    and `superopt-select` replaces it with one.

    ```mlir
    %r = superopt.candidates source %0 strict %1 relaxed [%2, %3]
        rtol 1.0e-06 : f32
    ```
  }];
  let arguments = (ins AnyType:$source, AnyType:$strict,
                       Variadic<AnyType>:$relaxed,
                       OptionalAttr<F64Attr>:$rtol,
                       OptionalAttr<F64Attr>:$atol,
                       OptionalAttr<StrArrayAttr>:$assumed);
  let results = (outs AnyType:$result);
  let assemblyFormat = [{
    `source` $source `strict` $strict `relaxed` ` ` `[` $relaxed `]`
    (`rtol` $rtol^)? (`atol` $atol^)? (`assumed` $assumed^)? attr-dict
    `:` type($result)
  }];
}

def Superopt_ApproxOp : Superopt_Op<"approx",
    [Pure, SameOperandsAndResultType] # ElementwiseMappable.traits> {
  let summary = "A hardware estimate of a function";
  let description = [{
    Names one of the target's approximate instructions. It is pure and
    elementwise until `superopt-lower-math` turns it into an intrinsic.

    ```mlir
    %e = superopt.approx "ex2.approx.ftz.f32"(%x) : f32
    ```
  }];
  let arguments = (ins StrAttr:$instruction, Variadic<FloatLike>:$inputs);
  let results = (outs FloatLike:$result);
  let assemblyFormat = [{
    $instruction `` `(` $inputs `)` attr-dict `:` type($result)
  }];
}

#endif // SUPEROPT_DIALECT_SUPEROPT_IR_SUPEROPTOPS_TD
