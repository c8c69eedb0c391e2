// RUN: superopt-opt %s --convert-to-rvsdg --convert-rvsdg-to-eqsat=fp=relaxed \
// RUN:   --eqsat-saturate --eqsat-extract | FileCheck %s

// CHECK-LABEL: @mish
// CHECK: %[[LIMIT:.*]] = arith.constant 2.400000e+01
// CHECK: %[[X:.*]] = arith.minimumf %arg0, %[[LIMIT]]
// CHECK: %[[E:.*]] = math.exp %[[X]]
// CHECK: %[[SUM:.*]] = arith.addf %[[E]]
// CHECK: %[[N:.*]] = arith.mulf %[[E]], %[[SUM]]
// CHECK: %[[Q:.*]] = arith.divf %[[N]]
// CHECK: arith.mulf %arg0, %[[Q]]
func.func @mish(%x: f32) -> f32 {
  %0 = math.exp %x : f32
  %1 = math.log1p %0 : f32
  %2 = math.tanh %1 : f32
  %3 = arith.mulf %x, %2 : f32
  return %3 : f32
}

// CHECK-LABEL: @both_ends
// CHECK: %[[LOW:.*]] = arith.maximumf %arg0
// CHECK: arith.minimumf %[[LOW]]
func.func @both_ends(%x: f64) -> f64 {
  %three = arith.constant 3.0 : f64
  %0 = arith.mulf %x, %x : f64
  %1 = arith.addf %0, %three : f64
  %2 = arith.subf %0, %three : f64
  %3 = arith.divf %2, %1 : f64
  return %3 : f64
}

// CHECK-LABEL: @no_overflow_in_range
// CHECK-NOT: arith.minimumf
func.func @no_overflow_in_range(%x: f32 {superopt.range = [unit, 30.0]}) -> f32 {
  %0 = math.exp %x : f32
  %1 = math.log1p %0 : f32
  %2 = math.tanh %1 : f32
  return %2 : f32
}

// CHECK-LABEL: @no_limit
// CHECK-NOT: arith.minimumf
func.func @no_limit(%x: f32) -> f32 {
  %one = arith.constant 1.0 : f32
  %0 = arith.mulf %x, %x : f32
  %1 = arith.addf %x, %one : f32
  %2 = arith.divf %0, %1 : f32
  return %2 : f32
}
