// Ordinary GPU code, lowered by upstream's passes alone, needs only our runtime.

// DEFINE: %{run} = %runner -entry-point-result=i32 %t.mlir
// RUN: mlir-opt %s --gpu-lower-to-nvvm-pipeline="cubin-chip=sm_70 cubin-format=isa" > %t.mlir
// RUN: %mock MOCK_CUDA_TRACE=1 %{run} | FileCheck %s --check-prefixes=CHECK,MOCK
// RUN: %if cuda %{ %{run} | FileCheck %s --check-prefixes=CHECK,CUDA %}

// The same as a program, for a machine that has a GPU but no runner.
// RUN: mlir-translate --mlir-to-llvmir %t.mlir \
// RUN:   | clang -w -x ir - -x c %S/Inputs/printers.c %with_runtime -o %t.exe
// RUN: %mock MOCK_CUDA_TRACE=1 %t.exe | FileCheck %s --check-prefixes=CHECK,MOCK

// RUN: %mock MOCK_CUDA_FAIL=cuLaunchKernelEx:701 not --crash %{run} 2>&1 \
// RUN:   | FileCheck %s --check-prefix=FAILED
// FAILED: superopt: error: cannot launch the kernel 'main_kernel': {{.*}} (CUDA error 701)

func.func private @printMemrefF32(memref<*xf32>)

func.func @main() -> i32 {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %half = arith.constant 0.5 : f32
  %seven = arith.constant 7 : i16
  %bytes = arith.constant 65536 : i32

  // MOCK: register 24 bytes
  %floats = memref.alloc() : memref<2x3xf32>
  %anyFloats = memref.cast %floats : memref<2x3xf32> to memref<*xf32>
  gpu.host_register %anyFloats : memref<*xf32>
  %shorts = memref.alloc() : memref<3xi16>

  // Two streams, which an event joins.
  %a0 = gpu.wait async
  %deviceFloats, %a1 = gpu.alloc async [%a0] () : memref<2x3xf32>
  %a2 = gpu.memset async [%a1] %deviceFloats, %half : memref<2x3xf32>, f32
  %b0 = gpu.wait async
  %deviceShorts, %b1 = gpu.alloc async [%b0] () : memref<3xi16>
  %b2 = gpu.memset async [%b1] %deviceShorts, %seven : memref<3xi16>, i16
  %j0 = gpu.wait async [%a2, %b2]
  %j1 = gpu.memcpy async [%j0] %floats, %deviceFloats : memref<2x3xf32>, memref<2x3xf32>
  %j2 = gpu.memcpy async [%j1] %shorts, %deviceShorts : memref<3xi16>, memref<3xi16>
  %j3 = gpu.dealloc async [%j2] %deviceFloats : memref<2x3xf32>
  %j4 = gpu.dealloc async [%j3] %deviceShorts : memref<3xi16>
  gpu.wait [%j4]
  // CHECK: {{^7$}}
  %last = memref.load %shorts[%c2] : memref<3xi16>
  vector.print %last : i16

  // MOCK: launch 2x1x1 blocks of 3x1x1, 65536 bytes, clusters of 1
  // MOCK-NEXT: synchronize
  gpu.launch blocks(%row, %by, %bz) in (%gx = %c2, %gy = %c1, %gz = %c1)
             threads(%column, %ty, %tz) in (%sx = %c3, %sy = %c1, %sz = %c1)
             dynamic_shared_memory_size %bytes {
    %sum = arith.addi %row, %column : index
    %integer = arith.index_cast %sum : index to i32
    %float = arith.sitofp %integer : i32 to f32
    %old = memref.load %floats[%row, %column] : memref<2x3xf32>
    %new = arith.addf %old, %float : f32
    memref.store %new, %floats[%row, %column] : memref<2x3xf32>
    gpu.terminator
  }

  // The mock's kernels do nothing.
  // MOCK: [0.5, 0.5, 0.5]
  // MOCK-NEXT: [0.5, 0.5, 0.5]
  // CUDA: [0.5, 1.5, 2.5]
  // CUDA-NEXT: [1.5, 2.5, 3.5]
  call @printMemrefF32(%anyFloats) : (memref<*xf32>) -> ()

  // MOCK: unregister
  gpu.host_unregister %anyFloats : memref<*xf32>
  %status = arith.constant 0 : i32
  return %status : i32
}
