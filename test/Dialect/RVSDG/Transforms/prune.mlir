// RUN: superopt-opt %s --convert-to-rvsdg --rvsdg-prune --convert-rvsdg-to-scf | FileCheck %s

// CHECK-LABEL: @dead
// CHECK-NEXT: return
func.func @dead(%m: memref<i32>, %n: index, %p: i1, %a: i32) {
  %r = scf.for %i = %n to %n step %n iter_args(%v = %a) -> i32 {
    %0 = scf.if %p -> i32 {
      %1 = memref.load %m[] : memref<i32>
      scf.yield %1 : i32
    } else {
      %1 = arith.divsi %v, %a : i32
      scf.yield %1 : i32
    }
    scf.yield %0 : i32
  }
  return
}

// CHECK-LABEL: @needed
// CHECK-NEXT: scf.for {{.*}} step %arg1 {
// CHECK-NEXT:   scf.while
// CHECK:      scf.if
// CHECK-NEXT:   memref.store
// CHECK:      memref.load {{.*}}superopt.keep
func.func @needed(%m: memref<i32>, %n: index, %p: i1, %a: i32) {
  %r = scf.for %i = %n to %n step %n iter_args(%v = %a) -> i32 {
    scf.while : () -> () {
      scf.condition(%p)
    } do {
      scf.yield
    }
    scf.yield %v : i32
  }
  scf.if %p {
    memref.store %a, %m[] : memref<i32>
  }
  %kept = memref.load %m[] {superopt.keep} : memref<i32>
  return
}
