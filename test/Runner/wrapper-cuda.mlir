// For a GPU, a wrapper takes and returns the host's memory.

// RUN: superopt-opt %s --superopt-to-nvvm="host=x86-64" | mlir-translate --mlir-to-llvmir \
// RUN:   | clang -w -O1 -x ir - -x c %S/Inputs/caller.c %with_runtime -o %t.exe
// RUN: %mock MOCK_CUDA_TRACE=1 %t.exe | FileCheck %s --check-prefix=MOCK
// RUN: %if cuda %{ %t.exe | FileCheck %s --check-prefix=CUDA %}

// The strided argument spans 7 elements. The mock's kernels do nothing.
// MOCK-DAG: allocate 56 managed bytes
// MOCK-DAG: allocate 8 managed bytes
// MOCK: launch
// MOCK-NEXT: synchronize
// MOCK-NEXT: 5: -1 -1 -1 -1 42
// CUDA: 5: 5 7 9 11 42
func.func @add(%x: memref<4xindex, strided<[2]>>, %k: index, %y: memref<4xi16>) -> index {
  linalg.map ins(%x : memref<4xindex, strided<[2]>>) outs(%y : memref<4xi16>)
      (%element: index, %old: i16) {
    %sum = arith.addi %element, %k : index
    %short = arith.index_cast %sum : index to i16
    linalg.yield %short : i16
  }
  return %k : index
}
