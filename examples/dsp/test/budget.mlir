// Under a budget the dialect's bounds count as a declared range, so a short
// polynomial serves, with no range reduction.
// RUN: dsp-opt %s --superopt -o %t.mlir
// RUN: FileCheck %s < %t.mlir
// RUN: dsp-opt %t.mlir --dsp-emulate | mlir-opt --convert-scf-to-cf --convert-to-llvm \
// RUN:   | mlir-runner --entry-point-result=i32 | FileCheck %s --check-prefix=FAILURES
// FAILURES: {{^0$}}

// CHECK-LABEL: @gain
// CHECK: dsp.level
// CHECK-NOT: {{math.exp|arith.bitcast|arith.select}}
// CHECK: return
func.func @gain(%x: f32) -> f32 attributes {superopt.numerics = {rtol = 1.0e-3}} {
  %level = dsp.level %x : f32
  %r = math.exp %level : f32
  return %r : f32
}

// CHECK-LABEL: @unbounded
// CHECK: {{math.exp|arith.bitcast}}
func.func @unbounded(%x: f32) -> f32 attributes {superopt.numerics = {rtol = 1.0e-3}} {
  %r = math.exp %x : f32
  return %r : f32
}

// Counts the inputs from -2 to 2 at which the budget is broken.
// CHECK-LABEL: @main
// CHECK: call @gain
// CHECK: math.exp {{.*}} : f64
func.func @main() -> i32 {
  %first = arith.constant -2048 : i32
  %end = arith.constant 2048 : i32
  %zero = arith.constant 0 : i32
  %step = arith.constant 1 : i32
  %scale = arith.constant 1024.0 : f32
  %rtol = arith.constant 1.0e-3 : f64
  %failures = scf.for %i = %first to %end step %step iter_args(%count = %zero) -> i32 : i32 {
    %float = arith.sitofp %i : i32 to f32
    %x = arith.divf %float, %scale : f32
    %gain = func.call @gain(%x) : (f32) -> f32
    %got = arith.extf %gain : f32 to f64
    %level = dsp.level %x : f32
    %wide = arith.extf %level : f32 to f64
    %exact = math.exp %wide : f64
    %difference = arith.subf %got, %exact : f64
    %error = math.absf %difference : f64
    %allowed = arith.mulf %rtol, %exact : f64
    %broken = arith.cmpf ugt, %error, %allowed : f64
    %one = arith.extui %broken : i1 to i32
    %next = arith.addi %count, %one : i32
    scf.yield %next : i32
  }
  return %failures : i32
}
