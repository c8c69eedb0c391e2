// The tensor rules that keep every bit.
// RUN: superopt-opt %s --superopt --mlir-print-local-scope | FileCheck %s
// RUN: superopt-opt %s --superopt=builtin-rules=false | FileCheck %s --check-prefix=OFF

// OFF-LABEL: @hoist
// OFF-NOT: -> tensor<64xf32>
// OFF-LABEL: @already_full

#all = affine_map<(i, j) -> (i, j)>
#rows = affine_map<(i, j) -> (i)>
#columns = affine_map<(i, j) -> (j)>

// CHECK-LABEL: @hoist
// CHECK: math.exp
// CHECK: } -> tensor<64xf32>
// CHECK: math.log
// CHECK: } -> tensor<?xf32>
// CHECK: arith.addf
// CHECK: } -> tensor<64x?xf32>
func.func @hoist(%a: tensor<64xf32>, %b: tensor<?xf32>, %out: tensor<64x?xf32>) -> tensor<64x?xf32> {
  %0 = linalg.generic {indexing_maps = [#rows, #columns, #all], iterator_types = ["parallel", "parallel"]}
      ins(%a, %b : tensor<64xf32>, tensor<?xf32>) outs(%out : tensor<64x?xf32>) {
  ^bb0(%x: f32, %y: f32, %o: f32):
    %square = arith.mulf %x, %x : f32
    %e = math.exp %square : f32
    %l = math.log %y : f32
    %r = arith.addf %e, %l : f32
    linalg.yield %r : f32
  } -> tensor<64x?xf32>
  return %0 : tensor<64x?xf32>
}

// CHECK-LABEL: @already_full
// CHECK-NEXT: linalg.broadcast
// CHECK-NEXT: linalg.div
// CHECK-NEXT: linalg.exp
// CHECK-NEXT: return
func.func @already_full(%a: tensor<64x8xf32>, %b: tensor<8xf32>) -> tensor<64x8xf32> {
  %0 = linalg.broadcast ins(%b : tensor<8xf32>) outs(%a : tensor<64x8xf32>) dimensions = [0]
  %1 = linalg.div ins(%a, %0 : tensor<64x8xf32>, tensor<64x8xf32>) outs(%a : tensor<64x8xf32>) -> tensor<64x8xf32>
  %2 = linalg.exp ins(%1 : tensor<64x8xf32>) outs(%a : tensor<64x8xf32>) -> tensor<64x8xf32>
  return %2 : tensor<64x8xf32>
}

// A buffer has no room for the smaller intermediate.
// CHECK-LABEL: @buffers
// CHECK-NEXT: linalg.generic
// CHECK-NEXT: ^bb0
// CHECK-NEXT: arith.constant 1.0
// CHECK-NEXT: math.exp
func.func @buffers(%a: memref<64xf32>, %out: memref<64x64xf32>) {
  linalg.generic {indexing_maps = [#rows, #all], iterator_types = ["parallel", "parallel"]}
      ins(%a : memref<64xf32>) outs(%out : memref<64x64xf32>) {
  ^bb0(%x: f32, %o: f32):
    %one = arith.constant 1.0 : f32
    %e = math.exp %x : f32
    %r = arith.addf %e, %one : f32
    linalg.yield %r : f32
  }
  return
}

// A dynamic size is guessed to be smaller, which is no gain.
// CHECK-LABEL: @cast
// CHECK-NEXT: tensor.cast
// CHECK-NEXT: math.exp {{.*}} : tensor<65536xf32>
func.func @cast(%a: tensor<?xf32>) -> tensor<65536xf32> {
  %0 = tensor.cast %a : tensor<?xf32> to tensor<65536xf32>
  %1 = math.exp %0 : tensor<65536xf32>
  return %1 : tensor<65536xf32>
}

// CHECK-LABEL: @transposes_cancel
// CHECK-NOT: (d1, d0)
// CHECK: math.tanh
// CHECK-NOT: linalg.transpose
func.func @transposes_cancel(%a: tensor<4x8xf32>, %t: tensor<8x4xf32>) -> tensor<4x8xf32> {
  %0 = linalg.transpose ins(%a : tensor<4x8xf32>) outs(%t : tensor<8x4xf32>) permutation = [1, 0]
  %1 = linalg.tanh ins(%0 : tensor<8x4xf32>) outs(%t : tensor<8x4xf32>) -> tensor<8x4xf32>
  %2 = linalg.transpose ins(%1 : tensor<8x4xf32>) outs(%a : tensor<4x8xf32>) permutation = [1, 0]
  return %2 : tensor<4x8xf32>
}

// A product reads through a transpose, a broadcast and an extension, and writes
// its result transposed.
// CHECK-LABEL: @absorbed
// CHECK-NEXT: arith.constant
// CHECK-NEXT: tensor.empty
// CHECK-NEXT: linalg.fill
// CHECK-NEXT: linalg.contract {{.*}} ins(%arg0, %arg1 : tensor<2x4x8xf32>, tensor<6x8xf16>) outs({{.*}} : tensor<2x6x4xf32>)
// CHECK-NEXT: return
func.func @absorbed(%x: tensor<2x4x8xf32>, %w: tensor<6x8xf16>) -> tensor<2x6x4xf32> {
  %wide = arith.extf %w : tensor<6x8xf16> to tensor<6x8xf32>
  %e0 = tensor.empty() : tensor<8x6xf32>
  %0 = linalg.transpose ins(%wide : tensor<6x8xf32>) outs(%e0 : tensor<8x6xf32>) permutation = [1, 0]
  %e1 = tensor.empty() : tensor<2x8x6xf32>
  %1 = linalg.broadcast ins(%0 : tensor<8x6xf32>) outs(%e1 : tensor<2x8x6xf32>) dimensions = [0]
  %zero = arith.constant dense<0.0> : tensor<2x4x6xf32>
  %2 = linalg.batch_matmul ins(%x, %1 : tensor<2x4x8xf32>, tensor<2x8x6xf32>) outs(%zero : tensor<2x4x6xf32>) -> tensor<2x4x6xf32>
  %e2 = tensor.empty() : tensor<2x6x4xf32>
  %3 = linalg.transpose ins(%2 : tensor<2x4x6xf32>) outs(%e2 : tensor<2x6x4xf32>) permutation = [0, 2, 1]
  return %3 : tensor<2x6x4xf32>
}

// A sum keeps its terms, even where they are equal.
// CHECK-LABEL: @broadcast_along_the_sum
// CHECK-NEXT: linalg.broadcast
// CHECK-NEXT: linalg.matmul
func.func @broadcast_along_the_sum(%a: tensor<8x8xf32>, %v: tensor<8xf32>) -> tensor<8x8xf32> {
  %0 = linalg.broadcast ins(%v : tensor<8xf32>) outs(%a : tensor<8x8xf32>) dimensions = [0]
  %1 = linalg.matmul ins(%a, %0 : tensor<8x8xf32>, tensor<8x8xf32>) outs(%a : tensor<8x8xf32>) -> tensor<8x8xf32>
  return %1 : tensor<8x8xf32>
}

// CHECK-LABEL: @slice
// CHECK: %[[ROWS:.*]] = tensor.extract_slice %arg0[3, 0] [2, 64] [5, 1]
// CHECK: linalg.matmul ins(%[[ROWS]], %arg1 :
// CHECK: math.exp
// CHECK: } -> tensor<2x64xf32>
func.func @slice(%a: tensor<64x64xf32>, %b: tensor<64x64xf32>) -> tensor<2x64xf32> {
  %zero = arith.constant dense<0.0> : tensor<64x64xf32>
  %0 = linalg.matmul ins(%a, %b : tensor<64x64xf32>, tensor<64x64xf32>) outs(%zero : tensor<64x64xf32>) -> tensor<64x64xf32>
  %1 = math.exp %0 : tensor<64x64xf32>
  %2 = tensor.extract_slice %1[3, 0] [2, 64] [5, 1] : tensor<64x64xf32> to tensor<2x64xf32>
  return %2 : tensor<2x64xf32>
}

// CHECK-LABEL: @slice_of_a_result
// CHECK-NEXT: math.exp %arg0
// CHECK-NEXT: tensor.extract_slice
func.func @slice_of_a_result(%a: tensor<64xf32>) -> (tensor<64xf32>, tensor<2xf32>) {
  %0 = math.exp %a : tensor<64xf32>
  %1 = tensor.extract_slice %0[3] [2] [1] : tensor<64xf32> to tensor<2xf32>
  return %0, %1 : tensor<64xf32>, tensor<2xf32>
}

// Two dynamic sizes may be split in another way.
// CHECK-LABEL: @reshapes
// CHECK: %[[SPLIT:.*]] = tensor.expand_shape
// CHECK: return %arg0, %[[SPLIT]]
func.func @reshapes(%a: tensor<?x4xf32>, %b: tensor<?x?xf32>, %m: index, %n: index) -> (tensor<?x4xf32>, tensor<?x?xf32>) {
  %0 = tensor.collapse_shape %a [[0, 1]] : tensor<?x4xf32> into tensor<?xf32>
  %1 = tensor.expand_shape %0 [[0, 1]] output_shape [%m, 4] : tensor<?xf32> into tensor<?x4xf32>
  %2 = tensor.collapse_shape %b [[0, 1]] : tensor<?x?xf32> into tensor<?xf32>
  %3 = tensor.expand_shape %2 [[0, 1]] output_shape [%m, %n] : tensor<?xf32> into tensor<?x?xf32>
  return %1, %3 : tensor<?x4xf32>, tensor<?x?xf32>
}
