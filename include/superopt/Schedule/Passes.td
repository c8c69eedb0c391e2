//===- Passes.td - Fusion, buffers and schedules --------------------------===//

#ifndef SUPEROPT_SCHEDULE_PASSES_TD
#define SUPEROPT_SCHEDULE_PASSES_TD

include "mlir/Pass/PassBase.td"

class TargetOption : Option<"targetName", "target", "std::string", "\"cpu\"",
                            "The machine that runs the kernels">;

class RulesOption : Option<"scheduleRules", "schedule-rules", "std::string", "",
                           "The rules that sketches may use (default: all)">;

defvar hostDialects = [
  "::mlir::affine::AffineDialect", "::mlir::arith::ArithDialect",
  "::mlir::linalg::LinalgDialect", "::mlir::memref::MemRefDialect",
  "::mlir::scf::SCFDialect", "::mlir::superopt::SuperoptDialect",
  "::mlir::tensor::TensorDialect"];

def SuperoptKeepEntry : Pass<"superopt-keep-entry", "::mlir::ModuleOp"> {
  let summary = "Makes one function the only public one";
  let description = [{
    Every public function with a body becomes an entry later. This pass narrows
    them to one, so that `symbol-dce` can remove what it does not reach.
  }];
  let options = [Option<"entry", "entry", "std::string", "",
                        "The function to keep; empty keeps all">];
}

def SuperoptCheckTarget : Pass<"superopt-check-target", "::mlir::ModuleOp"> {
  let summary = "Fails unless a target is of the kind that a pipeline serves";
  let description = [{
    It runs first, so that a wrong target is one error and costs no time.
  }];
  let options = [
    TargetOption<>,
    Option<"isGpu", "gpu", "bool", "false", "Whether it must be a GPU">
  ];
}

def SuperoptMarkRelaxed : Pass<"superopt-mark-relaxed", "::mlir::ModuleOp"> {
  let summary = "Tells schedules which functions allow real-number algebra";
  let description = [{
    Sets `superopt.relaxed` on each function whose numerics are relaxed, as are
    those of all that it calls. Only its kernels have online sketches.
  }];
  let options = [
    Option<"fp", "fp", "std::string", "", "strict or relaxed">,
    Option<"rtol", "rtol", "std::string", "", "Relative error allowed">,
    Option<"atol", "atol", "std::string", "", "Absolute error allowed">
  ];
}

def SuperoptGeneralize : Pass<"superopt-generalize", "::mlir::func::FuncOp"> {
  let summary = "Writes all work on arrays as linalg.generic";
  let description = [{
    Rewrites named `linalg` ops, `memref.copy`, splats, bitcasts and scalar ops
    on tensors, without their loops of one trip. No resulting map reads its
    outputs, and one on tensors writes a `tensor.empty`. Any other op on tensors
    gets copies of its initial values. It also expands what cannot be bufferized
    or lowered as it is: `linalg.softmax`, packing, and affine loops that carry
    tensors.

    ```mlir
    %r = arith.addf %a, %b : tensor<8xf32>
    // becomes
    %r = linalg.generic ... ins(%a, %b : ...) outs(%empty : ...) { arith.addf }
    ```
  }];
  let dependentDialects = hostDialects # [
    "::mlir::bufferization::BufferizationDialect", "::mlir::math::MathDialect"];
}

def SuperoptCheckSizes : Pass<"superopt-check-sizes", "::mlir::func::FuncOp"> {
  let summary = "Requires the dynamic sizes that must agree to agree";
  let description = [{
    Guards `linalg` ops, slices and casts, and traces each size to its origin,
    so that fusion loses no condition and each is tested once.

    ```mlir
    %equal = arith.cmpi eq, %sizeOfA, %sizeOfB : index
    superopt.require %equal else shape_mismatch
    ```
  }];
  let dependentDialects = hostDialects;
}

def SuperoptFoldViews : Pass<"superopt-fold-views", "::mlir::func::FuncOp"> {
  let summary = "Takes reshapes, slices and concatenations out of fusion's way";
  let description = [{
    Splits the loops of the ops on both sides of a reshape until one reads the
    other's result. Computes of a map only the slices that are read, applies a
    map to the pieces of a concatenation, and drops the unused results of
    reductions. It expects the output of `superopt-check-sizes`.

    ```mlir
    %flat = tensor.collapse_shape %x [[0, 1]] : tensor<4x8xf32> into tensor<32xf32>
    %r = linalg.generic ... ins(%flat : tensor<32xf32>) ...
    // becomes
    %fine = linalg.generic ... ins(%x : tensor<4x8xf32>) ...
    %r = tensor.collapse_shape %fine [[0, 1]] : ...
    ```
  }];
  let dependentDialects = hostDialects;
}

def SuperoptFuse : Pass<"superopt-fuse", "::mlir::func::FuncOp"> {
  let summary = "Inlines maps, on tensors or on memrefs through temporaries";
  let description = [{
    Inlines a map into the `linalg` ops that read it, unless that would repeat
    much work, and joins maps of one shape into one with several results. A
    matrix product takes only transposes, broadcasts and extensions. It expects
    the output of `superopt-generalize` and `superopt-check-sizes`.

    Where the memrefs that a fused map reads may overlap those that it writes,
    it tests for that at run time and then goes through a temporary.
  }];
  let options = [TargetOption<>];
  let dependentDialects = hostDialects;
}

def SuperoptCreateEntries
    : Pass<"superopt-create-entries", "::mlir::ModuleOp"> {
  let summary = "Gives each public function an entry and a shapes function";
  let description = [{
    The entry receives a memref for each shaped result, and makes its checks
    before it writes anything. The original function becomes private.

    ```mlir
    func.func @f(%x: tensor<?xf32>) -> tensor<?xf32>
    // gains
    func.func @superopt_entry_f(%x: tensor<?xf32>,
        %y: memref<?xf32, strided<[?], offset: ?>> {superopt.result = 0})
    func.func @superopt_shapes_f(%x: tensor<?xf32>) -> index
    ```
  }];
  let options = [Option<"wrappers", "wrappers", "bool", "false",
                        "Ask superopt-lower-entries for wrappers">];
  let dependentDialects = hostDialects #
      ["::mlir::bufferization::BufferizationDialect"];
}

def SuperoptBufferize : Pass<"superopt-bufferize", "::mlir::ModuleOp"> {
  let summary = "Replaces tensors with memrefs";
  let description = [{
    Runs One-Shot Bufferize, after aiming the ops that compute results at the
    caller's buffers. Tensor arguments get any strides and are never written.
  }];
  let dependentDialects = hostDialects #
      ["::mlir::bufferization::BufferizationDialect"];
}

def SuperoptUploadConstants
    : Pass<"superopt-upload-constants", "::mlir::ModuleOp"> {
  let summary = "Lets the linalg ops of an entry read constants in GPU memory";
  let description = [{
    A GPU cannot read the host's globals. The host goes on using its own.

    ```mlir
    %bias = memref.get_global @bias : memref<8xf32>
    // becomes, for linalg ops and control flow,
    %bias = superopt.device_constant @bias : memref<8xf32>
    ```
  }];
  let dependentDialects = hostDialects;
}

def SuperoptSinkAccesses
    : Pass<"superopt-sink-accesses", "::mlir::func::FuncOp"> {
  let summary = "Moves loads and stores of GPU memory into maps";
  let description = [{
    A store becomes a map of one point. So does a load, if only `linalg` ops and
    stores need its value; they take over the arithmetic on it. Accesses in a
    loop that launches nothing else stay, as each would take a launch.
  }];
  let dependentDialects = hostDialects;
}

def SuperoptFormKernels
    : Pass<"superopt-form-kernels", "::mlir::func::FuncOp"> {
  let summary = "Groups the linalg ops of an entry into superopt.kernel ops";
  let description = [{
    Reductions over the same rows share a kernel with the maps around them, and
    a product or a convolution shares one with its initial value, prologues and
    epilogues. Buffers that only one kernel uses become `memref.alloca` in it.

    On a CPU, the ops that no kernel can hold become loops. On a GPU they are
    errors, as is every access to memory from the side that does not have it.
  }];
  let options = [TargetOption<>];
  let dependentDialects = hostDialects;
}

def SuperoptPlanWorkspace
    : Pass<"superopt-plan-workspace", "::mlir::ModuleOp"> {
  let summary = "Places an entry's temporaries in the workspace";
  let description = [{
    Each allocation whose size follows from the arguments becomes a view of
    `superopt.workspace`, and `superopt_workspace_NAME` returns the total. One
    that is first used after another's `memref.dealloc` may take its place. On a
    CPU the other allocations stay on the heap, as do those with `superopt.heap`.
  }];
  let options = [TargetOption<>];
  let dependentDialects = hostDialects #
      ["::mlir::bufferization::BufferizationDialect"];
}

def SuperoptFreeBuffers : Pass<"superopt-free-buffers", "::mlir::ModuleOp"> {
  let summary = "Frees each buffer after its last use";
  let description = [{
    It marks with `superopt.heap` the allocations that the workspace cannot
    hold. Where control flow hands those on, it tracks their owners at run time,
    unless they have `bufferization.manual_deallocation`, which
    `superopt-bufferize` puts on the program's own.
  }];
  let options = [TargetOption<>];
  let dependentDialects = hostDialects # [
    "::mlir::bufferization::BufferizationDialect", "::mlir::func::FuncDialect"];
}

def SuperoptChooseSchedules
    : Pass<"superopt-choose-schedules", "::mlir::ModuleOp"> {
  let summary = "Completes the schedule of each kernel";
  let description = [{
    A decision that a kernel already has is kept. The rest come from `sketch`,
    and then from a heuristic.

    ```mlir
    superopt.kernel schedule<map, threads = 64> {...}
    // becomes
    superopt.kernel schedule<map, threads = 64, unroll = 1, width = 4> {...}
    ```
  }];
  let options = [
    TargetOption<>,
    Option<"sketch", "sketch", "std::string", "",
           "A sketch and decisions to force, such as map{threads=256,width=4}">,
    RulesOption<>
  ];
}

def SuperoptPrintSchedules
    : Pass<"superopt-print-schedules", "::mlir::ModuleOp"> {
  let summary = "Prints the design space of each kernel";
  let description = [{
    The sketches, their steps, the candidates for each decision and what the
    heuristic picks go to the standard output, as comments.
  }];
  let options = [
    TargetOption<>,
    RulesOption<>,
    Option<"samples", "samples", "unsigned", "0",
           "How many random schedules to print for each sketch">,
    Option<"seed", "seed", "unsigned", "0", "The seed of the samples">
  ];
}

def SuperoptApplySchedules
    : Pass<"superopt-apply-schedules", "::mlir::ModuleOp"> {
  let summary = "Replaces each kernel with the code that its schedule says";
  let description = [{
    On a CPU that is vector loops in a `superopt.parallel_for`, and on a GPU a
    `gpu.launch_func`. Where strides or alignment are known only at run time,
    the host chooses between a contiguous variant and a strided one.
  }];
  let options = [TargetOption<>];
  let dependentDialects = hostDialects # [
    "::mlir::gpu::GPUDialect", "::mlir::LLVM::LLVMDialect",
    "::mlir::NVVM::NVVMDialect",
    "::mlir::vector::VectorDialect"];
}

#endif // SUPEROPT_SCHEDULE_PASSES_TD
