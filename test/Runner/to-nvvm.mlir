// The output of --superopt-to-nvvm runs in the stock runner.

// DEFINE: %{run} = %runner -entry-point-result=i32 %t.mlir
// RUN: superopt-opt %s --superopt-to-nvvm="host=x86-64 optimize=false" > %t.mlir
// RUN: FileCheck %s --check-prefix=IR < %t.mlir
// RUN: %mock MOCK_CUDA_TRACE=1 %{run} | FileCheck %s --check-prefix=MOCK
// RUN: %if cuda %{ %{run} | FileCheck %s --check-prefix=CUDA %}

// The same as a program, for a machine that has a GPU but no runner.
// RUN: mlir-translate --mlir-to-llvmir %t.mlir \
// RUN:   | clang -w -x ir - -x c %S/Inputs/printers.c %with_runtime -o %t.exe
// RUN: %mock MOCK_CUDA_TRACE=1 %t.exe | FileCheck %s --check-prefix=MOCK

// RUN: %mock MOCK_CUDA_FAIL=cuInit:100 not --crash %{run} 2>&1 \
// RUN:   | FileCheck %s --check-prefix=NO-GPU
// NO-GPU: superopt: error: no GPU is available: {{.*}} (CUDA error 100)

// Only a wrapper has memory that both sides can use.
// RUN: not superopt-opt %s --superopt-to-nvvm="wrappers=false optimize=false" 2>&1 \
// RUN:   | FileCheck %s --check-prefix=UNWRAPPED
// UNWRAPPED: 'func.call' runs on the host and cannot access GPU memory

// An entry that takes arguments never waits, and stays public.
// IR-LABEL: llvm.func @superopt_entry_square(
// IR-NOT: superoptSynchronizeStream
// IR: llvm.func internal @superopt_entry_main(
// IR: gpu.binary
func.func @square(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %r = arith.mulf %x, %x : tensor<2x3xf32>
  return %r : tensor<2x3xf32>
}

func.func private @printMemrefF32(tensor<*xf32> {bufferization.access = "read"})

// The mock's kernels do nothing.
// MOCK: launch
// MOCK-NEXT: synchronize
// MOCK-NEXT: sizes = [2, 3]
// CUDA: [1, 4, 9]
// CUDA-NEXT: [16, 25, 36]
// CUDA-NEXT: 25
func.func @main() -> i32 {
  %one = arith.constant 1 : index
  %x = arith.constant dense<[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]> : tensor<2x3xf32>
  %squares = call @square(%x) : (tensor<2x3xf32>) -> tensor<2x3xf32>
  %any = tensor.cast %squares : tensor<2x3xf32> to tensor<*xf32>
  call @printMemrefF32(%any) : (tensor<*xf32>) -> ()
  %element = tensor.extract %squares[%one, %one] : tensor<2x3xf32>
  vector.print %element : f32
  %status = arith.constant 0 : i32
  return %status : i32
}

// The names that the kernel of `square` and its image would have.
func.func @map() {
  return
}
func.func @map_0_binary() {
  return
}
func.func @map_binary() {
  return
}
