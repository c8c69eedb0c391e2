// RUN: superopt-opt %s --convert-to-rvsdg | FileCheck %s
// RUN: superopt-opt %s --convert-to-rvsdg --convert-rvsdg-to-scf --mlir-print-local-scope \
// RUN:   | FileCheck %s --check-prefix=BACK

#id = affine_map<(i, j) -> (i, j)>
#transposed = affine_map<(i, j) -> (j, i)>
#row = affine_map<(i, j) -> (j)>

// Work on scalars stays scalar, and the op's index space becomes its output's.
// CHECK-LABEL: @broadcast
// CHECK: %[[A:.*]] = rvsdg.view %arg0 by (d0, d1) -> (d1, d0) sizes(%[[N:.*]]) : tensor<?x8xf32> to tensor<8x?xf32>
// CHECK: %[[B:.*]] = rvsdg.view %arg1 by (d0, d1) -> (d0) sizes(%[[N]])
// CHECK: %[[E:.*]] = math.exp %arg2 : f32
// CHECK: %[[SUM:.*]] = arith.addf %[[A]], %[[B]] : tensor<8x?xf32>
// CHECK: %[[S:.*]] = rvsdg.view %[[E]] by (d0, d1) -> ()
// CHECK: %[[P:.*]] = arith.mulf %[[SUM]], %[[S]]
// CHECK: math.tanh %[[P]] : tensor<8x?xf32>

// BACK-LABEL: @broadcast
// BACK:      linalg.generic
// BACK-SAME:   (d1, d0)>, affine_map<(d0, d1) -> (d0)>, affine_map<(d0, d1) -> (d0, d1)>
// BACK-SAME:   ins(%arg0, %arg1 :
// BACK:        arith.addf
// BACK-NEXT:   arith.mulf
// BACK-NEXT:   math.tanh
// BACK-NOT:  linalg.generic
func.func @broadcast(%a: tensor<?x8xf32>, %b: tensor<8xf32>, %s: f32) -> tensor<8x?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = tensor.dim %a, %c0 : tensor<?x8xf32>
  %e0 = tensor.empty(%n) : tensor<8x?xf32>
  %0 = linalg.generic {indexing_maps = [#id, #row, #transposed], iterator_types = ["parallel", "parallel"]}
      ins(%a, %b : tensor<?x8xf32>, tensor<8xf32>) outs(%e0 : tensor<8x?xf32>) {
  ^bb0(%x: f32, %y: f32, %o: f32):
    %e = math.exp %s : f32
    %sum = arith.addf %x, %y : f32
    %p = arith.mulf %sum, %e : f32
    linalg.yield %p : f32
  } -> tensor<8x?xf32>
  %m = tensor.dim %0, %c1 : tensor<8x?xf32>
  %e1 = tensor.empty(%m) : tensor<8x?xf32>
  %1 = linalg.tanh ins(%0 : tensor<8x?xf32>) outs(%e1 : tensor<8x?xf32>) -> tensor<8x?xf32>
  return %1 : tensor<8x?xf32>
}

// A producer that a broadcast would repeat is kept apart.
// BACK-LABEL: @small_producer
// BACK: math.exp
// BACK: } -> tensor<8xf32>
// BACK: linalg.broadcast
func.func @small_producer(%b: tensor<8xf32>) -> tensor<4x8xf32> {
  %0 = linalg.exp ins(%b : tensor<8xf32>) outs(%b : tensor<8xf32>) -> tensor<8xf32>
  %e = tensor.empty() : tensor<4x8xf32>
  %1 = linalg.broadcast ins(%0 : tensor<8xf32>) outs(%e : tensor<4x8xf32>) dimensions = [0]
  return %1 : tensor<4x8xf32>
}

// CHECK-LABEL: @swap
// CHECK: %[[S1:.*]], %[[A:.*]] = rvsdg.read %{{.*}}, %arg0
// CHECK: %[[S2:.*]], %[[B:.*]] = rvsdg.read %[[S1]], %arg1
// CHECK: rvsdg.write %[[S2]], %[[B]], %[[A]] into %arg0, %arg1

// BACK-LABEL: @swap
// BACK:      linalg.generic {{.*}}} outs(%arg0, %arg1 :
// BACK-NEXT: ^bb0(%[[A:.*]]: f32, %[[B:.*]]: f32):
// BACK-NEXT:   linalg.yield %[[B]], %[[A]]
func.func @swap(%a: memref<4x8xf32>, %b: memref<4x8xf32>) {
  linalg.generic {indexing_maps = [#id, #id], iterator_types = ["parallel", "parallel"]}
      outs(%a, %b : memref<4x8xf32>, memref<4x8xf32>) {
  ^bb0(%x: f32, %y: f32):
    linalg.yield %y, %x : f32, f32
  }
  return
}

// CHECK-LABEL: @stay_whole
// CHECK: linalg.matmul {tag}
// CHECK: linalg.exp {tag}
// CHECK: linalg.index
// CHECK: linalg.div
// CHECK: linalg.exp ins({{.*}}"sparse">
func.func @stay_whole(%a: tensor<4x4xf32>, %i: tensor<4xindex>, %k: tensor<4xi32>, %s: tensor<4xf32, "sparse">)
    -> (tensor<4x4xf32>, tensor<4xindex>, tensor<4xi32>, tensor<4xf32, "sparse">) {
  %0 = linalg.matmul {tag} ins(%a, %a : tensor<4x4xf32>, tensor<4x4xf32>) outs(%a : tensor<4x4xf32>) -> tensor<4x4xf32>
  %1 = linalg.exp {tag} ins(%0 : tensor<4x4xf32>) outs(%a : tensor<4x4xf32>) -> tensor<4x4xf32>
  %2 = linalg.map outs(%i : tensor<4xindex>) (%o: index) {
    %x = linalg.index 0 : index
    linalg.yield %x : index
  }
  %3 = linalg.div ins(%k, %k : tensor<4xi32>, tensor<4xi32>) outs(%k : tensor<4xi32>) -> tensor<4xi32>
  %4 = linalg.exp ins(%s : tensor<4xf32, "sparse">) outs(%s : tensor<4xf32, "sparse">) -> tensor<4xf32, "sparse">
  return %1, %2, %3, %4 : tensor<4x4xf32>, tensor<4xindex>, tensor<4xi32>, tensor<4xf32, "sparse">
}

// A program without linalg gets none.
// BACK-LABEL: @no_linalg
// BACK-NEXT: arith.addf %arg0, %arg0 : tensor<4xf32>
func.func @no_linalg(%a: tensor<4xf32>) -> tensor<4xf32> {
  %0 = arith.addf %a, %a : tensor<4xf32>
  return %0 : tensor<4xf32>
}
