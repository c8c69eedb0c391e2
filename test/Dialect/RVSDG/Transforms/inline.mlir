// RUN: superopt-opt %s --superopt-inline | FileCheck %s --check-prefixes=CHECK,SOME
// RUN: superopt-opt %s --superopt-inline=all | FileCheck %s --check-prefixes=CHECK,ALL

// The callee itself stays as it is.
// CHECK-LABEL: func private @relu
// CHECK: cf.cond_br
func.func private @relu(%x: f32) -> f32 {
  %zero = arith.constant 0.0 : f32
  %negative = arith.cmpf olt, %x, %zero : f32
  cf.cond_br %negative, ^clamp, ^keep
^clamp:
  return %zero : f32
^keep:
  return %x : f32
}

// CHECK-LABEL: func @branches_into_a_body
// CHECK:       linalg.map
// CHECK:         scf.if
// CHECK-NOT:   call
func.func @branches_into_a_body(%t: tensor<4xf32>) -> tensor<4xf32> {
  %r = linalg.map ins(%t : tensor<4xf32>) outs(%t : tensor<4xf32>) (%x: f32, %o: f32) {
    %y = func.call @twice(%x) : (f32) -> f32
    linalg.yield %y : f32
  }
  return %r : tensor<4xf32>
}

// CHECK-LABEL: func private @twice
// CHECK-COUNT-2: scf.if
func.func private @twice(%x: f32) -> f32 {
  %0 = func.call @relu(%x) : (f32) -> f32
  %1 = func.call @relu(%0) : (f32) -> f32
  return %1 : f32
}

// CHECK-LABEL: func @recursive
// SOME-SAME: superopt.called
// CHECK: call @recursive
func.func @recursive(%x: f32) -> f32 {
  %0 = func.call @recursive(%x) : (f32) -> f32
  return %0 : f32
}

func.func private @own_numerics(%x: f32) -> f32
    attributes {superopt.numerics = {fp = "strict"}} {
  return %x : f32
}

func.func private @uses_stack(%x: f32) -> f32 {
  %m = memref.alloca() : memref<f32>
  return %x : f32
}

func.func private @external(f32) -> f32

// CHECK-LABEL: func @calls_that_stay
// SOME-NEXT:  call @own_numerics
// SOME-NEXT:  call @relu({{.*}}) {tag}
// ALL-NOT:    call @{{own_numerics|relu}}
// CHECK:      call @uses_stack
// CHECK-NEXT: call @external
func.func @calls_that_stay(%x: f32) -> f32 {
  %0 = func.call @own_numerics(%x) : (f32) -> f32
  %1 = func.call @relu(%0) {tag} : (f32) -> f32
  %2 = func.call @uses_stack(%1) : (f32) -> f32
  %3 = func.call @external(%2) : (f32) -> f32
  return %3 : f32
}
