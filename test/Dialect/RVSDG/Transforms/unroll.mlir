// RUN: superopt-opt %s --convert-to-rvsdg --rvsdg-unroll --convert-rvsdg-to-scf | FileCheck %s

// CHECK-LABEL: @short
// CHECK-NEXT: %[[FIRST:.*]] = arith.constant -3 : i8
// CHECK-NEXT: %[[A:.*]] = arith.muli %arg0, %[[FIRST]]
// CHECK-NEXT: %[[SECOND:.*]] = arith.constant 1 : i8
// CHECK-NEXT: %[[B:.*]] = arith.muli %[[A]], %[[SECOND]]
// CHECK-NEXT: return %[[B]], %arg0
func.func @short(%x: i8) -> (i8, i8) {
  %from = arith.constant -3 : i8
  %to = arith.constant 2 : i8
  %step = arith.constant 4 : i8
  %two = scf.for %i = %from to %to step %step iter_args(%v = %x) -> i8 : i8 {
    %0 = arith.muli %v, %i : i8
    scf.yield %0 : i8
  }
  %none = scf.for unsigned %i = %from to %to step %step iter_args(%v = %x) -> i8 : i8 {
    scf.yield %i : i8
  }
  return %two, %none : i8, i8
}

// CHECK-LABEL: @long_or_unknown_or_wrapping
// CHECK: affine.for
// CHECK-COUNT-2: scf.for
func.func @long_or_unknown_or_wrapping(%m: memref<i8>, %x: i8) {
  %c100 = arith.constant 100 : i8
  %c127 = arith.constant 127 : i8
  affine.for %i = 0 to 9 {
    memref.store %x, %m[] : memref<i8>
  }
  scf.for %i = %c100 to %x step %c100 : i8 {
    memref.store %i, %m[] : memref<i8>
  }
  scf.for %i = %c100 to %c127 step %c100 : i8 {
    memref.store %i, %m[] : memref<i8>
  }
  return
}

// CHECK-LABEL: @constants_of_another_dialect
// CHECK-NOT: scf.for
// CHECK-COUNT-2: memref.store
func.func @constants_of_another_dialect(%m: memref<index>) {
  %from = index.constant 0
  %to = index.constant 2
  %step = index.constant 1
  scf.for %i = %from to %to step %step {
    memref.store %i, %m[] : memref<index>
  }
  return
}
