//===- Passes.td - Lowering to LLVM and NVVM ------------------------------===//

#ifndef SUPEROPT_LOWERING_PASSES_TD
#define SUPEROPT_LOWERING_PASSES_TD

include "mlir/Pass/PassBase.td"

defvar loweringDialects = [
  "::mlir::affine::AffineDialect", "::mlir::arith::ArithDialect",
  "::mlir::cf::ControlFlowDialect", "::mlir::func::FuncDialect",
  "::mlir::LLVM::LLVMDialect", "::mlir::memref::MemRefDialect",
  "::mlir::scf::SCFDialect", "::mlir::ub::UBDialect",
  "::mlir::vector::VectorDialect"];

def SuperoptConvertToNVVM
    : Pass<"superopt-convert-to-nvvm", "::mlir::gpu::GPUModuleOp"> {
  let summary = "Converts a GPU module to the LLVM and NVVM dialects";
  let description = [{
    Applies the upstream conversions without folding, and without the libdevice
    calls that they would use for ops that have an exact instruction. It expects
    the output of `superopt-lower-math`.
  }];
  let dependentDialects = loweringDialects # ["::mlir::NVVM::NVVMDialect"];
}

def SuperoptSerializeKernels
    : Pass<"superopt-serialize-kernels", "::mlir::ModuleOp"> {
  let summary = "Compiles each GPU module to a gpu.binary";
  let description = [{
    PTX needs no CUDA Toolkit unless a kernel calls libdevice. A cubin needs
    `ptxas`.
  }];
  let options = [
    Option<"targetName", "target", "std::string", "\"sm_80\"", "The GPU">,
    Option<"format", "format", "std::string", "\"isa\"",
           "PTX (isa) or a cubin (bin)">
  ];
  let dependentDialects = [
    "::mlir::gpu::GPUDialect", "::mlir::NVVM::NVVMDialect"];
}

def SuperoptLowerEntries : Pass<"superopt-lower-entries", "::mlir::ModuleOp"> {
  let summary = "Gives entries and their companions their C signatures";
  let description = [{
    Builds each memref from its `SuperoptBuffer`, and requires the sizes and
    strides that its type fixes. An entry with `superopt.wrapper = "f"` also gets
    a function `@f` with the source's signature, which allocates the results and
    the workspace. With `superopt.offsets` too, `@f` calls a private copy of the
    entry, which takes each buffer's offset after its strides.

    ```mlir
    func.func @superopt_entry_f(%x: memref<?xf32>) attributes {superopt.entry}
    // becomes
    func.func @superopt_entry_f(%context: !llvm.ptr, %arguments: !llvm.ptr,
                                %results: !llvm.ptr) -> i32
    ```
  }];
  let dependentDialects = loweringDialects #
      ["::mlir::superopt::SuperoptDialect"];
}

def SuperoptLowerRuntime : Pass<"superopt-lower-runtime", "::mlir::ModuleOp"> {
  let summary = "Turns parallel loops and launches into calls of the runtime";
  let description = [{
    `superopt.parallel_for` becomes a function and a call of
    `superoptParallelFor`, and `gpu.launch_func` a call of `superoptLaunch`.
    Likewise for `superopt.tensor_map`, `superopt.multiprocessors` and
    `superopt.cublas`. They need the context, so it expects the output of
    `superopt-lower-entries`.
  }];
  let dependentDialects = loweringDialects #
      ["::mlir::superopt::SuperoptDialect"];
}

def SuperoptConvertToLLVM
    : Pass<"superopt-convert-to-llvm", "::mlir::ModuleOp"> {
  let summary = "Converts host code to the LLVM dialect";
  let description = [{
    Applies the upstream conversions without folding, turns `superopt.require`
    into branches, and marks each function with the target's processor. An op
    that nothing converts is an error.
  }];
  let options = [
    Option<"targetName", "target", "std::string", "\"cpu\"", "The host">
  ];
  let dependentDialects = loweringDialects;
}

#endif // SUPEROPT_LOWERING_PASSES_TD
