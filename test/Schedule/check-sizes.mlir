// RUN: superopt-opt %s --superopt-generalize --superopt-check-sizes | FileCheck %s

// CHECK-LABEL: @once
// CHECK-DAG: %[[X:.*]] = tensor.dim %arg0
// CHECK-DAG: %[[Y:.*]] = tensor.dim %arg1
// CHECK: %[[EQUAL:.*]] = arith.cmpi eq, %[[X]], %[[Y]]
// CHECK: superopt.require %[[EQUAL]] else shape_mismatch
// CHECK-NOT: superopt.require
// CHECK: tensor.empty(%[[X]])
// CHECK-NOT: superopt.require
// CHECK: return
func.func @once(%x: tensor<?xf32>, %y: tensor<?xf32>) -> tensor<?xf32> {
  %a = arith.addf %x, %y : tensor<?xf32>
  %b = arith.mulf %y, %a : tensor<?xf32>
  return %b : tensor<?xf32>
}

// What a branch has checked is unknown after it.
// CHECK-LABEL: @branch
// CHECK: scf.if
// CHECK:   superopt.require
// CHECK: superopt.require
func.func @branch(%x: memref<?xf32>, %y: memref<?xf32>, %c: i1) {
  scf.if %c {
    memref.copy %x, %y : memref<?xf32> to memref<?xf32>
  }
  memref.copy %x, %y : memref<?xf32> to memref<?xf32>
  return
}

// CHECK-LABEL: @static
// CHECK-NOT: superopt.require
func.func @static(%x: tensor<8xf32>, %y: tensor<8xf32>) -> tensor<8xf32> {
  %a = arith.addf %x, %y : tensor<8xf32>
  return %a : tensor<8xf32>
}
