// RUN: rm -rf %t && mkdir %t
// DEFINE: %{gelu} = superopt-run %root/examples/gelu_ufunc.mlir --rtol=1e-6 --atol=1e-6
// DEFINE: %{run} = superopt-run %s --target=sm_90a

// Every stage is there, and nothing of the helper that was inlined.
// RUN: %{gelu} --target=sm_90a --report | FileCheck %s --check-prefix=GELU --implicit-check-not='@gelu(%%arg0'
// GELU: gelu_ufunc.mlir @main: compiled by superopt for sm_90a with rtol=1e-06, atol=1e-06
// GELU: Estimated cost {{[0-9.]+}} → {{[0-9.]+}} per element
// GELU: Evidence sampled
// GELU: Error [[ERROR:[0-9.e-]+]] {{[0-9]+}}% of the allowance
// GELU: %tanh = math.tanh %inner
// GELU: {{^}}RVSDG
// GELU: math.tanh {{.*}} : tensor<?xf32>
// GELU: The rules grew it to {{[0-9]+}} nodes in {{[0-9]+}} classes
// GELU: strict {{.*}}tanh(
// GELU: relaxed, kept, approximated %value / {{.*}}exp(
// GELU: Rules behind what was kept:
// GELU: one-plus-tanh
// GELU: superopt.approx "ex2.approx
// GELU: chosen {{.*}} error [[ERROR]] of
// GELU: Kernel 0: map{
// GELU: {{^}}Final MLIR
// GELU: linalg.generic
// GELU: .target sm_90a
// GELU: Saturate {{[0-9.]+}} {{m?s}}
// GELU: Generate PTX {{[0-9.]+}} {{m?s}}
// GELU: main on sm_90a: evidence sampled, error [[ERROR]]

// The picture has the source's tanh, and highlights the exp that replaces it.
// RUN: %{gelu} --report=%t/gelu.html 2>&1 | FileCheck %s --check-prefix=NO-INPUT
// RUN: FileCheck %s --check-prefix=PICTURE < %t/gelu.html
// RUN: not grep -E '<script|<link|src=|href=|url\(|@import|https?:| id=' %t/gelu.html
// NO-INPUT: note: the function is not run: a dynamic shape needs an --input
// PICTURE: <svg
// PICTURE-DAG: <g class="enode kept"><title>math.exp{{.*}}>exp</text>
// PICTURE-DAG: <g class="enode"><title>math.tanh{{.*}}>tanh</text>
// PICTURE: Cut down to {{[0-9]+}} of {{[0-9]+}} classes
// PICTURE: Generate machine code

// A function that can run does, and a cached one is compiled again.
// RUN: env SUPEROPT_CACHE_DIR=%t/cache superopt-run %s
// RUN: env SUPEROPT_CACHE_DIR=%t/cache superopt-run %s --report --check | FileCheck %s --check-prefix=RUNS
// RUNS: Evidence exact
// RUNS: strict, kept %arg0 × 0.25
// RUNS: There is no kernel
// RUNS: result 0: f32
func.func @main(%x: f32) -> f32 {
  %four = arith.constant 4.0 : f32
  %r = arith.divf %x, %four : f32
  return %r : f32
}

// RUN: superopt-run %s --optimize=false --report | FileCheck %s --check-prefix=PLAIN
// PLAIN: {{^}}The optimizer did not run.
// PLAIN: {{^}}Final MLIR
// PLAIN: arith.divf

// The kept form is the one that selection chose.
// RUN: %{run} --entry=chain --fp=relaxed --report | FileCheck %s --check-prefix=CHAIN
// CHAIN: {{^}}Extracted form
// CHAIN: strict contract[ik,kj](contract[ik,kj](%arg0, %arg1, 0), %arg2, 0)
// CHAIN: relaxed, kept contract[ik,kj](%arg0, contract[ik,kj](%arg1, %arg2, 0), 0)
// CHAIN: Kernel 1:
!square = tensor<512x512xf32>
!column = tensor<512x1xf32>
func.func @chain(%a: !square, %b: !square, %v: !column) -> !column {
  %square = arith.constant dense<0.0> : !square
  %column = arith.constant dense<0.0> : !column
  %ab = linalg.matmul ins(%a, %b : !square, !square) outs(%square : !square) -> !square
  %r = linalg.matmul ins(%ab, %v : !square, !column) outs(%column : !column) -> !column
  return %r : !column
}

// A proof that fails is told, and one that succeeds is not.
// RUN: superopt-run %s --target=x86-64-v3 --entry=log --rtol=1e-4 --evidence=proved --report \
// RUN:   | FileCheck %s --check-prefix=UNPROVED
// RUN: superopt-run %s --target=x86-64-v3 --entry=log_in_range --rtol=1e-4 --evidence=proved --report \
// RUN:   | FileCheck %s --check-prefix=PROVED
// UNPROVED: {{^}}warning: report.mlir:[[#@LINE+5]]: evidence=proved refuses an approximation
// PROVED: Evidence bounded
// PROVED-NOT: {{^}}warning:
// PROVED: {{^}}Source
func.func @log(%x: f32) -> f32 {
  %r = math.log %x : f32
  return %r : f32
}
func.func @log_in_range(%x: f32 {superopt.range = [2.0, 100.0]}) -> f32 {
  %r = math.log %x : f32
  return %r : f32
}

// So is a budget that buys nothing.
// RUN: superopt-run %s --target=x86-64-v3 --entry=tan --rtol=1e-3 --report | FileCheck %s --check-prefix=UNSPENT
// UNSPENT: unapproximated no approximation is both faster and within the budget
func.func @tan(%x: f32) -> f32 {
  %r = math.tan %x : f32
  return %r : f32
}

// The user's text stays text: in a file's name, a comment and a symbol.
// RUN: printf '// </pre><blink>\033[2J\377\n' > '%t/<blink>.mlir'
// RUN: echo 'func.func @"<blink>&"(%%x: i32) -> i32 { %%r = arith.addi %%x, %%x : i32 return %%r : i32 }' >> '%t/<blink>.mlir'
// RUN: superopt-run '%t/<blink>.mlir' '--entry=<blink>&' --report=%t/escaped.html
// RUN: FileCheck %s --check-prefix=ESCAPED --implicit-check-not='<blink' < %t/escaped.html
// ESCAPED: <title>&lt;blink&gt;.mlir @&lt;blink&gt;&amp;
// ESCAPED: // &lt;/pre&gt;&lt;blink&gt;�[2J�
// ESCAPED: Exact rules in @&lt;blink&gt;&amp;

// DEFINE: %{gives} = 2>&1 | FileCheck %s --match-full-lines --implicit-check-not='{{.}}' --check-prefix
// RUN: not superopt-run %s --report=%t/missing/page.html %{gives} UNWRITABLE
// UNWRITABLE: superopt-run: error: cannot write '{{.*}}page.html': No such file or directory
// RUN: not superopt-run %s --report=/dev/full %{gives} FULL
// FULL: superopt-run: error: cannot write '/dev/full': No space left on device
// RUN: cp %s %t/copy.mlir
// RUN: not superopt-run %t/copy.mlir --report=%t/./copy.mlir %{gives} OVERWRITE
// RUN: cmp %s %t/copy.mlir
// OVERWRITE: superopt-run: error: --report would overwrite '{{.*}}copy.mlir'
// RUN: not superopt-run %s --report --json %{gives} JSON
// JSON: superopt-run: error: with --json, --report needs a file

// What was asked of a run is never skipped, and the page is written first.
// RUN: env CUDA_VISIBLE_DEVICES= %{run} --report=%t/skipped.html 2>&1 | FileCheck %s --check-prefix=SKIPPED
// RUN: env CUDA_VISIBLE_DEVICES= not %{run} --report=%t/checked.html --check %{gives} NO-GPU
// RUN: grep -q '</html>' %t/checked.html
// SKIPPED: note: the function is not run: cannot run code for sm_90a
// NO-GPU: superopt-run: error: cannot run code for sm_90a: {{.*}}
