// RUN: superopt-opt %s --superopt-generalize | FileCheck %s

// CHECK-LABEL: @on_tensors
// CHECK: %[[ONE:.*]] = linalg.generic
// CHECK:   arith.constant 1.0{{.*}} : f32
// CHECK: linalg.generic {{.*}} ins(%arg0, %[[ONE]] :
// CHECK:   arith.select %arg1, %{{.*}} : f32
func.func @on_tensors(%x: tensor<8xf32>, %c: i1) -> tensor<8xf32> {
  %one = arith.constant dense<1.0> : tensor<8xf32>
  %r = arith.select %c, %x, %one : tensor<8xf32>
  return %r : tensor<8xf32>
}

// CHECK-LABEL: @fresh_output
// CHECK: %[[EMPTY:.*]] = tensor.empty
// CHECK: linalg.generic {{.*}} ins(%arg0, %arg1 : {{.*}}) outs(%[[EMPTY]] :
func.func @fresh_output(%x: tensor<?xf32>, %y: tensor<?xf32>) -> tensor<?xf32> {
  %r = linalg.negf ins(%x : tensor<?xf32>) outs(%y : tensor<?xf32>) -> tensor<?xf32>
  return %r : tensor<?xf32>
}

// CHECK-LABEL: @not_maps
// CHECK-NEXT: arith.constant dense<[1, 2]>
// CHECK-NEXT: linalg.matmul
func.func @not_maps(%x: memref<4x4xf32>, %y: memref<4x4xf32>) -> tensor<2xi8> {
  %table = arith.constant dense<[1, 2]> : tensor<2xi8>
  linalg.matmul ins(%x, %x : memref<4x4xf32>, memref<4x4xf32>) outs(%y : memref<4x4xf32>)
  return %table : tensor<2xi8>
}
