// RUN: superopt-opt %s --superopt-approximate --superopt-select --verify-diagnostics | FileCheck %s --check-prefixes=CHECK,CPU --implicit-check-not=superopt.approx
// RUN: superopt-opt %s --superopt-approximate=target=x86-64-v3 --superopt-select=target=x86-64-v3 --verify-diagnostics | FileCheck %s --check-prefixes=CHECK,CPU --implicit-check-not=superopt.approx
// RUN: superopt-opt %s --superopt-approximate='target=sm_90a host-scalars' --superopt-select='target=sm_90a host-scalars' --verify-diagnostics | FileCheck %s --check-prefixes=CHECK,CPU --implicit-check-not=superopt.approx
// RUN: superopt-opt %s --superopt-approximate=target=sm_90a --superopt-select=target=sm_90a --verify-diagnostics | FileCheck %s --check-prefixes=CHECK,GPU
// RUN: superopt-opt %s --superopt-approximate=target=sm_90a | FileCheck %s --check-prefix=ADDED

// CHECK-LABEL: @gelu
// CHECK-SAME: evidence = "sampled"
// CHECK-NOT: math.{{tanh|exp2|powf}}
// CPU: arith.divf
// GPU: superopt.approx "ex2.approx.ftz.f32"
// GPU: superopt.approx "rcp.approx.ftz.f32"
// CHECK-NOT: math.{{tanh|exp2|powf}}

// ADDED-LABEL: @gelu
// ADDED: %[[E:.*]] = math.exp2
// ADDED: %[[D:.*]] = arith.addf %[[E]]
// ADDED: %[[LOGISTIC:.*]] = arith.divf %arg0, %[[D]]
// ADDED: relaxed [%{{[0-9]+}}, %[[LOGISTIC]], %{{[0-9]+}}]
func.func @gelu(%x: f32) -> f32 {
  %r = rvsdg.lambda -> f32 {
  ^bb0(%s: !rvsdg.state):
    %half = arith.constant 0.5 : f32
    %one = arith.constant 1.0 : f32
    %three = arith.constant 3.0 : f32
    %k = arith.constant 0.044715 : f32
    %c = arith.constant 0.797884583 : f32
    %cube = math.powf %x, %three : f32
    %term = arith.mulf %k, %cube : f32
    %sum = arith.addf %x, %term : f32
    %inner = arith.mulf %c, %sum : f32
    %tanh = math.tanh %inner : f32
    %gate = arith.addf %one, %tanh : f32
    %halved = arith.mulf %half, %x : f32
    %source = arith.mulf %halved, %gate : f32

    %square = arith.mulf %x, %x : f32
    %a = arith.constant -0.102943242 : f32
    %b = arith.constant -2.30220819 : f32
    %p = math.fma %square, %a, %b : f32
    %power = arith.mulf %p, %x : f32
    %e = math.exp2 %power : f32
    %d = arith.addf %e, %one : f32
    %logistic = arith.divf %x, %d : f32

    %ck = arith.constant 0.0356774081 : f32
    %q = math.fma %square, %ck, %c : f32
    %u = arith.mulf %q, %x : f32
    %t = math.tanh %u : f32
    %fused = math.fma %halved, %t, %halved : f32
    %0 = superopt.candidates source %source strict %source relaxed [%fused, %logistic] rtol 1.0e-6 atol 1.0e-6 : f32
    rvsdg.yield %s, %0 : !rvsdg.state, f32
  }
  return %r : f32
}

// CHECK-LABEL: @loose
// CPU-NOT: math.tanh
// GPU: superopt.approx "tanh.approx.f32"
func.func @loose(%x: f32) -> f32 {
  %out = rvsdg.lambda -> f32 {
  ^bb0(%s: !rvsdg.state):
    %source = math.tanh %x : f32
    %r = superopt.candidates source %source strict %source relaxed [%source] atol 1.0e-3 : f32
    rvsdg.yield %s, %r : !rvsdg.state, f32
  }
  return %out : f32
}

// An error that is small only in absolute terms does not do near 0.
// CHECK-LABEL: @relative
// GPU-NOT: {{tanh|ex2}}.approx
func.func @relative(%x: f32) -> f32 {
  %out = rvsdg.lambda -> f32 {
  ^bb0(%s: !rvsdg.state):
    %source = math.tanh %x : f32
    %r = superopt.candidates source %source strict %source relaxed [%source] rtol 1.0e-5 : f32
    rvsdg.yield %s, %r : !rvsdg.state, f32
  }
  return %out : f32
}

// CHECK-LABEL: @no_budget
// CHECK: math.tanh
func.func @no_budget(%x: f32) -> f32 {
  %out = rvsdg.lambda -> f32 {
  ^bb0(%s: !rvsdg.state):
    %source = math.tanh %x : f32
    %r = superopt.candidates source %source strict %source relaxed [%source] : f32
    rvsdg.yield %s, %r : !rvsdg.state, f32
  }
  return %out : f32
}

// CHECK-LABEL: @kept
// CHECK-NOT: superopt.accuracy
// CHECK: math.tanh
func.func @kept(%x: f32) -> f32 {
  %out = rvsdg.lambda -> f32 {
  ^bb0(%s: !rvsdg.state):
    %source = math.tanh %x {superopt.keep} : f32
    %r = superopt.candidates source %source strict %source relaxed [%source] atol 1.0e-3 : f32
    rvsdg.yield %s, %r : !rvsdg.state, f32
  }
  return %out : f32
}

// CHECK-LABEL: @decision
// CHECK: %[[T:.*]] = math.tanh
// CHECK: arith.cmpf ogt, %[[T]]
// CHECK-NOT: math.exp2
// CHECK: return
func.func @decision(%x: f32) -> f32 {
  %out = rvsdg.lambda -> f32 {
  ^bb0(%s: !rvsdg.state):
    %t = math.tanh %x : f32
    %half = arith.constant 0.5 : f32
    %above = arith.cmpf ogt, %t, %half : f32
    %e = math.exp2 %t : f32
    %source = arith.select %above, %e, %half : f32
    %r = superopt.candidates source %source strict %source relaxed [%source] atol 1.0e-2 : f32
    rvsdg.yield %s, %r : !rvsdg.state, f32
  }
  return %out : f32
}
