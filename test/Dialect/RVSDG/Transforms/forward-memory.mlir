// RUN: superopt-opt %s --allow-unregistered-dialect --convert-to-rvsdg --rvsdg-forward-memory \
// RUN:   --convert-rvsdg-to-scf | FileCheck %s

// A fresh buffer, and another constant position, do not get in the way.
// CHECK-LABEL: @forwarded
// CHECK-NOT: load
// CHECK: return %arg1
func.func @forwarded(%m: memref<4xi32>, %a: i32, %b: i32) -> i32 {
  %c1 = arith.constant 1 : index
  %fresh = memref.alloca() : memref<i32>
  affine.store %a, %m[0] : memref<4xi32>
  memref.store %b, %fresh[] : memref<i32>
  memref.store %b, %m[%c1] : memref<4xi32>
  %0 = affine.load %m[0] : memref<4xi32>
  return %0 : i32
}

// CHECK-LABEL: @into_regions
// CHECK:     %[[V:.*]] = memref.load
// CHECK:     scf.for
// CHECK-NOT:   memref.load
// CHECK:       memref.store %[[V]]
func.func @into_regions(%m: memref<i32>, %n: index) -> i32 {
  %fresh = memref.alloc() : memref<i32>
  %0 = memref.load %m[] : memref<i32>
  scf.for %i = %n to %n step %n {
    %1 = memref.load %m[] : memref<i32>
    memref.store %1, %fresh[] : memref<i32>
  }
  return %0 : i32
}

// CHECK-LABEL: @clobbered
// CHECK-COUNT-7: memref.load
func.func @clobbered(%m: memref<?xi32>, %other: memref<?xi32>, %i: index, %j: index, %p: i1, %a: i32) {
  %0 = memref.load %m[%i] : memref<?xi32>
  memref.store %a, %other[%i] : memref<?xi32>
  %1 = memref.load %m[%i] : memref<?xi32>
  memref.store %a, %m[%j] : memref<?xi32>
  %2 = memref.load %m[%i] : memref<?xi32>
  "unknown.op"() : () -> ()
  %3 = memref.load %m[%i] : memref<?xi32>
  scf.if %p {
    memref.store %a, %m[%i] : memref<?xi32>
  }
  %4 = memref.load %m[%i] : memref<?xi32>
  linalg.fill ins(%a : i32) outs(%other : memref<?xi32>)
  %5 = memref.load %m[%i] : memref<?xi32>
  scf.for %k = %i to %j step %i {
    %6 = memref.load %m[%i] : memref<?xi32>
    memref.store %a, %m[%k] : memref<?xi32>
  }
  return
}

// CHECK-LABEL: @view_of_a_fresh_buffer
// CHECK: memref.load
func.func @view_of_a_fresh_buffer(%a: i32, %b: i32, %i: index) -> i32 {
  %m = memref.alloc() : memref<4xi32>
  %view = memref.cast %m : memref<4xi32> to memref<?xi32>
  memref.store %a, %m[%i] : memref<4xi32>
  memref.store %b, %view[%i] : memref<?xi32>
  %0 = memref.load %m[%i] : memref<4xi32>
  return %0 : i32
}

// CHECK-LABEL: @same_division
// CHECK-NEXT: %[[Q:.*]] = arith.divsi %arg0, %arg1
// CHECK-NEXT: %[[R:.*]] = arith.divsi %arg1, %arg0
// CHECK-NEXT: return %[[Q]], %[[Q]], %[[R]]
func.func @same_division(%a: i32, %b: i32) -> (i32, i32, i32) {
  %0 = arith.divsi %a, %b : i32
  %1 = arith.divsi %a, %b : i32
  %2 = arith.divsi %b, %a : i32
  return %0, %1, %2 : i32, i32, i32
}
