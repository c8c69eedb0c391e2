// RUN: superopt-opt %s --superopt-bufferize --superopt-free-buffers | FileCheck %s

// CHECK-LABEL: @tensor
// CHECK: %[[BUFFER:.*]] = memref.alloc
// CHECK: memref.load
// CHECK-NEXT: memref.dealloc %[[BUFFER]]
func.func @tensor(%n: index, %k: f32, %i: index) -> f32 {
  %e = tensor.empty(%n) : tensor<?xf32>
  %f = linalg.fill ins(%k : f32) outs(%e : tensor<?xf32>) -> tensor<?xf32>
  %r = tensor.extract %f[%i] : tensor<?xf32>
  return %r : f32
}

// CHECK-LABEL: @own
// CHECK-NOT: memref.dealloc
func.func @own(%n: index) -> memref<?xf32> {
  %m = memref.alloc(%n) : memref<?xf32>
  return %m : memref<?xf32>
}
