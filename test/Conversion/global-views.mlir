// A callee may return a view of a mutable global.
// RUN: superopt-opt %s --convert-to-rvsdg --split-input-file | FileCheck %s

memref.global "private" @state : memref<f32> = dense<1.0>
func.func private @view() -> tensor<f32>

// CHECK-LABEL: @written
// CHECK-NOT: rvsdg
// CHECK: return
func.func @written(%x: f32) -> f32 {
  %view = call @view() : () -> tensor<f32>
  %old = tensor.extract %view[] : tensor<f32>
  %m = memref.get_global @state : memref<f32>
  memref.store %x, %m[] : memref<f32>
  return %old : f32
}

// CHECK-LABEL: @local
// CHECK: rvsdg.
func.func @local(%x: f32) -> f32 {
  %view = call @view() : () -> tensor<f32>
  %old = tensor.extract %view[] : tensor<f32>
  %m = memref.alloca() : memref<f32>
  memref.store %x, %m[] : memref<f32>
  return %old : f32
}

// -----

memref.global "private" constant @table : memref<f32> = dense<1.0>
func.func private @view() -> tensor<f32>

// CHECK-LABEL: @constant
// CHECK: rvsdg.
func.func @constant(%m: memref<f32>, %x: f32) -> f32 {
  %view = call @view() : () -> tensor<f32>
  %old = tensor.extract %view[] : tensor<f32>
  memref.store %x, %m[] : memref<f32>
  return %old : f32
}
