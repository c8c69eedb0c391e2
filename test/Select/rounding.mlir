// Nothing is approximated on its way into a rounding or into the exponent of a
// base that may be negative.
// RUN: superopt-opt %s --superopt='target=sm_90a rtol=1e-2 atol=1e-2' \
// RUN:   | FileCheck %s

// CHECK-LABEL: @before_a_truncation
// CHECK: %[[EXP:.*]] = math.exp %arg0
// CHECK: arith.truncf %[[EXP]]
func.func @before_a_truncation(%x: f32 {superopt.range = [-2.0, 2.0]}, %y: f32 {superopt.range = [1.0, 2.0]}) -> f32 {
  %exp = math.exp %x : f32
  %half = arith.truncf %exp : f32 to f16
  %rounded = arith.extf %half : f16 to f32
  %r = arith.mulf %rounded, %y : f32
  return %r : f32
}

// CHECK-LABEL: @before_the_result_is_narrowed
// CHECK-NOT: math.exp
// CHECK: arith.truncf
func.func @before_the_result_is_narrowed(%x: f32 {superopt.range = [-2.0, 2.0]}) -> f16 {
  %exp = math.exp %x : f32
  %half = arith.truncf %exp : f32 to f16
  return %half : f16
}

// CHECK-LABEL: @exponent
// CHECK: %[[N:.*]] = arith.divf %arg1, %arg2
// CHECK: math.powf %arg0, %[[N]]
func.func @exponent(%x: f32 {superopt.range = [-2.0, 2.0]}, %a: f32 {superopt.range = [1.0, 2.0]}, %b: f32 {superopt.range = [1.0, 2.0]}) -> f32 {
  %n = arith.divf %a, %b : f32
  %r = math.powf %x, %n : f32
  return %r : f32
}
