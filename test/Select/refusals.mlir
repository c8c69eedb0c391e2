// RUN: superopt-opt %s --superopt-select=costs=%S/tempting.costs --remarks-filter=superopt --verify-diagnostics | FileCheck %s --implicit-check-not=superopt.accuracy

// x - x is not 0.
// CHECK-LABEL: @loses_nan
func.func @loses_nan(%x: f32) -> f32 {
  %out = rvsdg.lambda -> f32 {
  ^bb0(%s: !rvsdg.state):
    %source = arith.subf %x, %x : f32
    %fast = arith.constant 0.0 : f32
    // expected-remark-re @below {{it gives 0 for nan at input -inf}}
    %r = superopt.candidates source %source strict %source relaxed [%fast] atol 1.0 : f32
    rvsdg.yield %s, %r : !rvsdg.state, f32
  }
  return %out : f32
}

// Nor is sqrt(x)^2 the magnitude of x.
// CHECK-LABEL: @domain_error
func.func @domain_error(%x: f32) -> f32 {
  %out = rvsdg.lambda -> f32 {
  ^bb0(%s: !rvsdg.state):
    %root = math.sqrt %x : f32
    %source = arith.mulf %root, %root : f32
    %fast = math.absf %x : f32
    // expected-remark-re @below {{it gives inf for nan at input -inf}}
    %r = superopt.candidates source %source strict %source relaxed [%fast] : f32
    rvsdg.yield %s, %r : !rvsdg.state, f32
  }
  return %out : f32
}

// The source halves first so as not to overflow.
// CHECK-LABEL: @overflows
func.func @overflows(%x: f32, %y: f32) -> f32 {
  %out = rvsdg.lambda -> f32 {
  ^bb0(%s: !rvsdg.state):
    %half = arith.constant 0.5 : f32
    %a = arith.mulf %x, %half : f32
    %b = arith.mulf %y, %half : f32
    %source = arith.addf %a, %b : f32
    %sum = arith.addf %x, %y : f32
    %fast = arith.mulf %sum, %half : f32
    // expected-remark-re @below {{it gives {{-?}}inf for {{.*}}e+38 at input (}}
    %r = superopt.candidates source %source strict %source relaxed [%fast] rtol 1.0e-3 atol 1.0 : f32
    rvsdg.yield %s, %r : !rvsdg.state, f32
  }
  return %out : f32
}

// log1p protects small arguments.
// CHECK-LABEL: @drops_guard
func.func @drops_guard(%x: f32) -> f32 {
  %out = rvsdg.lambda -> f32 {
  ^bb0(%s: !rvsdg.state):
    %one = arith.constant 1.0 : f32
    %source = math.log1p %x : f32
    %sum = arith.addf %x, %one : f32
    %fast = math.log %sum : f32
    // expected-remark-re @below {{refused a form of cost {{.*}} allowed at input}}
    %r = superopt.candidates source %source strict %source relaxed [%fast] : f32
    rvsdg.yield %s, %r : !rvsdg.state, f32
  }
  return %out : f32
}

// x^2 - y^2 is wrong only for nearly equal arguments.
// CHECK-LABEL: @cancels
func.func @cancels(%x: f32 {superopt.range = [1.0, 2.0]},
                   %y: f32 {superopt.range = [1.0, 2.0]}) -> f32 {
  %out = rvsdg.lambda -> f32 {
  ^bb0(%s: !rvsdg.state):
    %four = arith.constant 4.0 : f32
    %difference = arith.subf %x, %y : f32
    %sum = arith.addf %x, %y : f32
    %product = arith.mulf %difference, %sum : f32
    %source = arith.divf %product, %four : f32
    %quarter = arith.constant 0.25 : f32
    %xx = arith.mulf %x, %x : f32
    %yy = arith.mulf %y, %y : f32
    %squares = arith.subf %xx, %yy : f32
    %fast = arith.mulf %squares, %quarter : f32
    // expected-remark-re @below {{refused a form of cost {{.*}} allowed at input (1.}}
    %r = superopt.candidates source %source strict %source relaxed [%fast] rtol 1.0e-2 : f32
    rvsdg.yield %s, %r : !rvsdg.state, f32
  }
  return %out : f32
}

// The reciprocal is flushed to zero above 2^126.
// CHECK-LABEL: @thin_band
func.func @thin_band(%x: f32 {superopt.range = [1.0, 8.6e37]}) -> f32 {
  %out = rvsdg.lambda -> f32 {
  ^bb0(%s: !rvsdg.state):
    %four = arith.constant 4.0 : f32
    %source = arith.divf %four, %x : f32
    %inverse = superopt.approx "rcp.approx.ftz.f32"(%x) : f32
    %fast = arith.mulf %four, %inverse : f32
    // expected-remark-re @below {{it gives 0 for}}
    %r = superopt.candidates source %source strict %source relaxed [%fast] rtol 1.0e-3 : f32
    rvsdg.yield %s, %r : !rvsdg.state, f32
  }
  return %out : f32
}

// The reciprocal is wrong at multiples of 41.
// CHECK-LABEL: @moves_decision
func.func @moves_decision(%x: f32 {superopt.range = [0.0, 1.0e6]}) -> f32 {
  %out = rvsdg.lambda -> f32 {
  ^bb0(%s: !rvsdg.state):
    %c = arith.constant 41.0 : f32
    %inverse = arith.constant 0.024390243 : f32
    %quotient = arith.divf %x, %c : f32
    %source = math.floor %quotient : f32
    %product = arith.mulf %x, %inverse : f32
    %fast = math.floor %product : f32
    // expected-remark-re @below {{error 1 of}}
    %r = superopt.candidates source %source strict %source relaxed [%fast] : f32
    rvsdg.yield %s, %r : !rvsdg.state, f32
  }
  return %out : f32
}

// What cannot be evaluated is not trusted.
// CHECK-LABEL: @unknown_type
func.func @unknown_type(%x: f80) -> f80 {
  %out = rvsdg.lambda -> f80 {
  ^bb0(%s: !rvsdg.state):
    %one = arith.constant 1.0 : f80
    %root = math.sqrt %x : f80
    %source = arith.divf %one, %root : f80
    %fast = math.rsqrt %x : f80
    // expected-remark-re @below {{stays strict: {{.*}} cannot be evaluated}}
    %r = superopt.candidates source %source strict %source relaxed [%fast] : f80
    rvsdg.yield %s, %r : !rvsdg.state, f80
  }
  return %out : f80
}

// Nor is a form with such an op.
// CHECK-LABEL: @unknown_op
func.func @unknown_op(%x: f32) -> f32 {
  %out = rvsdg.lambda -> f32 {
  ^bb0(%s: !rvsdg.state):
    %one = arith.constant 1.0 : f32
    %root = math.sqrt %x : f32
    %source = arith.divf %one, %root : f32
    %fast = math.clampf %x to [%one, %one] : f32
    // expected-remark-re @below {{refused a form of cost {{.*}}: 'math.clampf' cannot be evaluated}}
    %r = superopt.candidates source %source strict %source relaxed [%fast] : f32
    rvsdg.yield %s, %r : !rvsdg.state, f32
  }
  return %out : f32
}
