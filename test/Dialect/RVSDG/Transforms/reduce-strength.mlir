// RUN: superopt-opt %s --convert-to-rvsdg --rvsdg-reduce-strength --convert-rvsdg-to-scf | FileCheck %s

// CHECK-LABEL: @by_invariant
// CHECK-NEXT: %[[START:.*]] = arith.muli %arg1, %arg4
// CHECK-NEXT: %[[STRIDE:.*]] = arith.muli %arg3, %arg4
// CHECK-NEXT: scf.for {{.*}} iter_args(%[[SUM:.*]] = %[[START]])
// CHECK-NEXT:   memref.store %[[SUM]]
// CHECK-NEXT:   %[[NEXT:.*]] = arith.addi %[[SUM]], %[[STRIDE]] : i32
// CHECK-NEXT:   scf.yield %[[NEXT]]
func.func @by_invariant(%m: memref<i32>, %from: i32, %to: i32, %step: i32, %k: i32) {
  scf.for %i = %from to %to step %step : i32 {
    %0 = arith.muli %k, %i overflow<nsw> : i32
    memref.store %0, %m[] : memref<i32>
  }
  return
}

// CHECK-LABEL: @square_or_affine
// CHECK-NOT: iter_args
func.func @square_or_affine(%m: memref<index>, %n: index) {
  scf.for %i = %n to %n step %n {
    %0 = arith.muli %i, %i : index
    memref.store %0, %m[] : memref<index>
  }
  affine.for %i = 0 to %n {
    %0 = arith.muli %i, %n : index
    memref.store %0, %m[] : memref<index>
  }
  return
}
