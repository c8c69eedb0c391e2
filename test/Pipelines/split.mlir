// Each part of a file has its own numerics, and one that fails does not stop the next.
// RUN: superopt-opt %s --split-input-file --verify-diagnostics --verify-roundtrip --superopt | FileCheck %s

// CHECK-LABEL: @f
// CHECK-NOT: arith.divf
// CHECK: return
func.func @f(%x: f32) -> f32 attributes {superopt.numerics = {fp = "relaxed"}} {
  %three = arith.constant 3.0 : f32
  %r = arith.divf %x, %three : f32
  return %r : f32
}

// -----

// expected-error @below {{rtol must be finite and not negative}}
func.func @f(%x: f32) -> f32 attributes {superopt.numerics = {rtol = -1.0}} {
  return %x : f32
}

// -----

// CHECK-LABEL: @f
// CHECK: arith.divf
func.func @f(%x: f32) -> f32 {
  %three = arith.constant 3.0 : f32
  %r = arith.divf %x, %three : f32
  return %r : f32
}
