// RUN: superopt-run --help | FileCheck %s --check-prefix=HELP
// HELP: Usage: superopt-run FILE [options]
// HELP: --version Print the version
// HELP-NOT: {{.}}

// RUN: superopt-run %s | FileCheck %s --check-prefix=TEXT --match-full-lines
// TEXT:      main on {{.*}}: evidence exact
// TEXT-NEXT: result 0: 2x5xf32 = [0.5, 1, 2, ..., 7, 8, -0.1]
// TEXT-NEXT: result 1: i64 = -9007199254740993

// RUN: superopt-run %s --target x86-64 --threads=3 --benchmark --json \
// RUN:   | FileCheck %s --check-prefix=JSON --match-full-lines
// JSON: {"compile_ms":{{.*}},"entry":"main","evidence":"exact","first_call_ms":{{[0-9.e-]+}},"median_us":{{[0-9.e-]+}},"min_us":{{.*}},"outputs":[{"name":"result 0","type":"2x5xf32"},{"name":"result 1","type":"i64"}],"schedules":["map{{.*}}"],"target":"x86-64","threads":3,"version":1}
func.func @main() -> (tensor<2x5xf32>, i64) {
  %t = arith.constant dense<[[0.5, 1., 2., 3., 4.], [5., 6., 7., 8., -0.1]]> : tensor<2x5xf32>
  %n = arith.constant -9007199254740993 : i64
  return %t, %n : tensor<2x5xf32>, i64
}

// A budget reaches the optimizer, through calls too, and is reported.
// DEFINE: %{gelu} = superopt-run %root/examples/gelu_ufunc.mlir --rtol=1e-6 \
// DEFINE:   --atol=1e-6 --input=100xf32 --input=100xf32 --check
// RUN: %{gelu} | FileCheck %s --check-prefix=BUDGET
// BUDGET: evidence sampled, error {{[1-9].*}}e-0{{.}} ({{[0-9]+}}% of the allowance)
// RUN: %{gelu} --optimize=false | FileCheck %s --check-prefix=SOURCE
// SOURCE: evidence exact{{$}}

// The outputs are those of one call, however many the benchmark makes.
// RUN: superopt-run %s --entry=count --benchmark | FileCheck %s --check-prefix=ONCE
// ONCE: argument 0: i32 = 42
// ONCE: time: median {{.*}} us, minimum {{.*}} us
func.func @count(%m: memref<i32> {superopt.range = [41, 41]}) {
  %one = arith.constant 1 : i32
  %old = memref.load %m[] : memref<i32>
  %new = arith.addi %old, %one : i32
  memref.store %new, %m[] : memref<i32>
  return
}

// Writes are found through views, branches and calls, and reads are not writes.
// RUN: superopt-run %s --entry=aliases \
// RUN:   | FileCheck %s --check-prefix=WRITTEN --implicit-check-not=argument
// WRITTEN: argument 2:
// WRITTEN: argument 3:
func.func private @copy(%from: memref<?xf32>, %to: memref<?xf32>) {
  %i = arith.constant 0 : index
  %x = memref.load %from[%i] : memref<?xf32>
  memref.store %x, %to[%i] : memref<?xf32>
  return
}

func.func @aliases(%c: i1, %read: memref<4xf32>, %a: memref<4xf32>,
                   %b: memref<4xf32>, %unused: memref<4xf32>) {
  %chosen = scf.if %c -> memref<4xf32> {
    scf.yield %a : memref<4xf32>
  } else {
    scf.yield %b : memref<4xf32>
  }
  %from = memref.cast %read : memref<4xf32> to memref<?xf32>
  %to = memref.cast %chosen : memref<4xf32> to memref<?xf32>
  func.call @copy(%from, %to) : (memref<?xf32>, memref<?xf32>) -> ()
  return
}

// RUN: superopt-run %s --entry=library | FileCheck %s --check-prefix=LIBM
// LIBM: result 0: f64 = 5
func.func private @hypot(f64, f64) -> f64

func.func @library(%a: f64 {superopt.range = [3, 3]},
                   %b: f64 {superopt.range = [4, 4]}) -> f64 {
  %r = func.call @hypot(%a, %b) : (f64, f64) -> f64
  return %r : f64
}

// Code generation turns these into calls of the compiler's support routines.
// RUN: superopt-run %s --entry=support --target=x86-64 | FileCheck %s --check-prefix=SUPPORT
// SUPPORT:      result 0: bf16 = 260
// SUPPORT-NEXT: result 1: f16 = 2052
// SUPPORT-NEXT: result 2: i64 = 6148914691236517205
func.func @support(%a: bf16 {superopt.range = [3, 3]},
                   %b: f16 {superopt.range = [3, 3]},
                   %c: i64 {superopt.range = [3, 3]}) -> (bf16, f16, i64) {
  %va = arith.constant dense<256.0> : vector<1xbf16>
  %vb = arith.constant dense<2048.0> : vector<1xf16>
  %ra = vector.reduction <add>, %va, %a : vector<1xbf16> into bf16
  %rb = vector.reduction <add>, %vb, %b : vector<1xf16> into f16
  %big = arith.constant 18446744073709551616 : i128
  %wide = arith.extui %c : i64 to i128
  %quotient = arith.divui %big, %wide : i128
  %rc = arith.trunci %quotient : i128 to i64
  return %ra, %rb, %rc : bf16, f16, i64
}

// The mock driver's kernels take 2 us and do nothing. So the result keeps its
// poison, which --check must notice.
// RUN: env LD_LIBRARY_PATH=%lib/mock not superopt-run %s --entry=square \
// RUN:   --target=cuda --benchmark --check 2>&1 | FileCheck %s --check-prefix=MOCK
// MOCK: square on sm_90
// MOCK: result 0: 3xf32 = [{{-?}}nan, {{-?}}nan, {{-?}}nan]
// MOCK: time: median 2.000 us
// MOCK: error: the outputs do not keep the numerics

// RUN: superopt-run %s --entry=square --check --json | FileCheck %s --check-prefix=PASSES
// PASSES: "check":{{.*}}"passed":true
func.func @square(%a: tensor<3xf32>) -> tensor<3xf32> {
  %empty = tensor.empty() : tensor<3xf32>
  %r = linalg.square ins(%a : tensor<3xf32>) outs(%empty : tensor<3xf32>) -> tensor<3xf32>
  return %r : tensor<3xf32>
}
