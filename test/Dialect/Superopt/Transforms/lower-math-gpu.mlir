// RUN: superopt-opt %s --pass-pipeline='builtin.module(gpu.module(superopt-lower-math{target=sm_90a}))' \
// RUN:   | FileCheck %s

// CHECK-LABEL: func @host(
// CHECK-NEXT: math.sin
func.func @host(%x: f32) -> f32 {
  %y = math.sin %x : f32
  return %y : f32
}

gpu.module @kernels {
  // CHECK-LABEL: func @library(
  // CHECK-COUNT-2: llvm.call @__nv_sinf
  // CHECK-NOT: llvm.call
  // CHECK: return
  func.func @library(%x: vector<2xf32>) -> vector<2xf32> {
    %y = math.sin %x : vector<2xf32>
    return %y : vector<2xf32>
  }

  // LLVM's own remainder for a GPU is not exact.
  // CHECK-LABEL: func @remainder(
  // CHECK: llvm.call @__nv_fmodf
  // CHECK-NEXT: arith.truncf {{.*}} to bf16
  func.func @remainder(%x: bf16, %y: bf16) -> bf16 {
    %z = arith.remf %x, %y : bf16
    return %z : bf16
  }

  // CHECK-LABEL: func @native(
  // CHECK-NEXT: math.fma {{.*}} : bf16
  // CHECK-NEXT: arith.addf {{.*}} : bf16
  func.func @native(%x: bf16) -> bf16 {
    %y = math.fma %x, %x, %x : bf16
    %z = arith.addf %x, %y : bf16
    return %z : bf16
  }

  // CHECK: llvm.func @__nv_sinf(f32) -> f32
  // CHECK-NEXT: llvm.func @__nv_fmodf(f32, f32) -> f32
  // CHECK-NEXT: {{^  [}]}}
}
