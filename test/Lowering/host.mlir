// RUN: superopt-opt %s --superopt-to-llvm="target=x86-64-v4 optimize=false wrappers=false" > %t.mlir
// RUN: FileCheck %s < %t.mlir
// RUN: mlir-translate %t.mlir --mlir-to-llvmir | llc -O3 -mtriple=x86_64 \
// RUN:   | FileCheck %s --check-prefix=X86 --implicit-check-not=vfmadd --implicit-check-not=malloc

// CHECK: llvm.func @superopt_entry_main(%arg0: !llvm.ptr, %arg1: !llvm.ptr, %arg2: !llvm.ptr) -> i32
// CHECK-SAME: target_cpu = "x86-64-v4"
// CHECK: llvm.call @superoptParallelFor(%arg0,
// CHECK: llvm.func @superopt_workspace_main(%arg0: !llvm.ptr) -> i64
// CHECK: llvm.func @superopt_shapes_main(%arg0: !llvm.ptr, %arg1: !llvm.ptr) -> i32
// CHECK: llvm.func internal @superopt_body

// X86: vmulps %zmm
// X86: vaddps %zmm
// X86: vmovups {{.*}} {%k{{[0-9]}}}
func.func @main(%x: tensor<?xf32>, %y: tensor<?xf32>) -> tensor<?xf32> {
  %p = arith.mulf %x, %y : tensor<?xf32>
  %s = arith.addf %p, %x : tensor<?xf32>
  return %s : tensor<?xf32>
}
