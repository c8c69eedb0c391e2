//===- DspOps.td - The instructions of an imaginary signal processor ------===//

include "mlir/IR/OpBase.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Dsp_Dialect : Dialect {
  let name = "dsp";
  let cppNamespace = "::dsp";
}

// To be in the e-graph, an op need only be pure and have no regions.
class Dsp_Op<string mnemonic>
    : Op<Dsp_Dialect, mnemonic, [Pure, SameOperandsAndResultType]>;

def Dsp_MacOp : Dsp_Op<"mac"> {
  let summary = "a * b + c, wrapping";
  let arguments = (ins AnySignlessInteger:$a, AnySignlessInteger:$b,
                       AnySignlessInteger:$c);
  let results = (outs AnySignlessInteger:$result);
  let assemblyFormat = "$a `,` $b `,` $c attr-dict `:` type($result)";
}

def Dsp_SaturateOp : Dsp_Op<"saturate"> {
  let summary = "The nearest value that a signed integer of `bits` bits holds";
  let arguments = (ins I32:$input,
      ConfinedAttr<I32Attr, [IntMinValue<1>, IntMaxValue<31>]>:$bits);
  let results = (outs I32:$result);
  let assemblyFormat = "$input `to` $bits attr-dict `:` type($result)";
}

def Dsp_LevelOp : Dsp_Op<"level"> {
  let summary = "The magnitude, cut off at 1; for NaN it is 1";
  let arguments = (ins F32:$input);
  let results = (outs F32:$result);
  let assemblyFormat = "$input attr-dict `:` type($result)";
}
