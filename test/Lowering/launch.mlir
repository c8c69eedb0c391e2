// RUN: superopt-opt %s --pass-pipeline="builtin.module(gpu.module(superopt-convert-to-nvvm), \
// RUN:   superopt-serialize-kernels{target=sm_90a}, superopt-lower-entries, superopt-lower-runtime)" \
// RUN:   | sed 's/\\0A/\n/g; s/\\09/ /g' | FileCheck %s

module attributes {gpu.container_module} {
  // CHECK: .extern .shared
  // CHECK: .entry kernel(
  // CHECK-NEXT: .param .align 128 .b8 kernel_param_0[128]
  // CHECK-NOT: .local
  // CHECK: shfl.sync.bfly
  // CHECK: bar.sync
  // CHECK: mapa.shared::cluster
  // CHECK: cp.async.bulk.tensor.2d.shared::cluster.global
  // CHECK: mbarrier.try_wait.parity
  // CHECK: barrier.cluster.wait
  gpu.module @kernel {
    llvm.mlir.global external @dynamic() {addr_space = 3 : i32} : !llvm.array<0 x i8>
    gpu.func @kernel(%map: !llvm.ptr {llvm.byval = !llvm.array<128 x i8>, llvm.align = 128 : i64})
        workgroup(%cells: memref<32xi32, #gpu.address_space<workgroup>>) kernel {
      %one = arith.constant 1 : i32
      %warp = arith.constant 32 : i32
      %thread = gpu.thread_id x
      %rank = gpu.cluster_block_id x
      %number = arith.index_cast %thread : index to i32
      %other, %valid = gpu.shuffle xor %number, %one, %warp : i32
      memref.store %other, %cells[%thread] : memref<32xi32, #gpu.address_space<workgroup>>
      gpu.barrier
      %row = memref.load %cells[%rank] : memref<32xi32, #gpu.address_space<workgroup>>
      %local = llvm.mlir.addressof @dynamic : !llvm.ptr<3>
      %remote = nvvm.mapa %local, %one : !llvm.ptr<3> -> !llvm.ptr<7>
      nvvm.cp.async.bulk.tensor.shared.cluster.global %remote, %map, %local, box[%one, %row] : !llvm.ptr<7>, !llvm.ptr
      nvvm.mbarrier.try_wait.parity %local, %one, %warp : !llvm.ptr<3>, i32, i32
      nvvm.cluster.arrive
      nvvm.cluster.wait
      gpu.return
    }
  }

  // CHECK-LABEL: func.func @superopt_entry_main
  // CHECK: %[[MAP:.*]] = llvm.alloca %{{.*}} x !llvm.array<128 x i8> {alignment = 128
  // CHECK: llvm.call @superoptCountMultiprocessors()
  // CHECK: llvm.call @superoptEncodeTensorMap(%[[MAP]],
  // CHECK: superopt.require %{{.*}} else device_error
  // CHECK-COUNT-2: llvm.store %[[MAP]],
  // CHECK: llvm.call @superoptLaunch(%arg0,
  func.func @superopt_entry_main(%address: i64) attributes {superopt.entry} {
    %one = arith.constant 1 : i64
    %two = arith.constant 2 : i64
    %size = arith.constant 64 : i64
    %bytes = arith.constant 100000 : i32
    %units = superopt.multiprocessors : i64
    %data = llvm.inttoptr %address : i64 to !llvm.ptr<1>
    %map = superopt.tensor_map %data of f16 sizes [%size, %size] strides [%size] box [64, 8] swizzle 128 : !llvm.ptr<1>
    gpu.launch_func @kernel::@kernel clusters in (%two, %one, %one) blocks in (%units, %one, %one)
        threads in (%size, %one, %one) : i64 dynamic_shared_memory_size %bytes args(%map : !llvm.ptr)
    return
  }
}
