// RUN: superopt-opt %s --superopt | FileCheck %s --check-prefixes=CHECK,STRICT
// RUN: superopt-opt %s --superopt=fp=relaxed | FileCheck %s --check-prefixes=CHECK,RELAXED

// CHECK-LABEL: @sign_of_a_function
// CHECK-NEXT: %[[E:.*]] = math.exp %arg0
// CHECK-NEXT: return %[[E]]
func.func @sign_of_a_function(%x: f32) -> f32 {
  %zero = arith.constant 0.0 : f32
  %0 = math.exp %x : f32
  %1 = arith.maximumf %0, %zero : f32
  return %1 : f32
}

// CHECK-LABEL: @sign_of_nan
// CHECK-NOT: math.absf
// CHECK: %[[SQUARE:.*]] = arith.mulf %arg0, %arg0
// CHECK: math.absf %[[SQUARE]]
// CHECK-NOT: math.absf
// CHECK: return
func.func @sign_of_nan(%x: f32, %byte: i8) -> (i32, f32) {
  %0 = arith.mulf %x, %x : f32
  %1 = math.absf %0 : f32
  %2 = arith.bitcast %1 : f32 to i32
  %3 = arith.uitofp %byte : i8 to f32
  %4 = math.absf %3 : f32
  return %2, %4 : i32, f32
}

// The minnumf is there for NaN.
// CHECK-LABEL: @clamp_of_a_clamp
// CHECK: arith.minimumf
// CHECK-NEXT: %[[C:.*]] = arith.minnumf
// CHECK-NEXT: return %[[C]]
func.func @clamp_of_a_clamp(%x: vector<4xf16>) -> vector<4xf16> {
  %six = arith.constant dense<6.0> : vector<4xf16>
  %ten = arith.constant dense<10.0> : vector<4xf16>
  %0 = arith.minimumf %x, %six : vector<4xf16>
  %1 = arith.minnumf %0, %ten : vector<4xf16>
  %2 = arith.minimumf %1, %ten : vector<4xf16>
  return %2 : vector<4xf16>
}

// CHECK-LABEL: @decided
// CHECK-DAG: %[[TRUE:.*]] = arith.constant true
// CHECK-DAG: %[[FALSE:.*]] = arith.constant false
// CHECK: %[[OPEN:.*]] = arith.cmpf olt
// CHECK: return %[[TRUE]], %[[FALSE]], %[[FALSE]], %[[OPEN]]
func.func @decided(%byte: i8, %x: f32) -> (i1, i1, i1, i1) {
  %limit = arith.constant 256.0 : f32
  %0 = arith.uitofp %byte : i8 to f32
  %less = arith.cmpf olt, %0, %limit : f32
  %nan = math.isnan %0 : f32
  %1 = math.tanh %x : f32
  %greater = arith.cmpf ogt, %1, %limit : f32
  %unless_nan = arith.cmpf olt, %1, %limit : f32
  return %less, %nan, %greater, %unless_nan : i1, i1, i1, i1
}

// A library's sine may exceed 1, the root of -0 is -0, and flags allow more.
// CHECK-LABEL: @needed
// STRICT: arith.minimumf
// STRICT-COUNT-2: math.absf
func.func @needed(%x: f32) -> (f32, f32, f32) {
  %one = arith.constant 1.0 : f32
  %0 = math.sin %x : f32
  %1 = arith.minimumf %0, %one : f32
  %2 = math.sqrt %x : f32
  %3 = math.absf %2 : f32
  %4 = math.exp %x fastmath<afn> : f32
  %5 = math.absf %4 : f32
  return %1, %3, %5 : f32, f32, f32
}

// Strict code keeps its bits outside a declared range too.
// CHECK-LABEL: @declared
// STRICT: math.absf
// STRICT: arith.minimumf
// RELAXED-NEXT: return %arg0
func.func @declared(%x: f32 {superopt.range = [0.0, 1.0]}) -> f32 {
  %two = arith.constant 2.0 : f32
  %0 = math.absf %x : f32
  %1 = arith.minimumf %0, %two : f32
  return %1 : f32
}

// So does what leads to an address.
// CHECK-LABEL: @address
// CHECK: arith.minnumf
func.func @address(%x: f32 {superopt.range = [0.0, 1.0]}, %table: memref<8xf32>) -> f32 {
  %last = arith.constant 7.0 : f32
  %0 = arith.minnumf %x, %last : f32
  %1 = arith.fptoui %0 : f32 to i32
  %i = arith.index_cast %1 : i32 to index
  %r = memref.load %table[%i] : memref<8xf32>
  return %r : f32
}
