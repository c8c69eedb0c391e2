// A wrapper keeps the offsets of its memrefs, as upstream's lowering does.
// DEFINE: %{run} = mlir-translate --mlir-to-llvmir \
// DEFINE:   | clang -w -x ir - -x c %S/Inputs/offsets.c %with_runtime -o %t.exe && %t.exe
// RUN: mlir-opt %s --convert-linalg-to-loops --convert-scf-to-cf --convert-to-llvm \
// RUN:   --reconcile-unrealized-casts | %{run} | FileCheck %s
// RUN: superopt-opt %s --superopt-to-llvm | %{run} | FileCheck %s
// RUN: not --crash %t.exe misfit | FileCheck %s --check-prefix=MISFIT
// RUN: superopt-opt %s --superopt-to-nvvm="entry=increment" | mlir-translate --mlir-to-llvmir -o /dev/null

// Only a function that can see an offset has a second entry.
// RUN: superopt-opt %s --superopt-to-llvm="entry=unshifted" | grep "llvm.func.*@superopt_entry" | count 2
// RUN: superopt-opt %s --superopt-to-llvm="entry=first" | grep "llvm.func.*@superopt_entry" | count 1

!view = memref<?xf32, strided<[?], offset: ?>>

// CHECK: first 12
func.func @first(%view: !view) -> f32 {
  %c0 = arith.constant 0 : index
  %element = memref.load %view[%c0] : !view
  return %element : f32
}

// CHECK-NEXT: cast 14
// MISFIT: cast: the sizes or strides of the arguments do not fit
func.func @cast(%view: !view) -> f32 {
  %c1 = arith.constant 1 : index
  %fixed = memref.cast %view : !view to memref<?xf32, strided<[2], offset: 2>>
  %element = memref.load %fixed[%c1] : memref<?xf32, strided<[2], offset: 2>>
  return %element : f32
}

// CHECK-NEXT: offset 2
func.func @offset(%view: !view) -> index {
  %base, %offset, %size, %stride = memref.extract_strided_metadata %view
      : !view -> memref<f32>, index, index, index
  return %offset : index
}

// CHECK-NEXT: unshifted 10
func.func @unshifted(%view: !view) -> f32 {
  %base = memref.reinterpret_cast %view to offset: [0], sizes: [], strides: [] : !view to memref<f32>
  %element = memref.load %base[] : memref<f32>
  return %element : f32
}

// CHECK-NEXT: increment 10 11 13 14 15 15
func.func @increment(%view: !view) {
  %fixed = memref.cast %view : !view to memref<?xf32, strided<[1], offset: 2>>
  linalg.map outs(%fixed : memref<?xf32, strided<[1], offset: 2>>) (%old: f32) {
    %one = arith.constant 1.0 : f32
    %new = arith.addf %old, %one : f32
    linalg.yield %new : f32
  }
  return
}
