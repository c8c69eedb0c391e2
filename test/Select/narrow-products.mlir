// DEFINE: %{options} =
// DEFINE: %{check} = superopt-opt %s --superopt-list-schedules="%{options}" | FileCheck %s --check-prefix

// The budget decides how precise the product must be.
// REDEFINE: %{options} = target=sm_90a entry=product rtol=2e-3
// RUN: %{check}=TF32
// TF32: arith.mulf {{.*}} {superopt.precision = "tf32"}
// REDEFINE: %{options} = target=sm_80 entry=product rtol=1e-5
// RUN: %{check}=THREE
// THREE: heuristic: mma{
// THREE: arith.mulf {{.*}} {superopt.precision = "bf16x3"}
// REDEFINE: %{options} = target=sm_90a entry=product rtol=2e-6
// RUN: %{check}=SIX
// SIX: arith.mulf {{.*}} {superopt.precision = "bf16x6"}

// Not without a budget, with only proofs, or without the tensor cores.
// REDEFINE: %{options} = target=sm_90a entry=product fp=relaxed
// RUN: %{check}=EXACT
// REDEFINE: %{options} = target=sm_90a entry=product rtol=1e-3 evidence=proved
// RUN: %{check}=EXACT
// REDEFINE: %{options} = target=sm_75 entry=product rtol=1e-3
// RUN: %{check}=EXACT
// Nor where memory sets the pace, or the product moves a decision.
// REDEFINE: %{options} = target=sm_90a entry=skinny rtol=1e-3
// RUN: %{check}=EXACT
// REDEFINE: %{options} = target=sm_90a entry=decision rtol=1e-3
// RUN: %{check}=EXACT
// EXACT-NOT: mma{
// EXACT:     superopt.kernel
// EXACT-NOT: superopt.precision

// The parts, their product, and the exact one, of which the flags let one run.
// RUN: superopt-opt %s --superopt-to-nvvm="target=sm_90a entry=product rtol=1e-5" \
// RUN:   | sed 's/\\0A/\n/g; s/\\09/ /g' | FileCheck %s --check-prefix=PTX
// PTX: .entry product_parts(
// PTX: cvt.rn.bf16x2.f32
// PTX: .entry product(
// PTX: vote.sync.any
// PTX: wgmma.mma_async{{.*}}bf16.bf16
// PTX: .entry product_strided_
// PTX: vote.sync.any
// PTX: fma.rn.f32

!matrix = tensor<2048x2048xf32>

func.func @product(%a: !matrix, %b: !matrix) -> !matrix {
  %zero = arith.constant dense<0.0> : !matrix
  %c = linalg.matmul ins(%a, %b : !matrix, !matrix) outs(%zero : !matrix) -> !matrix
  return %c : !matrix
}

func.func @skinny(%a: tensor<8x2048xf32>, %b: !matrix) -> tensor<8x2048xf32> {
  %zero = arith.constant dense<0.0> : tensor<8x2048xf32>
  %c = linalg.matmul ins(%a, %b : tensor<8x2048xf32>, !matrix) outs(%zero : tensor<8x2048xf32>) -> tensor<8x2048xf32>
  return %c : tensor<8x2048xf32>
}

func.func @decision(%a: !matrix, %b: !matrix) -> !matrix {
  %zero = arith.constant dense<0.0> : !matrix
  %c = linalg.matmul ins(%a, %b : !matrix, !matrix) outs(%zero : !matrix) -> !matrix
  %r = math.floor %c : !matrix
  return %r : !matrix
}
