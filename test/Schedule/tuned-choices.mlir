// Choices of the heuristic that tuning on a GPU has borne out.
// RUN: superopt-opt %s --superopt-list-schedules="target=sm_90a optimize=false" \
// RUN:   --split-input-file | FileCheck %s

// CHECK: chosen: map{threads=256,unroll=8,width=4}
func.func @outer(%a: tensor<4096xf32>, %b: tensor<4096xf32>) -> tensor<4096x4096xf32> {
  %empty = tensor.empty() : tensor<4096x4096xf32>
  %rows = linalg.broadcast ins(%a : tensor<4096xf32>) outs(%empty : tensor<4096x4096xf32>) dimensions = [1]
  %columns = linalg.broadcast ins(%b : tensor<4096xf32>) outs(%empty : tensor<4096x4096xf32>) dimensions = [0]
  %r = arith.addf %rows, %columns : tensor<4096x4096xf32>
  return %r : tensor<4096x4096xf32>
}

// -----

// CHECK: chosen: map{threads=256,unroll=1,width=4}
func.func @bias(%x: tensor<4096x4096xf32>, %b: tensor<4096xf32>) -> tensor<4096x4096xf32> {
  %empty = tensor.empty() : tensor<4096x4096xf32>
  %columns = linalg.broadcast ins(%b : tensor<4096xf32>) outs(%empty : tensor<4096x4096xf32>) dimensions = [0]
  %r = arith.addf %x, %columns : tensor<4096x4096xf32>
  return %r : tensor<4096x4096xf32>
}

// -----

// CHECK: chosen: mma{split=64,
func.func @long(%a: tensor<16x4096xf16>, %b: tensor<4096x16xf16>) -> tensor<16x16xf32> {
  %zero = arith.constant dense<0.0> : tensor<16x16xf32>
  %r = linalg.matmul ins(%a, %b : tensor<16x4096xf16>, tensor<4096x16xf16>)
      outs(%zero : tensor<16x16xf32>) -> tensor<16x16xf32>
  return %r : tensor<16x16xf32>
}
