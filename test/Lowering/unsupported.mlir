// What upstream's lowerings would crash on, or report without a place.
// RUN: superopt-opt %s --superopt-to-nvvm=optimize=false --split-input-file --verify-diagnostics

func.func @layout(%x: f32, %i: index) -> f32 {
  // expected-error @+1 {{the back end needs strided memrefs, not 'memref<8xf32, affine_map}}
  %m = memref.alloca() : memref<8xf32, affine_map<(i) -> (i floordiv 4, i mod 4)>>
  memref.store %x, %m[%i] : memref<8xf32, affine_map<(i) -> (i floordiv 4, i mod 4)>>
  return %x : f32
}

// -----

func.func @space(%x: f32) {
  // expected-error @+1 {{the back end does not know the memory space of 'memref<f32, "fast">'}}
  %m = memref.alloca() : memref<f32, "fast">
  memref.store %x, %m[] : memref<f32, "fast">
  return
}

// -----

func.func @assign(%x: f32) -> f32 {
  // expected-error @+1 {{the back end cannot compile the reduction 'assign'}}
  %r = affine.parallel (%i) = (0) to (3) reduce ("assign") -> f32 {
    affine.yield %x : f32
  }
  return %r : f32
}

// -----

func.func @wide(%m: memref<8xf64>) {
  linalg.map outs(%m : memref<8xf64>) (%x: f64) {
    // expected-error @+1 {{'arith.extf' cannot run on a GPU with 'f128'}}
    %wide = arith.extf %x : f64 to f128
    %square = arith.mulf %wide, %wide : f128
    %y = arith.truncf %square : f128 to f64
    linalg.yield %y : f64
  }
  return
}

// -----

func.func @print(%m: memref<8xf32>) {
  linalg.map outs(%m : memref<8xf32>) (%x: f32) {
    // expected-error @+1 {{'vector.print' cannot run on a GPU}}
    vector.print %x : f32
    %y = arith.negf %x : f32
    linalg.yield %y : f32
  }
  return
}

// -----

func.func @crop(%x: tensor<5xf32>, %fill: f32) -> tensor<4xf32> {
  // expected-error @+1 {{the back end cannot pad by a negative amount}}
  %r = tensor.pad %x low[-1] high[0] {
  ^bb0(%i: index):
    tensor.yield %fill : f32
  } : tensor<5xf32> to tensor<4xf32>
  return %r : tensor<4xf32>
}

// -----

func.func @integer_softmax(%x: memref<2x3xi32>, %y: memref<2x3xi32>) {
  // expected-error @+1 {{'linalg.softmax'}}
  linalg.softmax dimension(1) ins(%x : memref<2x3xi32>) outs(%y : memref<2x3xi32>)
  return
}

// -----

func.func @small_float(%x: f32) -> f32 {
  // expected-error @+1 {{the back end cannot compile this 'arith.truncf' of '(f32) -> f8E5M2'}}
  %small = arith.truncf %x : f32 to f8E5M2
  %y = arith.extf %small : f8E5M2 to f32
  return %y : f32
}

// -----

func.func @scalable() -> index {
  // expected-error @+1 {{no target has scalable vectors}}
  %scale = vector.vscale
  return %scale : index
}

// -----

func.func @float_atomic(%x: f32) -> f32 {
  %m = memref.alloca() : memref<f32>
  // expected-error @+1 {{the back end compiles an atomic with a body only on integers}}
  %old = memref.generic_atomic_rmw %m[] : memref<f32> {
  ^bb0(%current: f32):
    memref.atomic_yield %x : f32
  }
  return %old : f32
}

// -----

func.func @unranked_view(%m: memref<4xf32>, %x: f32) -> tensor<4xf32> {
  %any = memref.cast %m : memref<4xf32> to memref<*xf32>
  // expected-error @+1 {{the buffer of this tensor may change, and an unranked one cannot be copied}}
  %view = bufferization.to_tensor %any restrict : memref<*xf32> to tensor<*xf32>
  linalg.fill ins(%x : f32) outs(%m : memref<4xf32>)
  %ranked = tensor.cast %view : tensor<*xf32> to tensor<4xf32>
  return %ranked : tensor<4xf32>
}

// -----

func.func @mask(%m: memref<8xi1>, %n: index) {
  %mask = vector.create_mask %n : vector<8xi1>
  // expected-error @+1 {{a GPU kernel cannot take 'vector<8xi1>' from the host}}
  linalg.map outs(%m : memref<8xi1>) (%x: i1) {
    %i = linalg.index 0 : index
    %y = vector.extract %mask[%i] : i1 from vector<8xi1>
    linalg.yield %y : i1
  }
  return
}

// -----

func.func @odd_width(%m: memref<8xi64>, %n: i64) {
  %odd = arith.trunci %n : i64 to i48
  // expected-error @+1 {{a GPU kernel cannot take 'i48' from the host}}
  linalg.map outs(%m : memref<8xi64>) (%x: i64) {
    %y = arith.extsi %odd : i48 to i64
    linalg.yield %y : i64
  }
  return
}
