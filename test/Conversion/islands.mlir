// Only what leads to results alone is copied into real classes. Here a `sin`
// must be, and nothing else may.
// RUN: superopt-opt %s --allow-unregistered-dialect --convert-to-rvsdg \
// RUN:     --convert-rvsdg-to-eqsat=rtol=1e-3 \
// RUN:   | grep -A1 -E 'func.func|class real' \
// RUN:   | FileCheck %s --implicit-check-not=eqsat.node

// CHECK-LABEL: @results
// CHECK-COUNT-4: eqsat.node "math.sin"
func.func @results(%x: f32, %p: i1, %in: memref<f32>, %out: memref<f32>) -> (f32, f16) {
  %v = memref.load %in[] : memref<f32>
  %stored = math.sin %v : f32
  memref.store %stored, %out[] : memref<f32>
  %sunk = math.sin %x : f32
  "unknown.sink"(%sunk) : (f32) -> ()
  %r = scf.if %p -> f32 {
    %0 = math.sin %x : f32
    scf.yield %0 : f32
  } else {
    scf.yield %x : f32
  }
  %wide = math.sin %x : f32
  %narrow = arith.truncf %wide : f32 to f16
  return %r, %narrow : f32, f16
}

// CHECK-LABEL: @decisions
// CHECK: eqsat.node "math.sin"
func.func @decisions(%x: f32) -> (f32, i1, i32, f32, f32, f32) {
  %0 = math.cos %x : f32
  %floor = math.floor %0 : f32
  %after = math.sin %floor : f32
  %1 = math.cos %x : f32
  %less = arith.cmpf olt, %1, %x : f32
  %2 = math.cos %x : f32
  %int = arith.fptosi %2 : f32 to i32
  %3 = math.cos %x : f32
  %rest = arith.remf %3, %x : f32
  %4 = math.cos %x : f32
  %half = arith.truncf %4 : f32 to f16
  %rounded = arith.extf %half : f16 to f32
  return %after, %less, %int, %1, %rest, %rounded : f32, i1, i32, f32, f32, f32
}

// CHECK-LABEL: @loops_and_calls
func.func @loops_and_calls(%x: f32, %n: index) -> (f32, f32) {
  %init = math.cos %x : f32
  %r = scf.for %i = %n to %n step %n iter_args(%acc = %init) -> f32 {
    %0 = math.cos %acc : f32
    scf.yield %0 : f32
  }
  %after = math.cos %r : f32
  %operand = math.cos %x : f32
  %called = func.call @private(%operand) : (f32) -> f32
  return %after, %called : f32, f32
}

// CHECK-LABEL: @private
func.func private @private(%x: f32) -> f32 {
  %0 = math.cos %x : f32
  return %0 : f32
}

// CHECK-LABEL: @read_back
func.func @read_back(%x: f32, %m: memref<f32>) -> f32 {
  %0 = math.cos %x : f32
  memref.store %0, %m[] : memref<f32>
  %1 = memref.load %m[] : memref<f32>
  %2 = math.cos %1 : f32
  return %2 : f32
}

// CHECK-LABEL: @kept
func.func @kept(%x: f32) -> f32 {
  %0 = math.cos %x : f32
  %1 = math.cos %0 {superopt.keep} : f32
  return %1 : f32
}

// CHECK-LABEL: @spent
func.func @spent(%x: f32) -> f32 attributes {superopt.accuracy = {evidence = "sampled"}} {
  %0 = math.cos %x : f32
  return %0 : f32
}

// CHECK-LABEL: @rounding_by_a_constant
func.func @rounding_by_a_constant(%x: f32) -> f32 {
  %c = arith.constant 12582912.0 : f32
  %minus = arith.constant -12582912.0 : f32
  %0 = arith.addf %c, %x : f32
  %1 = arith.addf %0, %minus : f32
  %2 = math.cos %1 : f32
  return %2 : f32
}

// CHECK-LABEL: @error_of_a_sum
func.func @error_of_a_sum(%a: f32, %b: f32, %c: f32) -> f32 {
  %sum = arith.addf %a, %b : f32
  %taken = arith.subf %sum, %a : f32
  %error = arith.subf %b, %taken : f32
  %r = arith.addf %c, %error : f32
  return %r : f32
}

// CHECK-LABEL: @error_of_a_product
func.func @error_of_a_product(%a: f32, %b: f32) -> f32 {
  %product = arith.mulf %a, %b : f32
  %negated = arith.negf %product : f32
  %error = math.fma %b, %a, %negated : f32
  return %error : f32
}

// A small constant rounds nothing off on purpose.
// CHECK-LABEL: @small_constant
// CHECK: eqsat.node "arith.addf"
// CHECK: eqsat.node "arith.subf"
func.func @small_constant(%x: f32) -> f32 {
  %c = arith.constant 2.0 : f32
  %0 = arith.addf %x, %c : f32
  %1 = arith.subf %0, %c : f32
  return %1 : f32
}

// CHECK-LABEL: @rounding_by_a_signed_constant
func.func @rounding_by_a_signed_constant(%x: f32) -> f32 {
  %c = arith.constant 8388608.0 : f32
  %signed = math.copysign %c, %x : f32
  %0 = arith.addf %x, %signed : f32
  %1 = arith.subf %0, %signed : f32
  return %1 : f32
}

// CHECK-LABEL: @rounding_with_a_bias
func.func @rounding_with_a_bias(%x: f32) -> f32 {
  %wide = arith.constant 12583039.0 : f64
  %biased = arith.truncf %wide : f64 to f32
  %c = arith.constant 12582912.0 : f32
  %0 = arith.addf %x, %biased : f32
  %1 = arith.subf %0, %c : f32
  return %1 : f32
}

// Large coefficients round nothing off on purpose.
// CHECK-LABEL: @large_coefficients
// CHECK: eqsat.node "arith.addf"
// CHECK: eqsat.node "math.fma"
func.func @large_coefficients(%x: f32) -> f32 {
  %a = arith.constant 17325.0 : f32
  %b = arith.constant -17000.0 : f32
  %0 = arith.addf %x, %a : f32
  %1 = math.fma %0, %x, %b : f32
  return %1 : f32
}

// CHECK-LABEL: @read_back_through_a_select
func.func @read_back_through_a_select(%x: f32, %p: i1, %a: memref<f32>, %b: memref<f32>) -> f32 {
  %either = arith.select %p, %a, %b : memref<f32>
  %0 = math.cos %x : f32
  memref.store %0, %a[] : memref<f32>
  %1 = memref.load %either[] : memref<f32>
  %2 = math.floor %1 : f32
  return %2 : f32
}

// CHECK-LABEL: @reshaped
// CHECK: eqsat.node "math.sin"
func.func @reshaped(%x: tensor<2x4xf32>) -> (tensor<8xf32>, tensor<8xf32>) {
  %0 = math.sin %x : tensor<2x4xf32>
  %result = tensor.collapse_shape %0 [[0, 1]] : tensor<2x4xf32> into tensor<8xf32>
  %1 = math.cos %x : tensor<2x4xf32>
  %flat = tensor.collapse_shape %1 [[0, 1]] : tensor<2x4xf32> into tensor<8xf32>
  %floor = math.floor %flat : tensor<8xf32>
  return %result, %floor : tensor<8xf32>, tensor<8xf32>
}

// CHECK-LABEL: @vector_accesses
// CHECK: eqsat.node "math.sin"
func.func @vector_accesses(%in: memref<?xf32>, %scratch: memref<?xf32>, %out: memref<?xf32>, %i: index) -> vector<4xf32> {
  %x = vector.load %in[%i] : memref<?xf32>, vector<4xf32>
  %0 = math.sin %x : vector<4xf32>
  vector.store %0, %out[%i] : memref<?xf32>, vector<4xf32>
  %1 = math.cos %x : vector<4xf32>
  vector.store %1, %scratch[%i] : memref<?xf32>, vector<4xf32>
  %2 = vector.load %scratch[%i] : memref<?xf32>, vector<4xf32>
  %3 = math.cos %2 : vector<4xf32>
  return %3 : vector<4xf32>
}
