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

// CHECK-LABEL: @table
// CHECK-NEXT: arith.constant dense<[1, 2]>
func.func @table() -> tensor<2xi8> {
  %table = arith.constant dense<[1, 2]> : tensor<2xi8>
  return %table : tensor<2xi8>
}

// The loop of one trip goes, and the product gets a copy of its initial value.
// CHECK-LABEL: @product
// CHECK: %[[COPY:.*]] = linalg.generic {{.*}} ["parallel"]} ins(%arg2 :
// CHECK: linalg.generic {{.*}} ["parallel", "reduction"]} ins(%arg0, %arg1 : {{.*}}) outs(%[[COPY]] :
func.func @product(%a: tensor<4x8xf32>, %b: tensor<8x1xf32>, %c: tensor<4x1xf32>) -> tensor<4x1xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<4x8xf32>, tensor<8x1xf32>) outs(%c : tensor<4x1xf32>) -> tensor<4x1xf32>
  return %r : tensor<4x1xf32>
}

// The loop stays, so that the dynamic size is checked against it.
// CHECK-LABEL: @unchecked_unit
// CHECK: linalg.generic {{.*}} ["parallel", "parallel"]}
func.func @unchecked_unit(%x: tensor<4x?xf32>) -> tensor<4x1xf32> {
  %empty = tensor.empty() : tensor<4x1xf32>
  %r = linalg.negf ins(%x : tensor<4x?xf32>) outs(%empty : tensor<4x1xf32>) -> tensor<4x1xf32>
  return %r : tensor<4x1xf32>
}
