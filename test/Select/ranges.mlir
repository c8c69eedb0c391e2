// RUN: superopt-opt %s --superopt-select | FileCheck %s

// A Pade form of tanh is fine near 0, and tends to 0 instead of 1.

// CHECK-LABEL: @no_range
// CHECK: math.tanh
func.func @no_range(%x: f32) -> f32 {
  %out = rvsdg.lambda -> f32 {
  ^bb0(%s: !rvsdg.state):
    %source = math.tanh %x : f32
    %c10 = arith.constant 10.0 : f32
    %c45 = arith.constant 45.0 : f32
    %c105 = arith.constant 105.0 : f32
    %xx = arith.mulf %x, %x : f32
    %p = math.fma %xx, %c10, %c105 : f32
    %numerator = arith.mulf %p, %x : f32
    %q = arith.addf %xx, %c45 : f32
    %denominator = math.fma %q, %xx, %c105 : f32
    %fast = arith.divf %numerator, %denominator : f32
    %r = superopt.candidates source %source strict %source relaxed [%fast] atol 1.0e-5 : f32
    rvsdg.yield %s, %r : !rvsdg.state, f32
  }
  return %out : f32
}

// CHECK-LABEL: @small_range
// CHECK-NOT: math.tanh
// CHECK: arith.divf
func.func @small_range(%x: f32 {superopt.range = [0.0, 1.0]}) -> f32 {
  %out = rvsdg.lambda -> f32 {
  ^bb0(%s: !rvsdg.state):
    %source = math.tanh %x : f32
    %c10 = arith.constant 10.0 : f32
    %c45 = arith.constant 45.0 : f32
    %c105 = arith.constant 105.0 : f32
    %xx = arith.mulf %x, %x : f32
    %p = math.fma %xx, %c10, %c105 : f32
    %numerator = arith.mulf %p, %x : f32
    %q = arith.addf %xx, %c45 : f32
    %denominator = math.fma %q, %xx, %c105 : f32
    %fast = arith.divf %numerator, %denominator : f32
    %r = superopt.candidates source %source strict %source relaxed [%fast] atol 1.0e-5 : f32
    rvsdg.yield %s, %r : !rvsdg.state, f32
  }
  return %out : f32
}

// CHECK-LABEL: @wider_range
// CHECK: math.tanh
func.func @wider_range(%x: f32 {superopt.range = [0.0, 1.5]}) -> f32 {
  %out = rvsdg.lambda -> f32 {
  ^bb0(%s: !rvsdg.state):
    %source = math.tanh %x : f32
    %c10 = arith.constant 10.0 : f32
    %c45 = arith.constant 45.0 : f32
    %c105 = arith.constant 105.0 : f32
    %xx = arith.mulf %x, %x : f32
    %p = math.fma %xx, %c10, %c105 : f32
    %numerator = arith.mulf %p, %x : f32
    %q = arith.addf %xx, %c45 : f32
    %denominator = math.fma %q, %xx, %c105 : f32
    %fast = arith.divf %numerator, %denominator : f32
    %r = superopt.candidates source %source strict %source relaxed [%fast] atol 1.0e-5 : f32
    rvsdg.yield %s, %r : !rvsdg.state, f32
  }
  return %out : f32
}

// CHECK-LABEL: @loaded
// CHECK-NOT: math.tanh
// CHECK: arith.divf
func.func @loaded(%m: memref<f32> {superopt.range = [0.0, 1.0]}) -> f32 {
  %out = rvsdg.lambda -> f32 {
  ^bb0(%s: !rvsdg.state):
    %t, %x = rvsdg.effect %s -> f32 {
      %0 = memref.load %m[] : memref<f32>
      rvsdg.yield %0 : f32
    }
    %source = math.tanh %x : f32
    %c10 = arith.constant 10.0 : f32
    %c45 = arith.constant 45.0 : f32
    %c105 = arith.constant 105.0 : f32
    %xx = arith.mulf %x, %x : f32
    %p = math.fma %xx, %c10, %c105 : f32
    %numerator = arith.mulf %p, %x : f32
    %q = arith.addf %xx, %c45 : f32
    %denominator = math.fma %q, %xx, %c105 : f32
    %fast = arith.divf %numerator, %denominator : f32
    %r = superopt.candidates source %source strict %source relaxed [%fast] atol 1.0e-5 : f32
    rvsdg.yield %t, %r : !rvsdg.state, f32
  }
  return %out : f32
}

// The two buffers may be one.
// CHECK-LABEL: @overwritten
// CHECK: math.tanh
func.func @overwritten(%m: memref<f32> {superopt.range = [0.0, 1.0]},
                       %other: memref<f32>, %v: f32) -> f32 {
  %out = rvsdg.lambda -> f32 {
  ^bb0(%s: !rvsdg.state):
    %u = rvsdg.effect %s {
      memref.store %v, %other[] : memref<f32>
      rvsdg.yield
    }
    %t, %x = rvsdg.effect %u -> f32 {
      %0 = memref.load %m[] : memref<f32>
      rvsdg.yield %0 : f32
    }
    %source = math.tanh %x : f32
    %c10 = arith.constant 10.0 : f32
    %c45 = arith.constant 45.0 : f32
    %c105 = arith.constant 105.0 : f32
    %xx = arith.mulf %x, %x : f32
    %p = math.fma %xx, %c10, %c105 : f32
    %numerator = arith.mulf %p, %x : f32
    %q = arith.addf %xx, %c45 : f32
    %denominator = math.fma %q, %xx, %c105 : f32
    %fast = arith.divf %numerator, %denominator : f32
    %r = superopt.candidates source %source strict %source relaxed [%fast] atol 1.0e-5 : f32
    rvsdg.yield %t, %r : !rvsdg.state, f32
  }
  return %out : f32
}
