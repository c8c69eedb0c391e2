// RUN: superopt-opt %s --superopt-lower-math=target=x86-64-v3 | FileCheck %s
// RUN: superopt-opt %s --superopt-lower-math=target=x86-64-v4 | FileCheck %s --check-prefix=V4
// RUN: superopt-opt %s --superopt-lower-math=target=x86-64 | FileCheck %s --check-prefix=SSE

// The table needs fused multiply-adds. Without them the library steps in.
// CHECK-LABEL: func @table(
// CHECK-NOT: {{math.exp|llvm.call}}
// CHECK: math.fma {{.*}} : vector<8xf32>
// CHECK-NOT: {{math.exp|llvm.call}}
// CHECK: return
// SSE-LABEL: func @table(
// SSE-COUNT-2: llvm.call @_ZGVbN4v_expf
func.func @table(%x: vector<8xf32>) -> vector<8xf32> {
  %y = math.exp %x : vector<8xf32>
  return %y : vector<8xf32>
}

// CHECK-LABEL: func @library(
// CHECK-SAME: %[[X:.*]]: vector<8xf32>
// CHECK-NEXT: %[[Y:.*]] = llvm.call @_ZGVdN8v_sinf(%[[X]])
// CHECK-NEXT: return %[[Y]]
// V4-LABEL: func @library(
// V4-NEXT: llvm.shufflevector {{.*}} [0, 1, 2, 3, 4, 5, 6, 7, 7, 7, 7, 7, 7, 7, 7, 7]
// V4-NEXT: llvm.call @_ZGVeN16v_sinf
func.func @library(%x: vector<8xf32>) -> vector<8xf32> {
  %y = math.sin %x : vector<8xf32>
  return %y : vector<8xf32>
}

// CHECK-LABEL: func @scalar(
// CHECK: llvm.call @_ZGVdN4vv_pow
// CHECK: llvm.extractelement
func.func @scalar(%x: f64, %y: f64) -> f64 {
  %z = math.powf %x, %y : f64
  return %z : f64
}

// CHECK-LABEL: func @cube(
// CHECK-SAME: %[[X:.*]]: f32
// CHECK: %[[SQUARE:.*]] = arith.mulf %[[X]], %[[X]]
// CHECK-NEXT: %[[CUBE:.*]] = arith.mulf %[[SQUARE]], %[[X]]
// CHECK-NEXT: return %[[CUBE]]
func.func @cube(%x: f32) -> f32 {
  %three = arith.constant 3 : i64
  %y = math.fpowi %x, %three : f32, i64
  return %y : f32
}

// CHECK-LABEL: func @inverse_square(
// CHECK: %[[WIDE:.*]] = arith.extf %{{.*}} : f32 to f64
// CHECK-NEXT: arith.mulf %[[WIDE]], %[[WIDE]]
// CHECK: %[[QUOTIENT:.*]] = arith.divf
// CHECK-NEXT: arith.truncf %[[QUOTIENT]] : f64 to f32
func.func @inverse_square(%x: f32) -> f32 {
  %n = arith.constant -2.0 : f32
  %y = math.powf %x, %n : f32
  return %y : f32
}

// CHECK-LABEL: func @index_power(
// CHECK-NOT: math.
// CHECK: arith.index_cast {{.*}} : i64 to index
func.func @index_power(%x: index, %n: index) -> index {
  %y = math.ipowi %x, %n : index
  return %y : index
}

// Exact ops stay, without their flags, and nothing is folded.
// CHECK-LABEL: func @exact(
// CHECK-NEXT: arith.constant 2.0
// CHECK-NEXT: math.sqrt %{{[a-z0-9_]*}} : f32
// CHECK-NEXT: arith.divf %{{[a-z0-9]*}}, %{{[a-z0-9]*}} : f32
// CHECK-NEXT: math.floor
func.func @exact(%x: f32) -> f32 {
  %two = arith.constant 2.0 : f32
  %root = math.sqrt %two fastmath<fast> : f32
  %quotient = arith.divf %x, %root fastmath<afn> : f32
  %y = math.floor %quotient : f32
  return %y : f32
}

// CHECK-LABEL: func @bf16(
// CHECK-NOT: {{extf|truncf}}
// CHECK: arith.addf {{.*}} : vector<8xf32>
// CHECK-NOT: {{extf|truncf}}
// CHECK: return
func.func @bf16(%x: vector<8xbf16>) -> vector<8xbf16> {
  %y = arith.addf %x, %x : vector<8xbf16>
  return %y : vector<8xbf16>
}

// CHECK-LABEL: func @f16(
// CHECK-NEXT: arith.truncf
// SSE-LABEL: func @f16(
// SSE-NOT: arith.truncf
// SSE: return
func.func @f16(%x: f32) -> f16 {
  %y = arith.truncf %x : f32 to f16
  return %y : f16
}

// CHECK-LABEL: gpu.module @kernels
// CHECK: math.tanh %{{.*}} fastmath<afn>
gpu.module @kernels {
  func.func @device(%x: f32) -> f32 {
    %y = math.tanh %x fastmath<afn> : f32
    return %y : f32
  }
}

// CHECK: llvm.func @_ZGVdN8v_sinf(vector<8xf32>) -> vector<8xf32>
// CHECK-SAME: other = none
