//===- Passes.td - Dialect/Superopt/Transforms passes ---------------------===//

#ifndef SUPEROPT_DIALECT_SUPEROPT_TRANSFORMS_PASSES_TD
#define SUPEROPT_DIALECT_SUPEROPT_TRANSFORMS_PASSES_TD

include "mlir/Pass/PassBase.td"

def CheckLimitsPass : Pass<"superopt-check-limits"> {
  let summary = "Refuse a program that is too deep or too large to compile";
  let description = [{
    Fails at the first region that is nested more than 1024 deep in its
    function, and at the first value whose type has more than 64 dimensions or
    static sizes that multiply to more than 2^56. It changes nothing.

    ```mlir
    // error: the sizes of 'tensor<4294967296x4294967296xf32>' multiply to ...
    %t = tensor.empty() : tensor<4294967296x4294967296xf32>
    ```
  }];
}

def LowerMathPass : Pass<"superopt-lower-math"> {
  let summary = "Lower math ops and hardware estimates for a target";
  let description = [{
    Replaces each `math` op and `arith.remf` on scalars and 1-D vectors with an
    implementation from the table, or else with a call to the target's library:
    glibc's libmvec on x86 and libdevice on a GPU. Only those remain that LLVM
    compiles exactly, such as `math.fma` and `math.floor`. `superopt.approx`
    becomes an intrinsic, and fast-math flags are dropped, since they would let
    LLVM change code that has been validated. On x86, f16 and bf16 arithmetic
    becomes f32 arithmetic and conversions that need no run-time library.

    On x86, a call that only one side of an `arith.select` needs goes under an
    `scf.if`, which asks whether any lane takes that side. `arith.remf` becomes
    an fma, and calls `fmod` only where the quotient is too large for that.

    The pass skips nested `gpu.module`s, which have a target of their own.

    ```mlir
    %y = math.sin %x : vector<8xf32>
    ```

    becomes, for `target=x86-64-v3`,

    ```mlir
    %y = llvm.call @_ZGVdN8v_sinf(%x) : (vector<8xf32>) -> vector<8xf32>
    ```
  }];
  let options = [
    Option<"targetName", "target", "std::string", [{"cpu"}],
           "The machine that will run the code">,
    Option<"estimatesOnly", "estimates-only", "bool", "false",
           "Lower superopt.approx and nothing else">,
  ];
  let dependentDialects = [
    "arith::ArithDialect", "LLVM::LLVMDialect", "math::MathDialect",
    "scf::SCFDialect", "superopt::SuperoptDialect", "vector::VectorDialect",
  ];
}

#endif // SUPEROPT_DIALECT_SUPEROPT_TRANSFORMS_PASSES_TD
