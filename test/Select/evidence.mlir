// RUN: superopt-opt %s --superopt-select='evidence=proved target=sm_90a' | FileCheck %s
// RUN: not superopt-opt %s --superopt-select=evidence=hoped 2>&1 | FileCheck %s --check-prefix=BAD
// RUN: superopt-opt %s --superopt-select='evidence=proved target=sm_90a' --remarks-filter=superopt -o /dev/null 2>&1 \
// RUN:   | FileCheck %s --check-prefix=WHY --implicit-check-not='stays strict'

// BAD: error: evidence must be 'sampled' or 'proved', not 'hoped'

// CHECK-LABEL: @bounded
// CHECK-SAME: evidence = "bounded"
// CHECK: math.rsqrt
func.func @bounded(%x: f32 {superopt.range = [1.0e-3, 1.0e3]}) -> f32 {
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

// WHY: the result stays strict: evidence=proved, and no cheaper form has a proof: a bound over several inputs needs their ranges
// CHECK-LABEL: @no_ranges
// CHECK-NOT: superopt.accuracy
// CHECK-NOT: math.fma
// CHECK: return
func.func @no_ranges(%x: f32, %y: f32) -> f32 {
  %out = rvsdg.lambda -> f32 {
  ^bb0(%s: !rvsdg.state):
    %square = arith.mulf %x, %x : f32
    %source = arith.addf %square, %y : f32
    %fast = math.fma %x, %x, %y : f32
    %r = superopt.candidates source %source strict %source relaxed [%fast] : f32
    rvsdg.yield %s, %r : !rvsdg.state, f32
  }
  return %out : f32
}

// CHECK-LABEL: @sixteen_bits
// CHECK-SAME: evidence = "exhaustive"
// CHECK: math.rsqrt
func.func @sixteen_bits(%x: f16) -> f16 {
  %out = rvsdg.lambda -> f16 {
  ^bb0(%s: !rvsdg.state):
    %one = arith.constant 1.0 : f16
    %root = math.sqrt %x : f16
    %source = arith.divf %one, %root : f16
    %fast = math.rsqrt %x : f16
    %r = superopt.candidates source %source strict %source relaxed [%fast] : f16
    rvsdg.yield %s, %r : !rvsdg.state, f16
  }
  return %out : f16
}

// CHECK-LABEL: @one_wrong_input
// CHECK-NOT: math.rsqrt
// CHECK: arith.divf
func.func @one_wrong_input(%x: f16) -> f16 {
  %out = rvsdg.lambda -> f16 {
  ^bb0(%s: !rvsdg.state):
    %one = arith.constant 1.0 : f16
    %root = math.sqrt %x : f16
    %source = arith.divf %one, %root : f16
    %right = math.rsqrt %x : f16
    %needle = arith.constant 1234.0 : f16
    %found = arith.cmpf oeq, %x, %needle : f16
    %fast = arith.select %found, %one, %right : f16
    %r = superopt.candidates source %source strict %source relaxed [%fast] : f16
    rvsdg.yield %s, %r : !rvsdg.state, f16
  }
  return %out : f16
}
