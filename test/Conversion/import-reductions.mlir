// RUN: superopt-opt %s --convert-to-rvsdg | FileCheck %s
// RUN: superopt-opt %s --convert-to-rvsdg --convert-rvsdg-to-scf --convert-to-rvsdg | FileCheck %s --check-prefix=AGAIN

// AGAIN-COUNT-3: rvsdg.contract

#all = affine_map<(i, j) -> (i, j)>
#rows = affine_map<(i, j) -> (i)>

// The result's loops come first however they were written, and a size is read
// from an input.
// CHECK-LABEL: @products
// CHECK: %[[M:.*]] = tensor.dim %arg0
// CHECK: %[[P:.*]] = rvsdg.contract %arg0 by (d0, d1, d2) -> (d0, d2), %arg1 by (d0, d1, d2) -> (d2, d1) from %arg2 : tensor<?x8xf16>, tensor<8x4xf16>, f32 to tensor<?x4xf32>
// CHECK: rvsdg.contract %arg1 by (d0, d1, d2) -> (d2, d1), %arg0 by (d0, d1, d2) -> (d0, d2) from %[[P]] :
// CHECK-NOT: tensor.dim
// CHECK: rvsdg.yield {{.*}}, %[[M]] :
func.func @products(%a: tensor<?x8xf16>, %b: tensor<8x4xf16>, %s: f32) -> (tensor<?x4xf32>, index) {
  %c0 = arith.constant 0 : index
  %m = tensor.dim %a, %c0 : tensor<?x8xf16>
  %e = tensor.empty(%m) : tensor<?x4xf32>
  %z = linalg.fill ins(%s : f32) outs(%e : tensor<?x4xf32>) -> tensor<?x4xf32>
  %0 = linalg.matmul ins(%a, %b : tensor<?x8xf16>, tensor<8x4xf16>) outs(%z : tensor<?x4xf32>) -> tensor<?x4xf32>
  %1 = linalg.generic {indexing_maps = [affine_map<(k, n, m) -> (k, n)>, affine_map<(k, n, m) -> (m, k)>, affine_map<(k, n, m) -> (m, n)>],
                       iterator_types = ["reduction", "parallel", "parallel"]}
      ins(%b, %a : tensor<8x4xf16>, tensor<?x8xf16>) outs(%0 : tensor<?x4xf32>) {
  ^bb0(%x: f16, %y: f16, %o: f32):
    %wx = arith.extf %x : f16 to f32
    %wy = arith.extf %y : f16 to f32
    %p = arith.mulf %wx, %wy : f32
    %r = arith.addf %o, %p : f32
    linalg.yield %r : f32
  } -> tensor<?x4xf32>
  return %1, %m : tensor<?x4xf32>, index
}

// CHECK-LABEL: @integers
// CHECK: rvsdg.contract {{.*}} : tensor<4x4xi8>, tensor<4x4xi8>, tensor<4x4xi32> to tensor<4x4xi32>
// CHECK: linalg.matmul {cast = #linalg.type_fn<cast_unsigned>}
func.func @integers(%a: tensor<4x4xi8>, %c: tensor<4x4xi32>) -> tensor<4x4xi32> {
  %0 = linalg.matmul ins(%a, %a : tensor<4x4xi8>, tensor<4x4xi8>) outs(%c : tensor<4x4xi32>) -> tensor<4x4xi32>
  %1 = linalg.matmul {cast = #linalg.type_fn<cast_unsigned>}
      ins(%a, %a : tensor<4x4xi8>, tensor<4x4xi8>) outs(%0 : tensor<4x4xi32>) -> tensor<4x4xi32>
  return %1 : tensor<4x4xi32>
}

// A maximum is imported only where its index is not used.
// CHECK-LABEL: @argmax
// CHECK: %[[MAX:.*]] = rvsdg.reduce "arith.maximumf" %arg0 over [1] from %arg1
// CHECK: rvsdg.view %[[MAX]] by (d0, d1) -> (d0) : tensor<4xf32> to tensor<4x1xf32>
// CHECK: linalg.generic
func.func @argmax(%x: tensor<4x8xf32>, %low: tensor<4xf32>, %none: tensor<4xindex>) -> (tensor<4x1xf32>, tensor<4xindex>) {
  %0:2 = linalg.generic {indexing_maps = [#all, #rows, #rows], iterator_types = ["parallel", "reduction"]}
      ins(%x : tensor<4x8xf32>) outs(%low, %none : tensor<4xf32>, tensor<4xindex>) {
  ^bb0(%v: f32, %best: f32, %at: index):
    %j = linalg.index 1 : index
    %max = arith.maximumf %v, %best : f32
    %wins = arith.cmpf ogt, %v, %best : f32
    %where = arith.select %wins, %j, %at : index
    linalg.yield %max, %where : f32, index
  } -> (tensor<4xf32>, tensor<4xindex>)
  %column = tensor.expand_shape %0#0 [[0, 1]] output_shape [4, 1] : tensor<4xf32> into tensor<4x1xf32>
  %1:2 = linalg.generic {indexing_maps = [#all, #rows, #rows], iterator_types = ["parallel", "reduction"]}
      ins(%x : tensor<4x8xf32>) outs(%low, %none : tensor<4xf32>, tensor<4xindex>) {
  ^bb0(%v: f32, %best: f32, %at: index):
    %j = linalg.index 1 : index
    %max = arith.maximumf %v, %best : f32
    %wins = arith.cmpf ogt, %v, %best : f32
    %where = arith.select %wins, %j, %at : index
    linalg.yield %max, %where : f32, index
  } -> (tensor<4xf32>, tensor<4xindex>)
  return %column, %1#1 : tensor<4x1xf32>, tensor<4xindex>
}

// CHECK-LABEL: @pinned
// CHECK: %[[ROWS:.*]] = rvsdg.view %arg0 by (d0, d1) -> (d0, 0, d1)
// CHECK: %[[INIT:.*]] = rvsdg.view %arg1 by (d0) -> (0, d0)
// CHECK: %[[SUMS:.*]] = rvsdg.reduce "arith.addf" %[[ROWS]] over [1] from %[[INIT]]
// CHECK: rvsdg.view %[[SUMS]] by (d0, d1) -> (d1)
func.func @pinned(%x: tensor<?x3x8xf32>, %o: tensor<1x?xf32>) -> tensor<1x?xf32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, 0, j)>, affine_map<(i, j) -> (0, i)>], iterator_types = ["parallel", "reduction"]}
      ins(%x : tensor<?x3x8xf32>) outs(%o : tensor<1x?xf32>) {
  ^bb0(%a: f32, %b: f32):
    %r = arith.addf %a, %b : f32
    linalg.yield %r : f32
  } -> tensor<1x?xf32>
  return %0 : tensor<1x?xf32>
}

// CHECK-LABEL: @softmax
// CHECK: rvsdg.reduce "arith.max{{.*}}f" %arg0 over [0]
// CHECK: %[[E:.*]] = math.exp
// CHECK: rvsdg.reduce "arith.addf" %[[E]] over [0]
// CHECK: arith.divf %[[E]]
func.func @softmax(%x: tensor<?x8xf32>) -> tensor<?x8xf32> {
  %0 = linalg.softmax dimension(0) ins(%x : tensor<?x8xf32>) outs(%x : tensor<?x8xf32>) -> tensor<?x8xf32>
  return %0 : tensor<?x8xf32>
}

// CHECK-LABEL: @boundaries
// CHECK-NOT: rvsdg.reduce
// CHECK-NOT: rvsdg.contract
// CHECK: linalg.conv_1d
// CHECK: linalg.matvec
func.func @boundaries(%x: tensor<4x8xf32>, %o: tensor<4xf32>, %v: tensor<7xf32>, %m: memref<4x4xf32>, %u: memref<4xf32>)
    -> (tensor<4xf32>, tensor<4xf32>, tensor<4xf32>) {
  %0 = linalg.reduce ins(%x : tensor<4x8xf32>) outs(%o : tensor<4xf32>) dimensions = [1] (%a: f32, %b: f32) {
    %r = arith.subf %a, %b : f32
    linalg.yield %r : f32
  }
  %1 = linalg.reduce ins(%x : tensor<4x8xf32>) outs(%o : tensor<4xf32>) dimensions = [1] (%a: f32, %b: f32) {
    %p = arith.mulf %a, %b : f32
    %r = arith.addf %p, %b : f32
    linalg.yield %r : f32
  }
  %2 = linalg.conv_1d ins(%v, %o : tensor<7xf32>, tensor<4xf32>) outs(%o : tensor<4xf32>) -> tensor<4xf32>
  linalg.matvec ins(%m, %u : memref<4x4xf32>, memref<4xf32>) outs(%u : memref<4xf32>)
  return %0, %1, %2 : tensor<4xf32>, tensor<4xf32>, tensor<4xf32>
}
