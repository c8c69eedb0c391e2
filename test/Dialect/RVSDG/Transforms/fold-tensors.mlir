// RUN: superopt-opt %s --convert-to-rvsdg --rvsdg-fold-tensors --convert-rvsdg-to-scf | FileCheck %s

// CHECK-LABEL: @folds
// CHECK-NEXT: arith.constant dense<{{\[}}[7.000000e+00, 1.500000e+01], [1.000000e+01, 2.200000e+01]]>
// CHECK-NEXT: arith.constant dense<[3.000000e+00, 4.000000e+00]>
// CHECK-NEXT: arith.constant dense<{{\[}}[1, 2, 2], [3, 4, 4]]> : tensor<2x3xi32>
// CHECK-NEXT: return
func.func @folds() -> (tensor<2x2xf32>, tensor<2xf32>, tensor<2x3xi32>) {
  %a = arith.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf32>
  %b = arith.constant dense_resource<same> : tensor<2x2xf32>
  %zero = arith.constant dense<0.0> : tensor<2x2xf32>
  %low = arith.constant dense<0.0> : tensor<2xf32>
  %p = linalg.matmul ins(%a, %b : tensor<2x2xf32>, tensor<2x2xf32>) outs(%zero : tensor<2x2xf32>) -> tensor<2x2xf32>
  %t = linalg.transpose ins(%p : tensor<2x2xf32>) outs(%zero : tensor<2x2xf32>) permutation = [1, 0]
  %max = linalg.reduce { arith.maximumf } ins(%b : tensor<2x2xf32>) outs(%low : tensor<2xf32>) dimensions = [0]
  %i = arith.fptosi %a : tensor<2x2xf32> to tensor<2x2xi32>
  %column = tensor.extract_slice %i[0, 1] [2, 1] [1, 1] : tensor<2x2xi32> to tensor<2x1xi32>
  %c = tensor.concat dim(1) %i, %column : (tensor<2x2xi32>, tensor<2x1xi32>) -> tensor<2x3xi32>
  return %t, %max, %c : tensor<2x2xf32>, tensor<2xf32>, tensor<2x3xi32>
}

// A result that is larger than its operands, a NaN, and a weight that was left out.
// CHECK-LABEL: @stays
// CHECK: linalg.matmul
// CHECK: math.sqrt
// CHECK: math.exp
func.func @stays() -> (tensor<3x3xf32>, tensor<2xf32>, tensor<2xf32>) {
  %column = arith.constant dense<[[1.0], [2.0], [3.0]]> : tensor<3x1xf32>
  %row = arith.constant dense<[[1.0, 2.0, 3.0]]> : tensor<1x3xf32>
  %zero = arith.constant dense<0.0> : tensor<3x3xf32>
  %p = linalg.matmul ins(%column, %row : tensor<3x1xf32>, tensor<1x3xf32>) outs(%zero : tensor<3x3xf32>) -> tensor<3x3xf32>
  %signs = arith.constant dense<[1.0, -1.0]> : tensor<2xf32>
  %root = math.sqrt %signs : tensor<2xf32>
  %elided = arith.constant dense_resource<__elided__> : tensor<2xf32>
  %e = math.exp %elided : tensor<2xf32>
  return %p, %root, %e : tensor<3x3xf32>, tensor<2xf32>, tensor<2xf32>
}

{-#
  dialect_resources: {builtin: {same: "0x040000000000803F000000400000404000008040"}}
#-}
