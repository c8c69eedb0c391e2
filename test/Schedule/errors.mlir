// RUN: superopt-opt %s --superopt-to-nvvm=optimize=false --split-input-file --verify-diagnostics
// RUN: not superopt-opt %s --superopt-to-nvvm=entry=absent 2>&1 | FileCheck %s --check-prefix=ENTRY
// RUN: not superopt-opt %s --superopt-to-llvm=target=sm_80 2>&1 | FileCheck %s --check-prefix=TARGET

// ENTRY: error: no function named 'absent' is defined
// TARGET: error: target 'sm_80' needs --superopt-to-nvvm

func.func @complex(%x: memref<4xf32>) {
  %z = memref.alloc() : memref<4xcomplex<f32>>
  // expected-error @+1 {{'linalg.copy' cannot run on a GPU: it must have outputs, no linalg op in its body, and strided operands}}
  linalg.copy ins(%z : memref<4xcomplex<f32>>) outs(%z : memref<4xcomplex<f32>>)
  return
}

// -----

func.func @host_access(%x: tensor<f32>) -> f32 {
  // expected-error @+1 {{'memref.load' runs on the host and cannot access GPU memory}}
  %r = tensor.extract %x[] : tensor<f32>
  return %r : f32
}

// -----

memref.global "private" @state : memref<2xi32> = dense<0>

func.func @host_global(%x: memref<2xi32>) {
  %state = memref.get_global @state : memref<2xi32>
  // expected-error @+1 {{a GPU kernel cannot use a mutable global, a stack buffer or a call's result}}
  memref.copy %state, %x : memref<2xi32> to memref<2xi32>
  return
}

// -----

func.func @hidden_stack_buffer(%x: memref<2xi32>, %c: i1) {
  %local = memref.alloca() : memref<2xi32>
  // expected-error @+1 {{for a GPU, 'arith.select' cannot pass on a buffer in host memory}}
  %choice = arith.select %c, %local, %x : memref<2xi32>
  memref.copy %choice, %x : memref<2xi32> to memref<2xi32>
  return
}

// -----

func.func @scalar_loop(%x: memref<64xi32>, %k: i32) {
  affine.for %i = 0 to 64 {
    // expected-error @+1 {{'memref.store' runs on the host and cannot access GPU memory}}
    memref.store %k, %x[%i] : memref<64xi32>
  }
  return
}

// -----

func.func private @make() -> memref<2xi32>

func.func @host_result(%x: memref<2xi32>) {
  %made = call @make() : () -> memref<2xi32>
  // expected-error @+1 {{a GPU kernel cannot use a mutable global, a stack buffer or a call's result}}
  memref.copy %made, %x : memref<2xi32> to memref<2xi32>
  return
}

// -----

func.func @shape_on_gpu(%x: memref<4xf32>, %shape: memref<2xindex>) {
  // expected-error @+1 {{'memref.reshape' runs on the host and cannot access GPU memory}}
  %r = memref.reshape %x(%shape) : (memref<4xf32>, memref<2xindex>) -> memref<?x?xf32>
  linalg.negf ins(%r : memref<?x?xf32>) outs(%r : memref<?x?xf32>)
  return
}

// -----

func.func @frees_argument(%x: memref<4xf32>) {
  // expected-error @+1 {{an entry cannot free an argument, which its caller owns}}
  memref.dealloc %x : memref<4xf32>
  return
}

// -----

func.func @unknown_tensor_op(%x: tensor<2xf32>) -> tensor<2xf32> {
  // expected-error @+1 {{the back end cannot compile this 'tosa.abs'}}
  %r = tosa.abs %x : (tensor<2xf32>) -> tensor<2xf32>
  return %r : tensor<2xf32>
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
