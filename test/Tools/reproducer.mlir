// A reproducer names every pass with all its options, and they parse back.
// DEFINE: %{gelu} = %root/examples/gelu_ufunc.mlir
// DEFINE: %{pipeline} =
// mlir-opt writes this kind after the passes have run, so it gets the input back.
// DEFINE: %{replay} = superopt-opt %{gelu} %{pipeline} --mlir-generate-reproducer=%t.first -o %t.direct \
// DEFINE:   && sed -n '/^{-#/,$p' %t.first > %t.tail && cat %{gelu} %t.tail \
// DEFINE:   | superopt-opt --run-reproducer --mlir-generate-reproducer=%t.second -o %t.replayed \
// DEFINE:   && diff %t.direct %t.replayed && grep pipeline: %t.first > %t.passes \
// DEFINE:   && grep pipeline: %t.second | diff %t.passes -

// RUN: echo 'superopt-rules 1' > '%t my.rules'
// RUN: printf 'superopt-costs 1\narith.divf 100\n' > '%t, my.costs'
// REDEFINE: %{pipeline} = --superopt='rtol=1e-3 atol=1e-3 rules="%t my.rules" costs="%t, my.costs"'
// RUN: %{replay}
// REDEFINE: %{pipeline} = --superopt-to-llvm='target=x86-64-v3 entry=main wrappers=false sketch=map{unroll=2}'
// RUN: %{replay}
// REDEFINE: %{pipeline} = --superopt-to-nvvm='target=sm_90a sketch=map{threads=64,width=4} schedule-rules=vectorize,unroll'
// RUN: %{replay}

// A failure replays from the whole pipeline, from its one pass, and in the stock tool.
// RUN: not superopt-opt %s --superopt --mlir-pass-pipeline-crash-reproducer=%t.whole 2>&1 | FileCheck %s
// RUN: not superopt-opt %t.whole --run-reproducer 2>&1 | FileCheck %s
// RUN: not superopt-opt %s --superopt --mlir-pass-pipeline-crash-reproducer=%t.local \
// RUN:   --mlir-pass-pipeline-local-reproducer --mlir-disable-threading 2>&1 | FileCheck %s
// RUN: FileCheck %s --check-prefix=LOCAL < %t.local
// RUN: not superopt-opt %t.local --run-reproducer 2>&1 | FileCheck %s
// RUN: %if plugin %{ not mlir-opt --load-dialect-plugin=%plugin --load-pass-plugin=%plugin \
// RUN:   %t.local --run-reproducer 2>&1 | FileCheck %s %}

// CHECK: error: {{.*}}rtol must be finite and not negative
// LOCAL: rvsdg.lambda
// LOCAL: pipeline: "builtin.module(func.func(convert-rvsdg-to-eqsat{
func.func @f(%x: f32) -> f32 attributes {superopt.numerics = {rtol = -1.0}} {
  %r = math.exp %x : f32
  return %r : f32
}
