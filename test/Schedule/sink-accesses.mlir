// RUN: superopt-opt %s --superopt-generalize --superopt-sink-accesses | FileCheck %s

// CHECK-LABEL: @scale
// CHECK: %[[COPY:.*]] = memref.alloc() : memref<f32>
// CHECK: %[[ELEMENT:.*]] = memref.subview %arg0[%arg1] [1] [1]
// CHECK: linalg.generic {{.*}} ins(%[[ELEMENT]] : {{.*}}) outs(%[[COPY]] :
// CHECK: linalg.generic {{.*}} ins(%[[COPY]] : memref<f32>) outs(%arg0 :
// CHECK-NEXT: ^bb0(%[[LOADED:[a-z_0-9]*]]: f32,
// CHECK-NEXT: %[[ROOT:.*]] = math.sqrt %[[LOADED]]
// CHECK-NEXT: linalg.yield %[[ROOT]]
func.func @scale(%x: memref<8xf32>, %i: index) attributes {superopt.entry} {
  %e = memref.load %x[%i] : memref<8xf32>
  %root = math.sqrt %e : f32
  linalg.fill ins(%root : f32) outs(%x : memref<8xf32>)
  return
}

// CHECK-LABEL: @store
// CHECK-NEXT: linalg.generic {{.*}} outs(%arg0 :
// CHECK: linalg.yield %arg1
func.func @store(%x: memref<f32>, %k: f32) attributes {superopt.entry} {
  memref.store %k, %x[] : memref<f32>
  return
}

// CHECK-LABEL: @host_needs_it
// CHECK-NEXT: memref.load
func.func @host_needs_it(%x: memref<f32>) -> f32 attributes {superopt.entry} {
  %e = memref.load %x[] : memref<f32>
  linalg.fill ins(%e : f32) outs(%x : memref<f32>)
  return %e : f32
}
