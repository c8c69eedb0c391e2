//===- SuperoptOps.td - The superopt dialect ------------------------------===//

#ifndef SUPEROPT_DIALECT_SUPEROPT_IR_SUPEROPTOPS_TD
#define SUPEROPT_DIALECT_SUPEROPT_IR_SUPEROPTOPS_TD

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/EnumAttr.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"
include "superopt/Dialect/Superopt/IR/SuperoptBase.td"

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

//===----------------------------------------------------------------------===//
// The back end
//===----------------------------------------------------------------------===//

def Superopt_ScheduleAttr : AttrDef<Superopt_Dialect, "Schedule"> {
  let mnemonic = "schedule";
  let summary = "How a kernel is mapped to a machine";
  let description = [{
    A sketch names an emitter, and the decisions are its parameters: positive
    integers. A kernel, a target and a schedule determine the code.

    ```mlir
    #superopt.schedule<map, threads = 256, unroll = 1, width = 4>
    ```
  }];
  let parameters = (ins "StringAttr":$sketch, "DictionaryAttr":$decisions);
  let extraClassDeclaration = [{
    /// The value of a decision, or 0 if it is not made.
    int64_t getDecision(StringRef name) const;
  }];
  let hasCustomAssemblyFormat = 1;
  let genVerifyDecl = 1;
}

// The values are those of SuperoptStatus.
def Superopt_Status : I32EnumAttr<"Status", "a reason for failure", [
    I32EnumAttrCase<"ShapeMismatch", 1, "shape_mismatch">,
    I32EnumAttrCase<"LayoutMismatch", 2, "layout_mismatch">,
    I32EnumAttrCase<"WorkspaceTooSmall", 3, "workspace_too_small">,
    I32EnumAttrCase<"DeviceError", 4, "device_error">]> {
  let cppNamespace = "::mlir::superopt";
}

def Superopt_KernelOp : Superopt_Op<"kernel",
    [NoRegionArguments, NoTerminator, RecursiveMemoryEffects, SingleBlock]> {
  let summary = "Work that runs as one launch or one parallel loop";
  let description = [{
    Holds `linalg` ops on memrefs, and means what they mean.
    `superopt-form-kernels` creates this op, `superopt-choose-schedules`
    completes its schedule, and `superopt-apply-schedules` replaces it.

    ```mlir
    superopt.kernel schedule<map, threads = 256, unroll = 1, width = 4> {
      linalg.generic ... ins(%x : memref<?xf32>) outs(%y : memref<?xf32>) ...
    }
    ```
  }];
  let arguments = (ins OptionalAttr<Superopt_ScheduleAttr>:$schedule);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = [{
    (`schedule` `` $schedule^)? attr-dict-with-keyword $region
  }];
  let hasVerifier = 1;
}

def Superopt_ParallelForOp : Superopt_Op<"parallel_for",
    [NoTerminator, RecursiveMemoryEffects, SingleBlock]> {
  let summary = "Splits a range among the threads of the context's pool";
  let description = [{
    Runs the region on disjoint parts that cover [0, `count`) and begin at
    multiples of `grain`. `superopt-apply-schedules` creates this op, and
    `superopt-lower-runtime` makes it a call of `superoptParallelFor`.

    ```mlir
    superopt.parallel_for %count grain 4096 {
    ^bb0(%begin: i64, %end: i64):
      ...
    }
    ```
  }];
  let arguments = (ins I64:$count, ConfinedAttr<I64Attr, [IntPositive]>:$grain);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = "$count `grain` $grain attr-dict-with-keyword $region";
  let hasVerifier = 1;
}

def Superopt_RequireOp : Superopt_Op<"require", [MemoryEffects<[MemWrite]>]> {
  let summary = "Ends an entry with a status unless a condition holds";
  let description = [{
    In a function that an entry calls, the failure is handed up to the entry.
    `superopt-convert-to-llvm` replaces this op with a branch.

    ```mlir
    superopt.require %equal else shape_mismatch
    ```
  }];
  let arguments = (ins I1:$condition, Superopt_Status:$status);
  let assemblyFormat = "$condition `else` $status attr-dict";
}

def Superopt_WorkspaceOp : Superopt_Op<"workspace", [Pure]> {
  let summary = "The scratch space of an entry's context";
  let description = [{
    `superopt-plan-workspace` creates this op, and `superopt-lower-entries`
    replaces it.

    ```mlir
    %scratch = superopt.workspace : memref<?xi8>
    ```
  }];
  let results = (outs MemRefRankOf<[I8], [1]>:$result);
  let assemblyFormat = "attr-dict `:` type($result)";
}

#endif // SUPEROPT_DIALECT_SUPEROPT_IR_SUPEROPTOPS_TD
