// RUN: superopt-opt %s --superopt-to-nvvm=optimize=false --split-input-file --verify-diagnostics
// RUN: not superopt-opt %s --superopt-to-nvvm=entry=absent 2>&1 | FileCheck %s --check-prefix=ENTRY
// RUN: not superopt-opt %s --superopt-to-llvm=target=sm_80 2>&1 | FileCheck %s --check-prefix=TARGET

// ENTRY: error: no function named 'absent' is defined
// TARGET: error: target 'sm_80' needs --superopt-to-nvvm

func.func @matmul(%x: memref<4x4xf32>, %y: memref<4x4xf32>) {
  // expected-error @+1 {{'linalg.matmul' cannot run on a GPU: reductions and contractions are not supported}}
  linalg.matmul ins(%x, %x : memref<4x4xf32>, memref<4x4xf32>) outs(%y : memref<4x4xf32>)
  return
}

// -----

func.func @host_access(%x: tensor<f32>) -> f32 {
  // expected-error @+1 {{'memref.load' runs on the host and cannot access GPU memory}}
  %r = tensor.extract %x[] : tensor<f32>
  return %r : f32
}

// -----

func.func @host_constant(%x: tensor<2xi32>) -> tensor<2xi32> {
  %table = arith.constant dense<[1, 2]> : tensor<2xi32>
  // expected-error @+1 {{a GPU kernel cannot use a global, a dense constant or a stack buffer}}
  %r = arith.addi %x, %table : tensor<2xi32>
  return %r : tensor<2xi32>
}

// -----

func.func private @external(f32) -> f32

func.func @call(%x: memref<4xf32>) {
  linalg.map ins(%x : memref<4xf32>) outs(%x : memref<4xf32>) (%in: f32, %out: f32) {
    // expected-error @+1 {{a GPU kernel cannot make a call that is external, indirect or recursive}}
    %r = func.call @external(%in) : (f32) -> f32
    linalg.yield %r : f32
  }
  return
}

// -----

// expected-error @+1 {{an entry cannot take or return 'tensor<*xf32>'}}
func.func @unranked(%x: tensor<*xf32>) {
  return
}

// -----

func.func @size_from_data(%n: memref<index>) -> tensor<?xf32> {
  %size = memref.load %n[] : memref<index>
  %r = tensor.empty(%size) : tensor<?xf32>
  // expected-error @+1 {{the size of a result must follow from the scalar arguments and the sizes of the others}}
  return %r : tensor<?xf32>
}

// -----

func.func @unknown_op(%x: f32) -> f32 {
  // expected-error @+1 {{the back end cannot compile this 'complex.create'}}
  %z = complex.create %x, %x : complex<f32>
  %r = complex.abs %z : complex<f32>
  return %r : f32
}
