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

// A branch that checks its sizes gives its result the size of the other.
// CHECK-LABEL: @updated_or_not
// CHECK: %[[SIZE:.*]] = tensor.dim %arg1
// CHECK: scf.if
// CHECK-NOT: tensor.dim
// CHECK: return %{{.*}}, %[[SIZE]]
func.func @updated_or_not(%x: tensor<?xf32>, %y: tensor<?xf32>, %c: i1) -> (tensor<?xf32>, index) {
  %r = scf.if %c -> tensor<?xf32> {
    %a = arith.addf %x, %y : tensor<?xf32>
    scf.yield %a : tensor<?xf32>
  } else {
    scf.yield %y : tensor<?xf32>
  }
  %zero = arith.constant 0 : index
  %size = tensor.dim %r, %zero : tensor<?xf32>
  return %r, %size : tensor<?xf32>, index
}

// CHECK-LABEL: @one_or_the_other
// CHECK-DAG: %[[X:.*]] = tensor.dim %arg0
// CHECK-DAG: %[[Y:.*]] = tensor.dim %arg1
// CHECK: %[[SIZE:.*]] = arith.select %arg2, %[[X]], %[[Y]]
// CHECK: return %[[SIZE]]
func.func @one_or_the_other(%x: tensor<?xf32>, %y: tensor<?xf32>, %c: i1) -> index {
  %r = scf.if %c -> tensor<?xf32> {
    %a = arith.addf %x, %x : tensor<?xf32>
    scf.yield %a : tensor<?xf32>
  } else {
    scf.yield %y : tensor<?xf32>
  }
  %zero = arith.constant 0 : index
  %size = tensor.dim %r, %zero : tensor<?xf32>
  return %size : index
}

// CHECK-LABEL: @promised_layout
// CHECK: %{{.*}}, %[[OFFSET:.*]], %{{.*}}:2, %[[STRIDES:.*]]:2 = memref.extract_strided_metadata %arg0
// CHECK-DAG: arith.cmpi eq, %[[OFFSET]], %c0
// CHECK-DAG: arith.cmpi eq, %[[STRIDES]]#1, %c1
// CHECK-DAG: arith.cmpi eq, %[[STRIDES]]#0, %dim
// CHECK: superopt.require %{{.*}} else layout_mismatch
func.func @promised_layout(%x: memref<?x?xf32, strided<[?, ?], offset: ?>>) -> memref<?x?xf32> {
  %dense = memref.cast %x : memref<?x?xf32, strided<[?, ?], offset: ?>> to memref<?x?xf32>
  return %dense : memref<?x?xf32>
}

// CHECK-LABEL: @forgotten_layout
// CHECK-NOT: superopt.require
func.func @forgotten_layout(%x: memref<?x4xf32>) -> memref<?x?xf32, strided<[?, 1], offset: ?>> {
  %any = memref.cast %x : memref<?x4xf32> to memref<?x?xf32, strided<[?, 1], offset: ?>>
  return %any : memref<?x?xf32, strided<[?, 1], offset: ?>>
}
