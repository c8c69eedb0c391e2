// The program prints the same with superopt as with upstream's passes alone.
// DEFINE: %{run} = mlir-opt --convert-scf-to-cf --convert-vector-to-llvm --convert-to-llvm --reconcile-unrealized-casts \
// DEFINE:   | mlir-runner --entry-point-result=void --shared-libs=%llvm_lib/libmlir_c_runner_utils.so
// RUN: dsp-opt %s --superopt -o %t.mlir
// RUN: FileCheck %s < %t.mlir
// RUN: dsp-opt %t.mlir --dsp-emulate | %{run} > %t.optimized
// RUN: dsp-opt %s --dsp-emulate | %{run} > %t.plain
// RUN: count 1200 < %t.plain
// RUN: diff %t.plain %t.optimized

// So does superopt's back end, which must not bring `dsp.mac` back.
// RUN: dsp-opt %t.mlir --dsp-emulate --superopt-to-llvm | %{run} | diff %t.plain -

// CHECK-LABEL: @filter
// CHECK-NOT: to 16
// CHECK: dsp.mac
// CHECK-NOT: to 16
// CHECK: return
func.func @filter(%x: i32) -> (i32, f32) {
  %c3 = arith.constant 3 : i32
  %narrow = dsp.saturate %x to 8 : i32
  %square = arith.muli %narrow, %narrow : i32
  %energy = dsp.saturate %square to 16 : i32
  %scaled = arith.muli %energy, %x : i32
  %sum = arith.addi %scaled, %c3 : i32

  %range = arith.constant 200.0 : f32
  %bias = arith.constant -0.5 : f32
  %float = arith.sitofp %x : i32 to f32
  %ratio = arith.divf %float, %range : f32
  %level = dsp.level %ratio : f32
  %half = dsp.level %bias : f32
  %damped = arith.mulf %level, %half : f32
  %again = dsp.level %damped : f32
  return %sum, %again : i32, f32
}

func.func @main() {
  %first = arith.constant -300 : i32
  %end = arith.constant 300 : i32
  %step = arith.constant 1 : i32
  scf.for %x = %first to %end step %step : i32 {
    %sum, %level = func.call @filter(%x) : (i32) -> (i32, f32)
    %bits = arith.bitcast %level : f32 to i32
    vector.print %sum : i32
    vector.print %bits : i32
  }
  return
}
