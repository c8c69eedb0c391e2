// RUN: superopt-opt %s --superopt='target=sm_90a rtol=1e-3 atol=1e-3' \
// RUN:     --verify-diagnostics \
// RUN:   | FileCheck %s

// Only weights that the constant does not hold underflow, and earn a warning.
// CHECK-LABEL: @weights
func.func @weights(%x: tensor<3xf32> {superopt.range = [1.0, 2.0]}) -> tensor<3xf32>
    attributes {superopt.numerics = {rtol = 1.0e-3}} {
  %w = arith.constant dense<[1.0, 2.5, 3.0]> : tensor<3xf32>
  %r = arith.mulf %x, %w : tensor<3xf32>
  return %r : tensor<3xf32>
}

// CHECK-LABEL: @vectors_without_estimates
// CHECK-NOT: {{approx|nvvm|llvm}}
// CHECK: return
func.func @vectors_without_estimates(%x: vector<[4]xf32>, %y: vector<2x3xf32>) -> (vector<[4]xf32>, vector<2x3xf32>) {
  %0 = math.tanh %x : vector<[4]xf32>
  %1 = math.tanh %y : vector<2x3xf32>
  return %0, %1 : vector<[4]xf32>, vector<2x3xf32>
}

// Its result reaches a decision in the caller.
// CHECK-LABEL: func @called_by_address
// CHECK-NEXT: math.tanh
func.func @called_by_address(%x: f32) -> f32 {
  %0 = math.tanh %x : f32
  return %0 : f32
}

func.func @caller(%x: f32) -> f32 {
  %f = func.constant @called_by_address : (f32) -> f32
  %0 = func.call_indirect %f(%x) : (f32) -> f32
  %1 = math.floor %0 : f32
  return %1 : f32
}
