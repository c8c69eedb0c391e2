// The PTX of the contiguous variant.
// DEFINE: %{options} =
// DEFINE: %{compile} = superopt-opt %s --superopt-to-nvvm="target=sm_90a optimize=false %{options}"
// DEFINE: %{check} = %{compile} | sed 's/\\0A/\n/g; s/\\09/ /g' | sed '/entry reduce_strided/q' \
// DEFINE:   | FileCheck %s --implicit-check-not=atom. --implicit-check-not=.local \
// DEFINE:     --implicit-check-not=ld.global --check-prefix

// The row is read once.
// REDEFINE: %{options} = entry=softmax sketch=row_registers{threads=256,groups=1,cluster=1}
// RUN: %{check}=REGISTERS
// REGISTERS-COUNT-4: ld.global.v4.b32
// REGISTERS-COUNT-2: bar.sync
// REGISTERS-COUNT-4: st.global.v4.b32

// REDEFINE: %{options} = entry=softmax sketch=row_shared{threads=128,groups=1,cluster=1,unroll=2}
// RUN: %{check}=SHARED
// SHARED-COUNT-2: ld.global.v4.b32
// SHARED:         bar.sync
// SHARED-COUNT-2: ld.shared.v4.b32
// SHARED:         bar.sync
// SHARED-COUNT-2: ld.shared.v4.b32
// SHARED:         st.global.v4.b32

// REDEFINE: %{options} = entry=softmax sketch=row_registers{threads=256,groups=1,cluster=4}
// RUN: %{check}=CLUSTER
// CLUSTER: barrier.cluster.arrive.relaxed
// CLUSTER: ld.global.v4.b32
// CLUSTER: barrier.cluster.wait
// CLUSTER: st.shared::cluster
// CLUSTER: barrier.cluster.arrive
// CLUSTER: barrier.cluster.wait
// CLUSTER: st.shared::cluster

// Two passes in the place of three.
// REDEFINE: %{options} = entry=softmax fp=relaxed sketch=row_online{threads=128,groups=1,cluster=1,unroll=1}
// RUN: %{check}=ONLINE
// ONLINE:         ld.global.v4.b32
// ONLINE-COUNT-2: bar.sync
// ONLINE:         ld.global.v4.b32

// REDEFINE: %{options} = entry=softmax sketch=row_registers{threads=1,groups=32,cluster=1}
// RUN: not %{compile} 2>&1 | FileCheck %s --check-prefix=FEW-REGISTERS
// FEW-REGISTERS: error: the schedule needs {{[0-9]+}} registers in a thread, and sm_90a has 255
// REDEFINE: %{options} = entry=softmax sketch=row_shared{threads=32,groups=16,cluster=1}
// RUN: not %{compile} 2>&1 | FileCheck %s --check-prefix=FEW-BYTES
// FEW-BYTES: error: the schedule needs 262144 bytes of shared memory, and sm_90a has 232448
// REDEFINE: %{options} = entry=softmax sketch=row_stream{threads=1024,groups=2}
// RUN: not %{compile} 2>&1 | FileCheck %s --check-prefix=FEW-THREADS
// FEW-THREADS: error: the schedule needs 2048 threads in a block, and sm_90a has 1024
// REDEFINE: %{options} = entry=softmax sketch=row_stream{threads=4,groups=2}
// RUN: not %{compile} 2>&1 | FileCheck %s --check-prefix=NO-WARP
// NO-WARP: error: {{.*}} threads times groups must be at least 32
func.func @softmax(%x: tensor<8192x4096xf32>) -> tensor<8192x4096xf32> {
  %y = linalg.softmax dimension(1) ins(%x : tensor<8192x4096xf32>)
      outs(%x : tensor<8192x4096xf32>) -> tensor<8192x4096xf32>
  return %y : tensor<8192x4096xf32>
}

// A product with few outputs is split among blocks, and a thread takes all of
// them. The second launch merges.
// REDEFINE: %{options} = entry=skinny sketch=row_split{width=4,tile=16}
// RUN: %{compile} | sed 's/\\0A/\n/g; s/\\09/ /g' | sed '/entry reduce_strided/q' \
// RUN:   | FileCheck %s --check-prefix=SKINNY --implicit-check-not=atom.
// SKINNY:          .entry reduce(
// SKINNY-NOT:      ld.global.b32
// SKINNY-COUNT-16: st.global.b32
// SKINNY:          .entry reduce_0(
func.func @skinny(%a: tensor<4x1048576xf32>, %b: tensor<1048576x4xf32>, %c: tensor<4x4xf32>)
    -> tensor<4x4xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<4x1048576xf32>, tensor<1048576x4xf32>)
      outs(%c : tensor<4x4xf32>) -> tensor<4x4xf32>
  return %r : tensor<4x4xf32>
}

// A thread takes eight columns, and sums them in f32.
// REDEFINE: %{options} = entry=columns sketch=row_stream{threads=1,groups=32,cluster=1,unroll=1,width=8}
// RUN: %{check}=COLUMNS
// COLUMNS:         ld.global.v4.b32
// COLUMNS-COUNT-8: add.rn.f32
// COLUMNS-NOT:     shfl
// COLUMNS:         st.global.v4.b32
func.func @columns(%x: tensor<7x100x512xf16>) -> tensor<7x512xf16> {
  %zero = arith.constant dense<0.0> : tensor<7x512xf16>
  %r = linalg.reduce { arith.addf } ins(%x : tensor<7x100x512xf16>)
      outs(%zero : tensor<7x512xf16>) dimensions = [1]
  return %r : tensor<7x512xf16>
}

// Single elements come before and after the aligned part of each row.
// REDEFINE: %{options} = entry=odd sketch=row_stream{threads=512,groups=1,cluster=1,width=4}
// RUN: %{check}=ODD
// ODD: ld.global.b32
// ODD: ld.global.v4.b32
// ODD: ld.global.b32
func.func @odd(%x: tensor<9x1185xf32>) -> tensor<9xf32> {
  %zero = arith.constant dense<0.0> : tensor<9xf32>
  %r = linalg.reduce { arith.addf } ins(%x : tensor<9x1185xf32>)
      outs(%zero : tensor<9xf32>) dimensions = [1]
  return %r : tensor<9xf32>
}

// REDEFINE: %{options} = entry=transpose sketch=transpose{input_tile=32,output_tile=32,threads=256}
// RUN: %{compile} | sed 's/\\0A/\n/g; s/\\09/ /g' | FileCheck %s --check-prefix=TRANSPOSE
// TRANSPOSE:         .entry transpose(
// TRANSPOSE:         ld.global.v4.b32
// TRANSPOSE-COUNT-4: st.shared.b32
// TRANSPOSE:         bar.sync
// TRANSPOSE-COUNT-4: ld.shared.b32
// TRANSPOSE:         st.global.v4.b32
func.func @transpose(%x: tensor<256x512xf32>) -> tensor<512x256xf32> {
  %empty = tensor.empty() : tensor<512x256xf32>
  %r = linalg.transpose ins(%x : tensor<256x512xf32>) outs(%empty : tensor<512x256xf32>)
      permutation = [1, 0]
  return %r : tensor<512x256xf32>
}

// Both sides are contiguous along one loop.
func.func @swap_outer(%x: tensor<8x16x64xf32>) -> tensor<16x8x64xf32> {
  %empty = tensor.empty() : tensor<16x8x64xf32>
  %r = linalg.transpose ins(%x : tensor<8x16x64xf32>) outs(%empty : tensor<16x8x64xf32>)
      permutation = [1, 0, 2]
  return %r : tensor<16x8x64xf32>
}

func.func @dynamic(%x: tensor<?x?xf64>, %initial: tensor<?xf64>) -> tensor<?xf64> {
  %r = linalg.reduce { arith.maxnumf } ins(%x : tensor<?x?xf64>)
      outs(%initial : tensor<?xf64>) dimensions = [1]
  return %r : tensor<?xf64>
}

// RUN: %if ptxas %{ superopt-opt %s --superopt-to-nvvm="target=sm_80 optimize=false format=bin" -o %t %}
// RUN: superopt-opt %s --superopt-list-schedules="target=sm_80 optimize=false" \
// RUN:   | FileCheck %s --check-prefix=CHOSEN --implicit-check-not=cluster
// CHOSEN:     chosen: row_registers
// CHOSEN:     chosen: row_split{{.*}}tile={{8|16}}
// CHOSEN:     chosen: row_stream
// CHOSEN:     chosen: row_stream
// CHOSEN:     chosen: transpose
// CHOSEN-NOT: sketch transpose
// CHOSEN:     chosen: map
// CHOSEN:     chosen: row_by_size
