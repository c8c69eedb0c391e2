//===- DeviceOps.td - What host code asks of a GPU ------------------------===//
//
// `superopt-lower-runtime` makes each of these ops a call of the runtime.
//
//===----------------------------------------------------------------------===//

#ifndef SUPEROPT_DIALECT_SUPEROPT_IR_DEVICEOPS_TD
#define SUPEROPT_DIALECT_SUPEROPT_IR_DEVICEOPS_TD

include "mlir/Dialect/LLVMIR/LLVMOpBase.td"
include "mlir/IR/EnumAttr.td"
include "mlir/Interfaces/SideEffectInterfaces.td"
include "superopt/Dialect/Superopt/IR/SuperoptBase.td"

def Superopt_MultiprocessorsOp : Superopt_Op<"multiprocessors",
    [NoMemoryEffect]> {
  let summary = "The number of multiprocessors of the current GPU";
  let description = [{
    It sizes the grid of a persistent kernel.

    ```mlir
    %units = superopt.multiprocessors : i64
    ```
  }];
  let results = (outs I64:$result);
  let assemblyFormat = "attr-dict `:` type($result)";
}

def Superopt_DeviceConstantOp : Superopt_Op<"device_constant",
    [NoMemoryEffect]> {
  let summary = "The GPU's copy of a constant `memref.global`";
  let description = [{
    The copy is made at the first call, and lasts as long as the program.
    `superopt-upload-constants` creates this op.

    ```mlir
    %weights = superopt.device_constant @weights : memref<64x64xf16>
    ```
  }];
  let arguments = (ins FlatSymbolRefAttr:$name);
  let results = (outs AnyStaticShapeMemRef:$result);
  let assemblyFormat = "$name attr-dict `:` type($result)";
}

def Superopt_TensorMapOp : Superopt_Op<"tensor_map",
    [AttrSizedOperandSegments]> {
  let summary = "Describes an array to the tensor memory accelerator";
  let description = [{
    Dimensions go from the innermost, which is contiguous and so has no stride.
    Strides count elements. A copy moves one `box`, whose rows are swizzled in
    shared memory within `swizzle` bytes, or not if that is 0. What lies outside
    the array is read as zero and never written.

    The result points to the description on the host's stack. A launch passes it
    by value, to a parameter that is `llvm.byval`.

    ```mlir
    %map = superopt.tensor_map %data of f16 sizes [%k, %m] strides [%row]
        box [64, 128] swizzle 128 : !llvm.ptr<1>
    ```
  }];
  let arguments = (ins LLVM_AnyPointer:$data, TypeAttr:$element,
                       Variadic<I64>:$sizes, Variadic<I64>:$strides,
                       DenseI32ArrayAttr:$box, I32Attr:$swizzle);
  let results = (outs Res<LLVM_PointerInAddressSpace<0>, "", [MemAlloc]>:$map);
  let assemblyFormat = [{
    $data `of` $element `sizes` ` ` `[` $sizes `]` `strides` ` ` `[` $strides `]`
    `box` $box `swizzle` $swizzle attr-dict `:` qualified(type($data))
  }];
  let hasVerifier = 1;
}

// The values are those of Runtime.h.
def Superopt_Activation : I32EnumAttr<"Activation", "a last function", [
    I32EnumAttrCase<"None", 0, "identity">,
    I32EnumAttrCase<"Relu", 1, "relu">,
    I32EnumAttrCase<"Gelu", 2, "gelu">]> {
  let cppNamespace = "::mlir::superopt";
}

def Superopt_CublasOp : Superopt_Op<"cublas",
    [AttrSizedOperandSegments, MemoryEffects<[MemRead, MemWrite]>]> {
  let summary = "Tries to enqueue a matrix product through cuBLASLt";
  let description = [{
    Calls `superoptTryCublas`, and says whether the product is enqueued.
    `sizes` counts the batches, rows, columns and terms.
    Each matrix is an address and its strides along the batch, down and across.

    ```mlir
    %done = superopt.cublas sizes [%one, %m, %n, %k]
        lhs [%a, %zero, %k, %one] rhs [%b, %zero, %n, %one]
        out [%c, %zero, %n, %one] bias %row workspace %scratch, %bytes
        f16 to f32 then relu algorithm 1
    ```
  }];
  let arguments = (ins Variadic<I64>:$sizes, Variadic<I64>:$lhs,
                       Variadic<I64>:$rhs, Variadic<I64>:$out,
                       Optional<I64>:$bias, I64:$workspace, I64:$workspaceBytes,
                       TypeAttr:$factorType, TypeAttr:$outType,
                       UnitAttr:$accumulates, Superopt_Activation:$activation,
                       I64Attr:$algorithm);
  let results = (outs I1:$done);
  let assemblyFormat = [{
    `sizes` ` ` `[` $sizes `]` `lhs` ` ` `[` $lhs `]`
    `rhs` ` ` `[` $rhs `]` `out` ` ` `[` $out `]` (`accumulates` $accumulates^)?
    (`bias` $bias^)? `workspace` $workspace `,` $workspaceBytes
    $factorType `to` $outType `then` $activation `algorithm` $algorithm
    attr-dict
  }];
  let hasVerifier = 1;
}

#endif // SUPEROPT_DIALECT_SUPEROPT_IR_DEVICEOPS_TD
