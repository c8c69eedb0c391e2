// RUN: superopt-opt %s --superopt-select | FileCheck %s
// RUN: superopt-opt %s --superopt-select=target=x86-64-v3 | FileCheck %s
// RUN: superopt-opt %s --superopt-select=target=sm_90a | FileCheck %s

// CHECK-LABEL: @rsqrt_f32
// CHECK-SAME: superopt.accuracy = {error = {{.*}}, evidence = "sampled", spent =
// CHECK-NOT: math.sqrt
// CHECK: %[[R:.*]] = math.rsqrt
// CHECK-NEXT: rvsdg.yield %{{.*}}, %[[R]]
func.func @rsqrt_f32(%x: f32) -> f32 {
  %out = rvsdg.lambda -> f32 {
  ^bb0(%s: !rvsdg.state):
    %one = arith.constant 1.0 : f32
    %root = math.sqrt %x : f32
    %source = arith.divf %one, %root : f32
    %fast = math.rsqrt %x : f32
    %r = superopt.candidates source %source strict %source relaxed [%fast] : f32
    rvsdg.yield %s, %r : !rvsdg.state, f32
  }
  return %out : f32
}

// CHECK-LABEL: @rsqrt_f64
// CHECK-SAME: superopt.accuracy = {error = {{.*}}, evidence = "sampled", spent =
// CHECK-NOT: math.sqrt
// CHECK: %[[R:.*]] = math.rsqrt
// CHECK-NEXT: rvsdg.yield %{{.*}}, %[[R]]
func.func @rsqrt_f64(%x: f64) -> f64 {
  %out = rvsdg.lambda -> f64 {
  ^bb0(%s: !rvsdg.state):
    %one = arith.constant 1.0 : f64
    %root = math.sqrt %x : f64
    %source = arith.divf %one, %root : f64
    %fast = math.rsqrt %x : f64
    %r = superopt.candidates source %source strict %source relaxed [%fast] : f64
    rvsdg.yield %s, %r : !rvsdg.state, f64
  }
  return %out : f64
}

// CHECK-LABEL: @fma
// CHECK-NOT: arith.mulf
// CHECK: math.fma
func.func @fma(%x: f32, %y: f32, %z: f32) -> f32 {
  %out = rvsdg.lambda -> f32 {
  ^bb0(%s: !rvsdg.state):
    %product = arith.mulf %x, %y : f32
    %source = arith.addf %product, %z : f32
    %fast = math.fma %x, %y, %z : f32
    %r = superopt.candidates source %source strict %source relaxed [%fast] : f32
    rvsdg.yield %s, %r : !rvsdg.state, f32
  }
  return %out : f32
}

// Where both products overflow, the source gives NaN and the fma an infinity.
// CHECK-LABEL: @sum_of_products
// CHECK: math.fma
func.func @sum_of_products(%x: f32, %y: f32, %z: f32, %w: f32) -> f32 {
  %out = rvsdg.lambda -> f32 {
  ^bb0(%s: !rvsdg.state):
    %left = arith.mulf %x, %y : f32
    %right = arith.mulf %z, %w : f32
    %source = arith.addf %left, %right : f32
    %fast = math.fma %x, %y, %right : f32
    %r = superopt.candidates source %source strict %source relaxed [%fast] : f32
    rvsdg.yield %s, %r : !rvsdg.state, f32
  }
  return %out : f32
}

// The error of a function that the source also calls does not count against it.
// CHECK-LABEL: @beside_a_library
// CHECK: math.fma
func.func @beside_a_library(%x: f32, %y: f32, %z: f32) -> f32 {
  %out = rvsdg.lambda -> f32 {
  ^bb0(%s: !rvsdg.state):
    %e = math.exp %x : f32
    %product = arith.mulf %e, %y : f32
    %source = arith.addf %product, %z : f32
    %fast = math.fma %e, %y, %z : f32
    %r = superopt.candidates source %source strict %source relaxed [%fast] : f32
    rvsdg.yield %s, %r : !rvsdg.state, f32
  }
  return %out : f32
}

// CHECK-LABEL: @tie
// CHECK-NOT: superopt.accuracy
// CHECK: arith.addf %arg1, %arg0
// CHECK-NOT: arith.addf
func.func @tie(%x: f32, %y: f32) -> f32 {
  %out = rvsdg.lambda -> f32 {
  ^bb0(%s: !rvsdg.state):
    %source = arith.addf %y, %x : f32
    %fast = arith.addf %x, %y : f32
    %r = superopt.candidates source %source strict %source relaxed [%fast] : f32
    rvsdg.yield %s, %r : !rvsdg.state, f32
  }
  return %out : f32
}

// The error of `exp` cannot move a decision that the source shares.
// CHECK-LABEL: @decision
// CHECK: math.floor
// CHECK-NOT: arith.divf
// CHECK: arith.mulf
func.func @decision(%x: f32) -> f32 {
  %out = rvsdg.lambda -> f32 {
  ^bb0(%s: !rvsdg.state):
    %e = math.exp %x : f32
    %whole = math.floor %e : f32
    %three = arith.constant 3.0 : f32
    %third = arith.constant 0.333333343 : f32
    %source = arith.divf %whole, %three : f32
    %fast = arith.mulf %whole, %third : f32
    %r = superopt.candidates source %source strict %source relaxed [%fast] : f32
    rvsdg.yield %s, %r : !rvsdg.state, f32
  }
  return %out : f32
}

// CHECK-LABEL: @assumed
// CHECK-SAME: assumed = ["my-rule"], error = {{.*}}, evidence = "assumed"
func.func @assumed(%x: f32) -> f32 {
  %out = rvsdg.lambda -> f32 {
  ^bb0(%s: !rvsdg.state):
    %one = arith.constant 1.0 : f32
    %root = math.sqrt %x : f32
    %source = arith.divf %one, %root : f32
    %fast = math.rsqrt %x : f32
    %r = superopt.candidates source %source strict %source relaxed [%fast] assumed ["my-rule"] : f32
    rvsdg.yield %s, %r : !rvsdg.state, f32
  }
  return %out : f32
}

// Views compose, so both forms read the same element.
// CHECK-LABEL: @views
// CHECK: math.rsqrt
func.func @views(%x: tensor<4x4xf32>) -> tensor<4x4xf32> {
  %out = rvsdg.lambda -> tensor<4x4xf32> {
  ^bb0(%s: !rvsdg.state):
    %one = arith.constant dense<1.0> : tensor<4x4xf32>
    %flipped = rvsdg.view %x by (i, j) -> (j, i) : tensor<4x4xf32> to tensor<4x4xf32>
    %root = math.sqrt %flipped : tensor<4x4xf32>
    %source = arith.divf %one, %root : tensor<4x4xf32>
    %early = math.rsqrt %x : tensor<4x4xf32>
    %fast = rvsdg.view %early by (i, j) -> (j, i) : tensor<4x4xf32> to tensor<4x4xf32>
    %r = superopt.candidates source %source strict %source relaxed [%fast] : tensor<4x4xf32>
    rvsdg.yield %s, %r : !rvsdg.state, tensor<4x4xf32>
  }
  return %out : tensor<4x4xf32>
}

// CHECK-LABEL: @other_element
// CHECK-NOT: math.rsqrt
// CHECK: return
func.func @other_element(%x: tensor<4x4xf32>) -> tensor<4x4xf32> {
  %out = rvsdg.lambda -> tensor<4x4xf32> {
  ^bb0(%s: !rvsdg.state):
    %one = arith.constant dense<1.0> : tensor<4x4xf32>
    %flipped = rvsdg.view %x by (i, j) -> (j, i) : tensor<4x4xf32> to tensor<4x4xf32>
    %root = math.sqrt %flipped : tensor<4x4xf32>
    %source = arith.divf %one, %root : tensor<4x4xf32>
    %early = math.rsqrt %x : tensor<4x4xf32>
    %fast = rvsdg.view %early by (i, j) -> (i, j) : tensor<4x4xf32> to tensor<4x4xf32>
    %r = superopt.candidates source %source strict %source relaxed [%fast] : tensor<4x4xf32>
    rvsdg.yield %s, %r : !rvsdg.state, tensor<4x4xf32>
  }
  return %out : tensor<4x4xf32>
}

// Neither result gains by changing alone, since the other still needs the root.
// CHECK-LABEL: @shared_work
// CHECK-NOT: arith.divf
// CHECK: math.rsqrt
// CHECK-NOT: arith.divf
// CHECK: return
func.func @shared_work(%x: f32) -> (f32, f32) {
  %out:2 = rvsdg.lambda -> f32, f32 {
  ^bb0(%s: !rvsdg.state):
    %one = arith.constant 1.0 : f32
    %root = math.sqrt %x : f32
    %source = arith.divf %one, %root : f32
    %fast = math.rsqrt %x : f32
    %minus = arith.negf %source : f32
    %fastMinus = arith.negf %fast : f32
    %a = superopt.candidates source %source strict %source relaxed [%fast] : f32
    %b = superopt.candidates source %minus strict %minus relaxed [%fastMinus] : f32
    rvsdg.yield %s, %a, %b : !rvsdg.state, f32, f32
  }
  return %out#0, %out#1 : f32, f32
}

// The strict form is free, since the function needs it anyway.
// CHECK-LABEL: @needed_anyway
// CHECK-NOT: math.rsqrt
// CHECK: return
func.func @needed_anyway(%x: f32) -> f32 {
  %out = rvsdg.lambda -> f32 {
  ^bb0(%s: !rvsdg.state):
    %one = arith.constant 1.0 : f32
    %root = math.sqrt %x : f32
    %source = arith.divf %one, %root : f32
    %fast = math.rsqrt %x : f32
    %t = rvsdg.effect %s {
      vector.print %source : f32
      rvsdg.yield
    }
    %r = superopt.candidates source %source strict %source relaxed [%fast] : f32
    rvsdg.yield %t, %r : !rvsdg.state, f32
  }
  return %out : f32
}
