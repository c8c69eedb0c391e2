// RUN: superopt-opt %s --convert-to-rvsdg --convert-rvsdg-to-eqsat=fp=relaxed --eqsat-saturate | FileCheck %s
// RUN: superopt-opt %s --convert-to-rvsdg --convert-rvsdg-to-eqsat --eqsat-saturate \
// RUN:   | FileCheck %s --check-prefix=STRICT --implicit-check-not=reorder-products --implicit-check-not=join-products

// STRICT: "rvsdg.contract"

!matrix = tensor<64x64xf32>
!half = tensor<64x64xf16>
!vector = tensor<64xf32>

// CHECK-LABEL: @chain
// CHECK: "rvsdg.contract"{{.*}} by ["reorder-products"]
func.func @chain(%a: !matrix, %b: !matrix, %v: !vector) -> !vector {
  %z = arith.constant dense<0.0> : !matrix
  %y = arith.constant dense<0.0> : !vector
  %0 = linalg.matmul ins(%a, %b : !matrix, !matrix) outs(%z : !matrix) -> !matrix
  %1 = linalg.matvec ins(%0, %v : !matrix, !vector) outs(%y : !vector) -> !vector
  return %1 : !vector
}

// CHECK-LABEL: @already_best
// CHECK-NOT: reorder-products
func.func @already_best(%a: !matrix, %b: !matrix, %v: !vector) -> !vector {
  %y = arith.constant dense<0.0> : !vector
  %0 = linalg.matvec ins(%b, %v : !matrix, !vector) outs(%y : !vector) -> !vector
  %1 = linalg.matvec ins(%a, %0 : !matrix, !vector) outs(%y : !vector) -> !vector
  return %1 : !vector
}

// CHECK-LABEL: @truncated_operand
// CHECK: reorder-products
func.func @truncated_operand(%a: !matrix, %b: !matrix, %v: !vector) -> !vector {
  %z = arith.constant dense<0.0> : !matrix
  %y = arith.constant dense<0.0> : !vector
  %0 = linalg.matmul ins(%a, %b : !matrix, !matrix) outs(%z : !matrix) -> !matrix
  %1 = arith.truncf %0 : !matrix to !half
  %2 = linalg.matvec ins(%1, %v : !half, !vector) outs(%y : !vector) -> !vector
  return %2 : !vector
}

// This truncation feeds more than a contraction.
// CHECK-LABEL: @deliberate_rounding
// CHECK-NOT: reorder-products
func.func @deliberate_rounding(%a: !matrix, %b: !matrix, %v: !vector) -> !vector {
  %z = arith.constant dense<0.0> : !matrix
  %y = arith.constant dense<0.0> : !vector
  %0 = linalg.matmul ins(%a, %b : !matrix, !matrix) outs(%z : !matrix) -> !matrix
  %1 = arith.truncf %0 : !matrix to !half
  %2 = arith.extf %1 : !half to !matrix
  %3 = linalg.matvec ins(%2, %v : !matrix, !vector) outs(%y : !vector) -> !vector
  return %3 : !vector
}

// CHECK-LABEL: @decision
// CHECK-NOT: reorder-products
func.func @decision(%a: !matrix, %b: !matrix, %v: !vector) -> tensor<64xi1> {
  %z = arith.constant dense<0.0> : !matrix
  %y = arith.constant dense<0.0> : !vector
  %0 = linalg.matmul ins(%a, %b : !matrix, !matrix) outs(%z : !matrix) -> !matrix
  %1 = linalg.matvec ins(%0, %v : !matrix, !vector) outs(%y : !vector) -> !vector
  %2 = arith.cmpf olt, %1, %v : !vector
  return %2 : tensor<64xi1>
}

// Summing first would save half the work, and cancel.
// CHECK-LABEL: @centered
// CHECK-NOT: reorder-products
func.func @centered(%x: !matrix, %mean: !vector) -> !vector {
  %y = arith.constant dense<0.0> : !vector
  %0 = linalg.broadcast ins(%mean : !vector) outs(%x : !matrix) dimensions = [1]
  %1 = arith.subf %x, %0 : !matrix
  %2 = linalg.reduce { arith.addf } ins(%1 : !matrix) outs(%y : !vector) dimensions = [1]
  return %2 : !vector
}

// CHECK-LABEL: @siblings
// CHECK: "tensor.extract_slice"{{.*}} by ["join-products"]
func.func @siblings(%x: !matrix, %a: tensor<64x2xf32>, %b: tensor<64x2xf32>) -> (tensor<64x2xf32>, tensor<64x2xf32>) {
  %z = arith.constant dense<0.0> : tensor<64x2xf32>
  %0 = linalg.matmul ins(%x, %a : !matrix, tensor<64x2xf32>) outs(%z : tensor<64x2xf32>) -> tensor<64x2xf32>
  %1 = linalg.matmul ins(%x, %b : !matrix, tensor<64x2xf32>) outs(%z : tensor<64x2xf32>) -> tensor<64x2xf32>
  return %0, %1 : tensor<64x2xf32>, tensor<64x2xf32>
}

// To join these would copy more than it saves.
// CHECK-LABEL: @large_siblings
// CHECK-NOT: join-products
func.func @large_siblings(%x: !matrix, %a: !matrix, %b: !matrix) -> (!matrix, !matrix) {
  %z = arith.constant dense<0.0> : !matrix
  %0 = linalg.matmul ins(%x, %a : !matrix, !matrix) outs(%z : !matrix) -> !matrix
  %1 = linalg.matmul ins(%x, %b : !matrix, !matrix) outs(%z : !matrix) -> !matrix
  return %0, %1 : !matrix, !matrix
}
