// Bufferization gives a `to_tensor` its buffer's memory, so its readers must
// stay before a write. The optimizer leaves such a function, and the back end
// copies the tensor.
// RUN: superopt-opt %s --convert-to-rvsdg | FileCheck %s
// RUN: superopt-opt %s --superopt-generalize | FileCheck %s --check-prefix=COPY

// CHECK-LABEL: @needed_after_a_write
// CHECK-NOT: rvsdg
// COPY-LABEL: @needed_after_a_write
// COPY: bufferization.alloc_tensor() copy
func.func @needed_after_a_write(%m: memref<f32>, %other: memref<f32>, %x: f32) -> f32 {
  %view = bufferization.to_tensor %m restrict : memref<f32> to tensor<f32>
  %old = tensor.extract %view[] : tensor<f32>
  memref.store %x, %other[] : memref<f32>
  return %old : f32
}

// CHECK-LABEL: @leaves_its_branch
// CHECK-NOT: rvsdg
// COPY-LABEL: @leaves_its_branch
// COPY: bufferization.alloc_tensor() copy
func.func @leaves_its_branch(%m: memref<f32>, %t: tensor<f32>, %c: i1, %x: f32) -> f32 {
  %either = scf.if %c -> tensor<f32> {
    %view = bufferization.to_tensor %m restrict : memref<f32> to tensor<f32>
    scf.yield %view : tensor<f32>
  } else {
    scf.yield %t : tensor<f32>
  }
  %old = tensor.extract %either[] : tensor<f32>
  memref.store %x, %m[] : memref<f32>
  return %old : f32
}

// CHECK-LABEL: @written_last
// CHECK: rvsdg.lambda
// COPY-LABEL: @written_last
// COPY-NOT: alloc_tensor
func.func @written_last(%m: memref<4xf32>) {
  %view = bufferization.to_tensor %m restrict writable : memref<4xf32> to tensor<4xf32>
  %negated = arith.negf %view : tensor<4xf32>
  bufferization.materialize_in_destination %negated in writable %m : (tensor<4xf32>, memref<4xf32>) -> ()
  return
}

// CHECK-LABEL: @others_are_written
// CHECK: rvsdg.lambda
// COPY-LABEL: @others_are_written
// COPY-NOT: alloc_tensor
func.func @others_are_written(%m: memref<f32>, %out: memref<f32>, %x: f32) -> tensor<f32> {
  %view = bufferization.to_tensor %m restrict : memref<f32> to tensor<f32>
  %local = memref.alloca() : memref<f32>
  memref.store %x, %local[] : memref<f32>
  bufferization.materialize_in_destination %view in restrict writable %out : (tensor<f32>, memref<f32>) -> ()
  return %view : tensor<f32>
}
