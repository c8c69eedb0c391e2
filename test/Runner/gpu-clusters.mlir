// Upstream's clusters, managed memory and choice of a device.

// DEFINE: %{run} = %runner -entry-point-result=void %t.mlir
// RUN: mlir-opt %s \
// RUN:   --gpu-lower-to-nvvm-pipeline="cubin-chip=sm_90 cubin-features=+ptx80 cubin-format=isa" > %t.mlir
// RUN: %mock MOCK_CUDA_TRACE=1 %{run} | FileCheck %s
// CHECK: allocate 20 managed bytes
// CHECK: launch 4x3x2 blocks of 5x6x7, 0 bytes, clusters of 2

// RUN: %mock not --crash %{run} -e missing 2>&1 | FileCheck %s --check-prefix=MISSING
// MISSING: superopt: error: cannot create a context on GPU 9

func.func @main() {
  %device = arith.constant 1 : i32
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %c5 = arith.constant 5 : index
  %c6 = arith.constant 6 : index
  %c7 = arith.constant 7 : index
  gpu.set_default_device %device
  %shared = gpu.alloc host_shared () : memref<5xi32>
  gpu.launch clusters(%cx, %cy, %cz) in (%nx = %c2, %ny = %c1, %nz = %c1)
             blocks(%bx, %by, %bz) in (%gx = %c4, %gy = %c3, %gz = %c2)
             threads(%tx, %ty, %tz) in (%sx = %c5, %sy = %c6, %sz = %c7) {
    memref.store %device, %shared[%tx] : memref<5xi32>
    gpu.terminator
  }
  return
}

func.func @missing() {
  %device = arith.constant 9 : i32
  gpu.set_default_device %device
  return
}
