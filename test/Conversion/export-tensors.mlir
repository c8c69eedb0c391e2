// RUN: superopt-opt %s --convert-rvsdg-to-scf --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: @products
// CHECK: %[[M:.*]] = tensor.dim %arg0
// CHECK: %[[EMPTY:.*]] = tensor.empty(%[[M]])
// CHECK: %[[ZERO:.*]] = linalg.fill ins(%arg4 : f32) outs(%[[EMPTY]] :
// CHECK: %[[AB:.*]] = linalg.matmul ins(%arg0, %arg1 : {{.*}}) outs(%[[ZERO]] :
// CHECK: linalg.matmul indexing_maps = [affine_map<(d0, d1, d2) -> (d2, d0)>, affine_map<(d0, d1, d2) -> (d1, d2)>
// CHECK-SAME: ins(%arg1, %arg0 :
// CHECK: linalg.vecmat ins(%arg2, %arg1 :
// CHECK: linalg.dot ins(%arg2, %arg2 :
// CHECK: linalg.contract {{.*}} ins(%arg3, %arg1 :
// CHECK: linalg.matmul ins(%arg0, %arg1 : {{.*}}) outs(%[[AB]] :
func.func @products(%a: tensor<?x8xf16>, %b: tensor<8x4xf32>, %v: tensor<8xf32>, %c: tensor<2x3x8xf32>, %z: f32)
    -> (tensor<4x?xf32>, tensor<4xf32>, tensor<f32>, tensor<2x3x4xf32>, tensor<?x4xf32>) {
  %r:5 = rvsdg.lambda linalg -> tensor<4x?xf32>, tensor<4xf32>, tensor<f32>, tensor<2x3x4xf32>, tensor<?x4xf32> {
  ^bb0(%s: !rvsdg.state):
    %0 = rvsdg.contract %a by (m, n, k) -> (m, k), %b by (m, n, k) -> (k, n) from %z
        : tensor<?x8xf16>, tensor<8x4xf32>, f32 to tensor<?x4xf32>
    %1 = rvsdg.contract %a by (n, m, k) -> (m, k), %b by (n, m, k) -> (k, n) from %z
        : tensor<?x8xf16>, tensor<8x4xf32>, f32 to tensor<4x?xf32>
    %2 = rvsdg.contract %b by (n, k) -> (k, n), %v by (n, k) -> (k) from %z
        : tensor<8x4xf32>, tensor<8xf32>, f32 to tensor<4xf32>
    %3 = rvsdg.contract %v by (k) -> (k), %v by (k) -> (k) from %z
        : tensor<8xf32>, tensor<8xf32>, f32 to tensor<f32>
    %4 = rvsdg.contract %c by (i, j, n, k) -> (i, j, k), %b by (i, j, n, k) -> (k, n) from %z
        : tensor<2x3x8xf32>, tensor<8x4xf32>, f32 to tensor<2x3x4xf32>
    %5 = rvsdg.contract %a by (m, n, k) -> (m, k), %b by (m, n, k) -> (k, n) from %0
        : tensor<?x8xf16>, tensor<8x4xf32>, tensor<?x4xf32> to tensor<?x4xf32>
    rvsdg.yield %s, %1, %2, %3, %4, %5
        : !rvsdg.state, tensor<4x?xf32>, tensor<4xf32>, tensor<f32>, tensor<2x3x4xf32>, tensor<?x4xf32>
  }
  return %r#0, %r#1, %r#2, %r#3, %r#4 : tensor<4x?xf32>, tensor<4xf32>, tensor<f32>, tensor<2x3x4xf32>, tensor<?x4xf32>
}

// A reduction takes its producers in, and no two share a tensor that is larger
// than what it is made of.
// CHECK-LABEL: @reductions
// CHECK: linalg.reduce ins(%arg0 : tensor<4x8xf32>) {{.*}} dimensions = [0]
// CHECK: linalg.generic {{.*}}["parallel", "reduction"]} ins(%arg1, %arg1 :
// CHECK:   arith.subf
// CHECK-NEXT: arith.addf
// CHECK: linalg.generic {{.*}}["parallel", "reduction"]}
// CHECK:   arith.subf
// CHECK-NEXT: arith.maximumf
// CHECK-NOT: tensor<8x8xf32>
func.func @reductions(%a: tensor<4x8xf32>, %v: tensor<8xf32>, %z: f32) -> (tensor<8xf32>, tensor<8xf32>, tensor<8xf32>) {
  %r:3 = rvsdg.lambda linalg -> tensor<8xf32>, tensor<8xf32>, tensor<8xf32> {
  ^bb0(%s: !rvsdg.state):
    %0 = rvsdg.reduce "arith.addf" %a over [0] from %z : tensor<4x8xf32>, f32 to tensor<8xf32>
    %rows = rvsdg.view %v by (i, j) -> (i) : tensor<8xf32> to tensor<8x8xf32>
    %columns = rvsdg.view %v by (i, j) -> (j) : tensor<8xf32> to tensor<8x8xf32>
    %d = arith.subf %rows, %columns : tensor<8x8xf32>
    %1 = rvsdg.reduce "arith.addf" %d over [1] from %z : tensor<8x8xf32>, f32 to tensor<8xf32>
    %2 = rvsdg.reduce "arith.maximumf" %d over [1] from %z : tensor<8x8xf32>, f32 to tensor<8xf32>
    rvsdg.yield %s, %0, %1, %2 : !rvsdg.state, tensor<8xf32>, tensor<8xf32>, tensor<8xf32>
  }
  return %r#0, %r#1, %r#2 : tensor<8xf32>, tensor<8xf32>, tensor<8xf32>
}

// CHECK-LABEL: @views
// CHECK: linalg.transpose ins(%arg0 : {{.*}} permutation = [2, 0, 1]
// CHECK: linalg.broadcast ins(%arg0 : {{.*}} dimensions = [1]
// CHECK: %[[FLAT:.*]] = tensor.collapse_shape %arg0 {{\[}}[0], [1, 2]]
// CHECK: tensor.expand_shape %[[FLAT]] {{\[}}[0, 1], [2, 3]]
func.func @views(%a: tensor<2x1x4xf32>) -> (tensor<4x2x1xf32>, tensor<2x5x1x4xf32>, tensor<1x2x4x1xf32>) {
  %r:3 = rvsdg.lambda -> tensor<4x2x1xf32>, tensor<2x5x1x4xf32>, tensor<1x2x4x1xf32> {
  ^bb0(%s: !rvsdg.state):
    %0 = rvsdg.view %a by (i, j, k) -> (j, k, i) : tensor<2x1x4xf32> to tensor<4x2x1xf32>
    %1 = rvsdg.view %a by (i, j, k, l) -> (i, k, l) : tensor<2x1x4xf32> to tensor<2x5x1x4xf32>
    %2 = rvsdg.view %a by (i, j, k, l) -> (j, 0, k) : tensor<2x1x4xf32> to tensor<1x2x4x1xf32>
    rvsdg.yield %s, %0, %1, %2 : !rvsdg.state, tensor<4x2x1xf32>, tensor<2x5x1x4xf32>, tensor<1x2x4x1xf32>
  }
  return %r#0, %r#1, %r#2 : tensor<4x2x1xf32>, tensor<2x5x1x4xf32>, tensor<1x2x4x1xf32>
}
