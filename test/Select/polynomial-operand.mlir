// RUN: superopt-opt %s --superopt='rtol=1e-5 atol=1e-5 target=sm_90a' | FileCheck %s --check-prefix=GPU
// RUN: superopt-opt %s --superopt='rtol=1e-5 atol=1e-5 target=x86-64-v3' | FileCheck %s --check-prefix=CPU

// The operand's constant takes the change of base, and the sum takes the
// polynomial's last product.
// GPU-LABEL: @scaled
// GPU:         arith.constant 4.32808
// GPU:         arith.mulf
// GPU-NEXT:    ex2.approx
// CPU-LABEL: @scaled
// CPU:         %[[POWER:.*]] = arith.bitcast %{{.*}} : i32 to f32
// CPU-NEXT:    %[[SUM:.*]] = math.fma %{{.*}}, %[[POWER]]
// CPU-NEXT:    return %[[SUM]]
func.func @scaled(%x: f32 {superopt.range = [-1.0, 1.0]}) -> f32 {
  %three = arith.constant 3.0 : f32
  %0 = arith.mulf %x, %three : f32
  %1 = math.exp %0 : f32
  %2 = arith.addf %1, %three : f32
  return %2 : f32
}

// GPU-LABEL: @no_constant
// GPU:         arith.constant 1.44269502
// CPU-LABEL: @no_constant
// CPU:         %[[POWER:.*]] = arith.bitcast %{{.*}} : i32 to f32
// CPU:         %[[RESULT:.*]] = arith.mulf %{{.*}}, %[[POWER]]
// CPU-NEXT:    return %[[RESULT]]
func.func @no_constant(%x: f32 {superopt.range = [-9.0, 9.0]}) -> f32 {
  %0 = math.exp %x : f32
  return %0 : f32
}
