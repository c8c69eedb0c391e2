// The dialect's constants and ranges.
// RUN: dsp-opt %s --superopt --verify-roundtrip | FileCheck %s

// CHECK-LABEL: @constants
// CHECK-DAG: %[[A:.*]] = arith.constant 127 : i32
// CHECK-DAG: %[[B:.*]] = arith.constant 2.500000e-01 : f32
// CHECK-NEXT: return %[[A]], %[[B]]
func.func @constants() -> (i32, f32) {
  %i = arith.constant 1000 : i32
  %a = dsp.saturate %i to 8 : i32
  %f = arith.constant -0.25 : f32
  %b = dsp.level %f : f32
  return %a, %b : i32, f32
}

// The guard of the dialect's rule reads a range that passed through upstream's
// ops and its own.
// CHECK-LABEL: @fits
// CHECK-NEXT: dsp.saturate %arg0 to 8
// CHECK-NEXT: %[[R:.*]] = arith.muli
// CHECK-NEXT: return %[[R]]
func.func @fits(%x: i32) -> i32 {
  %narrow = dsp.saturate %x to 8 : i32
  %square = arith.muli %narrow, %narrow : i32
  %r = dsp.saturate %square to 16 : i32
  return %r : i32
}

// CHECK-LABEL: @may_not_fit
// CHECK: %[[R:.*]] = dsp.saturate %{{.*}} to 16
// CHECK-NEXT: return %[[R]]
func.func @may_not_fit(%x: i32) -> i32 {
  %narrow = dsp.saturate %x to 9 : i32
  %square = arith.muli %narrow, %narrow : i32
  %r = dsp.saturate %square to 16 : i32
  return %r : i32
}

// So do the built-in rules and analyses.
// CHECK-LABEL: @bounded
// CHECK-DAG: %[[L:.*]] = dsp.level %arg0
// CHECK-DAG: %[[TRUE:.*]] = arith.constant true
// CHECK-DAG: %[[OPEN:.*]] = arith.cmpf olt, %[[L]]
// CHECK-NEXT: return %[[L]], %[[TRUE]], %[[OPEN]]
func.func @bounded(%x: f32) -> (f32, i1, i1) {
  %one = arith.constant 1.0 : f32
  %level = dsp.level %x : f32
  %magnitude = math.absf %level : f32
  %again = dsp.level %magnitude : f32
  %at_most = arith.cmpf ole, %level, %one : f32
  %less = arith.cmpf olt, %level, %one : f32
  return %again, %at_most, %less : f32, i1, i1
}

// An op with an attribute of someone else's is left alone.
// CHECK-LABEL: @marked
// CHECK: dsp.level %{{.*}} {note}
func.func @marked() -> f32 {
  %f = arith.constant -0.25 : f32
  %r = dsp.level %f {note} : f32
  return %r : f32
}
