// RUN: superopt-opt %s --superopt-generalize --superopt-check-sizes --superopt-fold-views \
// RUN:   --mlir-print-local-scope | FileCheck %s

// Both maps get the loops 2 x 3 x 4.
// CHECK-LABEL: @common_factors
// CHECK: %[[X:.*]] = tensor.expand_shape %arg0 {{.*}} into tensor<2x3x4xf32>
// CHECK: %[[A:.*]] = linalg.generic {{.*}} ins(%[[X]] :
// CHECK: linalg.generic {{.*}} ins(%[[A]] : tensor<2x3x4xf32>)
func.func @common_factors(%x: tensor<6x4xf32>) -> tensor<2x12xf32> {
  %a = math.exp %x : tensor<6x4xf32>
  %flat = tensor.collapse_shape %a [[0, 1]] : tensor<6x4xf32> into tensor<24xf32>
  %b = tensor.expand_shape %flat [[0, 1]] output_shape [2, 12] : tensor<24xf32> into tensor<2x12xf32>
  %r = math.sin %b : tensor<2x12xf32>
  return %r : tensor<2x12xf32>
}

// CHECK-LABEL: @no_common_factors
// CHECK: linalg.generic {{.*}} ins(%arg0 : tensor<2x3xf32>)
// CHECK: tensor.collapse_shape
// CHECK: %[[B:.*]] = tensor.expand_shape
// CHECK: linalg.generic {{.*}} ins(%[[B]] : tensor<3x2xf32>)
func.func @no_common_factors(%x: tensor<2x3xf32>) -> tensor<3x2xf32> {
  %a = math.exp %x : tensor<2x3xf32>
  %flat = tensor.collapse_shape %a [[0, 1]] : tensor<2x3xf32> into tensor<6xf32>
  %b = tensor.expand_shape %flat [[0, 1]] output_shape [3, 2] : tensor<6xf32> into tensor<3x2xf32>
  %r = math.sin %b : tensor<3x2xf32>
  return %r : tensor<3x2xf32>
}

// An argument may have any strides, so its collapse would be a copy.
// CHECK-LABEL: @dynamic_rows
// CHECK: ["parallel", "parallel", "parallel", "reduction"]} ins(%arg0, %arg1 :
func.func @dynamic_rows(%x: tensor<?x?x8xf32>, %w: tensor<8x4xf32>, %y: tensor<?x4xf32>) -> tensor<?x4xf32> {
  %rows = tensor.collapse_shape %x [[0, 1], [2]] : tensor<?x?x8xf32> into tensor<?x8xf32>
  %r = linalg.matmul ins(%rows, %w : tensor<?x8xf32>, tensor<8x4xf32>) outs(%y : tensor<?x4xf32>) -> tensor<?x4xf32>
  return %r : tensor<?x4xf32>
}

// CHECK-LABEL: @slice
// CHECK: %[[PART:.*]] = tensor.extract_slice %arg0[1] [4] [2]
// CHECK: %[[R:.*]] = linalg.generic {{.*}} ins(%[[PART]] :
// CHECK: return %[[R]]
func.func @slice(%x: tensor<64xf32>) -> tensor<4xf32> {
  %a = math.exp %x : tensor<64xf32>
  %r = tensor.extract_slice %a[1] [4] [2] : tensor<64xf32> to tensor<4xf32>
  return %r : tensor<4xf32>
}

// CHECK-LABEL: @overlapping_slices
// CHECK: linalg.generic {{.*}} ins(%arg0 :
// CHECK-COUNT-2: tensor.extract_slice
func.func @overlapping_slices(%x: tensor<64xf32>) -> tensor<63xf32> {
  %a = math.exp %x : tensor<64xf32>
  %left = tensor.extract_slice %a[0] [63] [1] : tensor<64xf32> to tensor<63xf32>
  %right = tensor.extract_slice %a[1] [63] [1] : tensor<64xf32> to tensor<63xf32>
  %r = arith.subf %right, %left : tensor<63xf32>
  return %r : tensor<63xf32>
}

// CHECK-LABEL: @concat
// CHECK: %[[A:.*]] = linalg.generic {{.*}} ins(%arg0 :
// CHECK: %[[B:.*]] = linalg.generic {{.*}} ins(%arg1 :
// CHECK: %[[R:.*]] = tensor.concat dim(0) %[[A]], %[[B]]
// CHECK: return %[[R]]
func.func @concat(%x: tensor<3xf32>, %y: tensor<5xf32>) -> tensor<8xf32> {
  %both = tensor.concat dim(0) %x, %y : (tensor<3xf32>, tensor<5xf32>) -> tensor<8xf32>
  %r = math.exp %both : tensor<8xf32>
  return %r : tensor<8xf32>
}

// The second output needs the first, and nothing needs the third.
// CHECK-LABEL: @dead_output
// CHECK: %{{.*}}:2 = linalg.generic
// CHECK-NOT: arith.muli
func.func @dead_output(%x: tensor<9xi32>, %init: tensor<i32>) -> tensor<i32> {
  %r:3 = linalg.generic {
      indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>, affine_map<(i) -> ()>, affine_map<(i) -> ()>],
      iterator_types = ["reduction"]}
      ins(%x : tensor<9xi32>) outs(%init, %init, %init : tensor<i32>, tensor<i32>, tensor<i32>) {
  ^bb0(%e: i32, %a: i32, %b: i32, %c: i32):
    %sum = arith.addi %a, %e : i32
    %peak = arith.maxsi %b, %sum : i32
    %product = arith.muli %c, %e : i32
    linalg.yield %sum, %peak, %product : i32, i32, i32
  } -> (tensor<i32>, tensor<i32>, tensor<i32>)
  return %r#1 : tensor<i32>
}
