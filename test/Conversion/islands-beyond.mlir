// Results other than returned values and stores to arguments. A `sin` must be
// copied into a real class, and nothing else may.
// RUN: superopt-opt %s --superopt-inline --convert-to-rvsdg \
// RUN:     --convert-rvsdg-to-eqsat=rtol=1e-3 \
// RUN:   | grep -A1 -E 'func.func|class real' \
// RUN:   | FileCheck %s --implicit-check-not=eqsat.node

func.func private @external(f32) -> f32

func.func private @internal(%x: f32) -> f32 attributes {no_inline} {
  return %x : f32
}

// CHECK-LABEL: @calls
// CHECK-COUNT-3: eqsat.node "math.sin"
func.func @calls(%x: f32) -> (f32, f32) {
  %0 = math.sin %x : f32
  %1 = func.call @external(%0) : (f32) -> f32
  %2 = math.sin %1 : f32
  %3 = math.cos %x : f32
  %4 = func.call @internal(%3) : (f32) -> f32
  %5 = math.cos %4 : f32
  %6 = math.sin %x : f32
  vector.print %6 : f32
  return %2, %5 : f32, f32
}

// CHECK-LABEL: @returned_buffer
// CHECK: eqsat.node "math.sin"
func.func @returned_buffer(%x: f32) -> memref<f32> {
  %buffer = memref.alloc() : memref<f32>
  %0 = math.sin %x : f32
  memref.store %0, %buffer[] : memref<f32>
  return %buffer : memref<f32>
}

#same = affine_map<(i) -> (i)>
#map = {indexing_maps = [#same, #same], iterator_types = ["parallel"]}

// CHECK-LABEL: @body
// CHECK: eqsat.node "math.sin"
func.func @body(%x: memref<8xf32>, %y: memref<8xf32>) {
  linalg.generic #map ins(%x : memref<8xf32>) outs(%y : memref<8xf32>) {
  ^bb0(%in: f32, %out: f32):
    %0 = math.cos %in : f32
    %less = arith.cmpf olt, %0, %in : f32
    %r = scf.if %less -> f32 {
      %1 = math.sin %in : f32
      scf.yield %1 : f32
    } else {
      scf.yield %in : f32
    }
    linalg.yield %r : f32
  }
  return
}

// CHECK-LABEL: @body_before_a_decision
func.func @body_before_a_decision(%x: tensor<8xf32>, %p: i1) -> tensor<8xf32> {
  %0 = linalg.generic #map ins(%x : tensor<8xf32>) outs(%x : tensor<8xf32>) {
  ^bb0(%in: f32, %out: f32):
    %r = scf.if %p -> f32 {
      %1 = math.cos %in : f32
      scf.yield %1 : f32
    } else {
      scf.yield %in : f32
    }
    linalg.yield %r : f32
  } -> tensor<8xf32>
  %floor = math.floor %0 : tensor<8xf32>
  return %floor : tensor<8xf32>
}

// CHECK-LABEL: @body_after_an_error
func.func @body_after_an_error(%x: tensor<8xf32>, %p: i1) -> tensor<8xf32> {
  %rounded = math.cos %x : tensor<8xf32>
  %0 = linalg.generic #map ins(%rounded : tensor<8xf32>) outs(%x : tensor<8xf32>) {
  ^bb0(%in: f32, %out: f32):
    %r = scf.if %p -> f32 {
      %1 = math.cos %in : f32
      scf.yield %1 : f32
    } else {
      scf.yield %in : f32
    }
    linalg.yield %r : f32
  } -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// A range says that this variable rounds nothing off on purpose.
// CHECK-LABEL: @small_variable
// CHECK: eqsat.node "arith.addf"
// CHECK: eqsat.node "arith.subf"
func.func @small_variable(%x: f32, %k: f32 {superopt.range = [0.0, 2.0]}) -> f32 {
  %0 = arith.addf %x, %k : f32
  %1 = arith.subf %0, %k : f32
  return %1 : f32
}

// An error could take the angle across the negative axis.
// CHECK-LABEL: @angle
// CHECK: eqsat.node "math.atan2"
func.func @angle(%x: f32, %y: f32) -> f32 {
  %0 = math.cos %y : f32
  %1 = math.atan2 %0, %x : f32
  return %1 : f32
}
