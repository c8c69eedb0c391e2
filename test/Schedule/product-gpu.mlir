// The PTX of the variant for aligned operands.
// DEFINE: %{options} =
// DEFINE: %{compile} = superopt-opt %s --superopt-to-nvvm="optimize=false %{options}"
// DEFINE: %{check} = %{compile} | sed 's/\\0A/\n/g; s/\\09/ /g' | sed '/entry product_strided/q' \
// DEFINE:   | FileCheck %s --implicit-check-not=atom. --implicit-check-not=.local --check-prefix

// The next tile is loaded before this one is multiplied.
// REDEFINE: %{options} = target=sm_75 entry=single sketch=tiled{tile_m=64,tile_n=64,tile_k=8,warp_m=16,warp_n=64,split=1}
// RUN: %{check}=TILED --implicit-check-not=mma.
// TILED:         st.shared.v4.b32
// TILED-COUNT-2: ld.global.v4.b32
// TILED:         bar.sync
// TILED:         ld.shared.v4.b32
// TILED:         fma.rn.f32
// TILED-COUNT-8: st.global.v4.b32

// REDEFINE: %{options} = target=sm_80 entry=half sketch=mma{split=1}
// RUN: %{check}=MMA --implicit-check-not=fma.
// MMA-DAG: ldmatrix.sync.aligned.m8n8.x4.shared.b16
// MMA-DAG: ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16
// MMA-DAG: mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32

// REDEFINE: %{options} = target=sm_90a entry=half sketch=wgmma{tile_m=128,tile_n=256,multicast=2,split=1,store=2}
// RUN: %{check}=WGMMA --implicit-check-not=ld.global --implicit-check-not=st.global
// WGMMA:         llvm.call @superoptEncodeTensorMap
// WGMMA:         setmaxnreg.inc
// WGMMA-COUNT-4: wgmma.mma_async.sync.aligned.m64n256k16.f32.f16.f16 {{.*}} 0, 1;
// WGMMA:         wgmma.wait_group.sync.aligned 1
// WGMMA:         mbarrier.arrive.shared::cluster
// WGMMA:         wgmma.wait_group.sync.aligned 0
// WGMMA:         fence.proxy.async
// WGMMA:         cp.async.bulk.tensor.2d.global.shared::cta
// WGMMA:         setmaxnreg.dec
// WGMMA:         cp.async.bulk.tensor.2d.shared::cluster.global{{.*}}multicast

// A skinny product fills the GPU in one launch.
// REDEFINE: %{options} = target=sm_90a entry=skinny
// RUN: %{check}=SKINNY --implicit-check-not=product_sum --implicit-check-not=Cublas
// SKINNY: wgmma.mma_async{{.*}}bf16.bf16
// SKINNY: cp.async.bulk.shared::cluster.shared::cta

// RUN: superopt-opt %s --superopt-list-schedules="target=sm_90a entry=half" | FileCheck %s --check-prefix=HOPPER
// HOPPER: heuristic: tiled{
// HOPPER: heuristic: mma{
// HOPPER: heuristic: wgmma{
// HOPPER: heuristic: cublaslt{

// Tensor cores take no f32, no older chip, and no rows that a copy cannot start at.
// DEFINE: %{refuse} = not %{compile} 2>&1 | FileCheck %s --check-prefix=UNFIT
// REDEFINE: %{options} = target=sm_90a entry=single sketch=mma+wgmma
// RUN: %{refuse}
// REDEFINE: %{options} = target=sm_75 entry=half sketch=mma
// RUN: %{refuse}
// REDEFINE: %{options} = target=sm_90 entry=half sketch=wgmma
// RUN: %{refuse}
// REDEFINE: %{options} = target=sm_90a entry=odd sketch=wgmma
// RUN: %{refuse}
// UNFIT: error: {{.*}}fits

// REDEFINE: %{options} = target=sm_90a entry=half sketch=wgmma{multicast=2,cluster=2}
// RUN: not %{compile} 2>&1 | FileCheck %s --check-prefix=CONFLICT
// CONFLICT: error: {{.*}}a cluster cannot both share a factor and split k

// A copy would write up to the next multiple of 16 bytes.
// REDEFINE: %{options} = target=sm_90a entry=pitched sketch=wgmma{store=2}
// RUN: not %{compile} 2>&1 | FileCheck %s --check-prefix=PITCHED
// PITCHED: error: sketch 'wgmma' has no decision 'store' here

func.func @single(%a: memref<512x512xf32>, %b: memref<512x512xf32>, %c: memref<512x512xf32>) {
  linalg.matmul ins(%a, %b : memref<512x512xf32>, memref<512x512xf32>) outs(%c : memref<512x512xf32>)
  return
}

func.func @half(%a: tensor<512x512xf16>, %b: tensor<512x512xf16>) -> tensor<512x512xf16> {
  %zero = arith.constant dense<0.0> : tensor<512x512xf16>
  %c = linalg.matmul ins(%a, %b : tensor<512x512xf16>, tensor<512x512xf16>)
      outs(%zero : tensor<512x512xf16>) -> tensor<512x512xf16>
  return %c : tensor<512x512xf16>
}

func.func @skinny(%a: tensor<16x4096xbf16>, %b: tensor<4096x4096xbf16>) -> tensor<16x4096xf32> {
  %zero = arith.constant dense<0.0> : tensor<16x4096xf32>
  %c = linalg.matmul ins(%a, %b : tensor<16x4096xbf16>, tensor<4096x4096xbf16>)
      outs(%zero : tensor<16x4096xf32>) -> tensor<16x4096xf32>
  return %c : tensor<16x4096xf32>
}

func.func @odd(%a: tensor<457x330xf16>, %b: tensor<330x514xf16>) -> tensor<457x514xf32> {
  %zero = arith.constant dense<0.0> : tensor<457x514xf32>
  %c = linalg.matmul ins(%a, %b : tensor<457x330xf16>, tensor<330x514xf16>)
      outs(%zero : tensor<457x514xf32>) -> tensor<457x514xf32>
  return %c : tensor<457x514xf32>
}

func.func @pitched(%a: memref<128x64xf16>, %b: memref<150x64xf16>, %c: memref<128x150xf32, strided<[160, 1]>>) {
  linalg.contract
      indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>]
      ins(%a, %b : memref<128x64xf16>, memref<150x64xf16>) outs(%c : memref<128x150xf32, strided<[160, 1]>>)
  return
}
