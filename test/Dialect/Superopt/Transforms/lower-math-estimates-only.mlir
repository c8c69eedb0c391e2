// RUN: superopt-opt %s --pass-pipeline='builtin.module(func.func(superopt-lower-math{target=sm_90a estimates-only}))' \
// RUN:   | FileCheck %s

// CHECK-LABEL: func @main(
// CHECK: linalg.map
// CHECK: llvm.call_intrinsic "llvm.nvvm.ex2.approx.ftz.f32"
// CHECK-NEXT: math.sin %{{.*}} fastmath<afn>
func.func @main(%x: memref<?xf32>) {
  linalg.map ins(%x : memref<?xf32>) outs(%x : memref<?xf32>)
    (%in: f32, %out: f32) {
      %e = superopt.approx "ex2.approx.ftz.f32"(%in) : f32
      %y = math.sin %e fastmath<afn> : f32
      linalg.yield %y : f32
    }
  return
}
