// RUN: superopt-opt %s --superopt-lower-math=target=sm_70 --split-input-file --verify-diagnostics

// RUN: echo 'func.func @f(%x: f32) { %y = math.sin %x : f32  return }' > %t.mlir
// RUN: not superopt-opt %t.mlir --superopt-lower-math=target=sm_91 2>&1 | FileCheck %s --check-prefix=NAME
// NAME: error: unknown target 'sm_91'; expected generic, cpu, cuda
// RUN: not superopt-opt %t.mlir --superopt-lower-math=target=generic 2>&1 | FileCheck %s --check-prefix=GENERIC
// GENERIC: error: lowering math needs a CPU or GPU target
// RUN: not superopt-opt %t.mlir --pass-pipeline='builtin.module(func.func(superopt-lower-math{target=sm_80}))' 2>&1 \
// RUN:   | FileCheck %s --check-prefix=SCOPE
// SCOPE: error: 'math.sin' op needs a library function

func.func @wide(%x: f128) {
  // expected-error @+1 {{is supported on f16, bf16, f32 and f64, not on 'f128'}}
  %y = math.exp %x : f128
  return
}

// -----

func.func @tensor(%x: tensor<4xf32>) {
  // expected-error @+1 {{is supported on scalars and 1-D vectors}}
  %y = math.exp %x : tensor<4xf32>
  return
}

// -----

func.func @too_old(%x: f32) {
  // expected-error @+1 {{names an instruction that the target lacks: "tanh.approx.f32"}}
  %y = superopt.approx "tanh.approx.f32"(%x) : f32
  return
}

// -----

func.func @wrong_type(%x: f64) {
  // expected-error @+1 {{needs 1 f32 operand(s) for "ex2.approx.f32"}}
  %y = superopt.approx "ex2.approx.f32"(%x) : f64
  return
}

// -----

func.func @__nv_sinf(%x: f32) {
  // expected-error @+1 {{needs the library function '__nv_sinf', but the program has a symbol of that name}}
  %y = math.sin %x : f32
  return
}
